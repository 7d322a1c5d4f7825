//! Waits on a command, and is its terminal meanwhile.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Signal;

use super::live::Live;
use super::{Clock, Ending, Outcome};
use crate::process::{Notice, Out, Stream, Tap, Timer, Wiring, relay};
use crate::screen::Size;
use crate::screen::search::Search;

pub(super) fn wait(argv: &[OsString], size: Size, search: Search, clock: Clock) -> Result<Outcome> {
    let live = Live::new(size, search, clock);
    let mut watch = Watch { live, clock, origin: clock.start, exit: None, outcome: None };
    let end = relay(argv, Wiring::Headless { cols: size.cols, rows: size.rows }, &mut watch)?;
    let outcome = watch.outcome.context("the command's end went unnoticed")?;
    Ok(Outcome { is_interrupted: end.signal == Some(Signal::INT), ..outcome })
}

struct Watch {
    live: Live,
    clock: Clock,
    /// When the relay's clock read zero.
    origin: Instant,
    exit: Option<String>,
    outcome: Option<Outcome>,
}

impl Watch {
    fn conclude(&mut self, ending: Option<Ending>, out: &mut Out) {
        if let Some(ending) = ending {
            self.outcome = Some(self.clock.stop(ending));
            out.end();
        }
    }

    fn give_up(&mut self, ending: Ending, out: &mut Out) {
        let ending = self.live.end(ending);
        self.conclude(Some(ending), out);
    }

    fn ended(&self) -> Option<Ending> {
        self.exit.as_ref().map(|status| Ending::Ended(format!("the command ended ({status})")))
    }
}

impl Tap for Watch {
    fn output(&mut self, _: Stream, bytes: &[u8], _: Duration, out: &mut Out) {
        if self.outcome.is_none() {
            let ending = self.live.feed(bytes);
            out.reply(&self.live.emulator.take_answers());
            self.conclude(ending, out);
        }
    }

    fn notice(&mut self, notice: Notice, now: Duration, out: &mut Out) {
        match notice {
            _ if self.outcome.is_some() => {}
            Notice::Started => self.origin = Instant::now() - now,
            Notice::Exited(status) => self.exit = Some(status.to_string()),
            Notice::Finished => self.ended().into_iter().for_each(|end| self.give_up(end, out)),
            Notice::Signalled(signal) => {
                self.give_up(Ending::Signalled(signal.as_raw() as u8), out);
            }
            _ => {}
        }
    }

    fn deadline(&self, timer: Timer) -> Option<Duration> {
        let at = match timer {
            _ if self.outcome.is_some() => None,
            Timer::Output => self.live.pause_ends(),
            Timer::Limit => self.live.look_is_due().into_iter().chain(self.clock.deadline()).min(),
            Timer::Input => None,
        };
        at.map(|at| at.saturating_duration_since(self.origin))
    }

    fn expire(&mut self, _: Timer, _: Duration, out: &mut Out) {
        if self.clock.is_over_by(Duration::ZERO) {
            self.give_up(Ending::TimedOut, out);
        } else {
            let ending = self.live.look();
            self.conclude(ending, out);
        }
    }
}
