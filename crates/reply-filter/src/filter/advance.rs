//! Cuts the next piece in any state: held bytes, a reply under way, a paste, open queries.

use core::time::Duration;

use ttysieve_core::{Origin, Part, PieceOf};

use super::cut::Cut;
use super::head::{self, Verdict};
use super::tail::{Stop, Tail};
use super::{LastKey, ReplyFilter, keys};
use crate::catalogue::Then;
use crate::kind::{Class, Kind};
use crate::kinds::Kinds;
use crate::{ESC, take};

/// A reply that comes in fragments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reply {
    kind: Kind,
    tail: Tail,
    output: bool,
    answers_query: bool,
}

impl ReplyFilter {
    /// The kinds to look for here.
    #[inline]
    fn wanted(&self) -> Kinds {
        if !self.in_paste {
            return self.settings.recognised;
        }
        let replies =
            if self.settings.replies_in_paste { Kinds::REPLIES } else { self.open.answers() };
        replies.and(self.settings.recognised).with(Kind::PasteEnd, true)
    }

    #[inline]
    pub(super) fn cut(&self, kind: Kind, part: Part, len: usize) -> Cut {
        let output = self.settings.output.has(kind);
        Cut { kind, part, len, output, answers_query: false, stand_in: None }
    }

    /// Cuts the person's bytes, of which the first `sequence` began like a reply.
    #[inline]
    pub(super) fn cut_plain(&mut self, bytes: &[u8], sequence: usize) -> Cut {
        self.last_key = match (bytes, self.last_key) {
            ([.., ESC], _) => LastKey::Escape,
            ([.., ESC, b'O'], _) | ([b'O'], LastKey::Escape) => LastKey::Unfinished,
            _ if sequence == bytes.len() => LastKey::Unfinished,
            _ => LastKey::Finished,
        };
        self.cut(if self.in_paste { Kind::Pasted } else { Kind::Typed }, Part::Run, bytes.len())
    }

    /// How many of `bytes` come before the next that may open a sequence.
    #[inline(always)]
    fn plain_len(&mut self, bytes: &[u8]) -> usize {
        if !self.settings.eight_bit {
            return keys::len(self.vectors, bytes);
        }
        let utf8 = &mut self.utf8;
        let opener = bytes
            .iter()
            .position(|&byte| !utf8.follow(byte) && (byte == ESC || head::is_c1_opener(byte)));
        opener.unwrap_or(bytes.len())
    }

    /// Acts on a verdict that covers `len` of `bytes`. A reply that goes on
    /// takes more of them.
    #[inline]
    fn cut_judged(&mut self, verdict: Verdict, bytes: &[u8], len: usize) -> Cut {
        let (kind, tail) = match verdict {
            Verdict::Match(kind, Then::DoneUnless(key))
                if self.settings.is_key(key, self.open.answers().has(kind)) =>
            {
                return self.cut_plain(&bytes[..len], 0);
            }
            Verdict::Match(kind, Then::String(body)) => (kind, Some(Tail::of(body))),
            Verdict::Match(kind, _) => (kind, None),
            Verdict::Long(kind) => (kind, Some(Tail::Parameters(head::state_after(&bytes[..len])))),
            Verdict::Miss | Verdict::Undecided => {
                let plain = self.plain_len(&bytes[len..]);
                return self.cut_plain(&bytes[..len + plain], len);
            }
        };
        let parts_keys = self.last_key != LastKey::Finished && kind.class() == Class::Reply;
        self.last_key = LastKey::Finished;
        let mut cut = self.cut(kind, Part::Whole, len);
        match tail {
            Some(tail) => {
                let answers_query = self.open.answers().has(kind);
                let reply = Reply { kind, tail, output: cut.output, answers_query };
                cut = self.cut_reply(reply, bytes, len)
            }
            None if kind.class() == Class::Framing => self.in_paste = kind == Kind::PasteStart,
            None => {
                cut.answers_query = self.open.answers().has(kind);
                self.open.answer(kind);
            }
        }
        Cut { stand_in: parts_keys.then_some(self.settings.stand_in), ..cut }
    }

    /// Cuts what `bytes` hold of a reply. `header` is 0 after its first fragment.
    #[inline]
    fn cut_reply(&mut self, mut reply: Reply, bytes: &[u8], header: usize) -> Cut {
        let likeliest = reply.kind;
        let (len, stop) =
            reply.tail.scan(self.vectors, &bytes[header..], &mut reply.kind, self.wanted());
        if reply.kind != likeliest {
            reply.answers_query = self.open.answers().has(reply.kind);
        }
        let part = match (stop, header) {
            (Stop::OutOfBytes | Stop::Escape, 0) => Part::Middle,
            (Stop::OutOfBytes | Stop::Escape, _) => Part::First,
            (Stop::End, 0) => Part::Last,
            (Stop::End, _) => Part::Whole,
            (Stop::Broken, _) => Part::CutOff,
        };
        self.reply = Some(reply);
        self.cut_fragment(reply, part, header + len)
    }

    #[inline]
    fn cut_fragment(&mut self, reply: Reply, part: Part, len: usize) -> Cut {
        if !matches!(part, Part::First | Part::Middle) {
            self.reply = None;
            self.open.answer(reply.kind);
        }
        let Reply { kind, output, answers_query, .. } = reply;
        Cut { kind, part, len, output, answers_query, stand_in: None }
    }

    /// For when a piece is cut that leaves nothing held.
    #[inline]
    fn note_if_idle(&mut self) {
        self.is_idle = self.reply.is_none()
            && !self.in_paste
            && self.open.is_empty()
            && !self.settings.eight_bit;
    }

    /// Holds all of `input`, which the carry has room for.
    fn hold(&mut self, input: &mut &[u8]) {
        self.carry.fill(take(input, input.len()));
        let is_whole_key = matches!(self.carry.bytes(), [_] | [ESC, _]);
        let is_awaited = self.settings.slow_link && !self.open.is_empty();
        if is_whole_key && !is_awaited && !self.in_paste && self.reply.is_none() {
            self.timeout = self.settings.short_deadline;
        }
    }

    /// Takes a piece from `input` while nothing is under way.
    #[inline]
    fn start<'i>(&mut self, input: &mut &'i [u8]) -> Option<PieceOf<'i, Self>> {
        let plain =
            if input[0] == ESC && !self.settings.eight_bit { 0 } else { self.plain_len(input) };
        let cut = match plain {
            0 => match head::judge(input, self.wanted()) {
                (Verdict::Undecided, _) => {
                    self.hold(input);
                    return None;
                }
                (verdict, len) => self.cut_judged(verdict, input, len),
            },
            len => self.cut_plain(&input[..len], 0),
        };
        self.note_if_idle();
        Some(cut.piece(take(input, cut.len), Origin::Input))
    }

    /// Judges the held bytes again, with `input` after them.
    fn resume(&mut self, input: &mut &[u8], silence: Duration) -> Option<PieceOf<'_, Self>> {
        let mut joined = self.carry.clone();
        joined.fill(input);
        let (mut verdict, len) = head::judge(joined.bytes(), self.wanted());
        match verdict {
            Verdict::Undecided => {
                self.hold(input);
                return None;
            }
            // A slow link's wait is long enough to type Alt+] and then `l`, or Alt+/ and `Z`.
            Verdict::Match(kind, _)
                if self.settings.slow_link
                    && matches!(self.carry.bytes(), [ESC, b']' | b'/'] | [0x9d])
                    && len == self.carry.len() + 1
                    && silence > self.settings.short_deadline
                    && !self.open.answers().has(kind) =>
            {
                verdict = Verdict::Miss;
            }
            _ => {}
        }
        // What is wanted may have changed, and rule out bytes already held.
        let len = len.max(self.carry.len());
        take(input, len - self.carry.len());
        let cut = self.cut_judged(verdict, &joined.bytes()[..len], len);
        self.carry = joined;
        self.note_if_idle();
        Some(cut.piece(&self.carry.release()[..len], Origin::Filter))
    }

    /// Takes the next fragment of `reply`.
    fn follow<'a, 'i: 'a>(
        &'a mut self,
        reply: Reply,
        input: &mut &'i [u8],
    ) -> Option<PieceOf<'a, Self>> {
        if !self.carry.is_empty() {
            if input[0] != b'\\' {
                return Some(self.cut_fragment(reply, Part::CutOff, 0).piece(&[], Origin::Filter));
            }
            self.carry.fill(take(input, 1));
            let cut = self.cut_fragment(reply, Part::Last, 2);
            return Some(cut.piece(self.carry.release(), Origin::Filter));
        }
        let cut = self.cut_reply(reply, input, 0);
        if (cut.part, cut.len) == (Part::Middle, 0) {
            self.hold(input);
            return None;
        }
        Some(cut.piece(take(input, cut.len), Origin::Input))
    }

    /// Takes the next piece from `input`, which is not empty.
    #[inline]
    pub(super) fn advance<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        let before = core::mem::replace(&mut self.last_byte, now);
        self.timeout = self.settings.long_deadline;
        self.is_idle = false;
        if !self.open.is_empty() {
            self.open.lapse(now);
        }
        match self.reply {
            Some(reply) => self.follow(reply, input),
            None if self.carry.is_empty() => self.start(input),
            None => self.resume(input, now.saturating_sub(before)),
        }
    }

    /// Gives up on one thing that waits: a reply, then held bytes, then a paste.
    pub(super) fn give_up(&mut self) -> Option<PieceOf<'_, Self>> {
        if let Some(reply) = self.reply {
            let part =
                if matches!(reply.tail, Tail::Backslash) { Part::Last } else { Part::CutOff };
            return Some(self.cut_fragment(reply, part, 0).piece(&[], Origin::Filter));
        }
        let kind = if self.in_paste { Kind::Pasted } else { Kind::Typed };
        let cut = self.cut(kind, Part::Run, self.carry.len());
        self.in_paste = false;
        self.last_key = LastKey::Finished;
        (cut.len > 0).then(|| cut.piece(self.carry.release(), Origin::Filter))
    }
}
