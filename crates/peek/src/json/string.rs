//! The search that reading a string is made of. Most strings are too short to
//! repay a choice of kernel, so it uses what the target always has.

use ttysieve_scan::{Lanes, SHORT, short};

/// How many bytes come before the first quote, backslash, DEL or non-ASCII byte.
#[inline(always)]
pub(crate) fn plain_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(lanes) = bytes[len..].first_chunk().map(short) {
        let stops = lanes.equal(b'"').or(lanes.equal(b'\\')).or(lanes.equal(0x7f)).or(lanes).mask();
        if stops != 0 {
            return len + stops.trailing_zeros() as usize;
        }
        len += SHORT;
    }
    len + bytes[len..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | 0x7f..)).count()
}

#[test]
fn every_byte_is_judged_alike_in_every_place() {
    for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
        let mut bytes = [b'~'; 40];
        bytes[at] = byte;
        let is_plain = byte < 0x7f && !b"\"\\".contains(&byte);
        assert_eq!(plain_len(&bytes), if is_plain { 40 } else { at });
    }
}
