//! Tool calls and their results.

use super::memory::{Call, LASTING, NAME_LEN};
use super::page::Style;
use super::{GIST_LEN, Renderer};
use crate::Verbosity;
use crate::model::{Entry, TextSpan, View};
use crate::text::{Clip, Sink, Unescaper};

/// The lines shown from each end of a long reason, where its cause usually is.
const FIRST_LINES: usize = 3;
const LAST_LINES: usize = 3;
/// The most bytes shown of each of them.
const REASON_LEN: usize = 400;
const NOTE_LEN: usize = 80;

impl Renderer {
    pub(super) fn call(&mut self, view: &View<'_>, entry: &Entry) {
        let (id, is_shown) = (view.id(entry.id), self.shows(Verbosity::Normal));
        if entry.may_repeat && self.memory.calls.get(id).is_some_and(|c| c.was_shown) {
            return self.change(view, entry);
        }
        let call = self.memory.calls.insert(id, Call::default());
        (call.depth, call.was_shown) = (self.depth, is_shown);
        view.write_clipped(entry.name, NAME_LEN, call);
        let call = *call;
        // Even a hidden call parts the deltas before it from those after.
        self.close();
        if self.json {
            return self.call_record(view, entry);
        }
        if !is_shown {
            return;
        }
        self.page.styled(Style::CYAN, |out| {
            out.put("● ".as_bytes());
            out.put(call.name());
        });
        self.remark(view, Style::PLAIN, " ", entry.text, GIST_LEN);
        self.remark(view, Style::DIM, " · ", entry.note, NOTE_LEN);
        self.page.close();
        self.change(view, entry);
    }

    /// Shows the edit that a call makes, from the first of its events that describes it.
    #[inline]
    fn change(&mut self, view: &View<'_>, entry: &Entry) {
        let is_shown = self.shows(Verbosity::Verbose) && !self.json;
        let Some(at) = entry.change.filter(|_| is_shown) else { return };
        let id = view.id(entry.id);
        if self.memory.calls.get(id).is_some_and(|call| call.has_shown_diff) {
            return;
        }
        self.close();
        let has_diff = self.diff(view.document.value(at.get() as usize));
        if let Some(call) = self.memory.calls.get(id) {
            call.has_shown_diff = has_diff;
        }
    }

    /// Puts a result's output in `scratch`. If it has none, that came earlier in fragments.
    #[inline]
    pub(super) fn load_output(&mut self, view: &View<'_>, entry: &Entry) {
        self.load(view, entry.text, Unescaper::uncolouring());
        if !self.outputs.is_empty() {
            let ids = [view.id(entry.id), view.decoded.terminal];
            self.outputs.take(ids, &mut self.scratch);
        }
    }

    pub(super) fn output(&mut self, view: &View<'_>, entry: &Entry) {
        self.close();
        self.change(view, entry);
        self.load_output(view, entry);
        if self.json {
            return self.result_record(view, entry);
        }
        self.page.indent += 2;
        self.page.text(Style::DIM, self.scratch.trim_ascii_end());
        self.page.close();
    }

    pub(super) fn failure(&mut self, view: &View<'_>, entry: &Entry) {
        let id = view.id(entry.id);
        self.load_output(view, entry);
        // A refusal comes twice: by itself, and as the call's result.
        let key = (self.key(&self.scratch) ^ id).max(1);
        if !entry.may_repeat {
            self.memory.said.insert(key, LASTING);
        } else if self.memory.said.take(key, |_| true) {
            return;
        }
        if self.json {
            self.close();
            return self.result_record(view, entry);
        }
        let known = self.memory.calls.get(id).copied();
        if let Some(call) = known {
            self.set_depth(call.depth);
        }
        self.close();
        self.page.indent += 2;
        self.page.styled(Style::RED, |out| {
            out.put("✗ ".as_bytes());
            match (known, entry.name) {
                (Some(call), _) => out.put(call.name()),
                (None, TextSpan::Empty) => out.put(b"tool"),
                (None, name) => view.write_clipped(name, NAME_LEN, out),
            }
            out.put(b" failed");
        });
        self.remark(view, Style::RED, ": ", entry.note, NOTE_LEN);
        self.reason();
    }

    /// Ends the line with the reason in `scratch`. Only `Verbose` shows all of a long one.
    pub(super) fn reason(&mut self) {
        let text = self.scratch.trim_ascii();
        if !text.is_empty() {
            self.page.words(Style::RED, ": ");
        }
        self.page.indent += 2;
        if self.verbosity == Verbosity::Verbose {
            self.page.text(Style::PLAIN, text);
            return self.page.close();
        }
        if memchr::memchr(b'\n', text).is_none() {
            self.page.styled(Style::PLAIN, |out| Clip::new(out, REASON_LEN).put(text));
            return self.page.close();
        }
        let lines = || text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let count = lines().count();
        let left_out = FIRST_LINES..count.saturating_sub(LAST_LINES);
        for (n, line) in lines().enumerate() {
            if left_out.len() < 2 || !left_out.contains(&n) {
                self.page.styled(Style::PLAIN, |out| Clip::new(out, REASON_LEN).put(line));
            } else if n == left_out.start {
                self.page.styled(Style::DIM, |out| {
                    out.put("… ".as_bytes());
                    out.put_count(left_out.len() as u64);
                    out.put(b" more lines");
                });
            }
            self.page.close();
        }
        self.page.close();
    }
}
