//! Benchmark input, made from the recordings.

use std::path::{Path, PathBuf};

use ttysieve_recordings::Recording;
use ttysieve_screen::{Emulator, Size};

/// The least size of an input that is dealt from parts.
pub const INPUT_LEN: usize = 1 << 20;

/// The size of a read, where none was recorded.
pub const CHUNK: usize = 4096;

/// One kind of input for a row.
#[derive(Clone, Debug)]
pub struct Input {
    /// Names it in the table.
    pub kind: String,
    /// The stream.
    pub bytes: Vec<u8>,
    /// The width of the terminal that it was written for.
    pub cols: u16,
    /// Its height.
    pub rows: u16,
    read_lens: Vec<usize>,
}

impl Input {
    /// A stream for a terminal of 120 by 40, in reads of [`CHUNK`] bytes.
    pub fn new(kind: &str, bytes: Vec<u8>) -> Self {
        Self { kind: kind.to_owned(), bytes, cols: 120, rows: 40, read_lens: Vec::new() }
            .in_chunks(CHUNK)
    }

    /// The same stream in reads of `len` bytes.
    #[must_use]
    pub fn in_chunks(mut self, len: usize) -> Self {
        self.read_lens = self.bytes.chunks(len).map(<[u8]>::len).collect();
        self
    }

    /// The stream, read by read.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = &[u8]> {
        self.read_lens.iter().scan(&self.bytes[..], |rest, &len| rest.split_off(..len))
    }
}

/// Each program in `fixtures/recordings`, in its recorded reads.
pub fn recorded() -> Vec<Input> {
    let input = |Recording { name, cols, rows, bytes, read_lens, .. }| Input {
        kind: name,
        bytes,
        cols,
        rows,
        read_lens,
    };
    Recording::all().into_iter().map(input).collect()
}

/// A blank screen that keeps `history` rows.
pub fn emulator(cols: u16, rows: u16, history: usize) -> Emulator {
    Emulator::new(Size::new(cols, rows).expect("a size within the limits")).with_history(history)
}

/// A screen that has been sent a coloured log, often enough to fill its history.
pub fn full_screen(cols: u16, rows: u16, history: usize) -> Emulator {
    let (log, mut screen) = (Recording::named("shell-log"), emulator(cols, rows, history));
    (0..4).flat_map(|_| log.reads()).for_each(|read| screen.feed(read));
    assert_eq!(screen.history_len(), history, "the log is too short");
    screen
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
