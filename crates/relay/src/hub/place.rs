//! How far one viewer has got.
//!
//! What a viewer is sent is a series of legs. Each starts with bytes of its own,
//! such as a picture, and goes on with the shared output.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use ttysieve_scan::ESC;

use super::ViewerId;
use super::broadcast::{Broadcast, Checkpoint, STRIDE};
use super::farewell::{self, ABANDON_STRING};
use crate::Size;

#[derive(Clone, Default)]
pub(super) struct Place {
    /// How many bytes it has been sent since it joined.
    pub(super) sent: u64,
    /// Its own bytes, until all are sent, and how many of them are.
    own: Option<(Arc<Vec<u8>>, usize)>,
    /// Where it goes on in the shared output.
    pub(super) offset: u64,
    leg: Leg,
    /// It stops at a checkpoint, and is drawn afresh once its own bytes are sent.
    pub(super) skip: Option<Skip>,
}

/// How things stood at the start of a leg.
#[derive(Clone, Default)]
struct Leg {
    sent: u64,
    offset: u64,
    scrolled: u64,
    own: Weak<Vec<u8>>,
    /// The program's size, for the viewer's own bytes.
    size: Size,
}

#[derive(Clone, Copy)]
pub(super) struct Skip {
    /// The screen's count of scrolled rows, as of the last byte that the viewer gets.
    pub(super) scrolled: u64,
    /// Where it stops getting the output.
    pub(super) from: u64,
    way_out_len: usize,
}

impl Place {
    /// Starts a leg with `picture`, which shows the output up to `offset`.
    pub(super) fn start(&mut self, picture: Arc<Vec<u8>>, offset: u64, scrolled: u64, size: Size) {
        self.leg = Leg { sent: self.sent, offset, scrolled, own: Arc::downgrade(&picture), size };
        self.own = (!picture.is_empty()).then_some((picture, 0));
        (self.offset, self.skip) = (offset, None);
    }

    #[inline]
    pub(super) fn own_unsent(&self) -> &[u8] {
        self.own.as_ref().map_or(&[], |(bytes, sent)| &bytes[*sent..])
    }

    /// Where it would be if its own bytes were output too.
    #[inline]
    pub(super) fn position(&self) -> i64 {
        self.offset as i64 - self.own_unsent().len() as i64
    }

    #[inline]
    pub(super) fn unsent<'a>(&'a self, id: ViewerId, shared: &'a Broadcast) -> &'a [u8] {
        match &self.own {
            Some((bytes, sent)) => &bytes[*sent..],
            None if self.offset == shared.end() => &[],
            None => shared.slice(shared.next_run(self.offset, id)),
        }
    }

    /// The program's size for the unsent bytes, if that is an earlier one.
    pub(super) fn earlier_size(&self, id: ViewerId, shared: &Broadcast) -> Option<Size> {
        match self.own {
            Some(_) => Some(self.leg.size),
            None => {
                Some(shared.next_resize(shared.next_run(self.offset, id).start + 1)?.size_before)
            }
        }
    }

    /// Moves past at most `len` of the unsent bytes, and says how many that was.
    #[inline]
    pub(super) fn advance(&mut self, len: usize, id: ViewerId, shared: &Broadcast) -> usize {
        let len = if let Some((bytes, sent)) = &mut self.own {
            let len = len.min(bytes.len() - *sent);
            *sent += len;
            self.own.take_if(|(bytes, sent)| *sent == bytes.len());
            len
        } else {
            let run = shared.next_run(self.offset, id);
            let len = len.min(shared.slice(run.clone()).len());
            self.offset = run.start + len as u64;
            len
        };
        self.sent += len as u64;
        self.pass_secrets(id, shared);
        len
    }

    /// Moves past output that is not for this viewer, which is no part of its lag.
    #[inline]
    pub(super) fn pass_secrets(&mut self, id: ViewerId, shared: &Broadcast) {
        if !shared.secrets.is_empty() && self.skip.is_none() {
            self.offset = shared.next_run(self.offset, id).start;
        }
    }

    /// What it has yet to be sent up to the offset `until`. Before that comes the
    /// start of any sequence that its terminal is inside, whose length is given too.
    pub(super) fn rest(&self, until: u64, id: ViewerId, shared: &Broadcast) -> (Vec<u8>, usize) {
        let mut bytes = match &self.own {
            Some((bytes, sent)) => farewell::unfinished(&bytes[..*sent]).to_vec(),
            None => self.unfinished(id, shared),
        };
        let (begun_len, mut offset) = (bytes.len(), self.offset);
        bytes.extend_from_slice(self.own_unsent());
        while offset < until {
            let run = shared.next_run(offset, id);
            let slice @ [_, ..] = shared.slice(run.start..until.clamp(run.start, run.end)) else {
                break;
            };
            bytes.extend_from_slice(slice);
            offset = run.start + slice.len() as u64;
        }
        (bytes, begun_len)
    }

    fn unfinished(&self, id: ViewerId, shared: &Broadcast) -> Vec<u8> {
        let index = shared.secrets.partition_point(|secret| secret.range.end < self.offset);
        let secret = shared.secrets.get(index).filter(|secret| secret.range.start < self.offset);
        if secret.is_some_and(|secret| secret.owner != Some(id)) {
            return Vec::new();
        }
        match shared.before(self.offset, STRIDE).rev().position(|byte| byte == ESC) {
            Some(back) => {
                let last: Vec<u8> = shared.before(self.offset, back + 1).collect();
                farewell::unfinished(&last).to_vec()
            }
            // A clipboard write whose start is out of sight.
            None if secret.is_some_and(|it| self.offset < it.range.end)
                || secret.is_some() && shared.withheld.is_some() =>
            {
                b"\x1b]52;c;".to_vec()
            }
            None => Vec::new(),
        }
    }

    /// Makes the way to `checkpoint`, and out of its modes, the viewer's own bytes.
    pub(super) fn stop_at(
        &mut self,
        checkpoint: &Checkpoint,
        id: ViewerId,
        shared: &Broadcast,
        size: Size,
    ) {
        let (mut bytes, begun_len) = self.rest(checkpoint.offset, id, shared);
        bytes.extend_from_slice(farewell::abandon(farewell::unfinished(&bytes)));
        bytes.extend_from_slice(&checkpoint.way_out);
        // The screen may have been wrapped anew since a checkpoint was made at the same offset.
        let is_there = self.own.is_none() && self.offset == checkpoint.offset;
        let scrolled = match shared.next_resize(checkpoint.offset) {
            Some(resize) if is_there && resize.offset == checkpoint.offset => resize.scrolled_after,
            _ if checkpoint.offset == self.leg.offset => self.leg.scrolled,
            _ => checkpoint.scrolled,
        };
        let size = self.earlier_size(id, shared).unwrap_or(size);
        self.start(Arc::new(bytes), checkpoint.offset, scrolled, size);
        self.own.iter_mut().for_each(|(_, sent)| *sent = begun_len);
        self.skip =
            Some(Skip { scrolled, from: checkpoint.offset, way_out_len: checkpoint.way_out.len() });
    }

    /// Goes back to where it had been sent `count` bytes, if all since is kept.
    pub(super) fn rewind(&mut self, count: u64, id: ViewerId, shared: &Broadcast) -> bool {
        if count < self.leg.sent {
            return false;
        }
        let mut back = self.sent - count;
        if let Some((_, sent)) = &mut self.own {
            (*sent, self.sent) = (*sent - back as usize, count);
            return true;
        }
        let (floor, mut offset) = (self.leg.offset.max(shared.start), self.offset);
        let secrets = shared.secrets.iter().rev().filter(|secret| secret.owner != Some(id));
        for secret in secrets.filter(|it| it.range.start < self.offset && it.range.end > floor) {
            let shown = offset.saturating_sub(secret.range.end);
            if back <= shown {
                break;
            }
            (back, offset) = (back - shown, secret.range.start.max(floor));
        }
        let step = back.min(offset - floor);
        if back > step {
            let picture = self.leg.own.upgrade().filter(|_| floor == self.leg.offset);
            let Some(picture) = picture else { return false };
            self.own = Some((picture, (count - self.leg.sent) as usize));
        }
        (self.offset, self.sent) = (offset - step, count);
        true
    }

    /// Goes straight to its way out, for a terminal that got only
    /// `count` bytes, and so may be inside any sequence.
    pub(super) fn cut_short(&mut self, count: u64) {
        let (Some(skip), Some((own, _))) = (self.skip, &self.own) else { return };
        let bytes = [ABANDON_STRING, &own[own.len() - skip.way_out_len..]].concat();
        let lost = self.sent - count + (self.own_unsent().len().saturating_sub(bytes.len())) as u64;
        self.sent = count;
        self.start(Arc::new(bytes), self.offset, skip.scrolled, self.leg.size);
        self.skip = Some(Skip { from: skip.from.saturating_sub(lost), ..skip });
    }
}
