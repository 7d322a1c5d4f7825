//! libFuzzer's entry to the `softwrap_rows` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::softwrap::softwrap_rows(data));
