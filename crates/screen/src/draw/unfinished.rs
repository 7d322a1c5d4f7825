//! Takes a viewer into the sequence that the output stopped in, so that the rest makes sense to it.

use alloc::vec::Vec;

use ttysieve_scan::ESC;
use ttysieve_scan::decode::Decoder;

use crate::MAX_SEQUENCE_LEN;

/// Opens an OSC string, and a string that only `ESC \` ends, which no terminal acts on.
const IGNORED_OSC: &[u8] = b"\x1b]9999;";
const IGNORED_STRING: &[u8] = b"\x1b^";

/// A string that does more than set the screen's state is replaced by one that swallows its rest.
/// So the viewer gets no half of an image, and nothing of a notification or the clipboard.
pub(crate) fn draw_unfinished(decoder: &Decoder, out: &mut Vec<u8>) {
    let (bytes, _) = decoder.unfinished();
    let is_closing = decoder.is_closing_string();
    let string = bytes.strip_suffix(&[ESC]).filter(|_| is_closing).unwrap_or(bytes);
    out.extend_from_slice(match string {
        [ESC, b']', b'0'..=b'2', b';', ..] => string,
        [ESC, b']', body @ ..] if string.len() == MAX_SEQUENCE_LEN || !may_set_state(body) => {
            IGNORED_OSC
        }
        [ESC, b'P' | b'_' | b'^' | b'X', _, ..] => IGNORED_STRING,
        _ => string,
    });
    out.extend(is_closing.then_some(ESC));
}

fn may_set_state(body: &[u8]) -> bool {
    let digits = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = core::str::from_utf8(&body[..digits]).ok().and_then(|it| it.parse::<u16>().ok());
    match &body[digits..] {
        [] => true,
        b";" | b";4" | [b';', b'4', b';', ..] if number == Some(9) => true,
        [b';', ..] => matches!(
            number,
            Some(
                0..=2
                | 4
                | 7
                | 8
                | 10..=19
                | 21
                | 22
                | 66
                | 72
                | 104
                | 110..=119
                | 133
                | 633
                | 7501,
            )
        ),
        _ => false,
    }
}
