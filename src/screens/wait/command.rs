//! Waits on a command, and is its terminal meanwhile.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::Signal;
use ttysieve_relay::Answers;
use ttysieve_reply_filter::{Filter, QueryKind, QueryScanner};
use ttysieve_screen::{Emulator, Wait};

use super::live::LiveScreen;
use super::report::{Report, Stop};
use super::{Args, Clock};
use crate::process::{self, Notice, Out, Stream, Tap, Timer, Wiring};

/// Nothing is typed at a command that has neither written nor read, for at most this long. Many
/// programs throw away the keys that came while they were starting.
const LONGEST_START: Duration = Duration::from_secs(10);

/// How often to ask meanwhile whether it reads.
const ASKING_GAP: Duration = Duration::from_millis(20);

/// Ctrl-C, Ctrl-Z and Ctrl-\ need no reader.
const SIGNAL_KEYS: [char; 3] = ['\x03', '\x1a', '\x1c'];

pub(super) fn wait(args: &Args, wait: Wait, clock: Clock) -> Result<Report> {
    let size = args.source.pty_size()?;
    let (cols, rows) = (size.cols(), size.rows());
    let mut answers = Answers::new();
    answers.set_size(ttysieve_relay::Size::new(cols, rows));
    // Programs divide by the first, and choose a theme by the second.
    answers.set_cell_pixels(8, 16);
    answers.set_colors([0xff; 3], [0; 3]);
    answers.set_program_status(true);
    let needs_reader = args.send.as_ref().is_some_and(|text| !text.starts_with(SIGNAL_KEYS));
    let mut terminal = HeadlessTerminal {
        put_off: (needs_reader && cfg!(target_os = "linux")).then(|| (wait.clone(), ASKING_GAP)),
        live: LiveScreen::new(Emulator::new(size), wait, clock),
        queries: QueryScanner::new(),
        answers,
        started: Duration::ZERO,
        exit: None,
        report: None,
    };
    let end = process::run(&args.command, Wiring::Headless { cols, rows }, &mut terminal)?;
    let report = terminal.report.context("the command's end went unnoticed")?;
    Ok(Report { is_interrupted: end.signal == Some(Signal::INT), ..report })
}

struct HeadlessTerminal {
    live: LiveScreen,
    /// While the command is starting: the wait to begin afterwards, and when to ask next.
    put_off: Option<(Wait, Duration)>,
    queries: QueryScanner,
    answers: Answers,
    /// The wait's time when the event loop's clock read zero.
    started: Duration,
    exit: Option<ExitStatus>,
    report: Option<Report>,
}

impl HeadlessTerminal {
    fn begin(&mut self) {
        if let Some((wait, _)) = self.put_off.take() {
            self.live.wait = wait.on_output(&mut self.live.screen, self.live.clock.now());
        }
    }

    fn stop(&mut self, stop: Stop, out: &mut Out) {
        let exit_status = self.exit.and_then(|exit| exit.code().or(exit.signal().map(|n| 128 + n)));
        self.report = Some(Report { exit_status, ..self.live.report(stop) });
        out.end();
    }

    /// Does what the wait asks for.
    fn carry_out(&mut self, out: &mut Out) {
        out.reply(self.live.wait.take_keys().as_bytes());
        if self.report.is_none() && (self.live.wait.outcome().is_some() || self.live.is_cut_short) {
            self.stop(Stop::Decided, out);
        }
    }
}

impl Tap for HeadlessTerminal {
    fn output(&mut self, _: Stream, mut bytes: &[u8], now: Duration, out: &mut Out) {
        self.begin();
        // All that the scanner holds back is an unfinished sequence, which paints nothing.
        while self.report.is_none()
            && let Some(piece) = self.queries.next(&mut bytes, now)
        {
            self.live.feed(piece.source());
            if let QueryKind::Query(kind) = piece.kind() {
                let (screen, mut reply) = (&self.live.screen, Vec::new());
                let (row, col) = screen.reported_cursor();
                self.answers.set_cursor(row, col);
                self.answers.answer(kind, piece.source(), screen.modes(), &mut reply);
                out.reply(&reply);
            }
            self.carry_out(out);
        }
    }

    fn notice(&mut self, notice: Notice, now: Duration, out: &mut Out) {
        match (notice, self.exit) {
            _ if self.report.is_some() => {}
            (Notice::Started, _) => self.started = self.live.clock.now().saturating_sub(now),
            (Notice::Reading, _) => self.begin(),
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
            Timer::Output => self.live.wait.deadline().filter(|_| self.put_off.is_none()),
            Timer::Limit => self.live.clock.timeout,
            Timer::Input => self.put_off.as_ref().map(|&(_, at)| at),
        };
        at.filter(|_| self.report.is_none()).map(|at| at.saturating_sub(self.started))
    }

    fn expire(&mut self, timer: Timer, now: Duration, out: &mut Out) {
        match timer {
            Timer::Limit => self.stop(Stop::Decided, out),
            Timer::Input if now >= LONGEST_START => self.begin(),
            Timer::Input => {
                self.put_off.iter_mut().for_each(|(_, at)| *at = self.started + now + ASKING_GAP);
                out.ask_if_reading();
            }
            // Not our own clock: the command was found silent at `now`, and may have written since.
            Timer::Output => self.live.wait.expire(&mut self.live.screen, self.started + now),
        }
        self.carry_out(out);
    }
}
