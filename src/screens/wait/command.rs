//! Waits on a command, and is its terminal meanwhile.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Signal;
use ttysieve_relay::{Answers, Modes};
use ttysieve_reply_filter::{Filter, QueryKind, QueryScanner};
use ttysieve_screen::{Emulator, Search, Size};

use super::live::Live;
use super::{Clock, Ending, Outcome};
use crate::process::{self, Notice, Out, Stream, Tap, Timer, Wiring};

pub(super) fn wait(argv: &[OsString], size: Size, search: Search, clock: Clock) -> Result<Outcome> {
    let (cols, rows) = (size.cols(), size.rows());
    let mut answers = Answers::new();
    answers.set_size(ttysieve_relay::Size::new(cols, rows));
    // Programs divide by the first, and choose a theme by the second.
    answers.set_cell_pixels(8, 16);
    answers.set_colors([0xff; 3], [0; 3]);
    let mut terminal = HeadlessTerminal {
        live: Live::new(Emulator::new(size).with_search(search), clock),
        queries: QueryScanner::new(),
        modes: Modes::new(),
        answers,
        clock,
        origin: clock.start,
        exit: None,
        outcome: None,
    };
    let end = process::run(argv, Wiring::Headless { cols, rows }, &mut terminal)?;
    let outcome = terminal.outcome.context("the command's end went unnoticed")?;
    Ok(Outcome { is_interrupted: end.signal == Some(Signal::INT), ..outcome })
}

struct HeadlessTerminal {
    live: Live,
    queries: QueryScanner,
    modes: Modes,
    answers: Answers,
    clock: Clock,
    /// When the event loop's clock read zero.
    origin: Instant,
    exit: Option<String>,
    outcome: Option<Outcome>,
}

impl HeadlessTerminal {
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

impl Tap for HeadlessTerminal {
    fn output(&mut self, _: Stream, mut bytes: &[u8], now: Duration, out: &mut Out) {
        let mut replies = Vec::new();
        // All that the scanner holds back is an unfinished sequence, which paints nothing.
        while self.outcome.is_none()
            && let Some(piece) = self.queries.next(&mut bytes, now)
        {
            let ending = self.live.feed(piece.source());
            self.modes.feed(piece.source());
            if let QueryKind::Query(kind) = piece.kind() {
                let cursor = self.live.emulator.cursor();
                self.answers.set_cursor(cursor.y + 1, cursor.x + 1);
                self.answers.answer(kind, piece.source(), &self.modes, &mut replies);
            }
            self.conclude(ending, out);
        }
        out.reply(&replies);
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
