//! What every binding needs and none should write twice: a filter chosen and set
//! up by name, a whole chunk for each call, and errors in place of misuse.
//!
//! ```
//! use std::time::Duration;
//! use ttysieve_bindings::{Sieve, Step};
//!
//! let mut replies = Sieve::open("replies")?;
//! replies.set("short_deadline_ms", "25")?;
//! let batch = replies.step(Step::Next(b"ls\x1b[0n", Duration::ZERO), false)?;
//! assert_eq!(batch.output, b"ls");
//! # Ok::<(), ttysieve_bindings::Error>(())
//! ```

#![forbid(unsafe_code)]

mod batch;
mod cells;
mod error;
mod hub;
mod screen;
mod settings;
mod value;

use std::time::Duration;

use batch::Collector;
pub use batch::{
    ANSWERS_QUERY, Batch, CHORD_SHIFT, FROM_PERSON, IS_RELEASE, IS_REPLY, KIND_CHORD, KIND_HELD,
    KIND_KEY, PARTS, Piece,
};
pub use cells::*;
pub use error::Error;
pub use hub::{PROGRAM, progress_name};
pub use screen::{LOOSE, REGEX};
use ttysieve_peek::Peek;
pub use ttysieve_relay::{Access, Event, Hub, Size};
use ttysieve_relay::{KeyKind, Keys};
use ttysieve_reply_filter::{Filter, Label, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_screen::Emulator;
pub use ttysieve_screen::Found;
use ttysieve_softwrap::Unwrapper;

/// A filter, a screen or a hub.
pub struct Sieve {
    inner: Inner,
    /// The latest time given, or `None` before the first.
    latest: Option<Duration>,
    collector: Collector,
    /// Made when the program's output is first noted.
    queries: Option<Box<QueryScanner>>,
    /// What would have fitted, when a setting or a pattern was last refused.
    advice: String,
    // C borrows these results until its next call.
    lent: Vec<u8>,
    row: Option<Row>,
    found: Option<Found>,
    event: Option<Event>,
}

/// It shows nothing that was typed or printed.
impl std::fmt::Debug for Sieve {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sieve").finish_non_exhaustive()
    }
}

enum Inner {
    Peek(Box<Peek>),
    Replies(Box<ReplyFilter>),
    Queries(Box<QueryScanner>),
    Unwrap(Box<Unwrapper>),
    Keys(Box<Keys>),
    Screen(Box<Emulator>),
    Hub(Box<Hub>),
}

fn new_unwrapper() -> Unwrapper {
    Unwrapper::new(Size::default().cols)
}

fn new_screen() -> Emulator {
    Emulator::new(ttysieve_screen::Size::clamped(Size::default().cols, Size::default().rows))
}

/// One of the calls that give pieces.
#[derive(Clone, Copy, Debug)]
pub enum Step<'i> {
    /// A chunk arrived at this time.
    Next(&'i [u8], Duration),
    /// It is this time, and no input is ready.
    Expire(Duration),
    /// The stream ended.
    Finish,
}

/// Runs `$body` on the filter inside, whichever it is, or one of the other arms.
macro_rules! each {
    ($inner:expr, $filter:ident => $body:expr, $($other:pat => $on_other:expr),+) => {
        match $inner {
            Inner::Peek($filter) => $body,
            Inner::Replies($filter) => $body,
            Inner::Queries($filter) => $body,
            Inner::Unwrap($filter) => $body,
            Inner::Keys($filter) => $body,
            $($other => $on_other),+
        }
    };
}

impl Sieve {
    /// Makes a `peek`, `replies`, `queries`, `unwrap`, `keys`, `screen` or `hub`.
    pub fn open(name: &str) -> Result<Self, Error> {
        let inner = match name {
            "peek" => Inner::Peek(Box::new(Peek::new().with_summary(true))),
            "replies" => Inner::Replies(Box::default()),
            "queries" => Inner::Queries(Box::default()),
            "unwrap" => Inner::Unwrap(Box::new(new_unwrapper())),
            "keys" => Inner::Keys(Box::default()),
            "screen" => Inner::Screen(Box::new(new_screen())),
            "hub" => Inner::Hub(Box::default()),
            _ => return Err(Error::UnknownName),
        };
        Ok(Self {
            inner,
            latest: None,
            collector: Collector::default(),
            queries: None,
            advice: String::new(),
            lent: Vec::new(),
            row: None,
            found: None,
            event: None,
        })
    }

    /// Changes a setting. `bindings/README.md` lists them. If it is refused,
    /// [`advice`](Self::advice) says what would fit.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        settings::apply(&mut self.inner, key, value, self.latest.is_some())
            .map_err(|refusal| self.refuse(refusal))
    }

    /// What would have fitted, when a setting or a pattern was last refused.
    pub fn advice(&self) -> &str {
        &self.advice
    }

    fn refuse(&mut self, (error, advice): settings::Refusal) -> Error {
        self.advice = advice;
        error
    }

    /// Takes one step, and gives all its output. Its pieces come too if `is_labelled`.
    /// A hub can only expire, and its output waits in [`pending`](Self::pending).
    #[inline]
    pub fn step<'a>(&'a mut self, step: Step<'a>, is_labelled: bool) -> Result<Batch<'a>, Error> {
        match (step, &self.inner) {
            (_, Inner::Screen(_)) | (Step::Next(..) | Step::Finish, Inner::Hub(_)) => {
                return Err(Error::WrongHandle);
            }
            (Step::Next(_, now) | Step::Expire(now), _) => advance(&mut self.latest, now)?,
            (Step::Finish, _) => {}
        }
        Ok(each!(&mut self.inner,
            filter => self.collector.run(&mut **filter, step, is_labelled),
            Inner::Screen(_) => Batch::default(),
            Inner::Hub(hub) => {
                hub.expire(self.latest.unwrap_or_default());
                Batch::default()
            }
        ))
    }

    /// When [`Step::Expire`] next has work.
    pub fn deadline(&self) -> Option<Duration> {
        each!(&self.inner, filter => filter.deadline(), Inner::Hub(hub) => hub.deadline(), _ => None)
    }

    /// Forgets a filter's place in its stream, and drops what it holds.
    pub fn reset(&mut self) -> Result<(), Error> {
        each!(&mut self.inner, filter => filter.reset(), _ => return Err(Error::WrongHandle));
        Ok(())
    }

    /// Tells `replies` or `keys` of the queries in a chunk of the program's output.
    pub fn note_output(&mut self, chunk: &[u8], now: Duration) -> Result<(), Error> {
        let filter = match &mut self.inner {
            Inner::Replies(filter) => filter,
            Inner::Keys(keys) => keys.reply_filter_mut(),
            _ => return Err(Error::WrongHandle),
        };
        advance(&mut self.latest, now)?;
        self.queries.get_or_insert_default().watch(chunk, now, filter);
        Ok(())
    }

    /// Gives a value by its name. The C header lists them, at `ttysieve_get`.
    pub fn get(&mut self, key: &str) -> Result<&[u8], Error> {
        let mut bytes = Vec::new();
        match (&mut self.inner, key) {
            (_, "advice") => return Ok(self.advice.as_bytes()),
            (Inner::Peek(peek), "summary") => {
                bytes = peek.summary().ok_or(Error::UnknownName)?.to_json().into();
            }
            (Inner::Unwrap(lines), "unfinished") => {
                bytes
                    .extend(lines.unfinished().flat_map(|line| line.text().bytes().chain([b'\n'])));
            }
            (Inner::Hub(hub), "events") => bytes = hub::events_json(hub).into(),
            (Inner::Screen(_) | Inner::Hub(_), _) => self.read_screen(key, &mut bytes)?,
            _ => return Err(Error::UnknownName),
        }
        self.lent = bytes;
        Ok(&self.lent)
    }

    /// The name of the key that a piece of the last batch is, such as `ctrl-b`.
    pub fn key_name(&self, piece: usize) -> Option<&str> {
        self.collector.key_name(piece)
    }

    /// What names this filter's kinds by their numbers. A query's kind has the number
    /// and the name of the reply that it asks for.
    pub fn kind_names(&self) -> fn(u16) -> Option<&'static str> {
        fn reply(kind: u16) -> Option<&'static str> {
            Some(ttysieve_reply_filter::Kind::from_number(kind)?.name())
        }
        match &self.inner {
            Inner::Peek(_) => |kind| Some(ttysieve_peek::Kind::from_number(kind)?.name()),
            Inner::Replies(_) => reply,
            Inner::Queries(_) => {
                |kind| if kind == 0 { Some(QueryKind::Passed.name()) } else { reply(kind) }
            }
            Inner::Unwrap(_) => |kind| Some(ttysieve_softwrap::Kind::from_number(kind)?.name()),
            Inner::Keys(_) => |kind| match kind {
                KIND_KEY => Some(KeyKind::Key.name()),
                KIND_HELD => Some(KeyKind::Held.name()),
                KIND_CHORD => Some(KeyKind::Chord.name()),
                _ => reply(kind),
            },
            Inner::Screen(_) | Inner::Hub(_) => |_| None,
        }
    }
}

fn advance(latest: &mut Option<Duration>, now: Duration) -> Result<(), Error> {
    if Some(now) < *latest {
        return Err(Error::TimeWentBack);
    }
    *latest = Some(now);
    Ok(())
}
