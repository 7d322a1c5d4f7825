//! The stages that compare runs of one input: split, stalled, and on a used filter.

use std::time::Duration;

use ttysieve_core::Filter;

use super::playback::{Playback, Played};
use crate::report::{brief, contrast, split_at};
use crate::splits::{chunkings, offsets};
use crate::violation::{Breach, Checked, ensure};
use crate::{Chunking, Law, Laws, Legible};

/// Far enough from zero to tell a deadline from a length of time.
const LATE_START: Duration = Duration::from_secs(3600);

pub(super) type Stage<'a, F> = fn(&mut Checker<'a, F>, &[u8]) -> Checked;

/// Checks one kind of filter, of which `make` gives a new one for each run.
pub(super) struct Checker<'a, F> {
    pub(super) laws: &'a Laws,
    pub(super) make: &'a mut dyn FnMut() -> F,
    pub(super) is_closure: bool,
}

/// Adds to a breach how the input was fed.
fn when<T>(checked: Checked<T>, how: impl FnOnce() -> String) -> Checked<T> {
    checked.map_err(|Breach(law, why)| Breach(law, format!("when {}, {why}", how())))
}

impl<'a, F: Filter> Checker<'a, F> {
    pub(super) fn start(&mut self) -> Playback<'a, F> {
        Playback::new((self.make)(), self.laws)
    }

    pub(super) fn after(&mut self, prefix: &[u8]) -> Checked<Playback<'a, F>> {
        let mut run = self.start();
        run.feed(prefix)?;
        Ok(run)
    }

    pub(super) fn whole(&mut self, input: &[u8]) -> Checked<Played<F::Kind>> {
        self.start().play([input])
    }

    /// The many small reads: those of the given chunking, or single bytes.
    fn reads<'i>(&self, input: &'i [u8]) -> Vec<&'i [u8]> {
        self.laws.chunking.as_ref().unwrap_or(&Chunking::new([1])).chunks(input).collect()
    }

    fn in_reads(&self, input: &[u8]) -> String {
        match self.laws.chunking {
            Some(_) => {
                let reads: Vec<_> = self.reads(input).into_iter().map(Legible).collect();
                format!("fed as {}", brief(&reads))
            }
            None => "fed byte by byte".to_owned(),
        }
    }

    /// Where to interrupt the input: everywhere, or halfway through the given reads.
    fn cuts(&self, input: &[u8]) -> Vec<usize> {
        if self.laws.chunking.is_none() {
            return offsets(input);
        }
        let reads = self.reads(input);
        vec![reads[..reads.len().div_ceil(2)].iter().map(|chunk| chunk.len()).sum()]
    }

    pub(super) fn any_split(&mut self, input: &[u8]) -> Checked {
        let (whole, is_closure) = (self.whole(input)?, self.is_closure);
        let same = |split: Checked<Played<F::Kind>>| {
            let split = split?;
            ensure!(split == whole, AnySplit, "the result changes{}", {
                let [one, other] = [&whole, &split].map(|all| Legible(all.transcript.output()));
                match is_closure {
                    true => contrast(("whole", &one), ("split", &other)),
                    false => contrast(("whole", &whole), ("split", &split)),
                }
            });
            Ok(())
        };
        if self.laws.chunking.is_some() {
            let reads = self.reads(input);
            return when(same(self.start().play(reads)), || self.in_reads(input));
        }
        chunkings(input).try_for_each(|(offset, chunks)| {
            let split = self.start().play(chunks);
            when(same(split), || {
                offset.map_or_else(|| self.in_reads(input), |at| split_at(input, at))
            })
        })
    }

    /// What one chunking has released by some byte, any other could have too.
    pub(super) fn progress(&mut self, input: &[u8]) -> Checked {
        let (mut small, mut fed) = (self.start(), 0);
        let mut reads = self.reads(input).into_iter();
        for at in self.cuts(input) {
            while fed < at {
                let Some(chunk) = reads.next() else { break };
                small.feed(chunk)?;
                fed += chunk.len();
            }
            let mut large = self.after(&input[..fed])?;
            let before = large.driver.progress();
            ensure!(
                small.driver.progress() == before,
                NothingLate,
                "after {fed} bytes, what has come out depends on whether they were {}{}",
                self.in_reads(&input[..fed]),
                contrast(
                    ("whole", large.driver.transcript()),
                    ("split", small.driver.transcript())
                ),
            );
            large.feed(&[])?;
            ensure!(
                large.driver.progress() == before,
                NothingLate,
                "after {fed} bytes, `next` returned `None` while it had more to give"
            );
        }
        Ok(())
    }

    /// Held bytes leave when the stream stalls, and nothing is lost around that.
    pub(super) fn silences(&mut self, input: &[u8]) -> Checked {
        for at in self.cuts(input) {
            let mut run = self.start();
            let mut stall = || {
                run.driver.try_wait(LATE_START)?;
                run.feed(&input[..at])?;
                run.wait_out()?;
                run.play([&input[at..]])
            };
            when(stall(), || format!("the stream stalls after byte {at}"))?;
        }
        let Some(chunking) = &self.laws.chunking else { return Ok(()) };
        let mut run = self.start();
        let mut paced = || {
            for (chunk, pause) in chunking.timed(input) {
                run.feed(chunk)?;
                run.check_deadline()?;
                run.driver.try_wait(pause)?;
            }
            run.finish().map(drop)
        };
        when(paced(), || format!("fed as {chunking:?}"))
    }

    pub(super) fn reuse_after_finish(&mut self, input: &[u8]) -> Checked {
        let fresh = self.whole(input)?;
        let mut cuts = self.cuts(input);
        cuts.extend((cuts.last() != Some(&input.len())).then_some(input.len()));
        for at in cuts {
            let mut run = self.after(&input[..at])?;
            when(run.finish(), || format!("the stream ends after byte {at}"))?;
            let again = run.play([input]).and_then(|used| as_new(&fresh, &used));
            after_reuse(Law::ReuseAfterFinish, again, &input[..at], "finish")?;
        }
        Ok(())
    }

    pub(super) fn reuse_after_reset(&mut self, input: &[u8]) -> Checked {
        let fresh = self.after_gap(&[], input)?;
        for at in self.cuts(input) {
            let again = self.after_gap(&input[..at], input).and_then(|used| {
                if self.laws.memory_after_reset { Ok(()) } else { as_new(&fresh, &used) }
            });
            after_reuse(Law::ReuseAfterReset, again, &input[..at], "reset")?;
        }
        Ok(())
    }

    /// What comes of `input`, leaving out what came of the bytes before the gap.
    fn after_gap(&mut self, before: &[u8], input: &[u8]) -> Checked<Played<F::Kind>> {
        let mut run = self.after(before)?;
        run.reset();
        let deadline = run.driver.filter().deadline();
        ensure!(deadline.is_none(), ReuseAfterReset, "the deadline {deadline:?} is left behind");
        run.play([input])
    }
}

fn as_new<K: std::fmt::Debug + PartialEq>(new: &Played<K>, used: &Played<K>) -> Checked {
    ensure!(new == used, Contract, "the result changes{}", contrast((" new", new), ("used", used)));
    Ok(())
}

/// Blames `law` for whatever a filter did wrong after it was given `before` and then `call`.
fn after_reuse(law: Law, checked: Checked, before: &[u8], call: &str) -> Checked {
    let checked = checked.map_err(|Breach(_, why)| Breach(law, why));
    when(checked, || format!("it follows {} and `{call}`", brief(&Legible(before))))
}
