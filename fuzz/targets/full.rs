//! libFuzzer's entry to the full target that the variable `TARGET` names.

#![no_main]

use std::sync::LazyLock;

use ttysieve_fuzz::{FULL, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("TARGET").unwrap_or_default();
    let found = FULL.concat().into_iter().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("TARGET names no target here: {wanted:?}")).1
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
