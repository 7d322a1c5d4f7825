//! Takes the asking out of a sequence that sets something too.

use crate::carry::Carry;
use crate::{ESC, MAX_QUERY_LEN};

/// Added to the keys of a kitty image, this stops the terminal from answering it.
pub(super) const QUIET: &[u8] = b",q=2";

/// Whether a terminal may answer the kitty graphics command that starts with `header`,
/// which runs from its ESC to the end of its keys.
pub(super) fn is_answered_image(header: &[u8]) -> bool {
    let keys = header.strip_prefix(b"\x1b_G").unwrap_or_default().split(|&byte| byte == b',');
    let value = |name: &[u8]| keys.clone().rev().find_map(|key| key.strip_prefix(name));
    let is_id = |name: &[u8]| value(name).is_some_and(|id| id.iter().any(|&digit| digit != b'0'));
    // A deletion is never answered, and a query goes whole.
    (is_id(b"i=") || is_id(b"I="))
        && !matches!(value(b"a="), Some(b"d" | b"q"))
        && !matches!(value(b"q="), Some(b"2"))
        && !header.ends_with(b",")
}

/// The fields of an OSC string from its number on, and its terminator.
pub(super) fn fields(string: &[u8]) -> (impl Iterator<Item = &[u8]> + Clone, &[u8]) {
    let rest = string.strip_prefix(&[ESC, b']']).unwrap_or_default();
    let len = rest.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count();
    (rest[..len].split(|&byte| byte == b';'), &rest[len..])
}

/// Writes a sequence that only sets what `query` sets, if that is anything. It is shorter.
pub(super) fn write_settings(query: &[u8], out: &mut Carry<MAX_QUERY_LEN>) {
    let (mut fields, terminator) = fields(query);
    let Some(number) = fields.next() else { return };
    let is_value = |field: &[u8]| !matches!(field, b"" | b"?");
    let mut keep = |number: &[u8], field: &[u8]| {
        if out.is_empty() {
            out.fill(&[ESC, b']']);
            out.fill(number);
        }
        out.fill(b";");
        out.fill(field);
    };
    match *number {
        // Pairs of an index and a colour.
        [b'4' | b'5'] => {
            while let (Some(index), Some(color)) = (fields.next(), fields.next()) {
                if is_value(color) {
                    keep(number, index);
                    keep(number, color);
                }
            }
        }
        // Each colour is for the next number, up to 19, and an empty field skips one.
        [b'1', first @ b'0'..=b'9'] => {
            let colors = (first..=b'9').zip(fields);
            let mut set = colors.clone().filter(|(_, color)| is_value(color)).map(|(at, _)| at);
            let Some(first) = set.next() else { return };
            let kept = first..=set.last().unwrap_or(first);
            for (_, color) in colors.filter(|(at, _)| kept.contains(at)) {
                keep(&[b'1', first], if is_value(color) { color } else { b"" });
            }
        }
        // kitty's colours ask with `name=?`, and VTE's properties with `name?`.
        [b'2', b'1'] | [b'6', b'6', b'6'] => {
            let asks = |field: &[u8]| match number {
                b"21" => field.ends_with(b"=?"),
                _ => field.ends_with(b"?") && !field.contains(&b'='),
            };
            fields
                .filter(|field| is_value(field) && !asks(field))
                .for_each(|set| keep(number, set));
        }
        _ => {}
    }
    if !out.is_empty() {
        out.fill(terminator);
    }
}
