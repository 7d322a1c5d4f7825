//! libFuzzer's entry to the `peek` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::peek::peek(data));
