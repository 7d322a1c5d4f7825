//! libFuzzer's entry to the `snapshot_json` target.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ttysieve_fuzz::softwrap::snapshot_json(data));
