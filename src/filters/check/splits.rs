//! Looks for a split that changes the output, and shrinks what it finds.
//!
//! A process for each split would take minutes in Node or Python. So the input is laid out in
//! windows of 64 bytes, and run number `k` splits each window at its `k`th byte. After 64 runs
//! every offset has been a split, with its neighbours uncut.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::Result;
use ttysieve_testkit::shrink;

use super::finding::{Fault, Finding};
use super::{Checker, first_finding};
use crate::filters::shared::subject::Trouble;

const WINDOW: usize = 64;
/// A pause between reads that is shorter than any sensible deadline.
const PROMPT: Duration = Duration::from_millis(5);
/// How often a difference must recur, if a deadline might explain it.
const CONFIRMATIONS: usize = 4;
/// Shrinking may take this many times `--timeout`.
const SHRINKING_TIMEOUTS: u32 = 3;
/// A fault that needs more input than this is reported as it is.
const LONGEST_SHRUNK: usize = 1 << 18;

/// The offsets to split at: all of them if there are at most `most`. Otherwise the windows are
/// spread out, each moved up to the next escape sequence or character of several bytes.
pub(super) fn offsets(input: &[u8], most: usize) -> Vec<usize> {
    if input.len() - 1 <= most {
        return (1..input.len()).collect();
    }
    let windows = most.div_ceil(WINDOW);
    let stride = (input.len() / windows).max(WINDOW);
    let starts = (0..input.len()).step_by(stride).take(windows).map(|start| {
        let mut slack = input[start..].iter().take(stride - WINDOW + 1);
        start + slack.position(|&byte| byte == 0x1b || byte >= 0xc0).unwrap_or(0)
    });
    let offsets = starts.flat_map(|start| start + 1..=start + WINDOW);
    offsets.filter(|&at| at < input.len()).take(most).collect()
}

impl Checker<'_> {
    /// The output for the whole of `input`, once it has come out the same twice.
    pub(super) fn steady_output(&self, input: &[u8]) -> Result<Result<Vec<u8>, Finding>> {
        let mut outputs = Vec::new();
        while outputs.len() < 3 {
            match self.feed(input, &[])? {
                Ok((output, _)) if outputs.contains(&output) => return Ok(Ok(output)),
                Ok((output, _)) => outputs.push(output),
                Err(finding) => return Ok(Err(finding)),
            }
        }
        let fault = Fault::Unrepeatable { first: outputs.remove(0), second: outputs.remove(0) };
        Ok(Err(Finding { fault, input: input.to_vec(), splits: Vec::new() }))
    }

    /// Tries each of `offsets` among uncut neighbours, and then all at once.
    pub(super) fn find_split(
        &self,
        input: &[u8],
        whole: &[u8],
        offsets: &[usize],
    ) -> Result<Option<Finding>> {
        self.progress.begin(&format!("trying {} splits", offsets.len()), 2 * offsets.len());
        let phase = |k| offsets.iter().copied().skip(k).step_by(WINDOW).collect::<Vec<_>>();
        let mut plans: Vec<_> = (0..WINDOW.min(offsets.len())).map(phase).collect();
        plans.extend((offsets.len() > 1).then(|| offsets.to_vec()));
        let jobs = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        first_finding(&plans, jobs, |splits| self.compare(input, splits, whole))
    }

    /// On a busy machine we may pause between two parts for longer than the command's deadline,
    /// and it may then rightly give up on a sequence. A true fault shows every time.
    fn compare(&self, input: &[u8], splits: &[usize], whole: &[u8]) -> Result<Option<Finding>> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.feed(input, splits)? {
                Ok((output, _)) if output == whole => return Ok(None),
                Ok((_, pause)) if pause > PROMPT && tries < CONFIRMATIONS => {}
                Ok((split, _)) => {
                    let fault = Fault::Split { whole: whole.to_vec(), split };
                    return Ok(Some(Finding {
                        fault,
                        input: input.to_vec(),
                        splits: splits.to_vec(),
                    }));
                }
                Err(finding) => return Ok(Some(finding)),
            }
        }
    }

    /// Takes splits and then bytes away, for as long as the same kind of fault remains.
    pub(super) fn smallest(&self, found: Finding) -> Finding {
        // Each try at the other faults would take a whole timeout, or prove nothing.
        if !matches!(found.fault, Fault::Split { .. } | Fault::Trouble(Trouble::Failed { .. })) {
            return found;
        }
        self.progress.begin("found a fault, and making it smaller", 0);
        let (name, needs_split) = (found.fault.name(), !found.splits.is_empty());
        let end = Instant::now() + SHRINKING_TIMEOUTS * self.subject.timeout;
        let (hasher, mut tried, mut last_whole) = (RandomState::new(), HashSet::new(), None);
        let mut attempt = |input: &[u8], splits: &[usize]| {
            let is_new = tried.insert(hasher.hash_one((input, splits)));
            if !is_new || splits.is_empty() == needs_split || Instant::now() > end {
                return None;
            }
            if !needs_split {
                return self.feed(input, &[]).ok()?.err().filter(|it| it.fault.name() == name);
            }
            let id = hasher.hash_one(input);
            if last_whole.as_ref().is_none_or(|(known, _)| *known != id) {
                last_whole = Some((id, self.feed(input, &[]).ok()?.ok()?.0));
            }
            let (_, whole) = last_whole.as_ref()?;
            self.compare(input, splits, whole).ok()?.filter(|it| it.fault.name() == name)
        };

        let (input, splits) = (found.input.clone(), found.splits.clone());
        let (splits, mut found) = shrink(&splits, found, |splits| attempt(&input, splits));
        if let (Some(first), Some(last)) = (splits.first(), splits.last()) {
            let mut nearby = [WINDOW / 4, WINDOW, 64 * WINDOW].into_iter().filter_map(|margin| {
                let near = first.saturating_sub(margin)..input.len().min(last + margin);
                let moved: Vec<_> = splits.iter().map(|at| at - near.start).collect();
                attempt(&input[near], &moved)
            });
            found = nearby.next().unwrap_or(found);
        }
        if found.input.len() > LONGEST_SHRUNK {
            return found;
        }
        // A byte takes the number of its read with it, so that splits stay where they were.
        let read_of = |at| found.splits.partition_point(|&split| split <= at);
        let numbered: Vec<_> =
            (0..).zip(&found.input).map(|(at, &byte)| (byte, read_of(at))).collect();
        let (_, found) = shrink(&numbered, found, |numbered| {
            let input: Vec<_> = numbered.iter().map(|&(byte, _)| byte).collect();
            let splits = (1..numbered.len()).filter(|&at| numbered[at - 1].1 != numbered[at].1);
            attempt(&input, &splits.collect::<Vec<_>>())
        });
        let earlier = match found.splits[..] {
            [] => 0,
            [only] => only,
            _ => found.input.len(),
        };
        (1..earlier.min(WINDOW)).find_map(|at| attempt(&found.input, &[at])).unwrap_or(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_input_is_split_at_its_sequences_from_start_to_end() {
        let input = format!("{}\x1b[0m", "x".repeat(996)).repeat(100);
        let offsets = offsets(input.as_bytes(), 10 * WINDOW);
        assert_eq!(offsets.iter().filter(|&&at| at % 1000 == 997).count(), 10);
        assert!(offsets.len() == 10 * WINDOW && offsets[offsets.len() - 1] > 90_000);
    }

    #[test]
    fn offsets_rise_and_lie_inside_the_input() {
        for (len, most) in (1..300).flat_map(|len| [1, 63, 64, 65, 130].map(|most| (len, most))) {
            let offsets = offsets(&b"ab\x1b".repeat(100)[..len], most);
            assert!(
                offsets.is_sorted_by(|a, b| a < b) && offsets.iter().all(|&at| 0 < at && at < len)
            );
            assert!((1.min(len - 1)..=most).contains(&offsets.len()), "{len} {most}");
        }
    }
}
