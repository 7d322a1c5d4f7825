//! Looks for a split that changes the output, and shrinks what it finds.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use anyhow::Result;
use ttysieve_testkit::shrink;

use super::finding::{Fault, Finding, common_start};
use super::plans::WINDOW;
use super::{Checker, first_finding};
use crate::filters::shared::subject::Trouble;

/// What string functions strip, stop at or translate: NUL, a byte order mark, white space, line
/// ends and other controls.
const ODD_BYTES: &[u8] =
    "a\0b\u{feff}c \td\r\ne\n\nf\rg\x7f\x04\x1ah\u{a0}\u{85}\u{2028}i\u{fffd}e\u{301}😀\\j\n"
        .as_bytes();
/// Each run splits those this far apart, so that all of a character can start a read.
const ODD_STEP: usize = 8;
/// Over twice the 64 KiB that most programs read at once.
const LONG_READ: usize = 160 << 10;
/// The reads that a long one is compared with. An odd length ends them in other places.
const USUAL_READ: usize = 1001;
/// A pause between reads that is shorter than any sensible deadline.
const PROMPT: Duration = Duration::from_millis(5);
/// How often a difference must recur, if a deadline might explain it.
const CONFIRMATIONS: usize = 4;
/// Shrinking may take this many times `--timeout`.
const SHRINKING_TIMEOUTS: u32 = 3;
/// A fault that needs a long read cannot be made small. So an input that is still longer than
/// `SMALL_LEN` is reported after `MAX_MISSES` tries have failed.
const SMALL_LEN: usize = 1024;
const MAX_MISSES: usize = 24;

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

    /// The first of `plans` that changes the output.
    pub(super) fn find_split(
        &self,
        input: &[u8],
        whole: &[u8],
        plans: &[Vec<usize>],
    ) -> Result<Option<Finding>> {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let found = first_finding(plans, jobs, |splits| self.compare(input, splits, whole))?;
        Ok(found.map(|found| self.smallest(found)))
    }

    /// Tries what a made-up `input` lacks: odd bytes at the edge of a read, and very long reads.
    pub(super) fn find_rare_split(&self, input: &[u8]) -> Result<Option<Finding>> {
        self.progress.begin("trying odd bytes and long reads", 0);
        // A command may refuse these bytes, since they are not of the kind that it was promised.
        if let Ok(whole) = self.steady_output(ODD_BYTES)? {
            let every = |step, first| Vec::from_iter((first..ODD_BYTES.len()).step_by(step));
            let plans = Vec::from_iter((1..=ODD_STEP).map(|first| every(ODD_STEP, first)));
            if let found @ Some(_) = self.find_split(ODD_BYTES, &whole, &plans)? {
                return Ok(found);
            }
        }
        let long = input.repeat(LONG_READ.div_ceil(input.len()));
        match self.steady_output(&long)? {
            Ok(whole) => {
                let plan = (USUAL_READ..long.len()).step_by(USUAL_READ).collect();
                self.find_split(&long, &whole, &[plan])
            }
            Err(finding) => Ok(Some(self.smallest(finding))),
        }
    }

    /// On a busy machine we may pause between two parts for longer than the command's deadline,
    /// and it may then rightly give up on a sequence. A true fault shows every time, and in one
    /// place.
    fn compare(&self, input: &[u8], splits: &[usize], whole: &[u8]) -> Result<Option<Finding>> {
        let mut places = Vec::new();
        while places.len() < 3 * CONFIRMATIONS {
            let (split, pause) = match self.feed(input, splits)? {
                Ok((output, _)) if output == whole => break,
                Ok(run) => run,
                Err(finding) => return Ok(Some(finding)),
            };
            let place = common_start(whole, &split);
            places.push(place);
            if pause <= PROMPT || places.iter().filter(|&&at| at == place).count() == CONFIRMATIONS
            {
                let fault = Fault::Split { whole: whole.to_vec(), split };
                return Ok(Some(Finding { fault, input: input.to_vec(), splits: splits.to_vec() }));
            }
        }
        Ok(None)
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
        // A byte takes the number of its read with it, so that splits stay where they were.
        let read_of = |at| found.splits.partition_point(|&split| split <= at);
        let numbered: Vec<_> =
            (0..).zip(&found.input).map(|(at, &byte)| (byte, read_of(at))).collect();
        let mut misses = 0;
        let (_, found) = shrink(&numbered, found, |numbered| {
            if numbered.len() > SMALL_LEN && misses >= MAX_MISSES {
                return None;
            }
            let input: Vec<_> = numbered.iter().map(|&(byte, _)| byte).collect();
            let splits = (1..numbered.len()).filter(|&at| numbered[at - 1].1 != numbered[at].1);
            let smaller = attempt(&input, &splits.collect::<Vec<_>>());
            misses += usize::from(smaller.is_none());
            smaller
        });
        let earlier = match found.splits[..] {
            [] => 0,
            [only] => only,
            _ => found.input.len(),
        };
        (1..earlier.min(WINDOW)).find_map(|at| attempt(&found.input, &[at])).unwrap_or(found)
    }
}
