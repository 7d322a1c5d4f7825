//! Follows a program's output without keeping a screen.

use alloc::vec::Vec;
use core::ops::Deref;

use ttysieve_scan::CAN;
use ttysieve_scan::decode::{Decoder, Handler, Op, PenChange};

use crate::{Notice, State};

/// The [`State`] of a terminal that has shown a program's output. It keeps no text.
///
/// ```
/// use ttysieve_screen::Modes;
///
/// let mut modes = Modes::new();
/// modes.feed(b"\x1b[?1049h\x1b[?20");
/// modes.feed(b"04h\x1b[>1utext");
///
/// let (mut attach, mut detach) = (Vec::new(), Vec::new());
/// modes.enter(&mut attach);
/// modes.leave(&mut detach);
/// assert_eq!(attach, b"\x1b[?2004h\x1b[?1049h\x1b[>1u");
/// assert_eq!(detach, b"\x1b[?2004l\x1b[<1u\x1b[?1049l");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Modes {
    decoder: Decoder,
    state: State,
}

impl Modes {
    /// The modes of a fresh terminal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows a chunk of the program's output, which may end anywhere.
    pub fn feed(&mut self, mut chunk: &[u8]) {
        while self.feed_until(&mut chunk).is_some() {}
    }

    /// As [`Emulator::feed_until`](crate::Emulator::feed_until).
    pub fn feed_until(&mut self, chunk: &mut &[u8]) -> Option<Notice> {
        self.decoder.run(chunk, &mut Follower(&mut self.state))
    }

    /// As [`Emulator::sequence`](crate::Emulator::sequence).
    pub fn sequence(&self) -> (&[u8], u64) {
        self.decoder.sequence()
    }

    /// As [`Emulator::unfinished`](crate::Emulator::unfinished).
    pub fn unfinished(&self) -> (&[u8], u64) {
        self.decoder.unfinished()
    }

    /// Whether no sequence or character is unfinished.
    pub fn is_idle(&self) -> bool {
        self.decoder.is_idle()
    }

    /// As [`State::leave`], and first out of a sequence that the output left unfinished.
    pub fn leave(&self, out: &mut Vec<u8>) {
        leave(&self.decoder, &self.state, out);
    }

    /// Goes back to the modes of a fresh terminal.
    pub fn reset(&mut self) {
        *self = Self::new();
    }
}

impl Deref for Modes {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

pub(crate) fn leave(decoder: &Decoder, state: &State, out: &mut Vec<u8>) {
    if let (unfinished @ [0x1b, ..], _) = decoder.unfinished() {
        out.push(CAN);
        // A terminal may act on a link that is cut short.
        if unfinished.starts_with(b"\x1b]8;") {
            put!(out, "\x1b]8;;\x1b\\");
        }
    }
    state.leave(out);
}

struct Follower<'a>(&'a mut State);

impl Handler for Follower<'_> {
    type Stop = Notice;

    #[inline(always)]
    fn ascii(&mut self, _: &[u8]) {}

    #[inline(always)]
    fn character(&mut self, _: char) {}

    #[inline(always)]
    fn pen(&mut self, change: &PenChange) {
        change.apply(&mut self.0.cursor.pen);
    }

    #[inline(always)]
    fn apply(&mut self, op: Op<'_>) -> Option<Notice> {
        match op {
            // The commonest, which change no mode.
            Op::CarriageReturn | Op::LineFeed | Op::Place(..) | Op::EraseInRow(..) => None,
            _ => self.0.apply(op, &mut |_| {}),
        }
    }
}
