//! Text that is spelled in base64, in hex or as a list of its bytes.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use regex::bytes::Regex;

use super::patterns::ascii;

/// Full lines, as `base64` and `xxd -p` wrap them, or one word.
static RUN: LazyLock<Regex> =
    LazyLock::new(|| ascii(r"(?:[\w+/-]{60,}\r?\n)+[\w+/-]*={0,2}|[\w+/-]{12,}={0,2}"));

/// As JSON spells bytes. grok gives a command's output so, beside the same as text.
static BYTE_LIST: LazyLock<Regex> = LazyLock::new(|| ascii(r"\[\s*\d{1,3}(?:,\s*\d{1,3})*\s*\]"));

/// An id or an image decodes to fewer bytes of text than this.
const MIN_TEXT_LEN: usize = 8;

/// Each stretch of `text` that decodes to text, with that text.
pub(super) fn texts(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Vec<u8>)> {
    RUN.find_iter(text).filter_map(|run| {
        // Its start tells an image from text, at no cost.
        decoded(&run.as_bytes()[..run.len().min(32)])?;
        Some((run.range(), decoded(run.as_bytes())?))
    })
}

/// The inside of each list of bytes in `text`, with those bytes.
pub(super) fn byte_lists(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Vec<u8>)> {
    BYTE_LIST.find_iter(text).filter_map(|list| {
        let inside = list.start() + 1..list.end() - 1;
        let numbers = str::from_utf8(&text[inside.clone()]).ok()?.split(',');
        Some((inside, numbers.map(|number| number.trim().parse().ok()).collect::<Option<_>>()?))
    })
}

/// What all of `text` stands for, if it is base64.
pub(super) fn base64(text: &[u8]) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

/// The text at the start of what `run` stands for. The run may be cut, or reach into a word.
fn decoded(run: &[u8]) -> Option<Vec<u8>> {
    let digits = run.iter().filter(|byte| !b"\r\n=".contains(byte)).map(|&byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        _ => byte,
    });
    let mut digits: Vec<u8> = digits.collect();
    let hex_len = digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let mut bytes = if hex_len >= digits.len().min(32) {
        hex::decode(&digits[..hex_len & !1]).ok()?
    } else {
        let len = digits.len();
        digits.resize(len.next_multiple_of(4), b'A');
        let mut bytes = STANDARD_NO_PAD.decode(digits).ok()?;
        bytes.truncate(len * 3 / 4);
        bytes
    };
    bytes.truncate(bytes.utf8_chunks().next()?.valid().len());
    (bytes.len() >= MIN_TEXT_LEN).then_some(bytes)
}
