//! Benchmark input, made from the recordings.

use std::path::{Path, PathBuf};

/// The least size of a row's input.
pub const INPUT_LEN: usize = 1 << 20;

/// The path of `name` under `fixtures/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name)
}

/// The bytes of a file under `fixtures/`.
pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap_or_else(|error| panic!("fixtures/{name}: {error}"))
}

/// The rows of a JSON Lines file under `fixtures/`.
pub fn json_lines(name: &str) -> Vec<serde_json::Value> {
    serde_json::Deserializer::from_slice(&read(name))
        .into_iter()
        .map(|row| row.unwrap_or_else(|error| panic!("fixtures/{name}: {error}")))
        .collect()
}

/// The bytes in the `hex` key of a recording's row.
pub fn unhex(row: &serde_json::Value) -> Vec<u8> {
    hex::decode(row["hex"].as_str().expect("a row has a `hex` key")).expect("hex digits")
}

/// Deals all of `parts` in a new seeded order, again and again, until there are
/// [`INPUT_LEN`] bytes. A short cycle would flatter the branch predictor.
pub fn shuffled(mut parts: Vec<Vec<u8>>) -> Vec<u8> {
    assert!(parts.iter().any(|part| !part.is_empty()), "no recordings were found");
    let mut rng = fastrand::Rng::with_seed(1);
    let mut input = Vec::new();
    while input.len() < INPUT_LEN {
        rng.shuffle(&mut parts);
        input.extend(parts.iter().flatten());
    }
    input
}
