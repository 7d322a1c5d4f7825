//! The event model that every dialect decodes into.

use alloc::vec::Vec;
use core::ops::Range;

use crate::json::{Document, Type, Value};
use crate::text::{Clip, Sink, Unescaper};
use crate::{Cause, Dialect, ItemKind, MAX_ITEMS, Signal};

/// The most bytes that a phrase quotes of one string.
const QUOTE_LEN: usize = 500;

/// Where an item's text is. Nothing is unescaped until somebody reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Span {
    #[default]
    Empty,
    /// A string, or an array of content blocks, at this offset in the line.
    Json(u32),
    /// Why something failed, at this offset in the line. It is not a string.
    Reason(u32),
    /// This range of [`Decoded::phrases`].
    Phrase(u32, u32),
}

impl Span {
    /// Why something failed. What has no known shape is shown as JSON.
    #[inline]
    pub(crate) fn reason(value: Value<'_>) -> Self {
        match (value.is_telling(), value.is_string()) {
            (false, _) => Self::Empty,
            (true, true) => Self::Json(value.offset() as u32),
            (true, false) => Self::Reason(value.offset() as u32),
        }
    }
}

impl From<Value<'_>> for Span {
    #[inline]
    fn from(value: Value<'_>) -> Self {
        if value.has_text() || value.has_type(Type::Array) {
            Self::Json(value.offset() as u32)
        } else {
            Self::Empty
        }
    }
}

/// How an item stands to others in the stream.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Echo {
    #[default]
    None,
    /// An earlier event may have said it, and then it is not shown again.
    Repeats,
}

/// One thing that an event says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) kind: ItemKind,
    pub(crate) echo: Echo,
    pub(crate) id: Span,
    pub(crate) name: Span,
    pub(crate) text: Span,
    pub(crate) note: Span,
}

impl Entry {
    #[inline]
    pub(crate) fn new(kind: ItemKind, text: impl Into<Span>) -> Self {
        let (id, name, note) = Default::default();
        Self { kind, echo: Echo::None, id, name, text: text.into(), note }
    }

    #[inline]
    pub(crate) fn id(self, id: Value<'_>) -> Self {
        Self { id: id.into(), ..self }
    }

    #[inline]
    pub(crate) fn name(self, name: impl Into<Span>) -> Self {
        Self { name: name.into(), ..self }
    }

    #[inline]
    pub(crate) fn note(self, note: impl Into<Span>) -> Self {
        Self { note: note.into(), ..self }
    }

    #[inline]
    pub(crate) fn repeats(self) -> Self {
        Self { echo: Echo::Repeats, ..self }
    }
}

/// What an event does to text that is arriving in fragments.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Edge {
    #[default]
    None,
    /// A new message starts, so no whole copy of earlier fragments will come.
    Message,
    /// A block ends.
    Block,
    /// The fragments so far are void.
    Abandoned,
}

/// The figures of a closing line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub(crate) turns: Option<u64>,
    pub(crate) millis: Option<u64>,
    pub(crate) tokens: Option<u64>,
    pub(crate) dollars: Option<f64>,
    pub(crate) denials: u64,
    /// They count one step, and the run's are the sum.
    pub(crate) per_step: bool,
}

/// The sum of some counts, or nothing if one is missing: a part would mislead.
pub(crate) fn total<const N: usize>(counts: [Value<'_>; N]) -> Option<u64> {
    counts.into_iter().try_fold(0u64, |sum, count| Some(sum.saturating_add(count.count()?)))
}

/// Why a JSON line is no event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub(crate) cause: Cause,
    pub(crate) key: &'static str,
    pub(crate) found: Span,
}

impl Miss {
    pub(crate) const fn new(cause: Cause) -> Self {
        Self { cause, key: "", found: Span::Empty }
    }

    pub(crate) fn unknown_type(kind: Value<'_>) -> Self {
        Self { cause: Cause::UnknownType, key: "type", found: kind.into() }
    }

    pub(crate) fn unknown_subtype(key: &'static str, subtype: Value<'_>) -> Self {
        match need(subtype, key, Type::String) {
            Ok(_) => Self { cause: Cause::UnknownSubtype, key, found: subtype.into() },
            Err(miss) => miss,
        }
    }
}

/// `value`, if it has the type that the event needs at the path `key`.
#[inline]
pub(crate) fn need<'a>(value: Value<'a>, key: &'static str, of: Type) -> Result<Value<'a>, Miss> {
    if value.has_type(of) {
        return Ok(value);
    }
    let cause = if value.exists() { Cause::WrongType } else { Cause::MissingKey };
    Err(Miss { cause, key, found: Span::Empty })
}

/// A decoded event's stable name and signal, or why there is none.
pub(crate) type Verdict = Result<(&'static str, Signal), Miss>;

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
    Count(u64),
    Millis(u64),
}

/// The last JSON line, decoded. Its buffers serve every line.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    pub(crate) verdict: Verdict,
    pub(crate) dialect: Option<Dialect>,
    pub(crate) session: Span,
    pub(crate) is_new_session: bool,
    /// The tool call whose sub-agent this event is from.
    pub(crate) parent: Span,
    pub(crate) edge: Edge,
    pub(crate) success: Option<bool>,
    pub(crate) totals: Totals,
    pub(crate) entries: Vec<Entry>,
    phrases: Vec<u8>,
}

impl Decoded {
    pub(crate) fn new() -> Self {
        Self {
            verdict: Err(Miss::new(Cause::NotDecoded)),
            dialect: None,
            session: Span::Empty,
            is_new_session: false,
            parent: Span::Empty,
            edge: Edge::None,
            success: None,
            totals: Totals::default(),
            entries: Vec::new(),
            phrases: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.dialect, self.session, self.parent) = (None, Span::Empty, Span::Empty);
        (self.edge, self.success, self.totals) = (Edge::None, None, Totals::default());
        self.entries.clear();
        self.phrases.clear();
    }

    /// Keeps one entry past the cap, to show that it was passed.
    #[inline]
    pub(crate) fn push(&mut self, entry: Entry) {
        if !self.is_overfull() {
            self.entries.push(entry);
        }
    }

    #[inline]
    pub(crate) fn is_overfull(&self) -> bool {
        self.entries.len() > MAX_ITEMS
    }

    /// Pushes an item whose text is a phrase.
    pub(crate) fn say(&mut self, kind: ItemKind, words: &[Word<'_>]) {
        let text = self.phrase(words);
        self.push(Entry::new(kind, text));
    }

    /// Joins `words` into one inert line.
    pub(crate) fn phrase(&mut self, words: &[Word<'_>]) -> Span {
        if self.is_overfull() {
            return Span::Empty;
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
                Word::Count(count) => out.put_count(count),
                Word::Millis(millis) => out.put_millis(millis),
            }
        }
        if out.len() == start { Span::Empty } else { Span::Phrase(start as u32, out.len() as u32) }
    }

    /// Whether `span` is a phrase that starts with `word`.
    pub(crate) fn opens_with(&self, span: Span, word: &str) -> bool {
        let Span::Phrase(start, end) = span else { return false };
        self.phrases[start as usize..end as usize].starts_with(word.as_bytes())
    }

    /// The part of a phrase that `find` picks, or all of it.
    pub(crate) fn narrow(&self, phrase: Span, find: fn(&[u8]) -> Option<Range<usize>>) -> Span {
        let Span::Phrase(start, end) = phrase else { return phrase };
        find(&self.phrases[start as usize..end as usize])
            .map_or(phrase, |part| Span::Phrase(start + part.start as u32, start + part.end as u32))
    }

    #[inline]
    pub(crate) fn fixed(&mut self, text: &'static str) -> Span {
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

/// A decoded line, with the bytes that its spans point into.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) decoded: &'a Decoded,
    pub(crate) document: Document<'a>,
}

impl View<'_> {
    #[inline]
    pub(crate) fn write(&self, span: Span, unescaper: Unescaper, sink: &mut impl Sink) {
        match span {
            Span::Empty => {}
            Span::Json(at) => unescaper.whole(self.document.value(at as usize), sink),
            Span::Reason(at) => unescaper.reason(self.document.value(at as usize), sink),
            Span::Phrase(start, end) => {
                sink.put(&self.decoded.phrases[start as usize..end as usize])
            }
        }
    }

    /// Writes at most `room` bytes of a text, on one line.
    #[inline]
    pub(crate) fn write_clipped(&self, span: Span, room: usize, sink: &mut impl Sink) {
        self.write(span, Unescaper::uncolouring(), &mut Clip::new(sink, room));
    }

    /// Stands for an id of any length. No id gives 0.
    #[inline]
    pub(crate) fn id(&self, span: Span) -> u64 {
        match span {
            Span::Json(at) => fingerprint(self.document.value(at as usize).raw()),
            _ => 0,
        }
    }
}

/// A hash that is never 0. It guards against accidents, not against an attacker,
/// who could as well leave a text out.
#[inline]
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    // No product waits for another.
    let mix = |hash: u64, word: u64| {
        let product = u128::from(word ^ !ODD) * u128::from(ODD);
        hash.rotate_left(23).wrapping_add(product as u64 ^ (product >> 64) as u64)
    };
    let (words, tail) = bytes.as_chunks();
    let last = match bytes.last_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let start = mix(0, bytes.len() as u64);
    mix(words.iter().fold(start, |hash, &word| mix(hash, u64::from_le_bytes(word))), last).max(1)
}
