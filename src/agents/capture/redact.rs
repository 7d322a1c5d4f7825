//! Replaces what is private in a line, and keeps every other byte.
//!
//! Each layer of encoding is decoded for the search, and what is found is mapped
//! back to whole escapes of the line. A placeholder needs no escaping at any
//! depth, so JSON stays JSON, and so does JSON text inside its strings.

mod context;

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::percent_decode;
use ttysieve_scan::{Csi, ESC};

use self::context::Collection;
use super::encoded;
use super::find::{Find, Private, merged};
use super::finder::{Finder, Place};
use super::identity::Identity;
use super::pem::PrivateKey;
use crate::agents::shared::json::{self, Decoded, Token};

/// How many layers of JSON text, escapes, colour and base64 are searched.
const MAX_LAYERS: usize = 12;
/// A shorter number under a key such as `progressToken` is a counter.
const MIN_SECRET_DIGITS: usize = 4;

pub(super) struct Redactor {
    finder: Finder,
    replaced: BTreeMap<Private, u64>,
}

impl Redactor {
    pub(super) fn new(identity: Identity) -> Result<Self> {
        Ok(Self { finder: Finder::new(identity)?, replaced: BTreeMap::new() })
    }

    /// What is private in `line`, in order. `key` follows a private key over plain lines.
    pub(super) fn line(&self, line: &[u8], key: &mut PrivateKey) -> Vec<Find> {
        if json::is_document(line) {
            *key = PrivateKey::default();
        } else if key.continues(&blanked(line)) && !line.is_empty() {
            return vec![Find::new(0..line.len(), Private::Secret)];
        }
        self.text(line)
    }

    /// What is private in `text`, in order.
    pub(super) fn text(&self, text: &[u8]) -> Vec<Find> {
        merged(self.search(text, Place::Text, MAX_LAYERS))
    }

    /// Counts `finds` for the summary.
    pub(super) fn count(&mut self, finds: &[Find]) {
        for find in finds {
            *self.replaced.entry(find.what).or_default() += 1;
        }
    }

    /// What has been replaced and how often, in words that give nothing away.
    pub(super) fn summary(&self) -> String {
        let mut counts = BTreeMap::<String, u64>::new();
        for (&what, count) in &self.replaced {
            let name = match what {
                Private::Variable(index) => format!("value of {}", self.finder.variable(index)),
                Private::Dump => "dump".to_owned(),
                Private::Secret => "key or token".to_owned(),
                Private::Email => "e-mail address".to_owned(),
                Private::Home => "home path".to_owned(),
                Private::Host => "host name".to_owned(),
                Private::User => "user name".to_owned(),
            };
            *counts.entry(name).or_default() += count;
        }
        let parts: Vec<_> =
            counts.iter().map(|(name, count)| format!("{name} ({count})")).collect();
        if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
    }

    fn search(&self, text: &[u8], place: Place, layers: usize) -> Vec<Find> {
        let Some(deeper) = layers.checked_sub(1) else { return self.finder.find(text, place) };
        if json::is_document(text) || text.starts_with(b"\"") && json::check(text).is_ok() {
            // A secret that is itself a document, such as a key file, goes whole.
            if let Some(what) = self.finder.variable_holding(text.trim_ascii()) {
                return vec![Find::new(0..text.len(), what)];
            }
            return [self.search_document(text, deeper), self.search_byte_lists(text, deeper)]
                .concat();
        }
        let mut finds = self.finder.find(&blanked(text), place);
        finds.extend(self.search_byte_lists(text, deeper));
        if text.contains(&ESC) {
            self.finder.find_secret_values(text, &mut finds);
        }
        self.finder.find_wrapped(text, &mut finds);
        for (range, inner) in encoded::texts(text) {
            let what = self.search(&inner, Place::Text, deeper).iter().map(|find| find.what).min();
            finds.extend(what.map(|what| Find::new(range, what)));
        }
        let decoded = Decoded::new(text, [b'\\', b'%'], any_escape);
        let decoded = if decoded.is_changed() { decoded } else { uncoloured(text) };
        if decoded.is_changed() {
            let inner = merged(self.search_decoded(&decoded, 0, place, deeper));
            // The `n` of `\n` is no part of the address that follows it.
            finds.retain(|find| {
                let next = inner.partition_point(|inner| inner.range.end < find.range.end);
                let is_found_again =
                    inner.get(next).is_some_and(|inner| inner.range.start < find.range.end);
                !(is_found_again && text[..find.range.start].ends_with(b"\\"))
            });
            finds.extend(inner);
        }
        finds
    }

    /// A list of bytes that spells anything private goes whole, and becomes `[0]`.
    fn search_byte_lists(&self, text: &[u8], layers: usize) -> Vec<Find> {
        let lists = encoded::byte_lists(text).filter_map(|(range, bytes)| {
            let what =
                self.search(&bytes, Place::Text, layers).iter().map(|find| find.what).min()?;
            Some(Find { range, what, is_number: true })
        });
        lists.collect()
    }

    /// Searches decoded text whose original starts at `offset`.
    fn search_decoded(
        &self,
        decoded: &Decoded<'_>,
        offset: usize,
        place: Place,
        layers: usize,
    ) -> Vec<Find> {
        let mut finds = self.search(decoded.text(), place, layers);
        for find in &mut finds {
            let origin = decoded.origin(find.range.clone());
            find.range = offset + origin.start..offset + origin.end;
        }
        finds
    }

    fn search_document(&self, text: &[u8], layers: usize) -> Vec<Find> {
        let mut finds = Vec::new();
        let (mut context, mut outer) = (Collection::default(), Vec::new());
        for token in json::tokens(text) {
            match token {
                Token::Object | Token::Array => {
                    let inner =
                        if token == Token::Array { context.array() } else { context.object() };
                    outer.push(std::mem::replace(&mut context, inner));
                }
                Token::Close => {
                    let closed = std::mem::replace(&mut context, outer.pop().unwrap_or_default());
                    finds.extend(closed.close());
                }
                Token::Key(inside) => {
                    let name = Decoded::string(&text[inside.clone()]);
                    context.set_key(name.text());
                    let place = if is_identifier(name.text()) { Place::Word } else { Place::Text };
                    finds.extend(self.search_decoded(&name, inside.start, place, layers));
                }
                Token::String(inside) if !inside.is_empty() => {
                    let value = Decoded::string(&text[inside.clone()]);
                    let place = if context.has_tag_key() && is_tag(value.text()) {
                        Place::Word
                    } else {
                        Place::Text
                    };
                    finds.extend(self.search_decoded(&value, inside.start, place, layers));
                    let whole = Find::new(inside, Private::Secret);
                    if context.takes_secret_string(value.text()) {
                        finds.push(whole);
                    } else if context.has_account_key() {
                        finds.push(Find { what: Private::User, ..whole });
                    } else {
                        context.offer(whole);
                    }
                }
                Token::Number(range) if range.len() >= MIN_SECRET_DIGITS => {
                    let what = self.finder.variable_holding(&text[range.clone()]);
                    let what = what.or(context.holds_secret_number().then_some(Private::Secret));
                    let whole =
                        Find { range, what: what.unwrap_or(Private::Secret), is_number: true };
                    if what.is_some() {
                        finds.push(whole);
                    } else {
                        context.offer(whole);
                    }
                }
                _ => {}
            }
        }
        finds
    }
}

fn is_identifier(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

fn is_tag(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_lowercase() || matches!(byte, b'_' | b'.' | b'-'))
}

/// A JSON escape, or a character as a URL spells it.
fn any_escape(text: &[u8]) -> Option<(usize, Option<char>)> {
    if !text.starts_with(b"%") {
        return json::escape(text);
    }
    let (meaning, len) = bstr::decode_utf8(Vec::from_iter(percent_decode(text).take(4)));
    let spelling = text.get(..3 * len)?;
    (percent_decode(spelling).count() == len).then_some((3 * len, Some(meaning?)))
}

/// The length of the colour code, or other control sequence, that starts `text`.
fn colour_code_len(text: &[u8]) -> Option<usize> {
    // Part of what `tput sgr0` prints.
    if text.starts_with(b"\x1b(B") {
        return Some(3);
    }
    Csi::at_start(text).map(|csi| csi.body.len() + 3)
}

/// `text` with its colour codes taken out, since one may fall inside a word.
fn uncoloured(text: &[u8]) -> Decoded<'_> {
    Decoded::new(text, [ESC; 2], |rest| Some((colour_code_len(rest)?, None)))
}

/// `text` with its colour codes blanked, so that their `m` joins no word.
fn blanked(text: &[u8]) -> Cow<'_, [u8]> {
    let mut blanked = Cow::Borrowed(text);
    for at in memchr::memchr_iter(ESC, text) {
        if let Some(len) = colour_code_len(&text[at..]) {
            blanked.to_mut()[at..at + len].fill(b' ');
        }
    }
    blanked
}

#[cfg(test)]
pub(super) mod tests;
