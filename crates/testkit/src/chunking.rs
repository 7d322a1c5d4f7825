use std::time::Duration;

/// A way to cut any stream into reads: a cycle of sizes, and a cycle of pauses
/// that follow them.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Chunking {
    sizes: Vec<usize>,
    pauses: Vec<Duration>,
}

impl Chunking {
    /// Reads of these sizes, over and over. A size of 0 is an empty read. With
    /// no size above 0, the stream comes whole.
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut sizes: Vec<usize> = sizes.into_iter().collect();
        if sizes.iter().all(|&size| size == 0) {
            sizes.clear();
        }
        Self { sizes, pauses: Vec::new() }
    }

    /// Sets the silences that follow the reads, over and over.
    #[must_use]
    pub fn with_pauses(mut self, pauses: impl IntoIterator<Item = Duration>) -> Self {
        self.pauses = pauses.into_iter().collect();
        self
    }

    /// The reads that make up `input`.
    pub fn chunks<'a>(&self, mut input: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut sizes = self.sizes.iter().copied().cycle();
        std::iter::from_fn(move || {
            if input.is_empty() {
                return None;
            }
            let size = sizes.next().unwrap_or(usize::MAX).min(input.len());
            input.split_off(..size)
        })
    }

    /// The reads that make up `input`, each with the silence after it.
    pub fn timed<'a>(&self, input: &'a [u8]) -> impl Iterator<Item = (&'a [u8], Duration)> {
        let mut pauses = self.pauses.iter().copied().cycle();
        self.chunks(input).map(move |chunk| (chunk, pauses.next().unwrap_or_default()))
    }
}
