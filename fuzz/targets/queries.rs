//! libFuzzer's entry to the `queries` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::reply_filter::queries(data));
