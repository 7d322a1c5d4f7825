//! Benchmark input, made from the recordings.

use std::path::{Path, PathBuf};

/// The least size of a row's input.
pub const INPUT_LEN: usize = 1 << 20;

/// The columns of the terminal on which [`output`] was recorded.
pub const OUTPUT_COLS: u16 = 120;
/// Its rows.
pub const OUTPUT_ROWS: u16 = 40;

/// One kind of input for a row.
#[derive(Clone, Debug)]
pub struct Input {
    /// Names it in the table.
    pub kind: String,
    /// The stream.
    pub bytes: Vec<u8>,
}

impl Input {
    /// Names a stream.
    pub fn new(kind: &str, bytes: Vec<u8>) -> Self {
        Self { kind: kind.to_owned(), bytes }
    }
}

/// Each kind of output in `fixtures/output`. A recording is repeated whole, since a
/// screen's updates mean something only in their order.
pub fn output() -> Vec<Input> {
    let entries = std::fs::read_dir(fixture("output")).expect("fixtures/output");
    let mut names: Vec<_> =
        entries.flatten().flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    let input = |name: &String| {
        Some(Input::new(
            name.strip_suffix(".bin")?,
            shuffled(vec![read(&format!("output/{name}"))]),
        ))
    };
    names.iter().filter_map(input).collect()
}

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
