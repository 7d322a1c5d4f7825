//! Turns decoded events into lines for people or for programs, alike for every dialect.

mod closing;
mod diff;
mod json;
mod memory;
mod outputs;
mod page;
mod prose;
mod tools;
mod trace;

use alloc::vec::Vec;

use crate::fingerprint::fingerprint;
use crate::model::{Edge, Entry, TextSpan, View};
use crate::record::PassedLines;
use crate::text::{Sink, Unescaper};
use crate::{Dialect, ItemKind, Signal, Verbosity};
use memory::{LASTING, Memory, NAME_LEN};
use outputs::Outputs;
use page::{Page, Style};
use prose::Voice;

/// The most bytes shown of a call's gist.
const GIST_LEN: usize = 160;
/// The most bytes shown of each of the two parts of a status.
const STATUS_LEN: usize = 24;
/// A status is redrawn with CR, so it must not wrap, even in a pane of 40 columns.
const STATUS_WIDTH: usize = 39;
/// Past this length, the buffers for a text are sized to it.
const LONG_LINE: usize = 1 << 20;
/// Room in them for marks and line endings.
const SLACK: usize = 4096;
const INDENT: usize = 4;
/// Deeper sub-agents are indented no further.
const DEEPEST: u8 = 4;

/// What the next event may carry on with.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Open {
    #[default]
    Nothing,
    Prose(Voice),
    Status,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Renderer {
    pub(crate) verbosity: Verbosity,
    pub(crate) in_place: bool,
    /// Events are followed, and nothing is written for them.
    pub(crate) raw: bool,
    /// Records are written, and not lines for people. This outranks the other settings.
    pub(crate) json: bool,
    passed: PassedLines,
    page: Page,
    memory: Memory,
    outputs: Outputs,
    open: Open,
    /// Unescapes the deltas of the open prose, and may hold half a character.
    deltas: Unescaper,
    /// The sub-agent of the event in hand: its call's id, and how deep it is.
    parent: u64,
    depth: u8,
    session: u64,
    header_due: bool,
    heartbeats: u64,
    scratch: Vec<u8>,
    spare: Vec<u8>,
}

impl Renderer {
    pub(crate) fn set_color(&mut self, color: bool) {
        self.page.color = color;
    }

    /// Whether a line of ours must be ended before other bytes go out.
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.page.is_open() || self.deltas.is_pending()
    }

    /// The bytes that end that line.
    pub(crate) fn line_end(&mut self) -> &[u8] {
        self.page.out.clear();
        self.close();
        &self.page.out
    }

    /// Gets ready for a new stream. No line may be open.
    pub(crate) fn restart(&mut self) {
        self.close();
        self.memory.clear();
        self.outputs.clear();
        self.enter(0);
        self.page.forget_ending();
    }

    /// The fingerprint of the last session id, or 0.
    #[inline]
    pub(crate) fn session(&self) -> u64 {
        self.session
    }

    /// Changes session. Calls and texts stay in memory, since two sessions may interleave.
    pub(crate) fn enter(&mut self, session: u64) {
        (self.session, self.header_due) = (session, session != 0);
    }

    /// Whether events come out as they came in.
    #[inline]
    pub(crate) fn passes_events(&self) -> bool {
        self.raw && !self.json
    }

    pub(crate) fn give_back(&mut self) {
        [&mut self.scratch, &mut self.spare, &mut self.page.out]
            .into_iter()
            .for_each(crate::give_back);
        self.passed.give_back();
    }

    /// Stands for a text that was said in this session.
    #[inline]
    fn key(&self, text: &[u8]) -> u64 {
        self.key_of(fingerprint(text.trim_ascii()))
    }

    #[inline]
    fn key_of(&self, fingerprint: u64) -> u64 {
        (fingerprint ^ self.session).max(1)
    }

    /// The bytes to show for the event on `line`.
    #[inline]
    pub(crate) fn render(&mut self, view: &View<'_>, line: &[u8]) -> &[u8] {
        let decoded = view.decoded;
        self.page.out.clear();
        if self.json {
            // A window title may stand before the event.
            self.passed.close(&mut self.page.out);
        }
        self.page.follow(line);
        if decoded.begins_run {
            self.begin_run(view);
        }
        self.parent = view.id(decoded.parent);
        self.depth = match self.parent {
            0 => 0,
            id => self.memory.calls.get(id).map_or(1, |call| DEEPEST.min(call.depth + 1)),
        };
        if decoded.edge != Edge::None {
            self.set_depth(self.depth);
            self.edge(view);
        }
        for entry in &decoded.entries {
            self.set_depth(self.depth);
            self.entry(view, entry);
        }
        &self.page.out
    }

    #[inline]
    fn entry(&mut self, view: &View<'_>, entry: &Entry) {
        use ItemKind::*;
        let normal = self.shows(Verbosity::Normal);
        let verbose = self.shows(Verbosity::Verbose);
        match entry.kind {
            Answer | Thinking => self.whole(view, entry),
            AnswerDelta | ThinkingDelta => self.delta(view, entry),
            ToolCall => self.call(view, entry),
            End => self.end(view, entry),
            _ if self.passes_events() => {}
            ToolResult if verbose => self.output(view, entry),
            ToolResult if !self.outputs.is_empty() => self.load_output(view, entry),
            ToolFailure => self.failure(view, entry),
            ToolOutput => self.outputs.add(view, entry),
            Start if normal && self.header_due => self.header(view, entry),
            Status if normal && !self.json => self.status(view, entry),
            Prompt if verbose => self.marked(view, Style::DIM, "> ", entry),
            Notice if normal => self.marked(view, Style::DIM, "· ", entry),
            Retry => self.marked(view, Style::YELLOW, "↻ ", entry),
            Warning | Error => self.error(view, entry),
            Unknown if self.json => self.unknown_record(view, entry),
            Unknown if normal => {
                self.close();
                self.page.words(Style::DIM, "[unknown block");
                self.remark(view, Style::DIM, ": ", entry.name, NAME_LEN);
                self.page.words(Style::DIM, "]");
                self.page.close();
            }
            ToolResult | Start | Status | Prompt | Notice | Unknown => {}
        }
    }

    #[inline]
    fn shows(&self, least: Verbosity) -> bool {
        self.json || !self.raw && self.verbosity >= least
    }

    #[inline]
    fn set_depth(&mut self, depth: u8) {
        self.page.indent = INDENT * usize::from(depth);
    }

    #[inline]
    fn close(&mut self) {
        if self.open != Open::Nothing {
            self.end_deltas();
            (self.open, self.heartbeats) = (Open::Nothing, 0);
        }
        self.page.close();
    }

    /// Unescapes a text into `scratch`.
    #[inline]
    fn load(&mut self, view: &View<'_>, text: TextSpan, unescaper: Unescaper) {
        self.clear_scratch(view, text);
        view.write(text, unescaper, &mut self.scratch);
    }

    #[inline]
    fn clear_scratch(&mut self, view: &View<'_>, text: TextSpan) {
        self.scratch.clear();
        if view.document.line().len() > LONG_LINE {
            self.make_room(view, text);
        }
    }

    /// Measures a text first, since doubling would waste as much again as it takes.
    #[cold]
    fn make_room(&mut self, view: &View<'_>, text: TextSpan) {
        struct Measure(usize);

        impl Sink for Measure {
            fn put(&mut self, text: &[u8]) {
                self.0 += text.len();
            }
        }
        let mut len = Measure(0);
        view.write(text, Unescaper::default(), &mut len);
        if len.0 > LONG_LINE {
            self.scratch.reserve_exact(len.0 + SLACK);
            self.page.out.reserve_exact(len.0 + SLACK);
        }
    }

    /// Adds `lead` and the start of a text to the line, if there is a text.
    #[inline]
    fn remark(&mut self, view: &View<'_>, style: Style, lead: &str, text: TextSpan, room: usize) {
        if text != TextSpan::Empty {
            self.page.styled(style, |out| {
                out.put(lead.as_bytes());
                view.write_clipped(text, room, out);
            });
        }
    }

    fn header(&mut self, view: &View<'_>, entry: &Entry) {
        if view.decoded.session == TextSpan::Empty && !view.decoded.begins_run {
            return;
        }
        self.header_due = false;
        self.close();
        if self.json {
            return self.session_record(view, entry);
        }
        self.page.styled(Style::DIM, |out| {
            out.put("── ".as_bytes());
            out.put(view.decoded.dialect.map_or("", Dialect::name).as_bytes());
        });
        self.remark(view, Style::DIM, " · ", entry.name, NAME_LEN);
        self.remark(view, Style::DIM, " · session ", view.decoded.session, GIST_LEN);
        self.page.close();
    }

    /// Only the start of a run tells it from the last one, if its events name no session.
    #[cold]
    fn begin_run(&mut self, view: &View<'_>) {
        if !view.decoded.dialect.is_some_and(|dialect| dialect.description().names_sessions) {
            self.close();
            self.end_turn(view);
            // A run may number its calls from 0, also one that resumes a session.
            self.memory.calls.clear();
            self.header_due |= view.decoded.session == TextSpan::Empty;
        } else {
            // No answer of this turn can have been missed.
            self.memory.turns.end(self.agent(view));
        }
    }

    /// A mark, then a whole text with its later lines set in.
    fn marked(&mut self, view: &View<'_>, style: Style, mark: &str, entry: &Entry) {
        self.load(view, entry.text, Unescaper::uncolouring());
        if self.scratch.trim_ascii().is_empty() && style == Style::DIM {
            return;
        }
        self.close();
        if self.json {
            return self.message_record(view, entry);
        }
        self.page.words(style, mark);
        self.remark(view, style, "", entry.note, GIST_LEN);
        let text = self.scratch.trim_ascii();
        if entry.note != TextSpan::Empty && !text.is_empty() {
            self.page.words(style, ": ");
        }
        self.page.indent += 2;
        self.page.text(style, text);
        self.page.close();
    }

    fn error(&mut self, view: &View<'_>, entry: &Entry) {
        if entry.may_repeat {
            self.load(view, entry.text, Unescaper::uncolouring());
            if self.memory.said.get(self.key(&self.scratch)).is_some() {
                return;
            }
        }
        match entry.kind {
            ItemKind::Warning => self.marked(view, Style::YELLOW, "! ", entry),
            _ => self.marked(view, Style::RED, "✗ error: ", entry),
        }
        let owner = if entry.may_repeat { LASTING } else { self.agent(view) };
        self.memory.said.insert(self.key(&self.scratch), owner);
    }

    fn status(&mut self, view: &View<'_>, entry: &Entry) {
        // A tool's heartbeat comes twice a minute. The others are too many to get a line
        // each, and too slight to break into an answer.
        let is_slight = entry.name == TextSpan::Empty;
        if is_slight && (!self.in_place || matches!(self.open, Open::Prose(_))) {
            return;
        }
        if self.open == Open::Status {
            self.page.rewind();
        } else {
            self.close();
        }
        self.heartbeats += u64::from(matches!(view.decoded.verdict, Ok((_, Signal::Heartbeat))));
        let mut name_len = STATUS_LEN;
        if self.in_place {
            self.page.indent = self.page.indent.min(INDENT);
            self.scratch.clear();
            view.write_clipped(entry.text, STATUS_LEN, &mut self.scratch);
            // Each of the mark, two spaces and a clipped name's `…` takes a column.
            name_len = name_len.min(STATUS_WIDTH - 4 - self.page.indent - self.scratch.len());
        }
        self.page.words(Style::DIM, "…");
        self.remark(view, Style::DIM, " ", entry.name, name_len);
        self.remark(view, Style::DIM, " ", entry.text, STATUS_LEN);
        if entry.text == TextSpan::Empty {
            self.page.styled(Style::DIM, |out| {
                out.put(b" waiting, heartbeat ");
                out.put_count(self.heartbeats);
            });
        }
        self.open = Open::Status;
        if !self.in_place {
            self.close();
        }
    }
}
