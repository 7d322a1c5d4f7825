//! Answers and thinking: shown as they arrive, and never twice.

use super::memory::{Answer, LASTING};
use super::page::Style;
use super::trace::{Trace, Unseen};
use super::{Open, Renderer};
use crate::model::{Edge, Entry, TextSpan, View};
use crate::text::{Sink, Unescaper};
use crate::{ItemKind, Verbosity};

/// Whose text, and whether it is thinking. Its deltas belong together.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Voice {
    agent: u64,
    parent: u64,
    is_thinking: bool,
}

impl Voice {
    /// Its key among the streams. The lowest bit keeps it from being 0, which is no key.
    fn key(self) -> u64 {
        (self.agent ^ self.parent) << 2 | u64::from(self.is_thinking) << 1 | 1
    }

    fn style(self) -> Style {
        if self.is_thinking { Style::DIM } else { Style::PLAIN }
    }
}

impl Renderer {
    /// Stands for the run that an event is from, since several may share a stream. The low
    /// bits keep a session apart from a dialect, and neither is 0.
    #[inline]
    pub(super) fn agent(&self, view: &View<'_>) -> u64 {
        match view.decoded.dialect {
            Some(dialect) if !dialect.description().names_sessions => (dialect as u64 + 1) << 2,
            _ => self.session | 3,
        }
    }

    /// Forgets the text of the turn that this event ends. Other runs and
    /// sub-agents in the background stream on.
    pub(super) fn end_turn(&mut self, view: &View<'_>) {
        let agent = self.agent(view);
        self.memory.turns.end(agent);
        for is_thinking in [false, true] {
            let key = Voice { agent, parent: 0, is_thinking }.key();
            while self.memory.streams.take(key, |_| true) {}
        }
    }

    /// The voice of `entry`, if it is shown. Thinking is set in a little.
    fn voice(&mut self, view: &View<'_>, entry: &Entry) -> Option<Voice> {
        let is_thinking = matches!(entry.kind, ItemKind::Thinking | ItemKind::ThinkingDelta);
        let least = match (is_thinking, self.parent) {
            (true, _) => Verbosity::Verbose,
            (false, 0) => Verbosity::Quiet,
            (false, _) => Verbosity::Normal,
        };
        self.page.indent += 2 * usize::from(is_thinking);
        let is_shown = self.shows(least) && entry.text != TextSpan::Empty;
        is_shown.then_some(Voice { agent: self.agent(view), parent: self.parent, is_thinking })
    }

    pub(super) fn delta(&mut self, view: &View<'_>, entry: &Entry) {
        let (Some(voice), TextSpan::Json(at)) = (self.voice(view, entry), entry.text) else {
            return;
        };
        let continues = self.open == Open::Prose(voice);
        if !continues {
            self.close();
        }
        self.clear_scratch(view, entry.text);
        let streams = &mut self.memory.streams;
        let trace = match streams.get(voice.key()).filter(|trace| !trace.is_ended) {
            Some(trace) => trace,
            None => streams.insert(voice.key(), Trace::default()),
        };
        let half = core::mem::take(&mut trace.half);
        if !continues {
            self.deltas = half;
        }
        self.deltas.fragment(view.document.value(at as usize), &mut self.scratch);
        trace.put(&self.scratch);
        self.open = Open::Prose(voice);
        if half.is_pending() {
            self.drop_stand_in(half);
        }
        if self.json {
            let text = core::mem::take(&mut self.scratch);
            self.prose_record(voice.is_thinking, &text, continues);
            self.scratch = text;
        } else {
            self.page.text(voice.style(), &self.scratch);
        }
    }

    /// Writes some text. With `continues`, it goes on from the last that was written.
    #[inline]
    fn prose(&mut self, voice: Voice, text: &[u8], continues: bool) {
        match self.json {
            true => self.prose_record(voice.is_thinking, text, continues),
            false => self.page.text(voice.style(), text),
        }
    }

    /// The interruption showed a stand-in for `half`, so the delta need not.
    #[cold]
    fn drop_stand_in(&mut self, mut half: Unescaper) {
        self.spare.clear();
        half.flush(&mut self.spare);
        if self.scratch.starts_with(&self.spare) {
            self.scratch.drain(..self.spare.len());
        }
    }

    /// Shows half a character that no delta completed. A later one still may.
    pub(super) fn end_deltas(&mut self) {
        let (Open::Prose(voice), true) = (self.open, self.deltas.is_pending()) else { return };
        if let Some(trace) = self.memory.streams.get(voice.key()) {
            trace.half = self.deltas;
        }
        let mut stand_in = core::mem::take(&mut self.spare);
        stand_in.clear();
        self.deltas.flush(&mut stand_in);
        self.prose(voice, &stand_in, true);
        self.spare = stand_in;
    }

    pub(super) fn whole(&mut self, view: &View<'_>, entry: &Entry) {
        let Some(voice) = self.voice(view, entry) else { return };
        self.load(view, entry.text, Unescaper::default());
        let text = core::mem::take(&mut self.scratch);
        if voice.is_thinking || voice.parent != 0 {
            self.show_unseen(voice, &text, false);
        } else {
            self.answer(entry, voice, &text);
        }
        self.scratch = text;
    }

    /// Shows the agent's own answer, unless it is the copy that comes with a result.
    #[inline]
    fn answer(&mut self, entry: &Entry, voice: Voice, text: &[u8]) {
        let answer = Answer::new(text);
        let key = self.key_of(answer.hash);
        if !entry.may_repeat {
            self.show_unseen(voice, text, false);
            self.memory.said.insert(key, LASTING);
            self.memory.turns.add(voice.agent, answer);
        } else if !self.memory.said.take(key, |_| true) {
            match self.memory.turns.unseen_in(voice.agent, text) {
                Some(head) if head.is_empty() || self.was_answered(voice, head) => {}
                Some(head) => {
                    self.close();
                    self.head(voice, head);
                    self.close();
                }
                None => self.show_unseen(voice, text, true),
            }
        }
    }

    /// Shows what no delta has shown of `text`. The last copy may join all the turn's answers.
    fn show_unseen(&mut self, voice: Voice, text: &[u8], is_last_copy: bool) {
        let mut unseen = None;
        self.memory.streams.take(voice.key(), |trace| {
            unseen = trace.unseen_in(text);
            unseen.is_some()
        });
        let continues = matches!(unseen, Some(Unseen::Tail(_))) && self.open == Open::Prose(voice);
        if continues {
            // The tail has any half character that the deltas ended with.
            self.deltas = Unescaper::default();
        } else {
            self.close();
        }
        match unseen {
            Some(Unseen::Tail(tail)) if is_last_copy && self.was_answered(voice, tail) => {}
            Some(Unseen::Head(head)) if self.was_answered(voice, head) => {}
            Some(Unseen::Tail(tail)) => self.prose(voice, tail, continues),
            Some(Unseen::Head(head)) => self.head(voice, head),
            None => self.prose(voice, text, false),
        }
        self.close();
    }

    /// Shows the start of a text whose end was shown already.
    #[cold]
    fn head(&mut self, voice: Voice, head: &[u8]) {
        if self.json {
            return self.prose(voice, head, false);
        }
        self.page.words(Style::DIM, "(it began) ");
        self.page.text(voice.style(), head);
        self.page.words(Style::DIM, "…");
    }

    /// Whether `text` is the agent's latest answers, or an earlier block of its deltas.
    #[cold]
    fn was_answered(&mut self, voice: Voice, text: &[u8]) -> bool {
        let is_all = |trace: &Trace| match trace.unseen_in(text) {
            Some(Unseen::Tail(rest)) => rest.trim_ascii().is_empty(),
            _ => false,
        };
        !voice.is_thinking
            && voice.parent == 0
            && (self.memory.turns.unseen_in(voice.agent, text).is_some_and(<[u8]>::is_empty)
                || self.memory.streams.take(voice.key(), is_all))
    }

    pub(super) fn edge(&mut self, view: &View<'_>) {
        let edge = view.decoded.edge;
        let mut was_streaming = false;
        for is_thinking in [false, true] {
            let voice = Voice { agent: self.agent(view), parent: self.parent, is_thinking };
            if self.open == Open::Prose(voice) {
                self.close();
            }
            let streams = &mut self.memory.streams;
            if edge == Edge::Block {
                streams.get(voice.key()).into_iter().for_each(|trace| trace.is_ended = true);
                continue;
            }
            while streams.take(voice.key(), |_| true) {
                was_streaming = true;
            }
        }
        if edge == Edge::Abandoned && was_streaming {
            self.close();
            if self.json {
                return self.void_record();
            }
            self.page.words(Style::YELLOW, "! the text above was cut off, and is void");
            self.close();
        }
    }
}
