//! The filter: framing, decoding and rendering, joined.

use alloc::boxed::Box;
use core::fmt;
use core::time::Duration;

use crate::dialect::{Context, Recogniser};
use crate::frame::{Frame, Framer};
use crate::model::{Decoded, View};
use crate::render::Renderer;
use crate::turn::{Tracker, Turn};
use crate::{
    Cause, Detail, Dialect, Filter, Kind, Origin, Part, Piece, PieceOf, Summary, Verbosity,
};

/// After a piece this long, buffers may have grown enough to be given back.
const LONG_PIECE: usize = 128 << 10;

/// Renders an agent's events, and forwards every other byte unchanged.
///
/// # Streaming
///
/// It keeps the contract of [`Filter`], and:
///
/// - Only a line whose first byte is `{` can be an event, though window titles may
///   stand before it. A line starts with the stream or after LF;
///   after [`reset`](Filter::reset), at the next LF. Every other byte comes out in the
///   call that received it, as a slice of the input.
/// - Such a line is held while it is still the start of one JSON object on one
///   line. An impossible byte, the [cap](Self::with_line_cap) or the
///   [deadline](Self::with_line_timeout) releases it, and its rest passes too.
/// - An event that lacks only its LF renders at [`finish`](Filter::finish).
/// - The pieces' sources, in order, are the input.
/// - Rendered text is inert, and its lines end as the event's own line did. A
///   rendered line that is left open is ended before any other byte goes out.
/// - With [JSON output](Self::with_json), output is always whole lines, so bytes that
///   pass come out in a record once their line has ended.
#[derive(Clone)]
pub struct Peek {
    framer: Framer,
    decoded: Decoded,
    renderer: Renderer,
    decoding: bool,
    recogniser: Recogniser,
    tracker: Tracker,
    summary: Option<Box<Summary>>,
    cleanup: Cleanup,
    /// Nothing is held, open or to be cleaned up, and output is not JSON, so bytes may simply pass.
    is_idle: bool,
}

/// What must be done before the next piece, since the last may still have been in use.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Cleanup {
    None,
    GiveMemoryBack,
    /// The stream has ended, and its result can be read until another starts.
    ForgetResult,
}

impl Peek {
    /// A filter that detects the dialect, and writes no colour or cursor movement.
    pub fn new() -> Self {
        Self {
            framer: Framer::new(),
            decoded: Decoded::new(),
            renderer: Renderer::default(),
            decoding: true,
            recogniser: Recogniser::default(),
            tracker: Tracker::default(),
            summary: None,
            cleanup: Cleanup::None,
            is_idle: false,
        }
    }

    /// Pins the dialect, so that other programs' events pass. `None` detects it.
    #[must_use]
    pub fn with_dialect(mut self, dialect: impl Into<Option<Dialect>>) -> Self {
        self.recogniser.pin(dialect.into());
        self
    }

    /// Sets how much is shown. Events are decoded whatever it is.
    #[must_use]
    pub fn with_verbosity(mut self, verbosity: Verbosity) -> Self {
        self.set_verbosity(verbosity);
        self
    }

    /// Colours rendered lines. Bytes that pass are never coloured.
    #[must_use]
    pub fn with_color(mut self, color: bool) -> Self {
        self.renderer.set_color(color);
        self
    }

    /// Collapses heartbeats into one line that is redrawn in place, for a terminal.
    #[must_use]
    pub fn with_in_place(mut self, in_place: bool) -> Self {
        self.renderer.in_place = in_place;
        self
    }

    /// Starts as [`set_raw`](Self::set_raw) describes.
    #[must_use]
    pub fn with_raw(mut self, raw: bool) -> Self {
        self.set_raw(raw);
        self
    }

    /// Writes JSON lines for programs, in one shape for every dialect.
    ///
    /// Each line is an object whose key `event` names it: `session`, `prompt`, `text`,
    /// `thinking`, `void`, `tool_call`, `tool_result`, `notice`, `warning`, `retry`, `error`,
    /// `unknown_block`, `turn_end`, or `passed` for a line that is no event. Each text comes
    /// once. [`finish`](Filter::finish) gives the [`Summary`] as the last line. Verbosity,
    /// colour and raw have no effect.
    ///
    /// ```
    /// use std::time::Duration;
    /// use ttysieve_peek::{Filter, Peek};
    ///
    /// let (mut peek, mut out) = (Peek::new().with_json(true), Vec::new());
    /// peek.filter_into(b"starting\n", Duration::ZERO, &mut out);
    /// assert_eq!(out, b"{\"event\":\"passed\",\"text\":\"starting\"}\n");
    /// ```
    #[must_use]
    pub fn with_json(mut self, json: bool) -> Self {
        (self.renderer.json, self.is_idle) = (json, false);
        if json { self.with_summary(true) } else { self }
    }

    /// Keeps a [`Summary`], which costs a copy of the last answer. JSON output always does.
    #[must_use]
    pub fn with_summary(mut self, summary: bool) -> Self {
        let is_kept = summary || self.renderer.json;
        self.summary = is_kept.then(|| self.summary.take().unwrap_or_default());
        self
    }

    /// With `false`, only frames and checks: every JSON line is [`Kind::Json`].
    #[must_use]
    pub fn with_decoding(mut self, decoding: bool) -> Self {
        self.decoding = decoding;
        self.framer.set_keys_wanted(decoding);
        if !decoding {
            self.decoded = Decoded::new();
        }
        self
    }

    /// Sets the longest line that can be an event, with its ending. A longer one
    /// passes. The default is [`DEFAULT_LINE_CAP`](crate::DEFAULT_LINE_CAP), and the
    /// most is [`MAX_LINE_CAP`](crate::MAX_LINE_CAP).
    #[must_use]
    pub fn with_line_cap(mut self, bytes: usize) -> Self {
        self.framer.line_cap = bytes.min(crate::MAX_LINE_CAP);
        self
    }

    /// Sets the silence that releases a line with no key and colon yet. The
    /// default is [`DEFAULT_KEY_TIMEOUT`](crate::DEFAULT_KEY_TIMEOUT).
    #[must_use]
    pub fn with_key_timeout(mut self, silence: Duration) -> Self {
        self.framer.key_timeout = silence;
        self
    }

    /// Sets the silence that releases a line that has them. The default is
    /// [`DEFAULT_LINE_TIMEOUT`](crate::DEFAULT_LINE_TIMEOUT).
    #[must_use]
    pub fn with_line_timeout(mut self, silence: Duration) -> Self {
        self.framer.line_timeout = silence;
        self
    }

    /// Changes how much is shown, from the next event on.
    pub fn set_verbosity(&mut self, verbosity: Verbosity) {
        self.renderer.verbosity = verbosity;
    }

    /// While raw, an event's output is its source. It is still held until whole,
    /// labelled and decoded, so a switch in the middle of a line loses nothing.
    pub fn set_raw(&mut self, raw: bool) {
        self.renderer.raw = raw;
    }

    /// Whether events come out as they came in.
    pub fn is_raw(&self) -> bool {
        self.renderer.raw
    }

    /// The pinned dialect, or else that of the stream's last event.
    pub fn dialect(&self) -> Option<Dialect> {
        self.recogniser.dialect()
    }

    /// The result so far, if [one is kept](Self::with_summary). After
    /// [`finish`](Filter::finish) it is that of the stream that ended, until the next starts.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_deref()
    }

    /// Whether there has been work with no result after it: neither an end event nor an error
    /// that fails the turn. It too outlasts `finish`.
    pub fn is_mid_turn(&self) -> bool {
        self.tracker.turn == Turn::Open
    }

    #[cold]
    fn clean_up(&mut self) {
        self.framer.give_back();
        self.renderer.give_back();
        self.decoded.give_back();
        if core::mem::replace(&mut self.cleanup, Cleanup::None) == Cleanup::ForgetResult {
            self.tracker.restart();
            self.summary.iter_mut().for_each(|summary| **summary = Summary::default());
        }
    }

    /// All of [`next`](Filter::next) but its commonest case.
    #[inline]
    fn next_frame<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        if self.cleanup != Cleanup::None {
            self.clean_up();
        }
        let frame = self.framer.look(input, now);
        if self.framer.is_large() {
            self.cleanup = Cleanup::GiveMemoryBack;
        }
        self.is_idle = input.is_empty()
            && self.framer.is_passing()
            && self.cleanup == Cleanup::None
            && !(self.renderer.is_open() || self.renderer.json);
        Some(self.piece(frame?, input))
    }

    /// The piece for `frame`; or, if our own line must be ended first, that, and
    /// the frame is found again.
    #[inline]
    fn piece<'a, 'i: 'a>(&'a mut self, frame: Frame, input: &mut &'i [u8]) -> PieceOf<'a, Self> {
        match frame {
            Frame::Line(_) | Frame::HeldLine => self.line(frame, input),
            _ if self.renderer.is_open() => self.line_end(),
            _ => self.unread(frame, input),
        }
    }

    /// The piece for bytes that pass and are no JSON line.
    fn unread<'a, 'i: 'a>(&'a mut self, frame: Frame, input: &mut &'i [u8]) -> PieceOf<'a, Self> {
        let is_lost_line = matches!(frame, Frame::Lost | Frame::HeldLost);
        if is_lost_line {
            self.set_turn(self.tracker.turn.after_lost_line());
        }
        let (bytes, origin) = match self.framer.take(frame, input) {
            Some(bytes) => (bytes, Origin::Input),
            None => (&self.framer.held[..], Origin::Filter),
        };
        let piece = Piece::unchanged(Kind::Plain, Part::Run, bytes, origin);
        let detail = Detail { view: None, is_lost_line };
        pass(piece, &mut self.renderer, &mut self.cleanup).with_detail(detail)
    }

    fn set_turn(&mut self, turn: Turn) {
        self.tracker.turn = turn;
        self.summary.iter_mut().for_each(|summary| summary.set_turn(turn));
    }

    fn line<'a, 'i: 'a>(&'a mut self, frame: Frame, input: &mut &'i [u8]) -> PieceOf<'a, Self> {
        let (in_input, origin) = match frame {
            Frame::Line(len) => (Some(&input[..len]), Origin::Input),
            _ => (None, Origin::Filter),
        };
        if self.decoding {
            let document = self.framer.scanner.document(in_input.unwrap_or(&self.framer.held));
            self.decoded.verdict = self.recogniser.decode(
                &document,
                self.framer.scanner.root(&document),
                Context { tracker: &self.tracker, is_summing: self.summary.is_some() },
                &mut self.decoded,
            );
        }
        let passes = self.decoded.verdict.is_err() || self.renderer.passes_events();
        if passes && self.renderer.is_open() {
            return self.line_end();
        }
        self.framer.take(frame, input);
        let line = in_input.unwrap_or(&self.framer.held);
        let document = self.framer.scanner.document(line);
        if line.len() > LONG_PIECE {
            self.cleanup = Cleanup::GiveMemoryBack;
        }
        let Ok((_, signal)) = self.decoded.verdict else {
            if self.decoded.verdict.is_err_and(|miss| miss.cause == Cause::Unproven) {
                self.recogniser.suspect(&self.decoded);
            }
            let detail = Detail::of(View { decoded: &self.decoded, document });
            let piece = Piece::unchanged(Kind::Json, Part::Whole, line, origin);
            return pass(piece, &mut self.renderer, &mut self.cleanup).with_detail(detail);
        };
        let session = self.decoded.session.id_in(&document);
        self.decoded.is_new_session = session != 0 && session != self.renderer.session();
        if self.decoded.is_new_session {
            self.renderer.enter(session);
        }
        self.recogniser.accept(&self.decoded);
        self.tracker.follow(&mut self.decoded, &document, signal, session);
        let view = View { decoded: &self.decoded, document };
        if let Some(summary) = &mut self.summary {
            summary.follow(&view, signal, &mut self.tracker);
        }
        let rendering = self.renderer.render(&view, line);
        let piece = Piece::unchanged(Kind::Event, Part::Whole, line, origin);
        let piece = if passes { piece } else { piece.with_output(rendering, Origin::Filter) };
        piece.with_detail(Detail::of(view))
    }

    #[cold]
    fn line_end(&mut self) -> PieceOf<'_, Self> {
        let piece = Piece::new(Kind::LineEnd, Part::Whole);
        piece.with_output(self.renderer.line_end(), Origin::Filter).with_detail(Detail::default())
    }
}

/// A piece that is no event. Only JSON output changes it.
#[inline]
fn pass<'a>(
    piece: Piece<'a, Kind>,
    renderer: &'a mut Renderer,
    cleanup: &mut Cleanup,
) -> Piece<'a, Kind> {
    if !renderer.json {
        return piece;
    }
    *cleanup = Cleanup::GiveMemoryBack;
    piece.with_output(renderer.passed(piece.source()), Origin::Filter)
}

impl Default for Peek {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Peek {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Peek")
            .field("dialect", &self.dialect())
            .field("verbosity", &self.renderer.verbosity)
            .field("raw", &self.renderer.raw)
            .field("deadline", &self.deadline())
            .finish_non_exhaustive()
    }
}

impl Filter for Peek {
    type Kind = Kind;
    type Detail<'a> = Detail<'a>;

    #[inline(always)]
    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        // Most reads only pass, and are short, so this much is done in the caller's own loop.
        if self.is_idle && *input.first()? != b'{' {
            let bytes = self.framer.pass(input);
            let piece = Piece::unchanged(Kind::Plain, Part::Run, bytes, Origin::Input);
            return Some(piece.with_detail(Detail::default()));
        }
        self.next_frame(input, now)
    }

    fn deadline(&self) -> Option<Duration> {
        self.framer.deadline()
    }

    fn expire(&mut self, now: Duration) -> Option<PieceOf<'_, Self>> {
        let frame = self.framer.expire(now)?;
        Some(self.piece(frame, &mut &[][..]))
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        self.is_idle = false;
        if let Some(frame) = self.framer.finish() {
            return Some(self.piece(frame, &mut &[][..]));
        }
        if self.renderer.is_open() {
            return Some(self.line_end());
        }
        self.set_turn(self.tracker.turn.at_end_of_stream());
        self.framer.restart(false);
        self.renderer.restart();
        self.recogniser.restart();
        self.renderer.give_back();
        self.decoded.give_back();
        let was_ended =
            core::mem::replace(&mut self.cleanup, Cleanup::ForgetResult) == Cleanup::ForgetResult;
        let summary = self.summary.as_mut().filter(|_| !was_ended)?;
        summary.finish();
        if !self.renderer.json {
            return None;
        }
        let piece = Piece::new(Kind::Summary, Part::Whole);
        let records = self.renderer.last_records(summary);
        Some(piece.with_output(records, Origin::Filter).with_detail(Detail::default()))
    }

    /// The dialect and the session are kept, and an open line is still ended.
    fn reset(&mut self) {
        self.framer.restart(true);
    }
}
