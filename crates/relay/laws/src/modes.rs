//! Modes against alacritty_terminal.

use bstr::{BString, ByteSlice};
use ttysieve_relay::Modes;

use crate::script::Script;

pub(crate) fn entering(modes: &Modes) -> BString {
    let mut bytes = BString::default();
    modes.enter(&mut bytes);
    bytes
}

pub(crate) fn leaving(modes: &Modes) -> BString {
    let mut bytes = BString::default();
    modes.leave(&mut bytes);
    bytes
}

pub(crate) fn modes_after<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Modes {
    let mut modes = Modes::new();
    chunks.into_iter().for_each(|chunk| modes.feed(chunk));
    modes
}

/// Checks that a fresh terminal enters the modes of one that has shown `output`,
/// and that this one leaves them, at any split.
pub fn check_modes(output: &[u8]) {
    let _modes = check_mode_splits(output);
    #[cfg(not(target_family = "wasm"))]
    check_with_alacritty(output, &_modes);
}

#[cfg(not(target_family = "wasm"))]
fn check_with_alacritty(output: &[u8], modes: &Modes) {
    use alacritty_terminal::term::TermMode;

    use crate::terminal::Terminal;

    let (enter, leave) = (entering(modes), leaving(modes));
    let context = format!("{:?}", output[output.len().saturating_sub(2000)..].as_bstr());

    let shown = Terminal::after(&[output, b"\x18"]);
    let flags = [
        (modes.private_mode(1), TermMode::APP_CURSOR),
        (modes.private_mode(6), TermMode::ORIGIN),
        (modes.private_mode(7), TermMode::LINE_WRAP),
        (modes.private_mode(25), TermMode::SHOW_CURSOR),
        (modes.private_mode(66), TermMode::APP_KEYPAD),
        (modes.private_mode(1004), TermMode::FOCUS_IN_OUT),
        (modes.private_mode(2004), TermMode::BRACKETED_PASTE),
        (modes.ansi_mode(4), TermMode::INSERT),
        (Some(modes.is_alternate_screen()), TermMode::ALT_SCREEN),
        (Some(modes.keyboard_flags() & 1 != 0), TermMode::DISAMBIGUATE_ESC_CODES),
        (Some(modes.keyboard_flags() & 2 != 0), TermMode::REPORT_EVENT_TYPES),
    ];
    for (ours, flag) in flags {
        assert_eq!(ours, Some(shown.mode().contains(flag)), "{flag:?} after {context}");
    }
    let entered = Terminal::after(&[&enter]).into_modes(true);
    assert_eq!(entered, shown.into_modes(true), "{enter:?} for {context}");
    let left = Terminal::after(&[output, &leave]).into_modes(false);
    assert_eq!(left, Terminal::after(&[]).into_modes(false), "{leave:?} after {context}");
}

/// Checks that any bytes give the same modes at any split, and returns them.
pub fn check_mode_splits(output: &[u8]) -> Modes {
    let whole = modes_after([output]);
    for len in [1, 7, 100] {
        let split = modes_after(output.chunks(len));
        assert_eq!((entering(&split), leaving(&split)), (entering(&whole), leaving(&whole)));
    }
    whole
}

/// [`check_modes`] on output made up from `data`. Read as output itself, `data`
/// must give the same modes at any split, and they must be possible to leave.
pub fn fuzz_modes(data: &[u8]) {
    let modes = check_mode_splits(data);
    assert_eq!(leaving(&modes_after([data, &leaving(&modes)])), "", "{:?}", data.as_bstr());

    let mut script = Script(data);
    let vocabulary = script.vocabulary();
    let output: String = (0..script.0.len()).map(|_| script.pick(&vocabulary)).collect();
    check_modes(output.as_bytes());
}
