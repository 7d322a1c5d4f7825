//! simdjson, through the shim beside this file.

#![allow(unsafe_code)]

use crate::inputs::Input;
use crate::rows::Job;

/// simdjson reads past the end of a document.
const PADDING: usize = 128;

unsafe extern "C" {
    fn simdjson_lines(bytes: *const u8, len: usize, padding: usize) -> usize;
}

/// Only parses. It cannot resume, so it gets whole lines, in place and already padded.
pub fn simdjson_parse(input: &Input) -> Job<'_> {
    let padded = [&input.bytes[..], &[b' '; PADDING]].concat();
    // SAFETY: the shim reads only those bytes, checks the padding, and keeps no pointer in use.
    Box::new(move || unsafe { simdjson_lines(padded.as_ptr(), padded.len(), PADDING) })
}

#[test]
fn it_counts_the_lines_that_parse() {
    assert_eq!(simdjson_parse(&Input::new("", b"{\"a\":1}\n{\"a\":}\n[]\n".to_vec()))(), 2);
}
