//! Tells why a run failed.
//!
//! CLIs share no codes for that, but they pass on those of the few APIs behind them. So one table
//! reads a CLI's codes, then its note on the turn, and last its message.

use alloc::vec::Vec;

use memchr::memmem;

use crate::Failure::{self, *};
use crate::model::{Entry, IfLast, TextSpan, View};
use crate::text::Clip;
use crate::turn::Turn;
use crate::{ItemKind, Signal};

/// The most bytes of a message that are kept and searched.
const TEXT_LEN: usize = 2045;

/// Words in lower case, without what parts them, so that `rate_limit`, `rateLimit` and
/// `rate limit` are alike. The first row that has one wins: an API that is out of credit may
/// call that a rate limit or a matter of permission.
const WORDS: &[(Failure, &str)] = &[
    (TurnLimit, "maxturn turnlimit maxsessionturns maxsteps"),
    (Budget, "budget spendlimit billingerror creditbalance insufficientquota paymentrequired"),
    (RateLimit, "ratelimit usagelimit toomanyrequests quota resourceexhausted hityourlimit"),
    (RateLimit, "limitreached fivehourline freelimit golimit chatgptlimit"),
    (Auth, "authenticat unauthorized unauthorised apikey providerauth autherror credential"),
    (Auth, "notloggedin runlogin oauth"),
    (TokenLimit, "contextwindow contextlength contextoverflow prompttoolong promptistoolong"),
    (TokenLimit, "maxtokens maxoutputtokens outputlength blockinglimit"),
    (Refusal, "refusal modelrefused contentfilter cyberpolicy biopolicy policyviolation"),
    (Server, "overloaded servererror serviceunavailable badgateway providertransport"),
    (Server, "connection disconnected econn fetchfailed timedout providertimeout highdemand"),
    (Interrupted, "interrupted aborted cancelled canceled"),
];

/// The error that the agent has not yet got past.
#[derive(Clone, Debug, Default)]
pub(super) struct LastError {
    pub(super) failure: Option<Failure>,
    text: Vec<u8>,
    scratch: Vec<u8>,
}

impl LastError {
    pub(super) fn text(&self) -> Option<&str> {
        core::str::from_utf8(&self.text).ok().filter(|text| !text.is_empty())
    }

    /// Follows an event of the main agent's, which found the turn as `before`.
    #[inline]
    pub(super) fn follow(&mut self, view: &View<'_>, signal: Signal, before: Turn) {
        let event = view.decoded;
        let has_failed = |turn: Turn| matches!(turn, Turn::Failed | Turn::EndedEarly);
        let is_another_turn = has_failed(before) && !has_failed(event.turn);
        let has_recovered = signal == Signal::Progress && event.turn == Turn::Open;
        if is_another_turn || has_recovered || event.ending() == Some(Turn::Succeeded) {
            self.failure = None;
            self.text.clear();
        }
        let is_fatal = matches!(event.if_last, IfLast::Fails | IfLast::GivesUp);
        for entry in &event.entries {
            match entry.kind {
                ItemKind::End if event.ending() != Some(Turn::Succeeded) => self.note(view, entry),
                ItemKind::Error | ItemKind::Retry if event.turn == Turn::Open || is_fatal => {
                    self.note(view, entry);
                }
                ItemKind::Warning if is_fatal => self.note(view, entry),
                _ => {}
            }
        }
    }

    #[cold]
    fn note(&mut self, view: &View<'_>, entry: &Entry) {
        let scratch = &mut self.scratch;
        let codes = view.decoded.error_codes.into_iter().flatten();
        let failure = codes
            .map(|code| TextSpan::Reason(code.at))
            .chain([entry.note, entry.text])
            .find_map(|span| {
                scratch.clear();
                view.write_clipped(span, TEXT_LEN, scratch);
                classify(scratch)
            });
        // An end such as `exit 1` says less than the error before it.
        let is_sequel = entry.kind == ItemKind::End && self.failure.is_some();
        let is_vaguer = failure.is_none() && self.failure != Some(Other);
        let adds_nothing =
            entry.text == TextSpan::Empty && failure.or(self.failure) == self.failure;
        if is_sequel && (is_vaguer || adds_nothing) {
            return;
        }
        self.failure = failure.or(Some(Other));
        self.text.clear();
        let text = if entry.text == TextSpan::Empty { entry.note } else { entry.text };
        view.write(text, Default::default(), &mut Clip::new(&mut self.text, TEXT_LEN));
    }
}

/// Spoils `text`.
fn classify(text: &mut Vec<u8>) -> Option<Failure> {
    let by_status =
        text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'-').find_map(code);
    if text == b"length" {
        return Some(TokenLimit);
    }
    text.retain(u8::is_ascii_alphabetic);
    text.make_ascii_lowercase();
    let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    let by_word = WORDS.iter().find(|(_, words)| words.split(' ').any(has)).map(|row| row.0);
    // The last rows' words are common in any message, and a status is more exact.
    by_word.filter(|word| !matches!(word, Server | Interrupted)).or(by_status).or(by_word)
}

/// An HTTP status, or an error code of the Agent Client Protocol.
fn code(word: &[u8]) -> Option<Failure> {
    match word {
        b"401" | b"403" => Some(Auth),
        b"402" => Some(Budget),
        b"429" | b"-32003" => Some(RateLimit),
        b"500" | b"502" | b"503" | b"504" | b"529" | b"-32004" => Some(Server),
        b"-32800" => Some(Interrupted),
        _ => None,
    }
}
