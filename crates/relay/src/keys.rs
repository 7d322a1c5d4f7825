//! Cuts a viewer's input into keys.

mod chord;
mod decode;
mod frame;
mod key;
mod names;

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use ttysieve_core::{Filter, Label, Origin, Part, Piece, PieceOf};
use ttysieve_reply_filter::{
    Class, DEFAULT_LONG_DEADLINE, DEFAULT_SHORT_DEADLINE, Kind, ReplyFilter,
};
use ttysieve_scan::utf8;

pub use self::chord::{Chord, DEFAULT_CHORD_TIMEOUT};
use self::chord::{Matcher, Verdict};
pub(crate) use self::frame::is_open_ended;
pub use self::key::{Action, Key, KeyCode, Modifiers};
pub use self::names::UnknownKey;

/// The longest sequence that is read as one key. A longer one is cut there.
pub const MAX_KEY_LEN: usize = 128;

/// How much input is copied at a time.
const BATCH_LEN: usize = 256;

/// What a piece of a viewer's input is.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum KeyKind {
    /// One key. The piece's detail says which.
    Key,
    /// A key that is held back because it may be part of a chord. It has no
    /// output. If the chord fails, it comes again as a [`Key`](Self::Key) with
    /// output and no source.
    Held,
    /// The key that completes a chord. It has no output. [`Keys::last_chord`] says which.
    Chord,
    /// Anything else, as the reply filter labels it. [`Kind::Typed`] is a
    /// sequence or a byte that is no known key.
    Other(Kind),
}

impl Label for KeyKind {
    fn name(&self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Held => "held",
            Self::Chord => "chord",
            Self::Other(kind) => kind.name(),
        }
    }
}

/// Says which keys a viewer pressed, and finds each [`Chord`] among them.
///
/// ```
/// use core::time::Duration;
/// use ttysieve_relay::{Filter, KeyKind, Keys};
///
/// let mut keys = Keys::new().with_chord("ctrl-b d".parse()?);
/// // Ctrl-B is in kitty's encoding here.
/// let (mut input, mut forwarded) = (&b"ls\x1b[98;5udrest"[..], Vec::new());
/// while let Some(piece) = keys.next(&mut input, Duration::ZERO) {
///     if piece.kind() == KeyKind::Chord {
///         break;
///     }
///     forwarded.extend_from_slice(piece.output());
/// }
/// assert_eq!(forwarded, b"ls");
/// # Ok::<(), ttysieve_relay::UnknownKey>(())
/// ```
///
/// It keeps the [streaming contract](Filter#the-streaming-contract), and adds:
///
/// - Every byte is the `source` of one piece, in order. The output is the input
///   without the chords.
/// - Nothing inside a paste, a reply or a mouse report is a key.
/// - A key is one piece, and pasted text is cut only between characters.
/// - Esc and other keys that a sequence starts with wait for the short
///   deadline. Half a sequence or character waits for the long one.
#[derive(Clone)]
pub struct Keys {
    replies: ReplyFilter,
    matcher: Matcher,
    /// What the reply filter has let go of. It has left as pieces up to `start`.
    buffer: Vec<u8>,
    start: usize,
    /// Whether the text at `start` is typed or pasted.
    text: Kind,
    /// What follows that text in the buffer.
    after: Option<After>,
    /// The text will not go on, so its unfinished end may leave.
    is_cut_off: bool,
    last_byte: Duration,
    pub(crate) short_deadline: Duration,
    pub(crate) long_deadline: Duration,
}

/// Shows nothing that was typed, which may be a password.
impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keys").field("chords", &self.matcher.chords).finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug)]
struct After {
    at: usize,
    kind: Kind,
    part: Part,
}

/// The next piece, less its bytes.
enum Cut {
    Buffered { kind: KeyKind, part: Part, key: Option<Key>, len: usize },
    Released,
}

impl Default for Keys {
    fn default() -> Self {
        Self::new()
    }
}

impl Keys {
    /// A filter that looks for no chord.
    pub fn new() -> Self {
        Self {
            replies: ReplyFilter::new(),
            matcher: Matcher::default(),
            buffer: Vec::new(),
            start: 0,
            text: Kind::Typed,
            after: None,
            is_cut_off: false,
            last_byte: Duration::ZERO,
            short_deadline: DEFAULT_SHORT_DEADLINE,
            long_deadline: DEFAULT_LONG_DEADLINE,
        }
    }

    /// Looks for `chord` too, and takes it out of the output. Chords are numbered
    /// from 0 as they are added. If one is the start of another, the shorter wins.
    ///
    /// Releases, modifier keys, replies and mouse reports may come between its
    /// keys. Any other input ends the attempt.
    #[must_use]
    pub fn with_chord(mut self, chord: Chord) -> Self {
        self.matcher.chords.push(chord);
        self
    }

    /// The number of the chord that the latest [`KeyKind::Chord`] piece completed.
    pub fn last_chord(&self) -> Option<usize> {
        self.matcher.last_found
    }

    /// Sets how long Esc, or another key that a sequence starts with, waits for
    /// the rest of one. The default is [`DEFAULT_SHORT_DEADLINE`].
    #[must_use]
    pub fn with_short_deadline(self, wait: Duration) -> Self {
        Self { replies: self.replies.with_short_deadline(wait), short_deadline: wait, ..self }
    }

    /// Sets the silence that ends half a sequence, half a character or a paste.
    /// The default is [`DEFAULT_LONG_DEADLINE`].
    #[must_use]
    pub fn with_long_deadline(self, wait: Duration) -> Self {
        Self { replies: self.replies.with_long_deadline(wait), long_deadline: wait, ..self }
    }

    /// The filter that tells replies from keys, to set it up or to tell it of a
    /// query. Its choice of output does not apply here.
    pub fn reply_filter_mut(&mut self) -> &mut ReplyFilter {
        &mut self.replies
    }

    /// Whether a chord has any bearing on when `key` may pass.
    pub(crate) fn may_hold(&self, key: Key) -> bool {
        self.matcher.concerns(key)
    }

    /// Whether all that waits is the start of a character.
    pub(crate) fn is_in_character(&self) -> bool {
        self.buffer[self.start..].last().is_some_and(|byte| !byte.is_ascii())
    }

    /// Gives up at once on an unfinished key, reply or paste, but not on a chord.
    pub(crate) fn cut_off(&mut self) -> Option<PieceOf<'_, Self>> {
        self.give_up(Some(Duration::MAX), false)
    }

    /// Buffers one piece of the reply filter's, and says whether there was one.
    fn pull(
        &mut self,
        from: impl for<'a> FnOnce(&'a mut ReplyFilter, &mut Vec<u8>) -> Option<(Kind, Part)>,
    ) -> bool {
        self.buffer.drain(..core::mem::take(&mut self.start));
        let at = self.buffer.len();
        let Some((kind, part)) = from(&mut self.replies, &mut self.buffer) else { return false };
        if kind != self.text {
            self.after = Some(After { at, kind, part });
        }
        true
    }

    /// The next piece that needs no more input.
    fn cut(&mut self) -> Option<Cut> {
        if self.matcher.has_failed() {
            return Some(Cut::Released);
        }
        if let Some(After { kind, part, .. }) = self.after.filter(|after| after.at == self.start) {
            if kind.class() == Class::Framing && self.matcher.is_holding() {
                return Some(Cut::Released);
            }
            self.after = None;
            if !matches!(kind, Kind::Typed | Kind::Pasted) {
                let len = self.buffer.len() - self.start;
                return Some(Cut::Buffered { kind: KeyKind::Other(kind), part, key: None, len });
            }
            self.text = kind;
        }
        let text = &self.buffer[self.start..self.after.map_or(self.buffer.len(), |after| after.at)];
        let rest = (self.is_cut_off || self.after.is_some()).then_some(text.len());
        if text.is_empty() {
            self.is_cut_off = false;
            return None;
        }
        if self.text == Kind::Pasted {
            let len = rest.unwrap_or(text.len() - utf8::unfinished_len(text));
            let kind = KeyKind::Other(Kind::Pasted);
            return (len > 0).then_some(Cut::Buffered { kind, part: Part::Run, key: None, len });
        }
        let len = frame::len(text).or(rest)?;
        let key = Key::decode(&text[..len]);
        let (kind, key) = match self.matcher.offer(key, &text[..len], self.last_byte) {
            Verdict::Release => return Some(Cut::Released),
            Verdict::Hold => (KeyKind::Held, None),
            Verdict::Complete => (KeyKind::Chord, None),
            Verdict::Pass => (key.map_or(KeyKind::Other(Kind::Typed), |_| KeyKind::Key), key),
        };
        Some(Cut::Buffered { kind, part: Part::Whole, key, len })
    }

    fn piece(&mut self, cut: Cut) -> PieceOf<'_, Self> {
        match cut {
            Cut::Released => {
                let (key, bytes) = self.matcher.release();
                let piece = Piece::new(KeyKind::Key, Part::Whole);
                piece.with_output(bytes, Origin::Filter).with_detail(Some(key))
            }
            Cut::Buffered { kind, part, key, len } => {
                self.start += len;
                self.is_cut_off &= self.start < self.buffer.len();
                let source = &self.buffer[self.start - len..self.start];
                let is_kept = matches!(kind, KeyKind::Held | KeyKind::Chord);
                Piece::unchanged(kind, part, source, Origin::Filter)
                    .with_output(if is_kept { &[] } else { source }, Origin::Filter)
                    .with_detail(key)
            }
        }
    }

    /// When the unfinished key, reply or paste is given up.
    fn input_deadline(&self) -> Option<Duration> {
        let rest = &self.buffer[self.start..];
        let wait = match frame::is_whole_key(rest) {
            true => self.short_deadline,
            false => self.long_deadline,
        };
        let own = (!rest.is_empty()).then(|| self.last_byte.saturating_add(wait));
        self.replies.deadline().or(own)
    }

    /// Gives up on what has waited until `now`, or on everything.
    fn give_up(&mut self, now: Option<Duration>, ends_chord: bool) -> Option<PieceOf<'_, Self>> {
        let is_due = |at: Option<Duration>| at.is_some_and(|at| now.is_none_or(|now| at <= now));
        let cut = loop {
            let was_due = is_due(self.input_deadline());
            if let Some(cut) = self.cut() {
                break cut;
            }
            if was_due {
                let has_pulled = self.pull(|replies, buffer| match now {
                    Some(now) => copy(replies.expire(now), buffer),
                    None => copy(replies.finish(), buffer),
                });
                self.is_cut_off = true;
                if has_pulled || !self.buffer.is_empty() {
                    continue;
                }
                self.is_cut_off = false;
            }
            break (ends_chord && is_due(self.matcher.deadline())).then_some(Cut::Released)?;
        };
        Some(self.piece(cut))
    }
}

fn copy(piece: Option<PieceOf<'_, ReplyFilter>>, buffer: &mut Vec<u8>) -> Option<(Kind, Part)> {
    let piece = piece?;
    buffer.extend_from_slice(piece.source());
    Some((piece.kind(), piece.part()))
}

impl Filter for Keys {
    type Kind = KeyKind;
    type Detail<'a> = Option<Key>;

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        loop {
            if let Some(cut) = self.cut() {
                return Some(self.piece(cut));
            }
            if !input.is_empty() {
                self.last_byte = now;
            }
            let len = input.len().min(BATCH_LEN);
            let mut batch = &input[..len];
            let has_pulled =
                self.pull(|replies, buffer| copy(replies.next(&mut batch, now), buffer));
            *input = &input[len - batch.len()..];
            if !has_pulled && input.is_empty() {
                return None;
            }
        }
    }

    fn deadline(&self) -> Option<Duration> {
        self.input_deadline().into_iter().chain(self.matcher.deadline()).min()
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        self.give_up(Some(now), true)
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        if self.deadline().is_none() {
            self.replies.reset();
        }
        self.give_up(None, true)
    }

    fn reset(&mut self) {
        while self.finish().is_some() {}
    }
}
