//! The reply filter, a byte at a time, with no regard for speed or memory.

use std::mem::take;
use std::time::Duration;

use ttysieve_reply_filter::catalogue::{Body, Rule, SharedKey, Then};
use ttysieve_reply_filter::{
    Class, CursorReport, DEFAULT_LONG_DEADLINE, DEFAULT_QUERY_TIMEOUT, DEFAULT_SHORT_DEADLINE,
    Kind, MAX_CARRY, Origin, Part, Piece,
};
use ttysieve_testkit::Transcript;

use super::Setup;
use super::patterns::REPLY_ROWS;

const ESC: u8 = 0x1b;

enum Mode {
    /// `bytes` are held, if there are any.
    Undecided,
    Coordinates {
        header: usize,
    },
    Parameters(Kind),
    String {
        kind: Kind,
        body: Body,
        header: usize,
    },
    /// An ESC is held after `bytes`.
    Interrupted(Kind),
    EndedByEscape(Kind),
}

pub(super) struct ReplyTwin {
    setup: Setup,
    mode: Mode,
    /// The sequence so far.
    bytes: Vec<u8>,
    /// What was typed since the last sequence began.
    text: Vec<u8>,
    in_paste: bool,
    is_told: bool,
    open: Vec<(Kind, Duration)>,
    last_byte: Duration,
    deadline: Option<Duration>,
    transcript: Transcript<Kind>,
}

impl ReplyTwin {
    pub(super) fn new(setup: Setup) -> Self {
        Self {
            setup,
            mode: Mode::Undecided,
            bytes: Vec::new(),
            text: Vec::new(),
            in_paste: false,
            is_told: false,
            open: Vec::new(),
            last_byte: Duration::ZERO,
            deadline: None,
            transcript: Transcript::default(),
        }
    }

    pub(super) fn ask(&mut self, kind: Kind, now: Duration) {
        self.is_told = true;
        self.open.retain(|&(_, until)| now < until);
        if kind.class() == Class::Reply {
            self.open.push((kind, now));
            for (_, until) in self.open.iter_mut().filter(|(asked, _)| *asked == kind) {
                *until = now + DEFAULT_QUERY_TIMEOUT;
            }
        }
    }

    pub(super) fn feed(&mut self, chunk: &[u8], now: Duration) {
        for &byte in chunk {
            self.open.retain(|&(_, until)| now < until);
            self.push(byte, now - self.last_byte);
            self.last_byte = now;
            let is_key = matches!((&self.mode, &self.bytes[..]), (Mode::Undecided, [_] | [ESC, _]));
            let is_patient = self.in_paste || self.setup.slow_link && !self.open.is_empty();
            let wait =
                if is_key && !is_patient { DEFAULT_SHORT_DEADLINE } else { DEFAULT_LONG_DEADLINE };
            self.deadline = (self.in_paste || !self.bytes.is_empty()).then_some(now + wait);
        }
    }

    pub(super) fn held(&self) -> usize {
        match self.mode {
            Mode::Undecided | Mode::Coordinates { .. } => self.bytes.len(),
            Mode::Interrupted(_) => 1,
            _ => 0,
        }
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    pub(super) fn wait_until(&mut self, now: Duration) {
        if self.deadline.take_if(|&mut deadline| deadline <= now).is_none() {
            return;
        }
        match self.mode {
            Mode::Undecided | Mode::Coordinates { .. } => {}
            Mode::Parameters(kind) | Mode::String { kind, .. } => self.emit(kind, Part::CutOff),
            Mode::EndedByEscape(kind) => self.emit(kind, Part::Whole),
            Mode::Interrupted(kind) => {
                self.emit(kind, Part::CutOff);
                self.bytes.push(ESC);
            }
        }
        self.emit_plain();
        self.in_paste = false;
    }

    pub(super) fn finish(mut self) -> Transcript<Kind> {
        self.wait_until(Duration::MAX);
        self.transcript
    }

    /// The open query that a reply of `kind` answers.
    fn query_for(&self, kind: Kind) -> Option<usize> {
        let find = |kind| self.open.iter().position(|&(asked, _)| asked == kind);
        find(kind).or(find(Kind::DecCursorPosition).filter(|_| kind == Kind::CursorPosition))
    }

    fn wants(&self, kind: Kind) -> bool {
        let recognised = !self.setup.ignored.contains(&kind);
        let may_interrupt = self.query_for(kind).is_some()
            || self.setup.replies_in_paste && kind.class() == Class::Reply;
        if self.in_paste {
            kind == Kind::PasteEnd || recognised && may_interrupt
        } else {
            recognised
        }
    }

    fn emit(&mut self, kind: Kind, part: Part) {
        let bytes = take(&mut self.bytes);
        let mut piece = Piece::unchanged(kind, part, &bytes, Origin::Filter);
        if kind.class() == Class::Reply && !self.setup.output_replies {
            piece = piece.with_output(&[], Origin::Filter);
        }
        if !bytes.is_empty() {
            self.transcript.push(&piece);
        }
        if let Some(answered) = self.query_for(kind) {
            self.open.remove(answered);
        }
        if kind.class() == Class::Framing {
            self.in_paste = kind == Kind::PasteStart;
        }
        self.mode = Mode::Undecided;
    }

    fn emit_plain(&mut self) {
        self.emit(if self.in_paste { Kind::Pasted } else { Kind::Typed }, Part::Run);
    }

    /// The wanted row that `bytes` are, and the wanted rows that they may yet be.
    fn rows(&self) -> (Option<Rule>, Vec<Rule>) {
        let mut bytes = self.bytes.clone();
        if bytes[0] != ESC {
            bytes.splice(..1, [ESC, self.bytes[0] - 0x40]);
        }
        let mut continuing = REPLY_ROWS.continuing(&bytes);
        continuing.retain(|row| self.wants(row.kind));
        // An iTerm2 header hides the row for any OSC, even when it is not wanted.
        let matching = REPLY_ROWS.matching(&bytes).filter(|_| bytes != b"\x1b]1337;");
        (matching.filter(|row| self.wants(row.kind)), continuing)
    }

    fn push(&mut self, byte: u8, silence: Duration) {
        match self.mode {
            Mode::Undecided if self.bytes.is_empty() => self.push_first(byte),
            Mode::Undecided => self.push_undecided(byte, silence),
            Mode::Coordinates { header } => self.push_coordinate(byte, header),
            Mode::Parameters(kind) => self.push_parameter(byte, kind),
            Mode::String { kind, body, header } => self.push_string(byte, kind, body, header),
            Mode::Interrupted(kind) if byte == b'\\' => {
                self.bytes.extend([ESC, byte]);
                self.emit(kind, Part::Whole);
            }
            Mode::Interrupted(kind) => {
                self.emit(kind, Part::CutOff);
                self.push(ESC, Duration::ZERO);
                self.push(byte, Duration::ZERO);
            }
            Mode::EndedByEscape(kind) if byte == b'\\' => {
                self.bytes.push(byte);
                self.emit(kind, Part::Whole);
            }
            Mode::EndedByEscape(kind) => {
                self.emit(kind, Part::Whole);
                self.push_first(byte);
            }
        }
    }

    fn push_first(&mut self, byte: u8) {
        let is_c1 = self.setup.eight_bit
            && b"\x90\x9b\x9d\x9f".contains(&byte)
            && !continues_character(&self.text, byte);
        self.bytes.push(byte);
        if byte == ESC || is_c1 {
            self.text.clear();
            if !self.rows().1.is_empty() {
                return;
            }
        } else {
            self.text.push(byte);
        }
        self.emit_plain();
    }

    fn push_undecided(&mut self, byte: u8, silence: Duration) {
        self.bytes.push(byte);
        let header = self.bytes.len();
        match self.rows() {
            (Some(row), _) if self.is_key(row, silence) => self.emit_plain(),
            (Some(Rule { kind, then: Then::String(body), .. }), _) => {
                self.mode = Mode::String { kind, body, header }
            }
            (Some(Rule { then: Then::Coordinates, .. }), _) => {
                self.mode = Mode::Coordinates { header }
            }
            (Some(row), _) => self.emit(row.kind, Part::Whole),
            (None, rows) if rows.is_empty() => {
                self.bytes.pop();
                self.emit_plain();
                self.push_first(byte);
            }
            (None, rows) if header == MAX_CARRY => {
                let is_long = |kind| {
                    rows.iter().any(|row| (row.kind, row.then) == (kind, Then::DoneAtAnyLength))
                };
                match Kind::all().find(|&kind| is_long(kind)) {
                    Some(kind) => self.mode = Mode::Parameters(kind),
                    None => self.emit_plain(),
                }
            }
            (None, _) => {}
        }
    }

    fn is_key(&self, row: Rule, silence: Duration) -> bool {
        let is_asked = self.query_for(row.kind).is_some();
        let reading = self.setup.cursor_report;
        match row.then {
            Then::DoneUnless(SharedKey::ModifiedF3) => {
                reading == CursorReport::Key || reading == CursorReport::KeyUnlessAsked && !is_asked
            }
            Then::DoneUnless(SharedKey::LockedF3) => {
                reading != CursorReport::Reply && self.is_told && !is_asked
            }
            Then::DoneUnless(SharedKey::ScoFunction) => !is_asked,
            _ if matches!(row.kind, Kind::Title | Kind::IconLabel) || row.opener == b'/' => {
                self.setup.slow_link && silence > DEFAULT_SHORT_DEADLINE && !is_asked
            }
            _ => false,
        }
    }

    fn push_coordinate(&mut self, byte: u8, header: usize) {
        let is_pair = |pair: &[u8]| matches!(pair, [0xc2..=0xdf, 0x80..=0xbf]);
        let count =
            |bytes: &[u8]| bytes.len() - bytes.windows(2).filter(|pair| is_pair(pair)).count();
        let values = [&self.bytes[header..], &[byte]].concat();
        if count(&values) > 3 {
            self.emit(Kind::Mouse, Part::Whole);
            self.push_first(byte);
        } else if (1..b' ').contains(&byte) {
            self.emit_plain();
            self.push_first(byte);
        } else {
            self.bytes.push(byte);
            if count(&values) == 3 && !matches!(byte, 0xc2..=0xdf) {
                self.emit(Kind::Mouse, Part::Whole);
            }
        }
    }

    fn push_parameter(&mut self, byte: u8, kind: Kind) {
        self.bytes.push(byte);
        match self.rows() {
            (Some(row), _) if row.kind.class() == kind.class() => self.emit(row.kind, Part::Whole),
            (_, rows) if rows.is_empty() => {
                self.bytes.pop();
                self.emit(kind, Part::CutOff);
                self.push_first(byte);
            }
            _ => {}
        }
    }

    fn push_string(&mut self, byte: u8, kind: Kind, body: Body, header: usize) {
        let so_far = &self.bytes[header..];
        let belongs = match body {
            Body::Text | Body::FontName => {
                !byte.is_ascii_control() && (byte != 0x9c || continues_character(so_far, byte))
            }
            Body::Color => byte.is_ascii_hexdigit() || b"rgi:/;#-.".contains(&byte),
            Body::Base64 => byte.is_ascii_alphanumeric() || b"+/=;".contains(&byte),
            Body::Hex => byte.is_ascii_hexdigit() || b"=;".contains(&byte),
        };
        let is_complete = body == Body::FontName || body == Body::Color && is_whole_color(so_far);
        match byte {
            _ if belongs => self.bytes.push(byte),
            0x07 | 0x9c => {
                self.bytes.push(byte);
                self.emit(kind, Part::Whole);
            }
            ESC if is_complete => {
                self.bytes.push(byte);
                self.mode = Mode::EndedByEscape(kind);
            }
            ESC => self.mode = Mode::Interrupted(kind),
            _ => {
                self.emit(kind, Part::CutOff);
                self.push_first(byte);
            }
        }
    }
}

fn continues_character(text: &[u8], byte: u8) -> bool {
    (1..=text.len().min(3)).any(|len| {
        let start = [&text[text.len() - len..], &[byte]].concat();
        match std::str::from_utf8(&start) {
            Ok(whole) => whole.chars().count() == 1,
            Err(error) => (error.valid_up_to(), error.error_len()) == (0, None),
        }
    })
}

fn is_whole_color(body: &[u8]) -> bool {
    let start = body.iter().rposition(|byte| b"rgi:;#-.".contains(byte)).map_or(0, |at| at + 1);
    let widths: Vec<usize> = body[start..].split(|&byte| byte == b'/').map(<[u8]>::len).collect();
    let channels = if body[..start].ends_with(b"a:") { 4 } else { 3 };
    widths.len() == channels
        && matches!(widths[..], [.., previous, last @ 1..=4] if previous == last)
}
