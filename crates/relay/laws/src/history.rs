//! What any replay must be.

use bstr::{BString, ByteSlice};
use ttysieve_relay::History;
use ttysieve_reply_filter::{Filter, MAX_QUERY_LEN, QueryKind, QueryScanner};

use crate::modes::{entering, modes_after};
use crate::script::Script;
#[cfg(not(target_family = "wasm"))]
use crate::terminal::Terminal;

/// More than the bytes that enter any modes.
const MODES_LEN: usize = 2048;

fn replay<'a>(len: usize, chunks: impl IntoIterator<Item = &'a [u8]>) -> BString {
    let (mut history, mut replay) = (History::new(len), BString::default());
    chunks.into_iter().for_each(|chunk| history.feed(chunk));
    history.replay(&mut replay);
    replay
}

/// The laws that hold for any bytes. Returns the replay.
fn check_harmless(len: usize, output: &[u8]) -> BString {
    let whole = replay(len, [output]);
    let context = format!("{len} of {:?}", output[output.len().saturating_sub(2000)..].as_bstr());
    for chunk_len in [1, 13] {
        assert_eq!(replay(len, output.chunks(chunk_len)), whole, "{context}");
    }
    assert!(whole.len() <= MODES_LEN + 2 * len + MAX_QUERY_LEN, "{} for {context}", whole.len());
    #[cfg(not(target_family = "wasm"))]
    {
        // A query whose end is still to come is live, and alacritty answers at the ESC of that end.
        let settled = whole.strip_suffix(b"?\x1b").unwrap_or(&whole);
        assert_eq!(Terminal::after(&[settled]).effects(), [""; 0], "{whole:?} for {context}");
    }
    let (mut scanner, mut rest) = (QueryScanner::new(), whole.as_slice());
    while let Some(piece) = scanner.next(&mut rest, Default::default()) {
        assert_eq!(piece.kind(), QueryKind::Passed, "{whole:?} for {context}");
    }
    whole
}

/// Checks the replay from a history of `len` bytes, for a viewer that joins after
/// `before` and is then sent `after`.
pub fn check_history(len: usize, before: &[u8], after: &[u8]) {
    let replay = check_harmless(len, before);
    let (early, late) = ([before, after].concat(), [&replay, after].concat());
    let context = format!("{:?}", replay[..replay.len().min(2000)].as_bstr());
    assert!(late.is_utf8() || !early.is_utf8(), "{context}");
    assert_eq!(entering(&modes_after([&*late])), entering(&modes_after([&*early])), "{context}");
    #[cfg(not(target_family = "wasm"))]
    {
        let [late, early] =
            [late, early].map(|all| Terminal::after(&[&all, b"\x18"]).into_modes(true));
        assert_eq!(late, early, "{context}");
    }
}

/// [`check_history`] on output made up from `data`. Read as output itself, `data`
/// must give a bounded replay with no side effect, at any split.
pub fn fuzz_history(data: &[u8]) {
    let mut script = Script(data);
    let len = script.pick(&[0, 5, 40, 200, 1000, 100_000]);
    check_harmless(len, script.0);

    let (mut vocabulary, unseen) = (script.vocabulary(), script.below(32));
    vocabulary.extend(["\x1b[6n", "\x1b[?u", "\x1b]11;?\x1b\\", "\x1bP$qm\x1b\\", "\x1b[3"]);
    let output: String = (0..script.0.len()).map(|_| script.pick(&vocabulary)).collect();
    // An unfinished sequence and the text after it would make up any other.
    let output = output.replace("\x1b[3text", "").replace("\x1b[3港", "").replace("\x1b[3\r", "");
    let (before, after) = output.as_bytes().split_at(output.len().saturating_sub(unseen));
    check_history(len, before, after);
}
