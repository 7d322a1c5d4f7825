//! Answers and thinking: shown as they arrive, and never twice.

use super::memory::{Trace, Unseen};
use super::page::Style;
use super::{Open, Renderer};
use crate::model::{Echo, Edge, Entry, Span, View};
use crate::text::Unescaper;
use crate::{ItemKind, Verbosity};

/// Whose text, and whether it is thinking. Its deltas belong together.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Voice {
    parent: u64,
    is_thinking: bool,
}

impl Voice {
    fn key(self) -> u64 {
        self.parent << 2 | u64::from(self.is_thinking) << 1 | 1
    }

    pub(super) fn style(self) -> Style {
        if self.is_thinking { Style::DIM } else { Style::PLAIN }
    }
}

/// The block whose deltas are arriving.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flow {
    voice: Voice,
    unescaper: Unescaper,
}

impl Flow {
    pub(super) fn has_half(&self) -> bool {
        self.unescaper.is_pending()
    }
}

impl Renderer {
    /// The voice of `entry`, if it is shown. Thinking is set in a little.
    fn voice(&mut self, entry: &Entry) -> Option<Voice> {
        let is_thinking = matches!(entry.kind, ItemKind::Thinking | ItemKind::ThinkingDelta);
        let least = match (is_thinking, self.parent) {
            (true, _) => Verbosity::Verbose,
            (false, 0) => Verbosity::Quiet,
            (false, _) => Verbosity::Normal,
        };
        self.page.indent += 2 * usize::from(is_thinking);
        let is_shown = self.shows(least) && entry.text != Span::Empty;
        is_shown.then_some(Voice { parent: self.parent, is_thinking })
    }

    pub(super) fn delta(&mut self, view: &View<'_>, entry: &Entry) {
        let (Some(voice), Span::Json(at)) = (self.voice(entry), entry.text) else { return };
        if self.open != Open::Prose(voice) {
            self.close();
        }
        let mut flow = match self.flow {
            Some(flow) if flow.voice == voice => flow,
            _ => Flow { voice, unescaper: Unescaper::default() },
        };
        self.clear_scratch(view, entry.text);
        flow.unescaper.fragment(view.document.value(at as usize), &mut self.scratch);
        (self.flow, self.open, self.after_error) = (Some(flow), Open::Prose(voice), false);
        let streams = &mut self.memory.streams;
        match streams.get(voice.key()).filter(|trace| !trace.is_ended()) {
            Some(trace) => trace.add(&self.scratch),
            None => streams.insert(voice.key(), Trace::default()).add(&self.scratch),
        }
        self.page.text(voice.style(), &self.scratch);
    }

    /// Shows half a character that no delta completed.
    pub(super) fn end_flow(&mut self) {
        let Some(mut flow) = self.flow.take() else { return };
        let mut half = core::mem::take(&mut self.spare);
        half.clear();
        flow.unescaper.flush(&mut half);
        if let Some(trace) = self.memory.streams.get(flow.voice.key()) {
            trace.add(&half);
        }
        self.page.text(flow.voice.style(), &half);
        self.spare = half;
    }

    pub(super) fn whole(&mut self, view: &View<'_>, entry: &Entry) {
        let Some(voice) = self.voice(entry) else { return };
        self.load(view, entry.text, Unescaper::default());
        let text = core::mem::take(&mut self.scratch);
        if !self.is_repeat(entry, voice, &text) {
            self.show_unseen(voice, &text);
        }
        self.scratch = text;
    }

    /// Whether `text` is the copy of an answer that comes with a result.
    fn is_repeat(&mut self, entry: &Entry, voice: Voice, text: &[u8]) -> bool {
        if voice.is_thinking || voice.parent != 0 {
            return false;
        }
        let key = self.key(text);
        if entry.echo == Echo::Repeats {
            return self.memory.said.take(key, |()| true) || self.memory.turn.is_all_of(text);
        }
        self.memory.said.insert(key, ());
        self.memory.turn.add(text);
        false
    }

    fn show_unseen(&mut self, voice: Voice, text: &[u8]) {
        let mut unseen = None;
        self.memory.streams.take(voice.key(), |trace| {
            unseen = trace.unseen_in(text);
            unseen.is_some()
        });
        if matches!(unseen, Some(Unseen::Tail(_))) && self.open == Open::Prose(voice) {
            // The tail has any half character that the deltas ended with.
            self.flow = None;
        } else {
            self.close();
        }
        match unseen {
            Some(Unseen::Tail(tail)) => self.page.text(voice.style(), tail),
            Some(Unseen::Head(head)) => {
                self.page.words(Style::DIM, "(it began) ");
                self.page.text(voice.style(), head);
                self.page.words(Style::DIM, "…");
            }
            None => self.page.text(voice.style(), text),
        }
        self.after_error = false;
        self.close();
    }

    pub(super) fn edge(&mut self, edge: Edge) {
        let mut was_streaming = false;
        for is_thinking in [false, true] {
            let voice = Voice { parent: self.parent, is_thinking };
            if self.open == Open::Prose(voice) {
                self.close();
            }
            let streams = &mut self.memory.streams;
            if edge == Edge::Block {
                streams.get(voice.key()).map(Trace::end);
                continue;
            }
            while streams.take(voice.key(), |_| true) {
                was_streaming = true;
            }
        }
        if edge == Edge::Abandoned && was_streaming {
            self.close();
            self.page.words(Style::YELLOW, "! the text above was cut off, and is void");
            self.close();
        }
    }
}
