//! Where to cut an input, and the check of any function of its chunks.

use std::fmt::{self, Debug};

use crate::Legible;
use crate::report::{brief, contrast, split_at};

/// Inputs up to this long are split at every offset.
const EXHAUSTIVE_LEN: usize = 2048;
/// Longer ones get about this many bytes of filtering in all.
const SAMPLING_BUDGET: usize = 1 << 20;
const FEWEST_SAMPLES: usize = 24;
/// They come in stretches of this many, which reach into a sequence.
const STRETCH: usize = 4;

/// A chunking that changed a filter's result.
#[derive(Clone, Debug)]
pub struct SplitFault {
    offset: Option<usize>,
    report: String,
}

impl SplitFault {
    /// Where the input was cut in two, or `None` if it was fed byte by byte.
    pub fn offset(&self) -> Option<usize> {
        self.offset
    }

    fn new(input: &[u8], offset: Option<usize>, whole: &dyn Debug, split: &dyn Debug) -> Self {
        let how = match offset {
            Some(at) => split_at(input, at),
            None => format!("fed byte by byte: {}", brief(&Legible(input))),
        };
        let report = format!(
            "the result changes when {how}{}",
            contrast(("whole", whole), ("split", split))
        );
        Self { offset, report }
    }
}

impl fmt::Display for SplitFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}

impl std::error::Error for SplitFault {}

/// At most `most` offsets inside `input` to split it at: all of them, if that is enough.
/// Otherwise they come in spread-out stretches of `stretch`, each moved up to the next control
/// or character of several bytes, where a filter's state changes.
///
/// ```
/// assert_eq!(ttysieve_testkit::split_offsets(b"abc\x1b[0mdef", 2, 2), [4, 5]);
/// ```
pub fn split_offsets(input: &[u8], most: usize, stretch: usize) -> Vec<usize> {
    if input.len() <= most.saturating_add(1) {
        return (1..input.len()).collect();
    }
    let stretch = stretch.max(1);
    let count = most.div_ceil(stretch).max(1);
    let stride = (input.len() / count).max(stretch);
    let starts = (0..input.len()).step_by(stride).take(count).map(|start| {
        let slack = || input[start..].iter().take(stride - stretch + 1);
        let escape = slack().position(|&byte| byte == 0x1b || byte >= 0xc0);
        start + escape.or_else(|| slack().position(u8::is_ascii_control)).unwrap_or(0)
    });
    let offsets = starts.flat_map(|start| start + 1..=start + stretch);
    offsets.filter(|&at| at < input.len()).take(most).collect()
}

/// The offsets that the checks in this crate try. A short input is also cut at its two ends.
pub(crate) fn offsets(input: &[u8]) -> Vec<usize> {
    match input.len() {
        len @ ..=EXHAUSTIVE_LEN => (0..=len).collect(),
        len => split_offsets(input, (SAMPLING_BUDGET / len).max(FEWEST_SAMPLES), STRETCH),
    }
}

/// `input` cut in two at each offset, and then into single bytes, for which the offset is `None`.
pub(crate) fn chunkings(input: &[u8]) -> impl Iterator<Item = (Option<usize>, Vec<&[u8]>)> {
    let halves = offsets(input).into_iter().map(|at| (Some(at), vec![&input[..at], &input[at..]]));
    halves.chain(std::iter::once_with(|| (None, input.chunks(1).collect())))
}

/// Runs `run` on `input` whole, cut in two at every offset, and byte by byte.
/// Above 2 KiB the offsets are sampled, the same way each time.
///
/// `run` gets the chunks. It makes a fresh filter, feeds them, ends the stream
/// and returns whatever should not depend on the chunking. Wrap bytes in
/// [`Legible`] to have them printed as text.
///
/// # Errors
///
/// The first chunking whose result differs from that of the whole input.
pub fn try_splits<T: Debug + PartialEq>(
    input: impl AsRef<[u8]>,
    mut run: impl FnMut(&[&[u8]]) -> T,
) -> Result<T, SplitFault> {
    let input = input.as_ref();
    let whole = run(&[input]);
    for (offset, chunks) in chunkings(input) {
        let split = run(&chunks);
        if split != whole {
            return Err(SplitFault::new(input, offset, &whole, &split));
        }
    }
    Ok(whole)
}

/// [`try_splits`] as an assertion. Returns the result that all chunkings gave.
///
/// # Panics
///
/// If a chunking changes the result, with the split and both results.
#[track_caller]
pub fn check_splits<T: Debug + PartialEq>(
    input: impl AsRef<[u8]>,
    run: impl FnMut(&[&[u8]]) -> T,
) -> T {
    match try_splits(input, run) {
        Ok(result) => result,
        Err(fault) => panic!("{fault}"),
    }
}
