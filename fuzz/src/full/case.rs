use std::time::Duration;

use ttysieve_testkit::Chunking;

const PAUSES_MS: [u64; 8] = [0, 0, 1, 49, 50, 999, 1000, 60_000];

/// The fuzzer's bytes, read as a stream followed by 16 bytes of choices.
///
/// The choices come last and zeros mean the defaults, so a seed is a recording
/// with 16 zero bytes appended.
#[derive(Debug)]
pub(crate) struct Case<'a> {
    /// The bytes to filter.
    pub(crate) stream: &'a [u8],
    /// Free for the target to turn into settings.
    pub(crate) options: [u8; 6],
    /// The splits, with no time passing.
    pub(crate) chunking: Chunking,
    /// The same splits, with silences in which deadlines pass.
    pub(crate) timed: Chunking,
}

impl<'a> Case<'a> {
    /// Reads a case. One shorter than its choices is all stream.
    pub(crate) fn new(data: &'a [u8]) -> Self {
        let (stream, choices) = data.split_last_chunk::<16>().unwrap_or((data, &[0; 16]));
        // Small reads matter most, so half of all byte values give one.
        let size = |&byte: &u8| usize::from(if byte < 128 { byte % 8 } else { byte - 120 });
        let pause = |&byte: &u8| Duration::from_millis(PAUSES_MS[usize::from(byte) % 8]);
        let chunking = Chunking::new(choices[6..11].iter().map(size));
        Self {
            stream,
            options: std::array::from_fn(|at| choices[at]),
            timed: chunking.clone().with_pauses(choices[11..].iter().map(pause)),
            chunking,
        }
    }
}
