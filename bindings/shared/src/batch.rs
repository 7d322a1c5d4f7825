//! Gathers all the pieces of one call, and copies only what is not one stretch of the input.

use std::ops::Range;

use ttysieve_relay::{Action, Key, KeyKind, Keys};
use ttysieve_reply_filter::{Class, Filter, Origin, Part, PieceOf, QueryKind};

use crate::Step;

/// Room past this is given back, so that one huge chunk costs nothing for good.
const KEPT_LEN: usize = 256 * 1024;

/// The parts of a thing, in the order of their numbers.
pub const PARTS: [Part; 6] =
    [Part::Run, Part::Whole, Part::First, Part::Middle, Part::Last, Part::CutOff];

/// A flag: a person typed, clicked or pasted this.
pub const FROM_PERSON: u32 = 1;
/// A flag: this is the terminal's own reply or report.
pub const IS_REPLY: u32 = 2;
/// A flag: this reply answers a query in the output that was noted.
pub const ANSWERS_QUERY: u32 = 4;
/// A flag: this key came up. Only kitty's keyboard protocol says so.
pub const IS_RELEASE: u32 = 8;
/// A chord's flags, shifted right by this, are its place among the chords that were set.
pub const CHORD_SHIFT: u32 = 16;

/// The kind of one key. What is no key has the reply filter's kinds.
pub const KIND_KEY: u16 = 1000;
/// The kind of a key that may be part of a chord. It comes again if the chord fails.
pub const KIND_HELD: u16 = 1001;
/// The kind of the key that completes a chord.
pub const KIND_CHORD: u16 = 1002;

/// A labelled stretch of a stream. Its bytes follow those of the piece before it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[repr(C)]
pub struct Piece {
    /// How much input it accounts for.
    pub source_len: usize,
    /// How much output it has.
    pub output_len: usize,
    /// The stable number of its kind.
    pub kind: u16,
    /// 0 for a run, 1 for a whole thing, 2, 3 and 4 for its first, middle and last
    /// fragment, and 5 for one that was cut off.
    pub part: u16,
    /// What else is known of it. Later releases may add flags.
    pub flags: u32,
}

/// What one call gave.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    /// The pieces' outputs, joined.
    pub output: &'a [u8],
    /// Their sources, joined, if pieces were asked for.
    pub source: &'a [u8],
    /// The pieces, if they were asked for.
    pub pieces: &'a [Piece],
    keys: &'a [(usize, String)],
}

impl<'a> Batch<'a> {
    /// The name of the key that one of the pieces is, such as `ctrl-b`.
    pub fn key_name(self, piece: usize) -> Option<&'a str> {
        let at = self.keys.binary_search_by_key(&piece, |&(index, _)| index).ok()?;
        Some(&self.keys[at].1)
    }

    /// Each piece, with its source and its output.
    pub fn split(self) -> impl Iterator<Item = (&'a Piece, &'a [u8], &'a [u8])> {
        let Self { mut source, mut output, pieces, .. } = self;
        pieces.iter().map(move |piece| {
            let (its_source, its_output);
            (its_source, source) = source.split_at(piece.source_len);
            (its_output, output) = output.split_at(piece.output_len);
            (piece, its_source, its_output)
        })
    }
}

/// A filter whose pieces have numbers.
pub(crate) trait Numbered: Filter {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32);

    /// Which key it is.
    fn key(_: &PieceOf<'_, Self>) -> Option<Key> {
        None
    }

    /// Adds what only the filter knows of its latest piece.
    fn amend(&self, _: Option<&mut Piece>) {}
}

impl Numbered for ttysieve_peek::Peek {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32) {
        (piece.kind().number(), 0)
    }
}

impl Numbered for ttysieve_softwrap::Unwrapper {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32) {
        (piece.kind().number(), 0)
    }
}

impl Numbered for ttysieve_reply_filter::QueryScanner {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32) {
        (if let QueryKind::Query(reply) = piece.kind() { reply.number() } else { 0 }, 0)
    }
}

impl Numbered for ttysieve_reply_filter::ReplyFilter {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32) {
        let flags = flags_of(piece.kind().class());
        let is_answer = flags == IS_REPLY && piece.detail().answers_query();
        (piece.kind().number(), if is_answer { flags | ANSWERS_QUERY } else { flags })
    }
}

impl Numbered for Keys {
    fn kind_and_flags(piece: &PieceOf<'_, Self>) -> (u16, u32) {
        let is_release = piece.detail().is_some_and(|key| key.action() == Action::Release);
        match piece.kind() {
            KeyKind::Other(kind) => (kind.number(), flags_of(kind.class())),
            KeyKind::Held => (KIND_HELD, FROM_PERSON),
            KeyKind::Chord => (KIND_CHORD, FROM_PERSON),
            _ => (KIND_KEY, if is_release { FROM_PERSON | IS_RELEASE } else { FROM_PERSON }),
        }
    }

    fn key(piece: &PieceOf<'_, Self>) -> Option<Key> {
        piece.detail()
    }

    fn amend(&self, piece: Option<&mut Piece>) {
        if let Some(piece) = piece.filter(|piece| piece.kind == KIND_CHORD) {
            piece.flags |= (self.last_chord().unwrap_or(0) as u32) << CHORD_SHIFT;
        }
    }
}

fn flags_of(class: Class) -> u32 {
    match class {
        Class::Person => FROM_PERSON,
        Class::Reply => IS_REPLY,
        _ => 0,
    }
}

#[derive(Debug, Default)]
pub(crate) struct Collector {
    output: Joined,
    source: Joined,
    pieces: Vec<Piece>,
    /// The name of each key among the pieces, after its piece's index.
    keys: Vec<(usize, String)>,
}

impl Collector {
    #[inline]
    pub(crate) fn run<'a, F: Numbered>(
        &'a mut self,
        filter: &mut F,
        step: Step<'a>,
        is_labelled: bool,
    ) -> Batch<'a> {
        self.output.clear();
        self.source.clear();
        self.keys = Vec::new();
        self.pieces.clear();
        self.pieces.shrink_to(KEPT_LEN / size_of::<Piece>());
        let mut input: &[u8] = &[];
        match step {
            Step::Next(chunk, now) => {
                let mut rest = chunk;
                input = chunk;
                while let Some(piece) = filter.next(&mut rest, now) {
                    self.add::<F>(&piece, input, is_labelled);
                    filter.amend(self.pieces.last_mut());
                }
            }
            Step::Expire(now) => {
                while let Some(piece) = filter.expire(now) {
                    self.add::<F>(&piece, input, is_labelled);
                    filter.amend(self.pieces.last_mut());
                }
            }
            Step::Finish => {
                while let Some(piece) = filter.finish() {
                    self.add::<F>(&piece, input, is_labelled);
                    filter.amend(self.pieces.last_mut());
                }
            }
        }
        let (output, source) = (self.output.bytes(input), self.source.bytes(input));
        Batch { output, source, pieces: &self.pieces, keys: &self.keys }
    }

    pub(crate) fn key_name(&self, piece: usize) -> Option<&str> {
        Batch { keys: &self.keys, ..Batch::default() }.key_name(piece)
    }

    #[inline(always)]
    fn add<F: Numbered>(&mut self, piece: &PieceOf<'_, F>, input: &[u8], is_labelled: bool) {
        self.output.add(piece.output(), piece.output_origin(), input);
        if is_labelled {
            self.source.add(piece.source(), piece.source_origin(), input);
            let (kind, flags) = F::kind_and_flags(piece);
            let part = PARTS.iter().position(|&part| part == piece.part()).unwrap_or(0) as u16;
            let (source_len, output_len) = (piece.source().len(), piece.output().len());
            self.keys.extend(F::key(piece).map(|key| (self.pieces.len(), key.to_string())));
            self.pieces.push(Piece { source_len, output_len, kind, part, flags });
        }
    }
}

/// Slices joined: a stretch of the input for as long as they are one, and then a copy.
#[derive(Debug, Default)]
struct Joined {
    stretch: Range<usize>,
    copied: Vec<u8>,
}

impl Joined {
    #[inline]
    fn clear(&mut self) {
        self.stretch = 0..0;
        self.copied.clear();
        self.copied.shrink_to(KEPT_LEN);
    }

    #[inline(always)]
    fn add(&mut self, bytes: &[u8], origin: Origin, input: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        if self.copied.is_empty() {
            let start = bytes.as_ptr().addr().wrapping_sub(input.as_ptr().addr());
            if origin == Origin::Input && (self.stretch.is_empty() || start == self.stretch.end) {
                self.stretch = start - self.stretch.len()..start + bytes.len();
                return;
            }
            self.copied.extend_from_slice(&input[self.stretch.clone()]);
        }
        self.copied.extend_from_slice(bytes);
    }

    #[inline]
    fn bytes<'a>(&'a self, input: &'a [u8]) -> &'a [u8] {
        if self.copied.is_empty() { &input[self.stretch.clone()] } else { &self.copied }
    }
}
