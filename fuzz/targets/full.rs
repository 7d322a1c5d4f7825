//! libFuzzer's entry to the full target that the variable `TARGET` names.

#![no_main]

use std::sync::LazyLock;

use ttysieve_fuzz::{FULL, Target, chosen};

static TARGET: LazyLock<Target> = LazyLock::new(|| chosen(FULL));

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
