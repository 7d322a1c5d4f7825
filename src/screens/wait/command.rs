//! Waits on a command, and is its terminal meanwhile.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::Signal;
use ttysieve_relay::Answers;
use ttysieve_reply_filter::{Filter, QueryKind, QueryScanner};
use ttysieve_screen::{Emulator, Size, Wait};

use super::Clock;
use super::live::Live;
use super::report::{Report, Stop};
use crate::process::{self, Notice, Out, Stream, Tap, Timer, Wiring};

pub(super) fn wait(argv: &[OsString], size: Size, wait: Wait, clock: Clock) -> Result<Report> {
    let (cols, rows) = (size.cols(), size.rows());
    let mut answers = Answers::new();
    answers.set_size(ttysieve_relay::Size::new(cols, rows));
    // Programs divide by the first, and choose a theme by the second.
    answers.set_cell_pixels(8, 16);
    answers.set_colors([0xff; 3], [0; 3]);
    answers.set_reply(ttysieve_relay::Kind::ProgramStatus, Some(b"\x1b]7501;?\x1b\\"));
    let mut terminal = HeadlessTerminal {
        live: Live::new(Emulator::new(size), wait, clock),
        queries: QueryScanner::new(),
        modes: ttysieve_relay::Modes::new(),
        answers,
        started: Duration::ZERO,
        exit: None,
        report: None,
    };
    let end = process::run(argv, Wiring::Headless { cols, rows }, &mut terminal)?;
    let report = terminal.report.context("the command's end went unnoticed")?;
    Ok(Report { is_interrupted: end.signal == Some(Signal::INT), ..report })
}

struct HeadlessTerminal {
    live: Live,
    queries: QueryScanner,
    modes: ttysieve_relay::Modes,
    answers: Answers,
    /// The wait's time when the event loop's clock read zero.
    started: Duration,
    exit: Option<ExitStatus>,
    report: Option<Report>,
}

impl HeadlessTerminal {
    fn stop(&mut self, stop: Stop, out: &mut Out) {
        let exit_status = self.exit.and_then(|exit| exit.code().or(exit.signal().map(|n| 128 + n)));
        self.report = Some(Report { exit_status, ..self.live.report(stop) });
        out.end();
    }

    /// Does what the wait asks for.
    fn obey(&mut self, out: &mut Out) {
        out.reply(self.live.wait.take_keys().as_bytes());
        if self.report.is_none() && (self.live.wait.outcome().is_some() || self.live.is_cut_short) {
            self.stop(Stop::Decided, out);
        }
    }
}

impl Tap for HeadlessTerminal {
    fn output(&mut self, _: Stream, mut bytes: &[u8], now: Duration, out: &mut Out) {
        // All that the scanner holds back is an unfinished sequence, which paints nothing.
        while self.report.is_none()
            && let Some(piece) = self.queries.next(&mut bytes, now)
        {
            self.live.feed(piece.source());
            self.modes.feed(piece.source());
            if let QueryKind::Query(kind) = piece.kind() {
                let (screen, mut reply) = (&self.live.screen, Vec::new());
                let (row, col) = screen.reported_cursor();
                self.answers.set_cursor(row, col);
                self.answers.answer(kind, piece.source(), &self.modes, &mut reply);
                out.reply(&reply);
            }
            self.obey(out);
        }
    }

    fn notice(&mut self, notice: Notice, now: Duration, out: &mut Out) {
        match (notice, self.exit) {
            _ if self.report.is_some() => {}
            (Notice::Started, _) => self.started = self.live.clock.now().saturating_sub(now),
            (Notice::Exited(status), _) => self.exit = Some(status),
            (Notice::Finished, Some(status)) => {
                self.stop(Stop::Ended(format!("the command ended ({status})")), out);
            }
            (Notice::Signalled(signal), _) => {
                self.stop(Stop::Signalled(signal.as_raw() as u8), out)
            }
            _ => {}
        }
    }

    fn deadline(&self, timer: Timer) -> Option<Duration> {
        let at = match timer {
            Timer::Output => self.live.wait.deadline(),
            Timer::Limit => self.live.clock.timeout,
            Timer::Input => None,
        };
        at.filter(|_| self.report.is_none()).map(|at| at.saturating_sub(self.started))
    }

    fn expire(&mut self, timer: Timer, now: Duration, out: &mut Out) {
        match timer {
            Timer::Limit => self.stop(Stop::Decided, out),
            // Not our own clock: the command was found silent at `now`, and may have written since.
            _ => self.live.wait.expire(&mut self.live.screen, self.started + now),
        }
        self.obey(out);
    }
}
