//! Keeps the clipboard's traffic between the program and one person.

use core::time::Duration;

use ttysieve_reply_filter::Parameters;
use ttysieve_scan::{BEL, CAN, ESC, SUB, utf8};

use super::broadcast::STRIDE;
use super::{Hub, ViewerId, farewell};

/// How xterm's, kitty's and iTerm2's clipboard commands start, after `ESC ]`.
const COMMANDS: [&[u8]; 3] = [b"52;", b"5522;", b"1337;Copy"];

/// What a person did is this long the likely cause of the program's next command.
const AFTERMATH: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct Clipboard {
    /// Who typed last, and when.
    pub(super) typist: Option<(ViewerId, Duration)>,
    /// Who is being sent one of kitty's writes, which take many commands, and until when.
    writing: Option<(Option<ViewerId>, Duration)>,
    /// The unfinished sequence, if it is or may become a clipboard command.
    open: Option<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    start: u64,
    owner: Option<ViewerId>,
    /// Where its hidden part starts, once it is known to be a clipboard command.
    hidden: Option<u64>,
}

/// Whether a sequence that starts so is a clipboard command, or `None` if it is too short to say.
#[inline]
fn is_command(start: &[u8]) -> Option<bool> {
    let text = match start {
        [ESC] => return None,
        [ESC, b']', text @ ..] => text,
        _ => return Some(false),
    };
    // Terminals read the number's value, and skip controls inside it.
    let text = text.iter().filter(|&&byte| byte >= b' ' || matches!(byte, BEL | CAN | SUB | ESC));
    let text = text.skip_while(|&&byte| byte == b'0');
    let mut fitting = COMMANDS.iter().filter(|it| text.clone().zip(**it).all(|(a, b)| a == b));
    let Some(command) = fitting.next() else { return Some(false) };
    // Zeros without end must not hold output back for ever.
    (text.take(command.len()).count() == command.len() || start.len() > 64).then_some(true)
}

/// The value of `key` in the metadata of one of kitty's commands or replies.
pub(super) fn field<'a>(sequence: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let metadata = Parameters::of(sequence).text().split(|&byte| byte == b';').next()?;
    let mut fields = metadata.split(|&byte| byte == b':');
    fields.find_map(|field| field.strip_prefix(key.as_bytes())?.strip_prefix(b"="))
}

impl Hub {
    fn clipboard_owner(&self) -> Option<ViewerId> {
        let is_present = |id| self.viewers.get(&id).is_some_and(|viewer| !viewer.is_away);
        match (self.clipboard.writing, self.clipboard.typist) {
            (Some((owner, until)), _) if self.now < until => owner,
            (_, Some((id, _))) if is_present(id) => Some(id),
            // It has just gone, and its last key must not reach another's clipboard.
            (_, Some((_, at))) if self.now < at.saturating_add(AFTERMATH) => None,
            _ => self.lead,
        }
    }

    /// Follows the sequence that starts at the offset `start`.
    fn open_clipboard(&self, start: u64, is_known: bool) -> Open {
        let earlier = self.clipboard.open.filter(|open| open.start == start);
        let mut open = earlier.unwrap_or(Open { start, owner: None, hidden: None });
        if open.hidden.is_none() {
            open.owner = open.owner.or_else(|| self.clipboard_owner());
            // Where it cuts something short, as inside tmux's passthrough, the others
            // get an empty string, or the bytes on both sides would join.
            open.hidden = is_known.then(|| start + if self.is_ground(start) { 0 } else { 2 });
        }
        open
    }

    /// Whether the output up to `offset` is whole sequences and characters.
    fn is_ground(&self, offset: u64) -> bool {
        let back = self.shared.before(offset, STRIDE).rev().position(|byte| byte == ESC);
        let len = back.map_or(0, |back| back + 1).max(3);
        let last: alloc::vec::Vec<u8> = self.shared.before(offset, len).collect();
        farewell::unfinished(&last).is_empty() && utf8::unfinished_len(&last) == 0
    }

    /// If the sequence that ended at the offset `end` is a clipboard command, hides it
    /// and says whose it is.
    pub(super) fn hide_clipboard(&mut self, end: u64) -> Option<Option<ViewerId>> {
        let (sequence, len) = self.past.sequence();
        is_command(sequence).filter(|&is_command| is_command)?;
        let Open { start, owner, hidden } = self.open_clipboard(end - len, true);
        let mut last = self.shared.before(end, 2).rev();
        let terminator_len = match (last.next(), last.next()) {
            _ if hidden == Some(start) => 0,
            (Some(b'\\'), Some(ESC)) => 2,
            (Some(BEL | CAN | SUB), _) => 1,
            _ => 0,
        };
        drop(last);
        self.shared.hide(hidden?..end - terminator_len, owner);

        let is_kitty = sequence.starts_with(b"\x1b]5522;");
        let is_writing = is_kitty
            && match field(sequence, "type") {
                Some(b"write" | b"walias") => true,
                Some(b"wdata") => field(sequence, "mime").is_some(),
                _ => false,
            };
        let is_answered = match is_kitty {
            true => matches!(field(sequence, "type"), Some(b"read" | b"write")),
            false => Parameters::of(sequence).text().ends_with(b";?"),
        };
        self.clipboard.writing = is_writing.then(|| (owner, self.now.saturating_add(AFTERMATH)));
        if let Some(viewer) = owner.and_then(|id| self.viewers.get_mut(&id)) {
            let count = &mut viewer.clipboard_queries[usize::from(is_kitty)];
            *count = count.saturating_add(is_answered.into());
        }
        Some(owner)
    }

    /// Keeps back an unfinished sequence that is, or may become, a clipboard command.
    #[inline]
    pub(super) fn withhold_clipboard(&mut self) {
        let (sequence, len) = self.past.unfinished();
        let verdict = is_command(sequence);
        if verdict == Some(false) {
            (self.clipboard.open, self.shared.withheld) = (None, None);
            return;
        }
        let end = self.shared.end();
        let open = self.open_clipboard(end - len, verdict.is_some());
        let mut undecided = open.start;
        if let Some(hidden) = open.hidden {
            // A last ESC may start the terminator, or a sequence that is for everyone.
            undecided = end - u64::from(self.shared.before(end, 1).eq([ESC]));
            self.shared.hide(hidden..undecided, open.owner);
        }
        (self.clipboard.open, self.shared.withheld) = (Some(open), Some((undecided, open.owner)));
    }

    /// A viewer that is drawn afresh misses the start of an unfinished command, so it
    /// must miss the rest too.
    pub(super) fn disown_clipboard(&mut self, id: ViewerId) {
        let is_own = |open: &&mut Open| open.owner == Some(id) && open.hidden.is_some();
        let Some(open) = self.clipboard.open.as_mut().filter(is_own) else { return };
        open.owner = None;
        self.shared.withheld.iter_mut().for_each(|(_, owner)| *owner = None);
        self.shared.secrets.back_mut().into_iter().for_each(|secret| secret.owner = None);
    }
}
