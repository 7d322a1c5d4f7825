//! Which sequences do more than draw.

use ttysieve_reply_filter::Parameters;
use ttysieve_scan::{BEL, CAN, Csi, ESC, SUB};

/// Rules out the sequences that make up most output.
#[inline(always)]
pub(super) fn may_have_any(csi: Csi<'_>) -> bool {
    match csi.final_byte {
        b'm' => csi.marker() == b'?',
        b'S' => csi.marker() != 0 || csi.body.ends_with(b"#"),
        b'q' => csi.marker() != 0,
        b'h' | b'l' | b'r' | b'A'..=b'M' => false,
        _ => true,
    }
}

/// Rules out the commonest strings, which are titles and links.
#[inline(always)]
pub(super) fn is_common(string: &[u8]) -> bool {
    matches!(string, [ESC, b']', b'0'..=b'2' | b'8', b';', ..])
}

/// Whether a sequence or string that is no query may be shown again.
///
/// Strings are listed by what is harmless, since each terminal has its own ways
/// to notify, copy, download and run things.
pub(super) fn only_draws(sequence: &[u8]) -> bool {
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
            Some(4 | 5 | 10..=19 | 21 | 22) => !text.contains(&b'?'),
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
        _ => false,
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
/// `q` is 2. This is where to add that, in a command without its terminator.
pub(super) fn place_to_quieten(command: &[u8]) -> Option<usize> {
    let keys = command.strip_prefix(b"\x1b_G")?.split(|&byte| byte == b';').next()?;
    let mut each = keys.split(|&byte| byte == b',');
    each.any(|key| matches!(key, [b'i' | b'I', b'=', ..])).then_some(3 + keys.len())
}
