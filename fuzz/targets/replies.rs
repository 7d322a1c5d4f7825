//! libFuzzer's entry to the `replies` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::reply_filter::replies(data));
