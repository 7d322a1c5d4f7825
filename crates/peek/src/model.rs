//! The event model that every dialect decodes into.

mod totals;
mod wording;

use alloc::vec::Vec;
use core::num::NonZeroU32;

use crate::json::{Document, Type, Value};
use crate::text::{Clip, Sink, Unescaper};
use crate::turn::Turn;
use crate::{Cause, Dialect, ItemKind, MAX_ITEMS, Signal};
pub(crate) use totals::Totals;
pub(crate) use wording::Word;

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
    /// The same, with any number of lines.
    Lines(u32, u32),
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

/// Where a tool call's input is in the line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub(crate) at: u32,
    /// If not empty, the input is an object that has the value under this key.
    pub(crate) key: &'static str,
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
    pub(crate) input: Option<Input>,
    /// The offset of a value that may describe an edit.
    pub(crate) change: Option<NonZeroU32>,
}

impl Entry {
    #[inline]
    pub(crate) fn new(kind: ItemKind, text: impl Into<Span>) -> Self {
        let (id, name, note, input, change) = Default::default();
        Self { kind, echo: Echo::None, id, name, text: text.into(), note, input, change }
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

    /// Sets the input to `value`, or with a `key` to an object that has only that.
    #[inline]
    pub(crate) fn input(self, key: &'static str, value: Value<'_>) -> Self {
        Self { input: value.is_set().then(|| Input { at: value.offset() as u32, key }), ..self }
    }

    #[inline]
    pub(crate) fn change(self, value: Value<'_>) -> Self {
        let at = NonZeroU32::new(value.offset() as u32).filter(|_| value.is_set());
        Self { change: at.or(self.change), ..self }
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
        Self::unknown(Cause::UnknownType, "type", kind)
    }

    pub(crate) fn unknown_subtype(key: &'static str, subtype: Value<'_>) -> Self {
        Self::unknown(Cause::UnknownSubtype, key, subtype)
    }

    #[cold]
    pub(crate) fn unknown(cause: Cause, key: &'static str, found: Value<'_>) -> Self {
        match need(found, key, Type::String) {
            Ok(_) => Self { cause, key, found: found.into() },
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
    Err(Miss { cause: lack(value), key, found: Span::Empty })
}

#[cold]
#[inline(never)]
fn lack(value: Value<'_>) -> Cause {
    if value.exists() { Cause::WrongType } else { Cause::MissingKey }
}

/// A decoded event's stable name and signal, or why there is none.
pub(crate) type Verdict = Result<(&'static str, Signal), Miss>;

/// What a dialect carries from one event to the next. Each gives the fields its own meaning.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memo {
    flags: u8,
    /// One more than the last serial number, or 0 if that was no number.
    next_serial: u32,
    /// The fingerprint of the id of something that several events are about.
    id: u64,
    tokens: [u64; 2],
}

impl Memo {
    #[inline]
    pub(crate) fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Sets or clears a flag, and says whether it was set.
    #[inline]
    pub(crate) fn set(&mut self, flag: u8, is_set: bool) -> bool {
        let was_set = self.has(flag);
        self.flags = if is_set { self.flags | flag } else { self.flags & !flag };
        was_set
    }

    /// Notes an id, and says whether it was the last one too.
    pub(crate) fn is_again(&mut self, id: Value<'_>) -> bool {
        let id = if id.has_text() { fingerprint(id.raw()) } else { 0 };
        let is_again = core::mem::replace(&mut self.id, id) == id && id != 0;
        if !is_again {
            self.tokens = [0; 2];
        }
        is_again
    }

    /// Notes a serial number, and says whether it follows the last one. Of two that are no
    /// numbers, such as UUIDs, any may follow the other.
    pub(crate) fn is_next(&mut self, serial: Value<'_>) -> bool {
        let serial = serial.count().map(|serial| serial as u32);
        let next = serial.map_or(0, |serial| serial.wrapping_add(1));
        core::mem::replace(&mut self.next_serial, next) == serial.unwrap_or(0)
    }

    /// What the running counts in `usage` add to the last ones under the same id.
    pub(crate) fn step(&mut self, usage: Value<'_>) -> Totals {
        let Totals { input, output, .. } = Totals::of_usage(usage);
        let mut counts = [input, output];
        for (count, last) in counts.iter_mut().zip(&mut self.tokens) {
            *count = count.map(|count| count.saturating_sub(core::mem::replace(last, count)));
        }
        Totals { per_step: true, ..Totals::of_counts(counts) }
    }
}

/// The last JSON line, decoded. Its buffers serve every line.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    pub(crate) verdict: Verdict,
    pub(crate) dialect: Option<Dialect>,
    /// Its dialect's memory, with this event in it.
    pub(crate) memo: Memo,
    pub(crate) session: Span,
    /// The tool call whose sub-agent this event is from.
    pub(crate) parent: Span,
    pub(crate) edge: Edge,
    pub(crate) begins_run: bool,
    /// It is about work that may outlast a turn, so it opens none.
    pub(crate) is_background: bool,
    /// It is an error after which the CLI may exit with no end event.
    pub(crate) may_be_last: bool,
    /// It is an error that fails the turn, from a CLI that has no end event for that.
    pub(crate) gives_up: bool,
    pub(crate) success: Option<bool>,
    /// Whatever `success` says, the turn did not run its course.
    pub(crate) is_cut_short: bool,
    pub(crate) totals: Totals,
    pub(crate) entries: Vec<Entry>,
    phrases: Vec<u8>,

    // The filter fills in these three, once the line is known to be an event.
    pub(crate) is_new_session: bool,
    /// While a dialect decodes, it is still where the event before left the turn.
    pub(crate) turn: Turn,
    /// For an end event, the figures of the whole turn.
    pub(crate) turn_totals: Totals,
}

impl Decoded {
    pub(crate) fn new() -> Self {
        Self {
            verdict: Err(Miss::new(Cause::NotDecoded)),
            dialect: None,
            memo: Memo::default(),
            session: Span::Empty,
            parent: Span::Empty,
            edge: Edge::None,
            begins_run: false,
            is_background: false,
            may_be_last: false,
            gives_up: false,
            success: None,
            is_cut_short: false,
            totals: Totals::default(),
            entries: Vec::new(),
            phrases: Vec::new(),
            is_new_session: false,
            turn: Turn::Unseen,
            turn_totals: Totals::default(),
        }
    }

    /// Gets ready for `dialect` to decode a line.
    #[inline]
    pub(crate) fn begin(&mut self, dialect: Dialect, memo: Memo) {
        (self.dialect, self.memo) = (Some(dialect), memo);
        (self.session, self.parent, self.edge, self.success) = Default::default();
        (self.begins_run, self.is_background, self.may_be_last, self.gives_up, self.is_cut_short) =
            Default::default();
        self.totals = Totals::default();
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

    /// Ends the turn, for `reason` if it failed. A `note` on a success says what cut it short.
    pub(crate) fn end(&mut self, success: bool, reason: Span, note: Span) -> Signal {
        self.success = Some(success);
        self.is_cut_short |= note != Span::Empty;
        self.push(Entry::new(ItemKind::End, reason).note(note));
        Signal::End
    }

    /// Makes this the first event of a run of the CLI.
    pub(crate) fn begin_run(&mut self, model: impl Into<Span>) {
        self.begins_run = true;
        self.push(Entry::new(ItemKind::Start, Span::Empty).name(model));
    }

    pub(crate) fn give_back(&mut self) {
        crate::give_back(&mut self.phrases);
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
            Span::Lines(start, end) => {
                put_lines(&self.decoded.phrases[start as usize..end as usize], sink)
            }
        }
    }

    /// Writes at most `room` bytes of a text, on one line.
    #[inline]
    pub(crate) fn write_clipped(&self, span: Span, room: usize, sink: &mut impl Sink) {
        self.write(span, Unescaper::uncolouring(), &mut Clip::new(sink, room));
    }

    /// Stands for an id of any length. No id gives 0.
    #[inline(always)]
    pub(crate) fn id(&self, span: Span) -> u64 {
        match span {
            Span::Json(at) => self.id_at(at),
            _ => 0,
        }
    }

    fn id_at(&self, at: u32) -> u64 {
        fingerprint(self.document.value(at as usize).raw())
    }
}

/// Writes each LF and tab by itself, as [`Clip`] needs.
#[cold]
fn put_lines(mut text: &[u8], sink: &mut impl Sink) {
    while let Some(at) = memchr::memchr2(b'\n', b'\t', text) {
        sink.put(&text[..at]);
        sink.put(&text[at..=at]);
        text = &text[at + 1..];
    }
    sink.put(text);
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
    // Ids are this long. Words that overlap spare a loop whose end is hard to predict.
    if (8..=40).contains(&bytes.len()) {
        let word = |at: usize| {
            bytes[at.min(bytes.len() - 8)..]
                .first_chunk()
                .map_or(0, |&word| u64::from_le_bytes(word))
        };
        return (0..5).map(|n| word(8 * n)).fold(mix(0, bytes.len() as u64), mix).max(1);
    }
    let last = match bytes.last_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let words = bytes.chunks_exact(8).flat_map(<[u8; 8]>::try_from).map(u64::from_le_bytes);
    mix(words.fold(mix(0, bytes.len() as u64), mix), last).max(1)
}
