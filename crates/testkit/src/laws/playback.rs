//! One filter on its way through a stream, with the laws that apply after every call.

use std::fmt;
use std::time::Duration;

use ttysieve_core::Filter;

use crate::report::{brief, contrast};
use crate::violation::{Breach, Checked, ensure};
use crate::{Driver, Law, Laws, Legible, Transcript};

/// Deadlines in a row after which held bytes are taken never to leave.
const MOST_DEADLINES: usize = 64;

/// All that came of one stream.
#[derive(PartialEq)]
pub(super) struct Played<K> {
    pub(super) transcript: Transcript<K>,
    details: Vec<String>,
}

impl<K: fmt::Debug> fmt::Debug for Played<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.transcript.fmt(f)?;
        self.details.iter().try_for_each(|detail| write!(f, " {detail}"))
    }
}

pub(super) struct Playback<'a, F: Filter> {
    pub(super) driver: Driver<F>,
    laws: &'a Laws,
    /// What the sources must add up to.
    fed: Vec<u8>,
}

impl<'a, F: Filter> Playback<'a, F> {
    pub(super) fn new(filter: F, laws: &'a Laws) -> Self {
        let mut driver = Driver::new(filter);
        driver.take_details(laws.details);
        Self { driver, laws, fed: Vec::new() }
    }

    /// A tap's pieces need have no sources, so nothing tells what it holds.
    pub(super) fn held(&self) -> &[u8] {
        let len = if self.laws.is_tap { 0 } else { self.driver.held() };
        &self.fed[self.fed.len() - len..]
    }

    pub(super) fn feed(&mut self, chunk: &[u8]) -> Checked {
        self.fed.extend(chunk);
        self.driver.try_feed(chunk)?;
        let (held, cap) = (self.held().len(), self.laws.cap);
        ensure!(
            held <= cap || !self.laws.claims(Law::Bounded),
            Bounded,
            "{held} bytes are held, over the cap of {cap} (see `Laws::with_cap`): {}",
            brief(&Legible(self.held())),
        );
        Ok(())
    }

    /// Checks that what is held has a deadline on the caller's clock.
    pub(super) fn check_deadline(&mut self) -> Checked {
        let (now, deadline) = (self.driver.now(), self.driver.filter().deadline());
        if self.held().is_empty() || !self.laws.claims(Law::Deadline) {
            return Ok(());
        }
        if deadline.is_none() {
            let why = format!("{} is held with no deadline", self.shown());
            // Bytes that were dropped look the same, until the stream ends.
            return self.finish().and(Err(Breach(Law::Deadline, why)));
        }
        ensure!(
            deadline >= Some(now),
            Deadline,
            "at {now:?} on the caller's clock, the deadline is in the past: {deadline:?}"
        );
        Ok(())
    }

    /// Stays silent until nothing is held, waking just before each deadline too.
    pub(super) fn wait_out(&mut self) -> Checked {
        for _ in 0..MOST_DEADLINES {
            self.check_deadline()?;
            let Some(deadline) = self.driver.filter().deadline() else { return Ok(()) };
            let (left, tick) =
                (deadline.saturating_sub(self.driver.now()), Duration::from_nanos(1));
            if left > tick {
                self.driver.try_wait(left - tick)?;
                let moved = self.driver.filter().deadline();
                ensure!(
                    moved == Some(deadline),
                    Deadline,
                    "waking early moved the deadline from {deadline:?} to {moved:?}"
                );
            }
            self.driver.try_wait(left.min(tick))?;
        }
        ensure!(self.held().is_empty(), Deadline, "{} outlasts its deadlines", self.shown());
        Ok(())
    }

    /// Declares a gap, and forgets what came out before it.
    pub(super) fn reset(&mut self) {
        self.driver.filter_mut().reset();
        self.driver.take_transcript();
        self.driver.take_details(self.laws.details);
        self.fed.clear();
    }

    pub(super) fn finish(&mut self) -> Checked<Played<F::Kind>> {
        let (transcript, fed) = (self.driver.try_finish()?, std::mem::take(&mut self.fed));
        if self.laws.claims(Law::NothingLost) {
            let (fed, sources) = (Legible(fed), Legible(transcript.source()));
            ensure!(
                sources == fed,
                NothingLost,
                "the pieces' sources are not the input{}",
                contrast(("    fed", &fed), ("sources", &sources)),
            );
        }
        Ok(Played { transcript, details: self.driver.take_details(self.laws.details) })
    }

    /// Feeds these reads with no time passing, and ends the stream.
    pub(super) fn play<'i>(
        &mut self,
        reads: impl IntoIterator<Item = &'i [u8]>,
    ) -> Checked<Played<F::Kind>> {
        reads.into_iter().try_for_each(|chunk| self.feed(chunk))?;
        self.finish()
    }

    fn shown(&self) -> String {
        brief(&Legible(self.held()))
    }
}
