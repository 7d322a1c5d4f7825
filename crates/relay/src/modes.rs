//! Follows the modes that a program's output puts a terminal in.

mod cursor;
mod keyboard;
mod pen;
mod rendition;
mod state;
mod switches;
mod transit;

use alloc::vec::Vec;

use ttysieve_scan::{CAN, Interest, Token, Tokenizer, Tokens};

use self::rendition::Run;
pub(crate) use self::state::State;
pub(crate) use self::switches::Mode;

/// The pen, character sets and shifts are left in the runs of text, for `rendition`.
const INTEREST: Interest =
    Interest::NONE.csi(b"hlpqrsu").marked_csi(b"hlmnrsu").escapes(b"78=>cno");

/// The modes of a terminal that has shown a program's output.
///
/// ```
/// use ttysieve_relay::Modes;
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
///
/// It follows private and ANSI modes, the alternate screen, the keypad, the
/// cursor's shape, character sets, the pen, margins, the saved cursor,
/// modifyOtherKeys, each screen's stack in kitty's keyboard protocol, and resets.
/// Where terminals differ, it reads a sequence as xterm does. It keeps no text,
/// cursor position, tab stop, title or palette. Its size is fixed.
#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub(crate) tokenizer: Tokenizer,
    pub(crate) state: State,
}

impl Modes {
    /// The modes of a fresh terminal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows a chunk of the program's output, which may end anywhere.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.follow(chunk, &INTEREST, |_| None::<()>, |_, _, _| {});
    }

    /// Follows `chunk`, and calls `visit` after each token that `pick` picks. The
    /// state that it sees may have an earlier pen and character sets. Returns
    /// whether a sequence began in the chunk.
    #[inline(always)]
    pub(crate) fn follow<T>(
        &mut self,
        chunk: &[u8],
        interest: &Interest,
        pick: impl Fn(Token<'_>) -> Option<T>,
        mut visit: impl FnMut(T, &Tokens<'_, '_>, &State),
    ) -> bool {
        let (state, vectors) = (&mut self.state, self.tokenizer.vectors());
        let catch_up = |bytes: &[u8], state: &mut State| {
            if !bytes.is_empty() {
                vectors.run(Run { bytes, state });
            }
        };
        let (mut tokens, mut unread) = (self.tokenizer.tokens(chunk, interest), 0..0);
        while let Some(token) = tokens.next() {
            if let Token::Text(_) = token {
                unread.end = tokens.position();
                continue;
            }
            let is_break = rendition::ends_run(token);
            if is_break {
                catch_up(&chunk[unread.clone()], state);
            }
            state.apply(token);
            let picked = pick(token);
            if is_break {
                unread = tokens.position()..tokens.position();
            }
            if let Some(picked) = picked {
                visit(picked, &tokens, state);
            }
        }
        catch_up(&chunk[unread], state);
        tokens.sequence_start().is_some()
    }

    /// Appends the bytes that put a fresh terminal into these modes.
    pub fn enter(&self, out: &mut Vec<u8>) {
        self.state.enter(out);
    }

    /// Appends the bytes that take a terminal out of these modes, and out of a
    /// sequence that the output left unfinished. After a program that has tidied
    /// up, there are none.
    pub fn leave(&self, out: &mut Vec<u8>) {
        if !self.tokenizer.is_idle() {
            out.push(CAN);
        }
        self.state.leave(out);
    }

    /// Goes back to the modes of a fresh terminal.
    pub fn reset(&mut self) {
        *self = Self::new();
    }

    /// Whether the private mode `CSI ? number h` is set. It is `None` if the
    /// program has not said, and terminals do not agree on how they start.
    pub fn private_mode(&self, number: u16) -> Option<bool> {
        self.state.mode(Mode::Private(number))
    }

    /// Whether the ANSI mode `CSI number h` is set, as for
    /// [`private_mode`](Self::private_mode).
    pub fn ansi_mode(&self, number: u16) -> Option<bool> {
        self.state.mode(Mode::Ansi(number))
    }

    /// Whether the alternate screen is showing.
    pub fn is_alternate_screen(&self) -> bool {
        self.state.alternate.is_some()
    }

    /// The flags of kitty's keyboard protocol, for the screen that is showing.
    pub fn keyboard_flags(&self) -> u8 {
        self.state.keyboard_flags()
    }

    /// The level of xterm's modifyOtherKeys, where 0 is off.
    pub fn modify_other_keys(&self) -> u8 {
        self.state.modify_other_keys
    }
}
