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
mod error;
mod settings;

use std::time::Duration;

use batch::Collector;
pub use batch::{ANSWERS_QUERY, Batch, FROM_PERSON, IS_REPLY, PARTS, Piece};
pub use error::Error;
use ttysieve_peek::Peek;
pub use ttysieve_relay::{Access, Hub, Size};
use ttysieve_reply_filter::{Filter, Label, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;

/// The width of an unwrapper until it is set.
const DEFAULT_COLS: u16 = 80;

/// The viewer id that stands for a hub's program.
pub const PROGRAM: u64 = 0;

/// A filter or a hub.
#[derive(Debug)]
pub struct Sieve {
    inner: Inner,
    /// The latest time given, or `None` before the first.
    latest: Option<Duration>,
    collector: Collector,
}

#[derive(Debug)]
enum Inner {
    Peek(Box<Peek>),
    /// The scanner is made when the program's output is first noted.
    Replies(Box<ReplyFilter>, Option<Box<QueryScanner>>),
    Queries(Box<QueryScanner>),
    Unwrap(Box<Unwrapper>),
    Hub(Box<Hub>),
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

/// Runs `$body` on the filter inside, whichever it is, or `$on_hub`.
macro_rules! each {
    ($inner:expr, $filter:ident => $body:expr, $hub:pat => $on_hub:expr) => {
        match $inner {
            Inner::Peek($filter) => $body,
            Inner::Replies($filter, _) => $body,
            Inner::Queries($filter) => $body,
            Inner::Unwrap($filter) => $body,
            Inner::Hub($hub) => $on_hub,
        }
    };
}

impl Sieve {
    /// Makes a `peek`, `replies`, `queries`, `unwrap` or `hub`.
    pub fn open(name: &str) -> Result<Self, Error> {
        let inner = match name {
            "peek" => Inner::Peek(Box::new(Peek::new().with_summary(true))),
            "replies" => Inner::Replies(Box::default(), None),
            "queries" => Inner::Queries(Box::default()),
            "unwrap" => Inner::Unwrap(Box::new(Unwrapper::new(DEFAULT_COLS))),
            "hub" => Inner::Hub(Box::default()),
            _ => return Err(Error::UnknownName),
        };
        Ok(Self { inner, latest: None, collector: Collector::default() })
    }

    /// Changes a setting. `bindings/README.md` lists them.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        settings::apply(&mut self.inner, key, value, self.latest.is_some())
    }

    /// Takes one step, and gives all its output. Its pieces come too if `is_labelled`.
    /// A hub can only expire, and its output waits in [`pending`](Self::pending).
    #[inline]
    pub fn step<'a>(&'a mut self, step: Step<'a>, is_labelled: bool) -> Result<Batch<'a>, Error> {
        match (step, &self.inner) {
            (Step::Next(..) | Step::Finish, Inner::Hub(_)) => return Err(Error::WrongHandle),
            (Step::Next(_, now) | Step::Expire(now), _) => self.advance(now)?,
            (Step::Finish, _) => {}
        }
        Ok(
            each!(&mut self.inner, filter => self.collector.run(&mut **filter, step, is_labelled), hub => {
                hub.expire(self.latest.unwrap_or_default());
                Batch::default()
            }),
        )
    }

    /// When [`Step::Expire`] next has work.
    pub fn deadline(&self) -> Option<Duration> {
        each!(&self.inner, filter => filter.deadline(), hub => hub.deadline())
    }

    /// Forgets a filter's place in its stream, and drops what it holds.
    pub fn reset(&mut self) -> Result<(), Error> {
        each!(&mut self.inner, filter => filter.reset(), _ => return Err(Error::WrongHandle));
        Ok(())
    }

    /// Tells a reply filter of the queries in a chunk of the program's output.
    pub fn note_output(&mut self, chunk: &[u8], now: Duration) -> Result<(), Error> {
        let Inner::Replies(filter, scanner) = &mut self.inner else {
            return Err(Error::WrongHandle);
        };
        advance(&mut self.latest, now)?;
        scanner.get_or_insert_default().watch(chunk, now, filter);
        Ok(())
    }

    /// Peek's `summary` as JSON, or the unwrapper's `unfinished` lines with an LF after each.
    pub fn get(&mut self, key: &str) -> Result<&[u8], Error> {
        let text = match (&mut self.inner, key) {
            (Inner::Peek(peek), "summary") => peek.summary().ok_or(Error::UnknownName)?.to_json(),
            (Inner::Unwrap(lines), "unfinished") => {
                lines.unfinished().flat_map(|line| [line.text(), "\n"]).collect()
            }
            _ => return Err(Error::UnknownName),
        };
        Ok(self.collector.keep(text.into_bytes()))
    }

    /// What names this filter's kinds by their numbers. A query's kind has the number
    /// and the name of the reply that it asks for.
    pub fn kind_names(&self) -> fn(u16) -> Option<&'static str> {
        fn reply(kind: u16) -> Option<&'static str> {
            Some(ttysieve_reply_filter::Kind::from_number(kind)?.name())
        }
        match &self.inner {
            Inner::Peek(_) => |kind| Some(ttysieve_peek::Kind::from_number(kind)?.name()),
            Inner::Replies(..) => reply,
            Inner::Queries(_) => {
                |kind| if kind == 0 { Some(QueryKind::Passed.name()) } else { reply(kind) }
            }
            Inner::Unwrap(_) => |kind| Some(ttysieve_softwrap::Kind::from_number(kind)?.name()),
            Inner::Hub(_) => |_| None,
        }
    }

    /// The hub, for a call that takes no time.
    pub fn hub(&mut self) -> Result<&mut Hub, Error> {
        match &mut self.inner {
            Inner::Hub(hub) => Ok(hub),
            _ => Err(Error::WrongHandle),
        }
    }

    /// The hub, for a call at `now`.
    pub fn hub_at(&mut self, now: Duration) -> Result<&mut Hub, Error> {
        self.hub()?;
        self.advance(now)?;
        self.hub()
    }

    /// Removes a viewer from the hub, and gives its last bytes.
    pub fn leave(&mut self, viewer: u64, now: Duration) -> Result<&[u8], Error> {
        let last = self.hub_at(now)?.leave(viewer, now)?;
        Ok(self.collector.keep(last))
    }

    /// Gives the hub a chunk that was read from a viewer, or from the [`PROGRAM`].
    pub fn feed(&mut self, from: u64, chunk: &[u8], now: Duration) -> Result<(), Error> {
        match (self.hub_at(now)?, from) {
            (hub, PROGRAM) => hub.output(chunk, now),
            (hub, viewer) => hub.input(viewer, chunk, now)?,
        }
        Ok(())
    }

    /// The hub's next bytes for a viewer, or for the [`PROGRAM`].
    pub fn pending(&mut self, to: u64) -> Result<&[u8], Error> {
        let hub = self.hub()?;
        Ok(if to == PROGRAM { hub.for_program() } else { hub.for_viewer(to)? })
    }

    /// Notes that the first `len` of the [`pending`](Self::pending) bytes are written.
    pub fn sent(&mut self, to: u64, len: usize, now: Duration) -> Result<(), Error> {
        if len > self.pending(to)?.len() {
            return Err(Error::BadValue);
        }
        let hub = self.hub_at(now)?;
        match to {
            PROGRAM => hub.sent_to_program(len),
            viewer => hub.sent_to_viewer(viewer, len, now)?,
        }
        Ok(())
    }

    fn advance(&mut self, now: Duration) -> Result<(), Error> {
        advance(&mut self.latest, now)
    }
}

fn advance(latest: &mut Option<Duration>, now: Duration) -> Result<(), Error> {
    if Some(now) < *latest {
        return Err(Error::TimeWentBack);
    }
    *latest = Some(now);
    Ok(())
}
