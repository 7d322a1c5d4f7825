//! Checks the laws on made-up traffic, followed by raw bytes.
#![no_main]

use ttysieve_testkit::{Chunking, Laws, Traffic};

libfuzzer_sys::fuzz_target!(|case: (Chunking, Traffic, &[u8])| {
    let (chunking, traffic, raw) = case;
    let input = [traffic.as_bytes(), raw].concat();
    // Make your own `Filter` or closure here.
    let make = || |chunk: &[u8]| chunk.to_ascii_uppercase();
    Laws::new().with_chunking(chunking).check(input, make);
});
