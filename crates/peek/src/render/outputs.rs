//! Joins the output that a tool sends in fragments, for a result that does not repeat it.

use alloc::vec::Vec;

use crate::model::{Entry, View};
use crate::text::{Unescaper, floor_boundary};

/// Of more calls than this that run at once, the oldest's output is dropped.
const CALLS: usize = 16;
/// Of one call's output, at least this many of the last bytes are kept, and at most twice that.
const KEPT_LEN: usize = 1 << 20;

/// Each output so far, under the fingerprint of its id. A buffer whose id is 0 is free.
#[derive(Clone, Debug, Default)]
pub(super) struct Outputs(Vec<(u64, Vec<u8>)>);

impl Outputs {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(|(id, _)| *id = 0);
    }

    /// Adds a fragment. One that repeats is all the output so far.
    #[cold]
    pub(super) fn add(&mut self, view: &View<'_>, entry: &Entry) {
        let id = view.id(entry.id);
        let place = |wanted| self.0.iter().position(|&(id, _)| id == wanted);
        let (known, free) = (place(id).filter(|_| id != 0), place(0));
        let at = known.or(free).unwrap_or_else(|| {
            if self.0.len() == CALLS {
                self.0.rotate_left(1);
            } else {
                self.0.push(Default::default());
            }
            self.0.len() - 1
        });
        let (owner, text) = &mut self.0[at];
        if known.is_none() || entry.may_repeat {
            text.clear();
        }
        *owner = id;
        view.write(entry.text, Unescaper::uncolouring(), text);
        if text.len() > 2 * KEPT_LEN {
            text.splice(..floor_boundary(text, text.len() - KEPT_LEN), "…".bytes());
            text.shrink_to(2 * KEPT_LEN);
        }
    }

    /// Forgets the output under `ids`, and gives it to a `result` that has none.
    #[cold]
    pub(super) fn take(&mut self, ids: [u64; 2], result: &mut Vec<u8>) {
        let is_wanted = result.is_empty();
        for (id, text) in self.0.iter_mut().filter(|(id, _)| *id != 0 && ids.contains(id)) {
            *id = 0;
            result.extend(text.iter().filter(|_| is_wanted));
        }
    }
}
