//! The target for the C interface: any calls in any order, on open and closed handles.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;

use ttysieve_c::*;

const NAMES: [&CStr; 5] = [c"peek", c"replies", c"queries", c"unwrap", c"hub"];
const KEYS: [&CStr; 8] = [
    c"json",
    c"cols",
    c"line_cap",
    c"eight_bit",
    c"history_len",
    c"backlog_len",
    c"summary",
    c"unfinished",
];
const VALUES: [&CStr; 5] = [c"true", c"0", c"1", c"70", c"\xff"];

/// Four bytes choose a call, a handle, a number and the length of the chunk that follows.
pub(crate) fn run(mut data: &[u8]) {
    let (mut handles, mut now) = ([0; 4], 0_u64);
    while let Some((&[call, which, number, len], rest)) = data.split_first_chunk() {
        let chunk;
        (chunk, data) = rest.split_at(rest.len().min(usize::from(len % 64)));
        if crate::is_explosive(chunk) {
            continue;
        }
        now = now.saturating_add_signed((i64::from(which / 4) - 2) * 10_000);
        let handle = &mut handles[usize::from(which % 4)];
        let status = make_call(call, handle, number, chunk, now);
        assert_ne!(status, TTYSIEVE_INTERNAL_ERROR);
    }
    for handle in handles {
        ttysieve_close(handle);
        assert_eq!(ttysieve_reset(handle), TTYSIEVE_BAD_HANDLE);
    }
}

fn make_call(call: u8, slot: &mut Handle, number: u8, chunk: &[u8], now: u64) -> Status {
    let (handle, id, index) = (*slot, u64::from(number % 4), usize::from(number));
    let (data, len, key) = (chunk.as_ptr(), chunk.len(), KEYS[index % KEYS.len()].as_ptr());
    let none = Bytes::from(&[][..]);
    let mut bytes = MaybeUninit::new(none);
    let mut pieces = MaybeUninit::new(Pieces { data: std::ptr::null(), len: 0, source: none });
    let (out, labels, mut word) = (Some(&mut bytes), Some(&mut pieces), MaybeUninit::new(handle));
    // SAFETY: each pointer is to a live chunk of its length, or to a static string.
    let status = unsafe {
        match call % 16 {
            0 => {
                ttysieve_close(handle);
                let status = ttysieve_open(NAMES[index % NAMES.len()].as_ptr(), Some(&mut word));
                *slot = word.assume_init();
                status
            }
            1 => ttysieve_close(handle),
            2 => ttysieve_set(handle, key, VALUES[index / KEYS.len() % VALUES.len()].as_ptr()),
            3 => ttysieve_get(handle, key, out),
            4 => ttysieve_next(handle, data, len, now, out, labels),
            5 => ttysieve_deadline(handle, Some(&mut word)),
            6 => ttysieve_expire(handle, now, out, labels),
            7 => ttysieve_finish(handle, out, labels),
            8 => ttysieve_reset(handle),
            9 => ttysieve_note_output(handle, data, len, now),
            10 => ttysieve_hub_join(handle, id as u32, now, Some(&mut word)),
            11 => ttysieve_hub_leave(handle, id, now, out),
            12 => ttysieve_hub_feed(handle, id, data, len, now),
            13 => ttysieve_hub_pending(handle, id, out),
            14 => ttysieve_hub_sent(handle, id, len, now),
            _ => ttysieve_hub_resize(handle, id, number.into(), len as u16, now),
        }
    };
    // SAFETY: both started whole, and what they lend lasts until the next call.
    let (bytes, pieces) = unsafe { (bytes.assume_init(), pieces.assume_init()) };
    for lent in [bytes, pieces.source] {
        // SAFETY: as above. Reading it all lets AddressSanitizer check that.
        std::hint::black_box(unsafe { std::slice::from_raw_parts(lent.data, lent.len) }.to_vec());
    }
    if pieces.len > 0 {
        // SAFETY: as above.
        let all = unsafe { std::slice::from_raw_parts(pieces.data, pieces.len) };
        assert_eq!(all.iter().map(|piece| piece.output_len).sum::<usize>(), bytes.len);
        assert_eq!(all.iter().map(|piece| piece.source_len).sum::<usize>(), pieces.source.len);
        for piece in all {
            let named = ttysieve_kind_name(handle, piece.kind, Some(&mut MaybeUninit::uninit()));
            assert_eq!(named, TTYSIEVE_OK);
        }
    }
    status
}
