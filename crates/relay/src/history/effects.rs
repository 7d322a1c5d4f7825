//! Which sequences do more than draw.

use ttysieve_reply_filter::{MAX_QUERY_LEN, Parameters, QueryKind};
use ttysieve_scan::{BEL, CAN, ESC, SUB};

pub(crate) const ENQ: u8 = 0x05;
pub(crate) const TERMINATOR: &[u8] = b"\x1b\\";

/// Makes kitty keep quiet about a graphics command.
pub(crate) const QUIET: &[u8] = b",q=2";

/// Whether this starts a string, which only a terminator or a control ends.
pub(crate) fn is_string(sequence: &[u8]) -> bool {
    matches!(sequence, [ESC, b']' | b'P' | b'_' | b'^' | b'X' | b'k', ..])
}

/// Whether a sequence is a query. Terminals also answer a string that the next
/// sequence cuts short.
pub(crate) fn query_kind(sequence: &[u8]) -> QueryKind {
    let is_ended = matches!(sequence, [.., BEL | CAN | SUB] | [.., ESC, b'\\']);
    if is_string(sequence) && !is_ended && sequence.len() < MAX_QUERY_LEN {
        return QueryKind::of(&[sequence, TERMINATOR].concat());
    }
    QueryKind::of(sequence)
}

/// Whether a sequence or string that is no query may be shown again.
///
/// Strings are listed by what is harmless, since each terminal has its own ways
/// to notify, copy, download and run things.
pub(crate) fn only_draws(sequence: &[u8]) -> bool {
    let parameters = Parameters::of(sequence);
    let (number, text) = (parameters.number(0), parameters.text());
    match sequence {
        [ESC, b'[', .., b't'] => matches!(number, Some(22 | 23)) || sequence.ends_with(b"$t"),
        // Printing, queries with stray parameters, and DEC's tones.
        [ESC, b'[', .., b'i' | b'c'] | [ESC, b'[', .., b'$', b'p'] => false,
        [ESC, b'[', b'?', .., b'm' | b'u'] | [ESC, b'[', .., b',', b'~'] => false,
        [ESC, b'[', marker, .., b'n'] => *marker == b'>',
        [ESC, b'[', ..] => true,
        [ESC, b']', rest @ ..] if !has_plain_number(rest) => false,
        [ESC, b']', ..] => match number {
            Some(0..=2 | 7 | 8 | 66 | 104 | 105 | 110..=119 | 133 | 633) => true,
            Some(4 | 5 | 10..=19 | 21 | 22 | 7501) => !text.contains(&b'?'),
            Some(9) => text.starts_with(b"4;"),
            Some(1337) => is_inline_image(text),
            _ => false,
        },
        // Some terminals end any string at BEL or the 8-bit terminator.
        _ if !sequence.is_ascii() || sequence.contains(&BEL) => false,
        [ESC, b'P', rest @ ..] => {
            let is_sixel = |byte: &u8| *byte == b'q';
            rest.iter().find(|byte| !matches!(byte, b'0'..=b';')).is_some_and(is_sixel)
        }
        [ESC, b'_', b'G', ..] => true,
        _ => !is_string(sequence),
    }
}

/// Whether an OSC string's number ends where it seems to. Terminals skip controls, and
/// so may read on into another number.
fn has_plain_number(string: &[u8]) -> bool {
    let digits = string.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(string[digits..], [b';' | BEL | CAN | SUB | ESC, ..])
}

/// Whether what has come of a sequence shows already that it is not to be repeated.
/// A query is let through, since its end is still to come as live output.
pub(super) fn starts_harmfully(start: &[u8]) -> bool {
    match start {
        [ESC, b']', ..] if start.contains(&b';') => !start.ends_with(b"?") && !only_draws(start),
        [ESC, b'[', ..] => false,
        _ => !start.is_ascii() || start.contains(&BEL),
    }
}

/// Without `inline=1`, iTerm2 saves the file.
fn is_inline_image(text: &[u8]) -> bool {
    let options = text.strip_prefix(b"File=").and_then(|rest| rest.split(|&b| b == b':').next());
    options.is_some_and(|options| options.split(|&b| b == b';').any(|option| option == b"inline=1"))
}

/// kitty acknowledges a graphics command that names an image, unless its last
/// `q` is 2. This is where to add that.
pub(crate) fn place_to_quieten(command: &[u8]) -> Option<usize> {
    let keys = graphics_keys(command)?;
    let mut each = keys.split(|&byte| byte == b',');
    each.any(|key| matches!(key, [b'i' | b'I', b'=', ..])).then_some(3 + keys.len())
}

/// For one of kitty's graphics commands, whether more of its image follows in the next.
pub(super) fn is_continued_image(command: &[u8]) -> Option<bool> {
    Some(graphics_keys(command)?.split(|&byte| byte == b',').any(|key| key == b"m=1"))
}

fn graphics_keys(command: &[u8]) -> Option<&[u8]> {
    command.strip_prefix(b"\x1b_G")?.split(|&byte| matches!(byte, b';' | ESC | CAN | SUB)).next()
}
