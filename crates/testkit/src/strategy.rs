//! proptest strategies for terminal streams.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{Chunking, Legible};

/// Settings for a property test that runs the same `cases` inputs every time
/// and writes no files. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
pub fn seeded(cases: u32) -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = RngSeed::Fixed(0x7474_7973);
    }
    config
}

/// Up to `most` of the `tokens`, joined, with now and then a random byte: a
/// stream biased to the bytes that a parser cares about.
pub fn soup(tokens: &'static [&'static [u8]], most: usize) -> impl Strategy<Value = Legible> {
    let token = prop_oneof![
        15 => select(tokens).prop_map(<[u8]>::to_vec),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    vec(token, 0..=most).prop_map(|tokens| Legible(tokens.concat()))
}

/// Chunkings of mostly tiny reads, with no pauses.
pub fn chunking() -> impl Strategy<Value = Chunking> {
    vec(prop_oneof![4 => 0..4usize, 2 => 4..40usize, 1 => 40..300usize], 0..8)
        .prop_map(Chunking::new)
}

/// Chunkings with pauses on either side of 50 ms and of 1 s.
pub fn timed_chunking() -> impl Strategy<Value = Chunking> {
    let pause = select(&[0, 0, 0, 1, 49, 50, 300, 999, 1000, 5000][..]);
    (chunking(), vec(pause.prop_map(Duration::from_millis), 0..8))
        .prop_map(|(chunking, pauses)| chunking.with_pauses(pauses))
}
