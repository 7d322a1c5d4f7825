//! The stages that search around the places where a filter holds bytes: they end
//! the stream there, try every next byte, and make the held sequence ever longer.

use std::collections::HashSet;
use std::ops::Range;

use ttysieve_core::{Filter, Part};

use super::playback::Playback;
use super::stages::Checker;
use crate::report::brief;
use crate::violation::{Breach, Checked, ensure};
use crate::{Item, Law, Legible};

/// About how many bytes one search may feed.
const BUDGET: usize = 1 << 20;

/// A place in the input at which bytes seem to be held.
struct Hold {
    /// The bytes. The place is at their end.
    held: Range<usize>,
    /// Whether the next byte made anything come out.
    is_last: bool,
    /// Whether what came out then began with these bytes.
    is_passed_on: bool,
}

impl<F: Filter> Checker<'_, F> {
    /// Feeds `input` byte by byte. A closure seems to hold all since its last output.
    fn holds(&mut self, input: &[u8]) -> Checked<Vec<Hold>> {
        let (mut run, mut holds, mut quiet_from) = (self.start(), Vec::<Hold>::new(), 0);
        for (at, byte) in input.chunks(1).enumerate() {
            let before = run.driver.progress();
            run.feed(byte)?;
            let after = run.driver.progress();
            let moved = if self.is_closure { after.1 > before.1 } else { after != before };
            if let Some(hold) = holds.last_mut().filter(|hold| moved && hold.held.end == at) {
                let last = run.driver.transcript().items().last();
                let output = last.map_or(&[][..], |item| &item.output);
                let output = &output[output.len().saturating_sub(after.1 - before.1)..];
                // Of the quiet bytes, the first may have been removed for good.
                let passed = (1..=output.len().min(hold.held.len()))
                    .rev()
                    .find(|&len| input[..at].ends_with(&output[..len]))
                    .filter(|&len| len > 1 || output != byte);
                hold.is_last = true;
                if let Some(len) = passed.filter(|_| self.is_closure) {
                    (hold.held.start, hold.is_passed_on) = (at - len, true);
                }
            }
            quiet_from = if moved { at + 1 } else { quiet_from };
            let from = if self.is_closure { quiet_from } else { at + 1 - run.held().len() };
            if from <= at {
                holds.push(Hold { held: from..at + 1, is_last: false, is_passed_on: false });
            }
        }
        if let Some(hold) = holds.last_mut().filter(|hold| hold.held.end == input.len()) {
            hold.is_last = true;
        }
        Ok(holds)
    }

    /// What a closure held and then passed on must come out if the stream ends there.
    pub(super) fn lost_at_the_end(&mut self, input: &[u8]) -> Checked {
        if !self.is_closure {
            return Ok(());
        }
        let holds = self.holds(input)?.into_iter().filter(|hold| hold.is_passed_on);
        for Hold { held, .. } in holds.take(BUDGET / input.len().max(1) + 1) {
            let mut run = self.after(&input[..held.end])?;
            let written = run.driver.progress().1;
            ensure!(
                run.finish()?.transcript.output().len() > written,
                NothingLost,
                "{} is held, and never comes out if the stream ends after byte {}",
                brief(&Legible(&input[held.clone()])),
                held.end,
            );
        }
        Ok(())
    }

    /// If the same thing comes out whatever follows, there was nothing to wait for.
    pub(super) fn needless_holds(&mut self, input: &[u8]) -> Checked {
        let mut budget = BUDGET;
        // A filter at its cap has to let go at the next byte, whichever it is.
        let has_room = |hold: &Hold| hold.held.len() + 1 < self.laws.cap;
        let holds: Vec<_> =
            self.holds(input)?.into_iter().filter(|hold| hold.is_last && has_room(hold)).collect();
        'holds: for Hold { held, .. } in holds {
            let prefix = &input[..held.end];
            let at_the_end = self.first_after(prefix, None)?;
            // Digits come early, since they most often carry a sequence on.
            for byte in (b'0'..=u8::MAX).chain(0..b'0') {
                let Some(left) = budget.checked_sub(prefix.len()) else { return Ok(()) };
                budget = left;
                if at_the_end.is_none() || self.first_after(prefix, Some(byte))? != at_the_end {
                    continue 'holds;
                }
            }
            let held = brief(&Legible(&input[held]));
            let why = format!(
                "{held} is held, though no next byte changes what comes out for it \
                (if the filter is full, see `Laws::with_cap`)"
            );
            return Err(Breach(Law::NothingLate, why));
        }
        Ok(())
    }

    /// The first new thing that comes out when a byte, or the end, follows
    /// `prefix`. Of a run that is its first byte.
    fn first_after(&mut self, prefix: &[u8], next: Option<u8>) -> Checked<Option<Item<F::Kind>>> {
        let mut run = self.after(prefix)?;
        let items = run.driver.transcript().items();
        let known = items.len().saturating_sub(1);
        let (source, output) =
            items.last().map_or((0, 0), |last| (last.source.len(), last.output.len()));
        let transcript = match next {
            Some(byte) => run.feed(&[byte]).map(|()| run.driver.take_transcript())?,
            None => run.finish()?.transcript,
        };
        let mut items = transcript.items()[known..].to_vec();
        if let Some(old) = items.first_mut() {
            old.source.drain(..source);
            old.output.drain(..output);
        }
        for item in items.iter_mut().filter(|item| item.part == Part::Run) {
            item.source.truncate(usize::from(!self.is_closure));
            item.output.truncate(1);
        }
        Ok(items.into_iter().find(|item| item.source.len() + item.output.len() > 0))
    }

    /// Repeats the last held byte until the filter lets go or passes its cap.
    pub(super) fn floods(&mut self, input: &[u8]) -> Checked {
        let (cap, mut budget, mut tried) = (self.laws.cap, 4 * BUDGET, HashSet::new());
        if cap >= BUDGET || !self.laws.claims(Law::Bounded) {
            return Ok(());
        }
        for Hold { held, .. } in self.holds(input)? {
            let (prefix, held) = (&input[..held.end], &input[held]);
            let filler = held[held.len() - 1];
            let class = match filler {
                b'0'..=b'9' => b'0',
                b'a'..=b'z' => b'a',
                other => other,
            };
            if budget > 0 && tried.insert((&held[..held.len().min(3)], class)) {
                let run = self.after(prefix)?;
                let fed = self.flood(run, filler).map_err(|Breach(law, why)| {
                    let (prefix, filler) = (brief(&Legible(prefix)), Legible([filler]));
                    Breach(law, format!("when {filler:?} is repeated after {prefix}, {why}"))
                })?;
                budget = budget.saturating_sub(prefix.len() + fed);
            }
        }
        Ok(())
    }

    /// Returns how many bytes it fed.
    fn flood(&self, mut run: Playback<'_, F>, filler: u8) -> Checked<usize> {
        let (cap, mut fed) = (self.laws.cap, 0);
        let moved = |run: &Playback<'_, F>| match self.is_closure {
            true => run.driver.progress().1,
            false => run.driver.progress().0,
        };
        let before = moved(&run);
        let too_many = (cap + 1).saturating_sub(run.held().len());
        while fed < too_many && moved(&run) == before {
            let size = (fed + 16).min(too_many - fed);
            run.feed(&vec![filler; size])?;
            fed += size;
        }
        let written = run.driver.progress().1;
        let flushed = run.finish()?.transcript.output().len() - written;
        ensure!(
            flushed <= cap || !self.is_closure,
            Bounded,
            "{flushed} bytes are held, over the cap of {cap} (see `Laws::with_cap`)"
        );
        Ok(fed)
    }

    /// Catches a filter that waits for a whole line, or a full buffer, of anything.
    pub(super) fn plain_words(&mut self, words: &[u8]) -> Checked {
        if self.laws.is_tap || words.is_empty() {
            return Ok(());
        }
        let mut run = self.after(words)?;
        let (is_held, written) = (!run.held().is_empty(), run.driver.progress().1);
        let at_the_end = run.finish()?.transcript.output().split_off(written);
        // A closure may end with a summary of its own, after the words have passed.
        let is_flushed = !at_the_end.is_empty() && written < words.len();
        let is_late = is_held || self.is_closure && is_flushed;
        ensure!(!is_late, NothingLate, "plain text is held");
        ensure!(!self.is_closure || written > 0, NothingLost, "plain text never comes out");
        Ok(())
    }
}
