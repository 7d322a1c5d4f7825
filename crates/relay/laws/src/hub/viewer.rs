//! A terminal with a person at it, behind a link that may stall anywhere.

use std::collections::VecDeque;
use std::time::Duration;

use ttysieve_relay::{Access, Filter, Hub, Kind, Modes, ViewerId};
use ttysieve_reply_filter::{Parameters, QueryKind, QueryScanner};

/// Each viewer types characters from a range of its own.
const FIRST_CODE: u32 = 0x4e00;
const CODES_EACH: u32 = 64;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Press {
    pub(super) code: u32,
    pub(super) is_pasted: bool,
}

impl Press {
    pub(super) fn viewer(self) -> ViewerId {
        (self.code.saturating_sub(FIRST_CODE) / CODES_EACH).into()
    }
}

pub(super) struct Viewer {
    pub(super) id: ViewerId,
    access: Access,
    pub(super) modes: Modes,
    queries: QueryScanner,
    /// Sequences and characters, the first of which is sent up to `sent`.
    unsent: VecDeque<(String, Option<Press>)>,
    sent: usize,
    presses: u32,
    /// What must reach the program, and when the hub had all of it.
    pub(super) typed: Vec<(Press, Duration)>,
}

impl Viewer {
    pub(super) fn join(hub: &mut Hub, access: Access, now: Duration) -> Self {
        let (id, modes, queries) = (hub.join(access, now), Modes::new(), QueryScanner::new());
        let (unsent, typed) = Default::default();
        Self { id, access, modes, queries, unsent, sent: 0, presses: 0, typed }
    }

    /// Types a character, presses a key in kitty's encoding, or pastes.
    pub(super) fn press(&mut self, how: usize) {
        let is_pasted = how == 2;
        self.unsent.extend(is_pasted.then(|| ("\x1b[200~".into(), None)));
        for _ in 0..if is_pasted { 3 } else { 1 } {
            self.presses += 1;
            let code = FIRST_CODE + self.id as u32 * CODES_EACH + self.presses % CODES_EACH;
            let symbol = char::from_u32(code).expect("a character");
            let text = if how == 1 { format!("\x1b[{code}u") } else { symbol.into() };
            self.unsent.push_back((text, Some(Press { code, is_pasted })));
        }
        self.unsent.extend(is_pasted.then(|| ("\x1b[201~".into(), None)));
    }

    pub(super) fn read(&mut self, hub: &mut Hub, most: usize, now: Duration) {
        let unsent = hub.for_viewer(self.id).expect("a viewer");
        let mut chunk = &unsent[..most.min(unsent.len())];
        let len = chunk.len();
        self.modes.feed(chunk);
        while let Some(piece) = self.queries.next(&mut chunk, now) {
            let QueryKind::Query(kind) = piece.kind() else { continue };
            let tag = Parameters::of(piece.source()).numbers().last().flatten().expect("a tag");
            let reply = match kind {
                Kind::CursorPosition => format!("\x1b[{tag};1R"),
                Kind::PrimaryAttributes => format!("\x1b[?{tag}c"),
                _ => format!("\x1b[?{tag};2$y"),
            };
            self.unsent.push_back((reply, None));
        }
        hub.sent_to_viewer(self.id, len, now).expect("a viewer");
    }

    pub(super) fn send(&mut self, hub: &mut Hub, most: usize, now: Duration) {
        let mut chunk = Vec::new();
        while let Some((text, press)) = self.unsent.front().filter(|_| chunk.len() < most) {
            chunk.push(text.as_bytes()[self.sent]);
            self.sent = (self.sent + 1) % text.len();
            if self.sent == 0 {
                let press = press.filter(|_| self.access == Access::ReadWrite);
                self.typed.extend(press.map(|press| (press, now)));
                self.unsent.pop_front();
            }
        }
        hub.input(self.id, &chunk, now).expect("room for input");
    }

    /// Half a sequence that is followed by silence is rightly taken for keys.
    pub(super) fn finish_sequence(&mut self, hub: &mut Hub, now: Duration) {
        let is_pasted = |(_, press): &(_, Option<Press>)| press.is_some_and(|it| it.is_pasted);
        while self.sent > 0 && !self.unsent.front().is_some_and(is_pasted) {
            self.send(hub, 1, now);
        }
    }

    pub(super) fn leave(&mut self, hub: &mut Hub, now: Duration) {
        // A last ESC is the Esc key.
        if self.sent == 1 {
            self.send(hub, 1, now);
        }
        self.modes.feed(&hub.leave(self.id, now).expect("a viewer"));
    }
}
