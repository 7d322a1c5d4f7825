//! libFuzzer's entry to the `peek_inert` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::peek::peek_inert(data));
