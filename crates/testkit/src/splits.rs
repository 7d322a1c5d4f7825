use std::fmt::{self, Debug};

use ttysieve_core::Filter;

use crate::report::{brief, contrast, split_at};
use crate::{Driver, Legible, Transcript};

/// Inputs up to this long are split at every offset.
const EXHAUSTIVE_LEN: usize = 2048;
/// Longer ones get about this many bytes of filtering in all.
const SAMPLING_BUDGET: usize = 1 << 20;
const FEWEST_SAMPLES: usize = 16;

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

/// Every offset of a short input. For a long one, offsets spread over all of
/// it, every other one moved to just after a control byte, where state changes.
pub(crate) fn offsets(input: &[u8]) -> Vec<usize> {
    let len = input.len();
    if len <= EXHAUSTIVE_LEN {
        return (0..=len).collect();
    }
    let samples = (SAMPLING_BUDGET / len).max(FEWEST_SAMPLES);
    let stride = len / samples;
    (0..samples)
        .map(|n| {
            let at = n * stride + n.wrapping_mul(0x9e37_79b9) % stride;
            match input[at..].iter().take(stride).position(u8::is_ascii_control) {
                Some(gap) if n % 2 == 1 => len.min(at + gap + 1 + n / 2 % 3),
                _ => at,
            }
        })
        .collect()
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
    for offset in offsets(input).into_iter().map(Some).chain([None]) {
        let split = match offset {
            Some(at) => run(&[&input[..at], &input[at..]]),
            None => run(&input.chunks(1).collect::<Vec<_>>()),
        };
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

/// [`check_splits`] for a [`Filter`], with no time passing. Compares labels as
/// well as bytes.
///
/// # Panics
///
/// If a chunking changes the transcript, or the filter breaks the contract that
/// [`Driver`] checks.
#[track_caller]
pub fn check_filter<F: Filter>(
    input: impl AsRef<[u8]>,
    mut make: impl FnMut() -> F,
) -> Transcript<F::Kind> {
    check_splits(input, |chunks| {
        let mut driver = Driver::new(make());
        for chunk in chunks {
            driver.feed(chunk);
        }
        driver.finish()
    })
}
