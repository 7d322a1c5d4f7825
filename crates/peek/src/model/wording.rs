//! Texts that a dialect words itself, from fixed parts and the values of a line.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Decoded, Entry, TextSpan};
use crate::json::{Type, Value};
use crate::record::put_harmless;
use crate::text::{Clip, Sink, Unescaper, put_printed};
use crate::{ItemKind, Signal};

/// The most bytes that a phrase quotes of one string.
const QUOTE_LEN: usize = 500;

/// One part of a phrase that a dialect words itself.
#[derive(Clone, Copy)]
pub(crate) enum Word<'a> {
    Fixed(&'static str),
    /// A string or a number.
    Quote(Value<'a>),
    /// A string or a number between two fixed parts, or nothing without it.
    Around(&'static str, Value<'a>, &'static str),
    /// A colon and why something failed, in any shape, or nothing without it.
    Because(Value<'a>),
    /// An object's key, as written.
    Key(&'a [u8]),
    Count(u64),
    Millis(u64),
}

impl Decoded {
    /// Pushes an entry whose text is a phrase.
    pub(crate) fn say(&mut self, kind: ItemKind, words: &[Word<'_>]) -> Signal {
        let text = self.phrase(words);
        self.text(kind, text)
    }

    /// Pushes an entry with a fixed note.
    pub(crate) fn noted(&mut self, note: &'static str, entry: Entry) -> Signal {
        let note = self.fixed(note);
        self.push(entry.note(note))
    }

    /// Joins `words` into one inert line.
    pub(crate) fn phrase(&mut self, words: &[Word<'_>]) -> TextSpan {
        if self.is_overfull() {
            return TextSpan::Empty;
        }
        let (start, out) = (self.phrases.len(), &mut self.phrases);
        for &word in words {
            match word {
                Word::Fixed(text) => out.put(text.as_bytes()),
                Word::Quote(value) => quote(value, out),
                Word::Around(before, value, after) => {
                    if value.has_text() || value.has_type(Type::Number) {
                        out.put(before.as_bytes());
                        quote(value, out);
                        out.put(after.as_bytes());
                    }
                }
                Word::Because(why) => {
                    if why.is_telling() {
                        out.put(b": ");
                        Unescaper::uncolouring().reason(why, &mut Clip::new(out, QUOTE_LEN));
                    }
                }
                Word::Key(key) => put_harmless(key, &mut Clip::new(out, QUOTE_LEN)),
                Word::Count(count) => out.put_count(count),
                Word::Millis(millis) => out.put_millis(millis),
            }
        }
        if out.len() == start {
            TextSpan::Empty
        } else {
            TextSpan::Phrase(start as u32, out.len() as u32)
        }
    }

    /// Whether `span` is a phrase that starts with `word`.
    pub(crate) fn opens_with(&self, span: TextSpan, word: &str) -> bool {
        let TextSpan::Phrase(start, end) = span else { return false };
        self.phrases[start as usize..end as usize].starts_with(word.as_bytes())
    }

    /// The part of a phrase that `find` picks, or all of it.
    pub(crate) fn narrow(
        &self,
        phrase: TextSpan,
        find: fn(&[u8]) -> Option<Range<usize>>,
    ) -> TextSpan {
        let TextSpan::Phrase(start, end) = phrase else { return phrase };
        find(&self.phrases[start as usize..end as usize]).map_or(phrase, |part| {
            TextSpan::Phrase(start + part.start as u32, start + part.end as u32)
        })
    }

    /// Has `write` make a text that the line does not hold as it is. It must be inert.
    #[cold]
    pub(crate) fn lines(&mut self, write: impl FnOnce(&mut Vec<u8>, usize)) -> TextSpan {
        let start = self.phrases.len();
        if !self.is_overfull() {
            write(&mut self.phrases, start);
        }
        match u32::try_from(self.phrases.len()) {
            Ok(end) if end as usize > start => TextSpan::Lines(start as u32, end),
            _ => TextSpan::Empty,
        }
    }

    /// The text that a program printed on a terminal, from a string that `decode` turns into
    /// those bytes.
    pub(crate) fn printed(&mut self, string: Value<'_>, decode: fn(&mut Vec<u8>)) -> TextSpan {
        let mut raw = core::mem::take(&mut self.spare);
        raw.clear();
        Unescaper::default().whole(string, &mut raw);
        decode(&mut raw);
        let text = self.lines(|out, _| put_printed(&raw, out));
        self.spare = raw;
        text
    }

    /// A string without the first of each of `tags`.
    pub(crate) fn without(&mut self, text: Value<'_>, tags: &[&str]) -> TextSpan {
        self.lines(|out, start| {
            Unescaper::uncolouring().whole(text, out);
            for tag in tags {
                if let Some(at) = memchr::memmem::find(&out[start..], tag.as_bytes()) {
                    out.drain(start + at..start + at + tag.len());
                }
            }
        })
    }

    #[inline]
    pub(crate) fn fixed(&mut self, text: &'static str) -> TextSpan {
        self.phrase(&[Word::Fixed(text)])
    }
}

fn quote(value: Value<'_>, out: &mut Vec<u8>) {
    let mut clip = Clip::new(out, QUOTE_LEN);
    match value.digits() {
        Some(digits) => clip.put(digits),
        None => Unescaper::uncolouring().whole(value, &mut clip),
    }
}
