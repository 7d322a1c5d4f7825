//! Finds a run of keys, and holds keys back while they may be it.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::time::Duration;

use super::{Action, Key, KeyCode};

/// How long a chord waits for its next key.
pub const DEFAULT_CHORD_TIMEOUT: Duration = Duration::from_secs(1);

/// A chord fails after this many releases and modifier keys.
const MAX_BYSTANDERS: usize = 32;

/// Keys that are pressed one after another, such as Ctrl-B and then `d`.
/// [`Keys::with_chord`](super::Keys::with_chord) looks for one.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Chord {
    keys: Vec<Key>,
    timeout: Duration,
}

impl Chord {
    /// A chord of these keys. One of no keys is never found.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Self {
        Self { keys: keys.into_iter().collect(), timeout: DEFAULT_CHORD_TIMEOUT }
    }

    /// Sets how long to wait for each next key before the earlier ones pass as
    /// they are. The default is [`DEFAULT_CHORD_TIMEOUT`]. Of chords that start
    /// alike, the most patient counts.
    #[must_use]
    pub fn with_timeout(mut self, wait: Duration) -> Self {
        self.timeout = wait;
        self
    }
}

pub(super) enum Verdict {
    Pass,
    Hold,
    Complete,
    /// Release the oldest held key, then offer this one again.
    Release,
}

#[derive(Clone, Default)]
pub(super) struct Matcher {
    pub(super) chords: Vec<Chord>,
    /// The index of the chord that was completed last.
    pub(super) last_found: Option<usize>,
    /// Each key with the length of its bytes, oldest first.
    held: VecDeque<(Key, usize)>,
    /// The bytes of the held keys, at the end.
    bytes: Vec<u8>,
    last_step: Duration,
}

/// Whether `key` can advance a chord or end it.
fn is_step(key: Key) -> bool {
    key.action != Action::Release && key.code != KeyCode::Modifier
}

impl Matcher {
    /// The chords that go on after the held keys, each with its index.
    fn candidates(&self) -> impl Iterator<Item = (usize, &Chord)> {
        self.chords.iter().enumerate().filter(|(_, chord)| {
            let mut keys = chord.keys.iter();
            self.steps().all(|key| keys.next().is_some_and(|&due| key.is(due))) && keys.len() > 0
        })
    }

    /// Whether `key` would be held or taken, or would have to follow held keys.
    pub(super) fn concerns(&self, key: Key) -> bool {
        self.is_holding() || self.candidates().any(|(_, chord)| key.is(chord.keys[0]))
    }

    fn steps(&self) -> impl Iterator<Item = Key> {
        self.held.iter().map(|&(key, _)| key).filter(|&key| is_step(key))
    }

    fn held_start(&self) -> usize {
        self.bytes.len() - self.held.iter().map(|&(_, len)| len).sum::<usize>()
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Whether keys are held that no longer start a chord.
    pub(super) fn has_failed(&self) -> bool {
        let first = self.held.front();
        first.is_some_and(|&(first, _)| !is_step(first) || self.candidates().next().is_none())
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        let wait = || self.candidates().map(|(_, chord)| chord.timeout).max().unwrap_or_default();
        self.is_holding().then(|| self.last_step.saturating_add(wait()))
    }

    pub(super) fn offer(&mut self, key: Option<Key>, bytes: &[u8], now: Duration) -> Verdict {
        let steps = self.steps().count();
        let shortest = self
            .candidates()
            .filter(|(_, chord)| key.is_some_and(|key| key.is(chord.keys[steps])))
            .map(|(index, chord)| (chord.keys.len(), index))
            .min();
        let key = match (key, shortest) {
            (_, Some((len, index))) if len == steps + 1 => {
                self.drop_steps(index);
                self.last_found = Some(index);
                return Verdict::Complete;
            }
            (Some(key), Some(_)) if is_step(key) => {
                self.last_step = now;
                key
            }
            _ if !self.is_holding() => return Verdict::Pass,
            (Some(key), _) if !is_step(key) && self.held.len() - steps < MAX_BYSTANDERS => key,
            _ => return Verdict::Release,
        };
        self.bytes.drain(..self.held_start());
        self.bytes.extend_from_slice(bytes);
        self.held.push_back((key, bytes.len()));
        Verdict::Hold
    }

    /// Leaves only what is no part of the chord, so that a program that saw Ctrl
    /// go down also sees it come up.
    fn drop_steps(&mut self, index: usize) {
        let mut at = self.held_start();
        let chord = &self.chords[index].keys;
        self.held.retain(|&(key, len)| {
            let is_own = is_step(key) || chord.iter().any(|own| own.code == key.code);
            match is_own {
                true => drop(self.bytes.drain(at..at + len)),
                false => at += len,
            }
            !is_own
        });
    }

    /// Lets go of the oldest held key. There must be one.
    pub(super) fn release(&mut self) -> (Key, &[u8]) {
        let start = self.held_start();
        let (key, len) = self.held.pop_front().expect("a key is held");
        (key, &self.bytes[start..start + len])
    }
}
