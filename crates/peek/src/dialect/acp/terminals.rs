//! The terminals in which an agent runs commands. A call only names its terminal, and the output
//! and the exit status come in that terminal's updates.

use alloc::vec::Vec;

use crate::dialect::prelude::*;

/// Of more terminals than this that run at once, the oldest's exit status is not told.
const TERMINALS: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Terminal {
    pub(super) id: u64,
    /// The low half of its call's fingerprint, which keeps the memo short.
    call: u32,
    /// Its exit code, or [`KILLED`].
    pub(super) exit: u32,
}

/// Stands for the exit code of a command that a signal ended.
pub(super) const KILLED: u32 = u32::MAX;

/// The latest terminals, the newest first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terminals([Terminal; TERMINALS]);

impl Terminals {
    fn get(&mut self, about: Value<'_>) -> Option<&mut Terminal> {
        let id = Some(id_of(about.get("terminalId"))).filter(|&id| id != 0)?;
        let at = self.0.iter().position(|known| known.id == id).unwrap_or_else(|| {
            let free = self.0.iter().position(|known| known.id == 0).unwrap_or(TERMINALS - 1);
            self.0[..=free].rotate_right(1);
            self.0[0] = Terminal { id, ..Terminal::default() };
            0
        });
        Some(&mut self.0[at])
    }

    /// Gives `call` the terminal that a part of its content names, if it names one.
    pub(super) fn link(&mut self, call: Value<'_>, content: Value<'_>) {
        if let Some(terminal) = self.get(content) {
            terminal.call = id_of(call) as u32;
        }
    }

    pub(super) fn note_exit(&mut self, update: Value<'_>) {
        let [code, signal] = update.get("exitStatus").pick(["exitCode", "signal"]);
        let exit =
            if signal.has_text() { Some(KILLED) } else { code.count().map(|code| code as u32) };
        if let Some((exit, terminal)) = exit.zip(self.get(update)) {
            terminal.exit = exit;
        }
    }

    /// Forgets the terminal of a call that is over, and gives it.
    pub(super) fn take(&mut self, call: Value<'_>) -> Terminal {
        let call = id_of(call) as u32;
        let found = self.0.iter_mut().find(|known| known.id != 0 && known.call == call);
        found.map(core::mem::take).unwrap_or_default()
    }
}

/// Pushes a terminal's output, which is base64. With `is_all`, it replaces what came before.
pub(super) fn output(update: Value<'_>, data: Value<'_>, is_all: bool, out: &mut Decoded) {
    out.is_background = true;
    if !data.is_string() {
        return;
    }
    let text = out.printed(data, decode_base64);
    out.push(Entry::new(ToolOutput, text).id(update.get("terminalId")).repeats_if(is_all));
}

/// Decodes in place, and skips what is no digit, such as padding and line breaks.
fn decode_base64(text: &mut Vec<u8>) {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bits, mut count) = (0, 0);
    text.retain_mut(|byte| {
        let Some(digit) = memchr::memchr(*byte, DIGITS) else { return false };
        (bits, count) = (bits << 6 | digit, count + 6);
        let has_byte = count >= 8;
        count %= 8;
        *byte = (bits >> count) as u8;
        has_byte
    });
}
