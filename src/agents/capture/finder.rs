//! Finds private things in plain, decoded text.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use memchr::memmem;
use regex::bytes::Regex;

use super::find::{Find, Private};
use super::identity::Identity;
use super::patterns::{self, ascii};
use super::table::Table;
use super::vocabulary::{could_be_a_word, is_common};
use super::{assigned, pem};
use crate::agents::shared::json::Decoded;

/// Where a text stands, which decides how sure a find must be.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Place {
    Text,
    /// A format's own word: a key, or a tag such as the value of `type`. A name
    /// counts only if it is all of it, and no common word.
    Word,
}

/// What stands before a common word when it is somebody's name.
static BEFORE_A_NAME: LazyLock<Regex> = LazyLock::new(|| {
    ascii(
        r#"(?i)(?:[@~]|\d\(|\bas |\b(?:user|login|host) |(?:user|name|owner|login|host)["']?[:=] *["']?)\z"#,
    )
});

/// A shorter name would turn up by chance in ids and in base64.
const MIN_JOINED_LEN: usize = 5;

pub(super) struct Finder {
    identity: Identity,
    names: Vec<Name>,
}

/// A text that is private only as a whole word.
struct Name {
    pattern: Regex,
    what: Private,
    is_common: bool,
}

impl Finder {
    pub(super) fn new(identity: Identity) -> Result<Self> {
        let users = identity.users.iter().map(|name| (name, Private::User));
        let hosts = identity.hosts.iter().map(|name| (name, Private::Host));
        let secrets = identity.secrets.iter().enumerate();
        let words = secrets.filter(|(_, (_, value))| could_be_a_word(value));
        let words = words.map(|(index, (_, value))| (value, Private::Variable(index)));
        let names = users.chain(hosts).chain(words).map(|(name, what)| {
            let pattern = Regex::new(&format!("(?i){}", regex::escape(&name.to_str_lossy())));
            // The regex's own error would quote the name.
            let pattern = pattern.ok().context("a user or host name is too long to search for")?;
            Ok(Name { pattern, what, is_common: is_common(name) })
        });
        Ok(Self { names: names.collect::<Result<_>>()?, identity })
    }

    /// The name of the variable behind [`Private::Variable`].
    pub(super) fn variable(&self, index: usize) -> &str {
        &self.identity.secrets[index].0
    }

    /// The secret whose value is exactly `text`.
    pub(super) fn variable_holding(&self, text: &[u8]) -> Option<Private> {
        self.identity.secrets.iter().position(|(_, value)| value == text).map(Private::Variable)
    }

    /// Everything private in `text`. Finds may overlap.
    pub(super) fn find(&self, text: &[u8], place: Place) -> Vec<Find> {
        let mut finds = Vec::new();
        self.find_secret_values(text, &mut finds);
        self.find_homes(text, &mut finds);
        self.find_names(text, place, &mut finds);
        patterns::find(text, &mut finds);
        let cells = Table::default().secret_cells(text, true);
        let secrets = [pem::find(text), assigned::find(text), cells].into_iter().flatten();
        finds.extend(secrets.map(|range| Find::new(range, Private::Secret)));
        finds
    }

    /// Finds the known secrets and keys that a program has wrapped over several lines.
    pub(super) fn find_wrapped(&self, text: &[u8], finds: &mut Vec<Find>) {
        let joined = Decoded::new(text, *b"\r\n", |rest| {
            Some((rest.len() - rest.trim_ascii_start().len(), None))
        });
        if !joined.is_changed() {
            return;
        }
        let mut found = Vec::new();
        self.find_secret_values(joined.text(), &mut found);
        patterns::find_keys(joined.text(), &mut found);
        for Find { range, what, .. } in found {
            let origin = joined.origin(range);
            let mut at = origin.start;
            for row in text[origin.clone()].split(|byte| b"\r\n".contains(byte)) {
                let start = at + row.len() - row.trim_ascii_start().len();
                // A key has no fixed length, and may merely be followed by a word on the next line.
                if what == Private::Secret && at > origin.start && is_plain_word(row.trim_ascii()) {
                    break;
                }
                at += row.len();
                finds.extend((start < at).then(|| Find::new(start..at, what)));
                at += 1;
            }
        }
    }

    pub(super) fn find_secret_values(&self, text: &[u8], finds: &mut Vec<Find>) {
        for (index, (_, value)) in self.identity.secrets.iter().enumerate() {
            if value.len() <= text.len() && !could_be_a_word(value) {
                let ranges = memmem::find_iter(text, value).map(|at| at..at + value.len());
                finds.extend(ranges.map(|range| Find::new(range, Private::Variable(index))));
            }
        }
    }

    fn find_homes(&self, text: &[u8], finds: &mut Vec<Find>) {
        for home in self.identity.homes.iter().filter(|home| home.len() <= text.len()) {
            // `/root` is no home in `src/root`; a longer path is one wherever it stands.
            let is_deep = home[1..].contains(&b'/');
            for at in memmem::find_iter(text, home) {
                if (is_deep || starts_word(text, at)) && ends_word(text, at + home.len()) {
                    finds.push(Find::new(at..at + home.len(), Private::Home));
                }
            }
            // Tools name a folder after a path, as in `projects/-home-ann-app`.
            let dashed = home.iter().map(|&b| if b.is_ascii_alphanumeric() { b } else { b'-' });
            let dashed: Vec<u8> = dashed.collect();
            for at in memmem::find_iter(text, &dashed) {
                if text[..at].ends_with(b"/") && ends_word(text, at + dashed.len()) {
                    finds.push(Find::new(at..at + dashed.len(), Private::Home));
                }
            }
        }
    }

    fn find_names(&self, text: &[u8], place: Place, finds: &mut Vec<Find>) {
        for name in &self.names {
            let counts = |range: &Range<usize>| match place {
                Place::Word => !name.is_common && range.len() == text.len(),
                Place::Text => {
                    let is_word = starts_word(text, range.start) && ends_word(text, range.end);
                    // As in `marisol2` and `devMarisol`.
                    let is_joined = range.len() >= MIN_JOINED_LEN
                        && name.what >= Private::Host
                        && [range.start, range.end].iter().all(|&at| parts_words(text, at));
                    if name.is_common {
                        is_word && reads_as_a_name(text, range)
                    } else {
                        is_word || is_joined
                    }
                }
            };
            let ranges = name.pattern.find_iter(text).map(|found| found.range()).filter(counts);
            finds.extend(ranges.map(|range| Find::new(range, name.what)));
        }
    }
}

/// Alone on its line, beside `@`, after `USER=`, or twice over as in `ls -l`.
fn reads_as_a_name(text: &[u8], range: &Range<usize>) -> bool {
    const REACH: usize = 24;
    let name = &text[range.clone()];
    let before = &text[range.start.saturating_sub(REACH)..range.start];
    let after = &text[range.end..text.len().min(range.end + REACH)];
    let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b'\r' | b'\n'));
    let is_doubled = before.ends_with(b" ") && before.trim_ascii_end().ends_with(name)
        || after.starts_with(b" ") && after.trim_ascii_start().starts_with(name);
    is_edge(before.last()) && is_edge(after.first())
        || after.starts_with(b"@")
        || is_doubled && name.len() > 1
        || BEFORE_A_NAME.is_match(before)
}

/// Such as `Done`, `total` or `LANG`.
fn is_plain_word(text: &[u8]) -> bool {
    let is_all = |text: &[u8], is: fn(&u8) -> bool| {
        text.iter().all(|byte| is(byte) || b"_-.".contains(byte))
    };
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && (is_all(&text[1..], u8::is_ascii_lowercase) || is_all(text, u8::is_ascii_uppercase))
}

/// Whether a word ends before `at`, if only by a capital or a digit beside a letter.
fn parts_words(text: &[u8], at: usize) -> bool {
    let (Some(last), Some(next)) = (text[..at].last(), text.get(at)) else { return true };
    last.is_ascii_lowercase() && next.is_ascii_uppercase()
        || !(last.is_ascii_alphabetic() && next.is_ascii_alphabetic()
            || last.is_ascii_digit() && next.is_ascii_digit())
}

fn starts_word(text: &[u8], at: usize) -> bool {
    !text[..at].last().is_some_and(u8::is_ascii_alphanumeric)
}

fn ends_word(text: &[u8], at: usize) -> bool {
    !text.get(at).is_some_and(u8::is_ascii_alphanumeric)
}
