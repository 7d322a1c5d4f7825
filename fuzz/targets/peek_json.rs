//! libFuzzer's entry to the `peek_json` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::peek::peek_json(data));
