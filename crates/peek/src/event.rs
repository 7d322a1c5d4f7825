//! What a caller can learn about a piece.

use core::fmt;
use core::time::Duration;

use crate::model::{Entry, Input, Miss, TextSpan, View};
use crate::record::write_input;
use crate::text::{Clip, Sink, Unescaper};
use crate::turn::Turn;
use crate::{Cause, Dialect, ItemKind, Outcome, Signal};

/// The most bytes in a summary, before its `…`.
const SUMMARY_LEN: usize = 100;

/// What peek knows of a piece, from [`Piece::detail`](crate::Piece::detail).
#[derive(Clone, Copy, Default)]
pub struct Detail<'a> {
    pub(crate) view: Option<View<'a>>,
    /// The piece starts with a line that began as an event does, and could not be read.
    pub(crate) is_lost_line: bool,
}

impl<'a> Detail<'a> {
    #[inline]
    pub(crate) fn of(view: View<'a>) -> Self {
        Self { view: Some(view), is_lost_line: false }
    }

    /// The event of a [`Kind::Event`](crate::Kind::Event) piece, even a hidden or raw one.
    #[inline]
    pub fn event(&self) -> Option<Event<'a>> {
        let view = self.view?;
        let (name, signal) = view.decoded.verdict.ok()?;
        Some(Event { view, name, signal, dialect: view.decoded.dialect? })
    }

    /// Why a [`Kind::Json`](crate::Kind::Json) piece is no event.
    #[inline]
    pub fn reason(&self) -> Option<Reason<'a>> {
        let view = self.view?;
        Some(Reason { view, miss: view.decoded.verdict.err()? })
    }
}

impl fmt::Debug for Detail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("Detail");
        f.field("event", &self.event()).field("reason", &self.reason()).finish()
    }
}

/// One line of an agent's stream, decoded.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    view: View<'a>,
    name: &'static str,
    signal: Signal,
    dialect: Dialect,
}

impl<'a> Event<'a> {
    /// What it says of the run.
    pub fn signal(&self) -> Signal {
        self.signal
    }

    /// Whose event it is.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Its type and any subtype, such as `system/init` or
    /// `item.completed/agent_message`. A released name never changes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The session's id, on the first event that names it and again when it changes.
    pub fn new_session(&self) -> Option<Text<'a>> {
        let decoded = self.view.decoded;
        Text::of(self.view, decoded.session).filter(|_| decoded.is_new_session)
    }

    /// For [`Signal::End`], how the turn ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.view.decoded.ending().filter(|_| self.signal == Signal::End).map(Turn::outcome)
    }

    /// Whether the agent waits for a person after it. That begins with a request for permission
    /// or a question, and lasts until an event shows that the agent goes on.
    pub fn awaits_person(&self) -> bool {
        self.view.decoded.awaits_person
    }

    /// The id with which a host answers it, if it is such a request. It displays as JSON,
    /// since it may be a string or a number.
    pub fn request_id(&self) -> Option<impl fmt::Display + use<'a>> {
        self.view.decoded.request_id.map(|id| InputJson(self.view, id))
    }

    /// Where it leaves the stream.
    pub(crate) fn turn(&self) -> Turn {
        self.view.decoded.turn
    }

    /// The sub-agent that it is from: the id of the call that started it, or of its session.
    pub fn parent(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.view.decoded.parent)
    }

    /// What it says, in order. Most bookkeeping says nothing.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let view = self.view;
        view.decoded.entries.iter().map(move |entry| Item { view, entry })
    }

    /// Whether it holds a block of a type that peek does not know.
    pub fn has_unknown_block(&self) -> bool {
        self.items().any(|item| item.kind() == ItemKind::Unknown)
    }

    /// One short, inert line about it, such as `Bash cargo test`. It is never empty.
    pub fn summary(&self) -> impl fmt::Display + fmt::Debug + use<'a> {
        OneLine(*self)
    }

    /// The model turns that it reports.
    pub fn turns(&self) -> Option<u64> {
        self.view.decoded.totals.turns
    }

    /// The running time that it reports.
    pub fn duration(&self) -> Option<Duration> {
        self.view.decoded.totals.millis.map(Duration::from_millis)
    }

    /// The cost that it reports: claude's for the process so far, opencode's for the step.
    pub fn cost_usd(&self) -> Option<f64> {
        self.view.decoded.totals.dollars
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("dialect", &self.dialect)
            .field("name", &self.name)
            .field("signal", &self.signal)
            .field("summary", &format_args!("{}", self.summary()))
            .finish_non_exhaustive()
    }
}

#[derive(Debug)]
struct OneLine<'a>(Event<'a>);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ItemKind::*;
        let Event { view, name, .. } = self.0;
        let entries = &view.decoded.entries;
        // A call says more than the result that comes with it.
        let entry = entries.iter().find(|entry| entry.kind == ToolCall).or(entries.last());
        let Some(entry) = entry else { return f.write_str(name) };
        let label = match entry.kind {
            ToolCall => "",
            Retry if view.decoded.opens_with(entry.text, Retry.name()) => "",
            End if view.decoded.ending() == Some(Turn::Succeeded) => "done",
            End if view.decoded.ending() == Some(Turn::EndedEarly) => "ended early",
            End => "failed",
            Answer | AnswerDelta => "answer",
            Thinking | ThinkingDelta => "thinking",
            ToolResult => "tool result",
            ToolFailure => "tool failed",
            other => other.name(),
        };
        display(f, |sink| {
            let mut line = Clip::new(sink, SUMMARY_LEN);
            line.put(label.as_bytes());
            for span in [entry.name, entry.text, entry.note] {
                line.put(b"\n");
                view.write(span, Unescaper::uncolouring(), &mut line);
            }
            if line.is_blank() {
                line.put(name.as_bytes());
            }
        })
    }
}

/// One thing that an event says. [`ItemKind`] tells what each kind fills in.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    view: View<'a>,
    entry: &'a Entry,
}

impl<'a> Item<'a> {
    /// What sort of thing it is.
    pub fn kind(&self) -> ItemKind {
        self.entry.kind
    }

    /// The id that ties a tool's result to its call.
    pub fn id(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.entry.id)
    }

    /// The name of its tool, model or block type.
    pub fn name(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.entry.name)
    }

    /// Its main text.
    pub fn text(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.entry.text)
    }

    /// A remark on it, such as a call's description or a command's exit status.
    pub fn note(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.entry.note)
    }

    /// A tool call's whole input. It displays as one line of JSON.
    pub fn input(&self) -> Option<impl fmt::Display + use<'a>> {
        self.entry.input.map(|input| InputJson(self.view, input))
    }
}

struct InputJson<'a>(View<'a>, Input);

impl fmt::Display for InputJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |sink| write_input(&self.0, self.1, sink))
    }
}

impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Item")
            .field("kind", &self.kind())
            .field("id", &self.id())
            .field("name", &self.name())
            .field("text", &self.text())
            .field("note", &self.note())
            .finish()
    }
}

/// A string from an event. It is unescaped and made inert as it is displayed,
/// which allocates nothing. It may hold LFs and tabs.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    view: View<'a>,
    span: TextSpan,
}

impl<'a> Text<'a> {
    fn of(view: View<'a>, span: TextSpan) -> Option<Self> {
        (span != TextSpan::Empty).then_some(Self { view, span })
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |sink| self.view.write(self.span, Unescaper::default(), sink))
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

/// Why a JSON line passed. It displays as one short, inert line.
#[derive(Clone, Copy)]
pub struct Reason<'a> {
    view: View<'a>,
    miss: Miss,
}

impl<'a> Reason<'a> {
    /// What kept it from being an event.
    pub fn cause(&self) -> Cause {
        self.miss.cause
    }

    /// The dialect that it was read as, if any.
    pub fn dialect(&self) -> Option<Dialect> {
        self.view.decoded.dialect.filter(|_| self.miss.cause != Cause::Foreign)
    }

    /// The path of the key at fault, such as `subtype` or `message.content[].text`.
    pub fn key(&self) -> Option<&'static str> {
        Some(self.miss.key).filter(|key| !key.is_empty())
    }

    /// The type or subtype that is not known.
    pub fn found(&self) -> Option<Text<'a>> {
        Text::of(self.view, self.miss.found)
    }
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, dialect) = (self.miss.key, self.dialect().map_or("", Dialect::name));
        match self.miss.cause {
            Cause::NotDecoded => f.write_str("decoding is off"),
            Cause::Foreign => f.write_str("no dialect claims it"),
            Cause::Unproven => write!(f, "any program might log it, and {dialect} is not proven"),
            Cause::MissingKey => write!(f, "the {dialect} event lacks `{key}`"),
            Cause::WrongType => write!(f, "`{key}` has the wrong type for a {dialect} event"),
            Cause::TooManyItems => write!(f, "it has more than {} items", crate::MAX_ITEMS),
            Cause::UnknownType | Cause::UnknownSubtype => {
                write!(f, "unknown {dialect} {key} \"")?;
                display(f, |sink| self.view.write_clipped(self.miss.found, SUMMARY_LEN, sink))?;
                f.write_str("\"")
            }
        }
    }
}

impl fmt::Debug for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({self})", self.miss.cause)
    }
}

/// Has `write` put its text into a formatter.
fn display(
    f: &mut fmt::Formatter<'_>,
    write: impl FnOnce(&mut FormatterSink<'_, '_>),
) -> fmt::Result {
    let mut sink = FormatterSink { f, result: Ok(()) };
    write(&mut sink);
    sink.result
}

struct FormatterSink<'a, 'f> {
    f: &'a mut fmt::Formatter<'f>,
    result: fmt::Result,
}

impl Sink for FormatterSink<'_, '_> {
    fn put(&mut self, text: &[u8]) {
        if self.result.is_ok() {
            self.result =
                core::str::from_utf8(text).map_or(Err(fmt::Error), |text| self.f.write_str(text));
        }
    }

    fn is_full(&self) -> bool {
        self.result.is_err()
    }
}
