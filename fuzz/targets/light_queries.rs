//! libFuzzer's entry to one light target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::light::queries(data));
