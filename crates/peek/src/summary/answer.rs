//! Keeps the agent's last answer.

use alloc::vec::Vec;

use crate::model::{Edge, Entry, TextSpan, View};
use crate::text::{Unescaper, floor_boundary};
use crate::{DEFAULT_LINE_CAP, ItemKind};

/// The last block of the agent's own text, whether it came whole, in deltas or both.
#[derive(Clone, Debug, Default)]
pub(super) struct LastAnswer {
    text: Vec<u8>,
    /// Set while a further delta belongs to `text`.
    deltas: Option<Unescaper>,
    /// A tool call or a new turn came after `text`.
    is_outdated: bool,
    /// `text` is deltas that replaced an earlier answer.
    follows_another: bool,
    spare: Vec<u8>,
}

impl LastAnswer {
    /// An answer that work came after is final only if the turn then `succeeded`.
    pub(super) fn text(&self, succeeded: bool) -> Option<&str> {
        let is_final = !self.is_outdated || succeeded;
        core::str::from_utf8(&self.text).ok().filter(|text| is_final && !text.is_empty())
    }

    pub(super) fn follow(&mut self, view: &View<'_>, opens_turn: bool) {
        let event = view.decoded;
        let is_void = event.edge == Edge::Abandoned && self.deltas.is_some();
        self.is_outdated |= opens_turn;
        if opens_turn || event.begins_run || event.edge != Edge::None {
            self.end_deltas();
        }
        if is_void || event.begins_run && event.is_new_session {
            self.text.clear();
        }
        for entry in &event.entries {
            match (entry.kind, entry.text) {
                (ItemKind::AnswerDelta, TextSpan::Json(at)) => {
                    if self.deltas.is_none() {
                        self.follows_another = !self.text.is_empty();
                        empty(&mut self.text);
                    }
                    let deltas = self.deltas.get_or_insert_default();
                    if self.text.len() < DEFAULT_LINE_CAP {
                        deltas.fragment(view.document.value(at as usize), &mut self.text);
                    }
                    self.is_outdated = false;
                }
                (ItemKind::Answer, _) => self.whole(view, entry),
                (ItemKind::ToolCall, _) => {
                    self.is_outdated |= !entry.may_repeat || self.deltas.is_some();
                    self.end_deltas();
                }
                (ItemKind::Prompt | ItemKind::End, _) => self.end_deltas(),
                _ => {}
            }
        }
        self.text.truncate(floor_boundary(&self.text, DEFAULT_LINE_CAP));
    }

    fn whole(&mut self, view: &View<'_>, entry: &Entry) {
        view.write(entry.text, Unescaper::default(), &mut self.spare);
        let may_join = entry.may_repeat || self.deltas.is_some() && self.follows_another;
        self.end_deltas();
        let (whole, last) = (self.spare.trim_ascii(), self.text.trim_ascii());
        // Some CLIs repeat all the answers of a turn as one text.
        let is_joined = may_join && !last.is_empty() && whole.ends_with(last);
        self.is_outdated &= whole.is_empty();
        if !whole.is_empty() && !is_joined {
            core::mem::swap(&mut self.text, &mut self.spare);
        }
        empty(&mut self.spare);
    }

    pub(super) fn end_deltas(&mut self) {
        if let Some(mut deltas) = self.deltas.take() {
            deltas.flush(&mut self.text);
        }
    }
}

fn empty(buffer: &mut Vec<u8>) {
    buffer.clear();
    crate::give_back(buffer);
}
