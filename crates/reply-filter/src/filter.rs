//! The filter for a terminal's input.

mod advance;
mod color;
mod cut;
mod head;
mod idle;
mod keys;
mod open;
mod settings;
mod shape;
mod tail;

use core::time::Duration;

use ttysieve_core::{Filter, Origin, PieceOf};
use ttysieve_scan::Vectors;
use ttysieve_scan::utf8::Decoder;

use self::advance::Reply;
pub use self::cut::Detail;
use self::open::OpenQueries;
pub use self::settings::CursorReport;
use self::settings::Settings;
use crate::carry::Carry;
use crate::kind::Kind;
use crate::{MAX_CARRY, take};

/// Labels what a terminal sends: a person's input, or the terminal's replies.
///
/// It keeps the [streaming contract](Filter#the-streaming-contract), and adds:
///
/// - Every byte is the `source` of one piece, in order. `output` is the same
///   bytes, or nothing for a class that is [not output](Self::with_output).
/// - Fewer than [`MAX_CARRY`] bytes are held, and only while they could still
///   be something recognised, or a key that is a CSI sequence. At their deadline
///   they leave as typed.
/// - Keys and pasted text come as [`Part::Run`]. All else is [`Part::Whole`],
///   but for strings and long replies, which may come in fragments. If such a
///   reply breaks off or stalls, its last fragment is [`Part::CutOff`]. Until
///   the last, a long CSI reply has its likeliest kind.
/// - A string ends with BEL, `ESC \`, or the byte 0x9C outside a UTF-8 character. A font or a
///   whole colour may also end with a bare ESC, as rxvt-unicode's do. A control, or a byte that
///   is foreign to a colour, base64 or hexadecimal body, breaks it off and is typed.
///
/// [`Part::Run`]: crate::Part::Run
/// [`Part::Whole`]: crate::Part::Whole
/// [`Part::CutOff`]: crate::Part::CutOff
#[derive(Clone, Debug)]
pub struct ReplyFilter {
    settings: Settings,
    vectors: Vectors,
    open: OpenQueries,
    /// An undecided sequence, or an ESC that interrupts `reply`.
    carry: Carry<MAX_CARRY>,
    /// The reply whose first fragment is out.
    reply: Option<Reply>,
    in_paste: bool,
    last_key: LastKey,
    /// Nothing is held, under way, pasted or asked for, and C1 openers do not count.
    is_idle: bool,
    /// Followed only while C1 openers count.
    utf8: Decoder,
    /// When the last byte came, and how long a silence ends the wait. Both are
    /// stale unless something waits.
    last_byte: Duration,
    timeout: Duration,
}

/// Whether the next typed byte could change the meaning of the last ones.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum LastKey {
    Finished,
    Escape,
    Unfinished,
}

impl Default for ReplyFilter {
    fn default() -> Self {
        Self::new()
    }
}

impl ReplyFilter {
    /// A filter that recognises every 7-bit kind, and outputs all but replies.
    pub fn new() -> Self {
        Self {
            settings: Settings::new(),
            vectors: Vectors::detect(),
            open: OpenQueries::new(),
            carry: Carry::new(),
            reply: None,
            in_paste: false,
            last_key: LastKey::Finished,
            is_idle: false,
            utf8: Decoder::new(),
            last_byte: Duration::ZERO,
            timeout: Duration::ZERO,
        }
    }
}

impl Filter for ReplyFilter {
    type Kind = Kind;
    type Detail<'a> = Detail;

    #[inline(always)]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        if self.is_idle {
            if let Some(cut) = self.cut_while_idle(input) {
                return Some(cut.piece(take(input, cut.len), Origin::Input));
            }
        }
        if input.is_empty() {
            return None;
        }
        // Lending a copy lets the caller keep `input` in registers.
        let mut rest = *input;
        let piece = self.advance(&mut rest, now);
        *input = rest;
        piece
    }

    fn deadline(&self) -> Option<Duration> {
        let waits = !self.carry.is_empty() || self.reply.is_some() || self.in_paste;
        waits.then(|| self.last_byte.saturating_add(self.timeout))
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        if self.deadline()? <= now { self.give_up() } else { None }
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        self.open.clear();
        self.utf8 = Decoder::new();
        self.give_up()
    }

    fn reset(&mut self) {
        self.carry.clear();
        while self.finish().is_some() {}
    }
}
