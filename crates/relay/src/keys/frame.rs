//! Where a key ends. A keyboard's rules differ from those of output: ESC before
//! any key means Alt, and rxvt and the Linux console have endings of their own.

use super::MAX_KEY_LEN;
use ttysieve_scan::ESC;

/// The length of the key that starts `typed`, or `None` if it may go on.
pub(super) fn len(typed: &[u8]) -> Option<usize> {
    let typed = &typed[..typed.len().min(MAX_KEY_LEN)];
    let len = match typed {
        [ESC] | [ESC, ESC] => None,
        [ESC, b'[' | b'O', ..] => sequence_len(typed),
        [ESC, ESC, b'[' | b'O', ..] => sequence_len(&typed[1..]).map(|len| 1 + len),
        [ESC, key @ ..] => char_len(key).map(|len| 1 + len),
        _ => char_len(typed),
    };
    len.or((typed.len() == MAX_KEY_LEN).then_some(MAX_KEY_LEN))
}

fn sequence_len(typed: &[u8]) -> Option<usize> {
    let (is_csi, body) = (typed[1] == b'[', &typed[2..]);
    let start = usize::from(is_csi && body.first() == Some(&b'['));
    let goes_on = |byte: u8| match is_csi {
        true => matches!(byte, b' '..=b'?') && byte != b'$',
        false => matches!(byte, b'0'..=b'9' | b';'),
    };
    let end = start + body[start..].iter().position(|&byte| !goes_on(byte))?;
    Some(2 + end + usize::from(matches!(body[end], b' '..=b'~')))
}

/// Bytes that are not UTF-8 count as one character, as far as they look like one.
fn char_len(text: &[u8]) -> Option<usize> {
    let front = &text[..text.len().min(4)];
    match front.utf8_chunks().next()?.valid().chars().next() {
        Some(first) => Some(first.len_utf8()),
        None => core::str::from_utf8(front).err()?.error_len(),
    }
}

/// Whether these bytes are a key already, though a sequence starts with them.
pub(super) fn is_whole_key(typed: &[u8]) -> bool {
    matches!(typed, [ESC] | [ESC, ESC] | [ESC, b'[' | b'O'] | [ESC, ESC, b'[' | b'O'])
}

/// Whether a program could take the next bytes for more of this key.
pub(crate) fn is_open_ended(key: &[u8]) -> bool {
    matches!(key, [ESC, b']' | b'P' | b'_' | b'^' | b'X']) || len(key).is_none()
}
