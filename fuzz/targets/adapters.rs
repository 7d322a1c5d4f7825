//! libFuzzer's entry to the `adapters` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::adapters::adapters(data));
