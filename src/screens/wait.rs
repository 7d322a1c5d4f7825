//! `ttysieve wait`.

mod command;
mod live;
mod pane;
mod stream;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use serde::Serialize;
use ttysieve_screen::{Found, Search};

use crate::common::output::Closed;
use crate::common::{duration, exit, inert, output};
use crate::screens::shared::source::{Source, SourceArgs, one_line};

const AFTER_HELP: &str = "\
Example:
  ttysieve wait --until 'push refused' --timeout 2m --tmux agent
  ttysieve wait --until 'port [0-9]+' --regex --json -- npm start

Exit status:
  0    the text was found
  1    the source ended without it
  2    bad usage or unreadable input
  124  the timeout passed";

/// Wait for text on a screen, even where the terminal wrapped it
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The text to wait for, within one logical line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    until: String,

    /// Read TEXT as a regular expression
    #[arg(long)]
    regex: bool,

    /// Also ignore white space at any row break, for programs that wrap their own words
    #[arg(long)]
    loose: bool,

    /// Give up after this long, such as 500ms, 30s or 1m30s [default: never]
    #[arg(long, value_name = "D", value_parser = duration::parse)]
    timeout: Option<Duration>,

    /// Print the outcome as one line of JSON, matched or not
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    source: SourceArgs,

    /// Start this command on a PTY (80 by 24 unless set), and end it afterwards
    #[arg(last = true, value_name = "CMD", conflicts_with_all = ["file", "tmux", "tmux_socket", "width_rule"])]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        args.regex || args.loose || !args.until.contains(['\n', '\r']),
        "--until holds a line break, and a match stays within one line unless it is --loose"
    );
    let search = match args.regex {
        true => Search::regex(&args.until).context("bad --until")?,
        false => Search::literal(&args.until),
    };
    let search = search.with_loose(args.loose);
    let clock = Clock { start: Instant::now(), timeout: args.timeout };
    let outcome = if args.command.is_empty() {
        match args.source.source()? {
            Source::Snapshots(file, rule) => stream::wait_in_snapshots(file, rule, &search, clock)?,
            Source::Raw(file) => stream::wait_in_raw(file, &args.source, search, clock)?,
            Source::Tmux { target, socket } => pane::wait(target, socket, search, clock)?,
        }
    } else {
        command::wait(&args.command, args.source.pty_size()?, search, clock)?
    };
    let status = match outcome.print(args.json) {
        // With no reader left, the status must still tell whether the text came.
        Err(error) if !Closed::caused(&error) => Err(error.into()),
        _ => Ok(outcome.explain(&args.until)),
    };
    if outcome.is_interrupted {
        exit::die_of(rustix::process::Signal::INT);
    }
    status
}

/// When the wait began, and how long it may take.
#[derive(Clone, Copy, Debug)]
struct Clock {
    start: Instant,
    timeout: Option<Duration>,
}

impl Clock {
    fn deadline(self) -> Option<Instant> {
        self.timeout.map(|timeout| self.start + timeout)
    }

    /// Whether the deadline passed at least `grace` ago.
    fn is_over_by(self, grace: Duration) -> bool {
        self.timeout.is_some_and(|timeout| self.start.elapsed() >= timeout + grace)
    }

    fn stop(self, ending: Ending) -> Outcome {
        Outcome { ending, elapsed: self.start.elapsed(), lacks_wraps: false, is_interrupted: false }
    }
}

#[derive(Debug)]
enum Ending {
    Found(Found),
    /// The source ended, in this way.
    Ended(String),
    TimedOut,
    /// We were told to end, by the signal of this number.
    Signalled(u8),
}

#[derive(Debug)]
struct Outcome {
    ending: Ending,
    elapsed: Duration,
    /// Rows were matched as painted.
    lacks_wraps: bool,
    /// We caught a SIGINT, if only while ending the command.
    is_interrupted: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    matched: bool,
    line: Option<&'a str>,
    row: Option<i64>,
    column: Option<usize>,
    elapsed_ms: u128,
    degraded: Option<&'a str>,
}

impl Outcome {
    fn print(&self, as_json: bool) -> io::Result<()> {
        let found = match &self.ending {
            Ending::Found(found) => Some(found),
            _ => None,
        };
        let mut out = output::stdout();
        if as_json {
            let report = Report {
                matched: found.is_some(),
                line: found.map(|found| found.line.as_str()),
                row: found.map(|found| found.row),
                column: found.map(|found| found.column),
                elapsed_ms: self.elapsed.as_millis(),
                degraded: self.lacks_wraps.then_some("no_soft_wrap"),
            };
            inert::json_line(&mut out, &report)?;
        } else if let Some(found) = found {
            writeln!(out, "{}", one_line(&found.line))?;
        }
        out.flush()
    }

    /// Says why the text was not found, and gives the exit status.
    fn explain(&self, until: &str) -> ExitCode {
        let (cause, status) = match &self.ending {
            Ending::Found(_) => return ExitCode::SUCCESS,
            Ending::Ended(how) => (how.clone(), exit::FAILED),
            Ending::TimedOut => (format!("timed out after {:.1?}", self.elapsed), exit::TIME_LIMIT),
            Ending::Signalled(signal) => (format!("got signal {signal}"), 128 + signal),
        };
        exit::say(format_args!("no match for `{until}`: {cause}"));
        status.into()
    }
}
