//! Cuts a stream into JSON lines and everything else.

mod lead;
mod opening;

use alloc::vec::Vec;
use core::time::Duration;

use ttysieve_scan::Vectors;

use crate::json::{Scan, Scanner};
use lead::Lead;
use opening::Survey;

/// Buffers that grew for a line of more than about half this are freed after it.
const KEPT_LEN: usize = 2 << 20;
/// A held line grows by its own length at a time, or by this much.
const JOINED_LEN: usize = 2048;

/// What the stream has next. It stays there until [`Framer::take`] takes it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Frame {
    /// The input passes, up to where a JSON line may start.
    Plain,
    /// So it does, and it starts with an object that is cut off, broken or too long.
    Lost,
    /// This many bytes of the input are a JSON line.
    Line(usize),
    /// The held bytes pass.
    HeldPlain,
    /// They pass, and are such an object or have waited too long.
    HeldLost,
    /// The held bytes are a JSON line.
    HeldLine,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum State {
    Passing,
    Holding,
    /// The held bytes are judged, and wait to be taken.
    Judged(Frame),
}

#[derive(Clone, Debug)]
pub(crate) struct Framer {
    pub(crate) line_cap: usize,
    pub(crate) key_timeout: Duration,
    pub(crate) line_timeout: Duration,
    pub(crate) scanner: Scanner,
    pub(crate) held: Vec<u8>,
    state: State,
    /// It counts only while passing. As part of `state`, it would be written in parts and read
    /// whole, which stalls the processor at every read.
    lead: Lead,
    last_byte_at: Duration,
    vectors: Vectors,
}

impl Framer {
    pub(crate) fn new() -> Self {
        Self {
            line_cap: crate::DEFAULT_LINE_CAP,
            key_timeout: crate::DEFAULT_KEY_TIMEOUT,
            line_timeout: crate::DEFAULT_LINE_TIMEOUT,
            scanner: Scanner::new(),
            held: Vec::new(),
            state: State::Passing,
            lead: Lead::START,
            last_byte_at: Duration::ZERO,
            vectors: Vectors::detect(),
        }
    }

    /// Whether to index the keys of lines, a held one included.
    pub(crate) fn set_keys_wanted(&mut self, are_wanted: bool) {
        self.scanner.set_keys_wanted(are_wanted);
        if matches!(self.state, State::Holding | State::Judged(Frame::HeldLine)) {
            self.scanner.restart();
            self.scanner.scan(self.vectors, &self.held);
        }
    }

    /// Finds the next frame. Only bytes that must be held leave `input`.
    #[inline]
    pub(crate) fn look(&mut self, input: &mut &[u8], now: Duration) -> Option<Frame> {
        match (self.state, input.first()) {
            (State::Judged(frame), _) => Some(frame),
            (_, None) => None,
            (State::Holding, _) => self.hold_more(input, now),
            (State::Passing, Some(b'{')) if self.lead.is_start() && opening::could_open(input) => {
                self.start_line(input, now)
            }
            _ => Some(Frame::Plain),
        }
    }

    /// Whether nothing is held.
    #[inline]
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self.state, State::Passing)
    }

    /// Whether a long line has left the buffers large.
    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        self.held.capacity().max(self.scanner.capacity()) > KEPT_LEN
    }

    /// Frees large buffers, unless they hold a line.
    pub(crate) fn give_back(&mut self) {
        if self.is_passing() && self.is_large() {
            self.held = Vec::new();
            self.scanner.free();
        }
    }

    /// Takes what passes from `input`, which is not empty.
    #[inline(always)]
    pub(crate) fn pass<'i>(&mut self, input: &mut &'i [u8]) -> &'i [u8] {
        let (bytes, (from, ending)) = (*input, self.vectors.run(Survey(input)));
        let opening = (from < bytes.len()).then(|| opening::find(self.vectors, bytes, from));
        let passed;
        (passed, *input, self.lead) = match opening.flatten() {
            Some(at) => (&bytes[..at], &bytes[at..], self.lead.read(&bytes[..at])),
            None => (bytes, &bytes[bytes.len()..], self.lead.after(bytes, ending)),
        };
        passed
    }

    /// Whether `line`, which the scanner has given up on, may have been an event.
    fn is_lost(&self, line: &[u8]) -> bool {
        line.starts_with(b"{\"") && !self.scanner.is_closed()
    }

    #[inline]
    fn start_line(&mut self, input: &mut &[u8], now: Duration) -> Option<Frame> {
        let window = &input[..input.len().min(self.line_cap)];
        self.scanner.restart();
        match self.scanner.scan(self.vectors, window) {
            Scan::Line(len) => Some(Frame::Line(len)),
            Scan::Partial if window.len() < self.line_cap => {
                self.held.clear();
                self.hold(window);
                (*input, self.state, self.last_byte_at) = (&[], State::Holding, now);
                None
            }
            _ if self.is_lost(window) => Some(Frame::Lost),
            _ => Some(Frame::Plain),
        }
    }

    /// Joins the input to the held line. Copying too much and cutting it back is
    /// cheaper than looking for the LF first.
    fn hold_more(&mut self, input: &mut &[u8], now: Duration) -> Option<Frame> {
        self.last_byte_at = now;
        loop {
            let (before, room) = (self.held.len(), self.line_cap.saturating_sub(self.held.len()));
            let more = &input[..input.len().min(room).min(before.max(JOINED_LEN))];
            self.hold(more);
            let scan = match self.scanner.extends_string(more) {
                true => Scan::Partial,
                false => self.scanner.scan(self.vectors, &self.held),
            };
            let unread = if self.is_lost(&self.held) { Frame::HeldLost } else { Frame::HeldPlain };
            let (len, frame) = match scan {
                Scan::Line(len) => (len, Some(Frame::HeldLine)),
                Scan::Partial => (self.held.len(), (more.len() == room).then_some(unread)),
                Scan::Impossible => (before, Some(unread)),
            };
            self.held.truncate(len);
            *input = &input[len - before..];
            if frame.is_some() || input.is_empty() {
                return self.judge(frame?);
            }
        }
    }

    #[inline]
    fn hold(&mut self, bytes: &[u8]) {
        let needed = self.held.len() + bytes.len();
        if needed > self.held.capacity() {
            // Doubling by hand stops at the cap.
            let capacity = needed.saturating_mul(2).min(self.line_cap).max(needed);
            self.held.reserve_exact(capacity - self.held.len());
        }
        self.held.extend_from_slice(bytes);
    }

    fn judge(&mut self, frame: Frame) -> Option<Frame> {
        self.state = State::Judged(frame);
        Some(frame)
    }

    /// Moves past a frame, and gives its bytes unless they are the held ones.
    #[inline]
    pub(crate) fn take<'i>(&mut self, frame: Frame, input: &mut &'i [u8]) -> Option<&'i [u8]> {
        self.state = State::Passing;
        match frame {
            Frame::Plain | Frame::Lost => Some(self.pass(input)),
            Frame::Line(len) => {
                let line;
                ((line, *input), self.lead) = (input.split_at(len), Lead::START);
                Some(line)
            }
            Frame::HeldPlain | Frame::HeldLost | Frame::HeldLine => {
                self.lead = if self.held.ends_with(b"\n") { Lead::START } else { Lead::OTHER };
                None
            }
        }
    }

    pub(crate) fn deadline(&self) -> Option<Duration> {
        let patience = match self.state {
            State::Holding if self.scanner.has_key() => self.line_timeout,
            State::Holding => self.key_timeout,
            State::Judged(_) => Duration::ZERO,
            State::Passing => return None,
        };
        Some(self.last_byte_at.saturating_add(patience))
    }

    /// The frame that has waited until `now`.
    pub(crate) fn expire(&mut self, now: Duration) -> Option<Frame> {
        match self.state {
            State::Judged(frame) => Some(frame),
            _ if self.deadline().is_some_and(|due| due <= now) => self.judge(Frame::HeldLost),
            _ => {
                self.give_back();
                None
            }
        }
    }

    /// The frame that the end of the stream releases.
    pub(crate) fn finish(&mut self) -> Option<Frame> {
        match self.state {
            State::Judged(frame) => Some(frame),
            State::Holding if self.scanner.is_closed() => self.judge(Frame::HeldLine),
            State::Holding => self.judge(Frame::HeldLost),
            State::Passing => None,
        }
    }

    /// Drops what is held. After a gap, a line starts only at the next LF.
    pub(crate) fn restart(&mut self, after_gap: bool) {
        self.state = State::Passing;
        self.lead = if after_gap { Lead::OTHER } else { Lead::START };
        self.give_back();
    }
}
