//! libFuzzer's entry to the `softwrap_bytes` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::softwrap::softwrap_bytes(data));
