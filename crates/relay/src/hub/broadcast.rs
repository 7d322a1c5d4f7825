//! One copy of the program's output, which each viewer reads at its own pace.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use ttysieve_scan::{CAN, ESC, utf8};

use super::outbox::Outbox;
use crate::modes::State;
use crate::{History, Modes};

/// About this much output lies between two exits.
pub(super) const STRIDE: usize = 16 * 1024;

/// With no viewer behind, the buffer keeps no more memory than this.
const IDLE_CAPACITY: usize = 16 * STRIDE;

#[derive(Clone, Debug, Default)]
pub(super) struct Broadcast {
    pub(super) limit: usize,
    bytes: Vec<u8>,
    /// The offset of the first of those in the whole output.
    start: u64,
    exits: VecDeque<Exit>,
    /// How much has come since the last exit was made.
    since_exit: usize,
    /// How much has come since the last trim.
    since_trim: usize,
}

/// A place where a viewer that is too far behind can stop, with its modes known.
#[derive(Clone, Debug)]
struct Exit {
    offset: u64,
    state: State,
    is_in_sequence: bool,
}

/// How far a viewer has got.
#[derive(Clone, Debug)]
pub(super) struct Place {
    /// What it gets before any more of the shared output.
    own: Outbox,
    offset: u64,
    /// It has taken an exit, and goes on with the history once `own` is sent.
    is_skipping: bool,
}

impl Broadcast {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    fn since(&self, offset: u64) -> &[u8] {
        &self.bytes[(offset - self.start) as usize..]
    }

    /// `modes` are as of the end of `bytes`.
    pub(super) fn push(&mut self, bytes: &[u8], modes: &Modes, is_watched: bool) {
        if !is_watched {
            let start = self.end() + bytes.len() as u64;
            *self = Self { start, ..Self::new(self.limit) };
            return;
        }
        self.bytes.extend_from_slice(bytes);
        self.since_trim += bytes.len();
        self.since_exit += bytes.len();
        if self.since_exit >= STRIDE {
            let len = core::mem::take(&mut self.since_exit).min(self.bytes.len());
            let recent = &self.bytes[self.bytes.len() - len..];
            let unfinished = match modes.tokenizer.is_idle() {
                true => Some(utf8::unfinished_len(recent)),
                false => memchr::memrchr(ESC, recent).map(|at| len - at),
            };
            self.exits.push_back(Exit {
                offset: self.end() - unfinished.unwrap_or(0) as u64,
                state: modes.state.clone(),
                is_in_sequence: unfinished.is_none(),
            });
        }
    }

    /// Sends the viewers that are too far behind to an exit, and frees what the
    /// rest have all been sent.
    pub(super) fn trim<'a>(&mut self, places: impl Iterator<Item = &'a mut Place>) {
        if self.since_trim < STRIDE {
            return;
        }
        self.since_trim = 0;
        let mut needed = self.end();
        for place in places.filter(|place| !place.is_skipping) {
            let is_too_far = self.since(place.offset).len() > self.limit;
            let next = || self.exits.iter().find(|exit| exit.offset >= place.offset);
            let Some(exit) = is_too_far.then(next).flatten() else {
                needed = needed.min(place.offset);
                continue;
            };
            let own = &mut place.own.bytes;
            own.extend_from_slice(
                &self.since(place.offset)[..(exit.offset - place.offset) as usize],
            );
            own.extend(exit.is_in_sequence.then_some(CAN));
            exit.state.start_over(own);
            (place.offset, place.is_skipping) = (exit.offset, true);
        }
        self.exits.drain(..self.exits.partition_point(|exit| exit.offset < needed));
        let done = (needed - self.start) as usize;
        if done >= self.bytes.len() / 2 {
            self.bytes.drain(..done);
            self.bytes.shrink_to(IDLE_CAPACITY.max(4 * self.bytes.len()));
            self.start = needed;
        }
    }

    pub(super) fn join(&self, history: &History) -> Place {
        let mut own = Outbox::default();
        history.replay(&mut own.bytes);
        Place { own, offset: self.end(), is_skipping: false }
    }

    pub(super) fn unsent<'a>(&'a self, place: &'a Place) -> &'a [u8] {
        match place.own.unsent() {
            [] => self.since(place.offset),
            own => own,
        }
    }

    /// Returns how far the viewer has got, and whether it now skips from there.
    pub(super) fn advance(&self, place: &mut Place, len: usize, history: &History) -> (u64, bool) {
        match place.own.unsent() {
            [] => place.offset += len.min(self.since(place.offset).len()) as u64,
            _ => place.own.advance(len),
        }
        let (offset, has_skipped) =
            (place.offset, place.is_skipping && place.own.unsent().is_empty());
        if has_skipped {
            *place = self.join(history);
        }
        (offset, has_skipped)
    }

    pub(super) fn leave(&self, place: Place, history: &History) -> Vec<u8> {
        let mut last = place.own.unsent().to_vec();
        match place.is_skipping {
            true => history.replay(&mut last),
            false => last.extend_from_slice(self.since(place.offset)),
        }
        history.modes().leave(&mut last);
        last
    }
}
