//! libFuzzer's entry to the light target that the variable `TARGET` names.

#![no_main]

use std::sync::LazyLock;

use ttysieve_fuzz::{LIGHT, Target, chosen};

static TARGET: LazyLock<Target> = LazyLock::new(|| chosen(LIGHT));

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
