//! proptest strategies for terminal streams.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::generate::{Choices, Generate};
use crate::{AgentEvent, Chunking, Key, Legible, Query, Reply, Traffic};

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

/// Keys and mouse reports.
pub fn key() -> impl Strategy<Value = Key> {
    made_up()
}

/// A terminal's answers to queries.
pub fn reply() -> impl Strategy<Value = Reply> {
    made_up()
}

/// A program's queries.
pub fn query() -> impl Strategy<Value = Query> {
    made_up()
}

/// Short streams of everything, cut and damaged here and there.
pub fn traffic() -> impl Strategy<Value = Traffic> {
    vec(any::<u8>(), 0..200).prop_map(from_bytes)
}

/// Event lines of agent CLIs.
pub fn agent_event() -> impl Strategy<Value = AgentEvent> {
    made_up()
}

/// Chunkings of mostly tiny reads, with no pauses.
pub fn chunking() -> impl Strategy<Value = Chunking> {
    timed_chunking().prop_map(|chunking| chunking.with_pauses([]))
}

/// Chunkings with pauses on either side of 50 ms and of 1 s.
pub fn timed_chunking() -> impl Strategy<Value = Chunking> {
    made_up()
}

fn made_up<T: Generate + std::fmt::Debug>() -> impl Strategy<Value = T> {
    any::<[u8; 24]>().prop_map(from_bytes)
}

fn from_bytes<T: Generate>(bytes: impl IntoIterator<Item = u8>) -> T {
    let mut bytes = bytes.into_iter();
    T::generate(&mut Choices::new(|| bytes.next().unwrap_or(0)))
}
