//! Says how a wait ended.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;
use ttysieve_screen::{Outcome, Snapshot, Status, Unmet};

use super::Args;
use crate::common::{exit, inert};
use crate::screens::shared::source::one_line;

/// Why the source is read no further.
#[derive(Debug)]
pub(super) enum Stop {
    /// The conditions hold, or else the time is up.
    Decided,
    /// The source ended in this way.
    Ended(String),
    /// We were told to end, by the signal of this number.
    Signalled(u8),
}

#[derive(Debug)]
pub(super) struct Report {
    pub(super) stop: Stop,
    pub(super) outcome: Option<Outcome>,
    pub(super) unmet: Vec<Unmet>,
    pub(super) elapsed: Duration,
    pub(super) screen: Option<Snapshot>,
    /// That of the command or of the pane's program, as a shell gives it, if it ended by itself.
    pub(super) exit_status: Option<i32>,
    /// Rows were matched as painted.
    pub(super) lacks_wraps: bool,
    /// We caught a SIGINT, if only while ending the command.
    pub(super) is_interrupted: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    matched: bool,
    line: Option<&'a str>,
    row: Option<i64>,
    column: Option<usize>,
    pattern: Option<usize>,
    text: Option<&'a str>,
    elapsed_ms: u128,
    degraded: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'a Status>,
    #[serde(flatten)]
    unmatched: Option<Unmatched<'a>>,
}

#[derive(Serialize)]
struct Unmatched<'a> {
    reason: &'static str,
    unmet: Vec<String>,
    exit_status: Option<i32>,
    screen: Option<&'a Snapshot>,
}

impl Report {
    pub(super) fn new(
        stop: Stop,
        outcome: Option<&Outcome>,
        unmet: impl Iterator<Item = Unmet>,
        elapsed: Duration,
    ) -> Self {
        let (screen, exit_status, lacks_wraps, is_interrupted) = Default::default();
        let (outcome, unmet) = (outcome.cloned(), unmet.collect());
        Self { stop, outcome, unmet, elapsed, screen, exit_status, lacks_wraps, is_interrupted }
    }

    pub(super) fn print(&self, out: &mut impl Write, as_json: bool) -> io::Result<()> {
        let found = self.outcome.as_ref().and_then(|outcome| outcome.found.as_ref());
        let status = self.outcome.as_ref().and_then(|outcome| outcome.status.as_ref());
        if as_json {
            let json = Json {
                matched: self.outcome.is_some(),
                line: found.map(|found| found.line.as_str()),
                row: found.map(|found| found.row),
                column: found.map(|found| found.column),
                pattern: found.map(|found| found.pattern),
                text: found.map(|found| found.text.as_str()),
                elapsed_ms: self.elapsed.as_millis(),
                degraded: self.lacks_wraps.then_some("no_soft_wrap"),
                status,
                unmatched: self.outcome.is_none().then(|| self.unmatched()),
            };
            inert::json_line(out, &json)?;
        } else if let Some(found) = found {
            writeln!(out, "{}", one_line(found.joined.trim_end_matches(' ')))?;
        } else if let Some(Status { state, message, .. }) = status {
            let message = message.as_ref().map(|text| format!(": {}", one_line(text)));
            writeln!(out, "{state}{}", message.unwrap_or_default())?;
        }
        Ok(())
    }

    fn unmatched(&self) -> Unmatched<'_> {
        Unmatched {
            reason: match self.stop {
                Stop::Decided => "timeout",
                Stop::Ended(_) => "ended",
                Stop::Signalled(_) => "signal",
            },
            unmet: self.unmet.iter().map(Unmet::to_string).collect(),
            exit_status: self.exit_status,
            screen: self.screen.as_ref(),
        }
    }

    /// Says why the wait failed, if it did, and gives the exit status.
    pub(super) fn explain(&self, args: &Args) -> ExitCode {
        let (cause, status) = match &self.stop {
            _ if self.outcome.is_some() => return ExitCode::SUCCESS,
            Stop::Decided => (format!("timed out after {:.1?}", self.elapsed), exit::TIME_LIMIT),
            Stop::Ended(how) => (how.clone(), exit::FAILED),
            Stop::Signalled(signal) => (format!("got signal {signal}"), 128 + signal),
        };
        let unmet: Vec<_> = self.unmet.iter().map(|&unmet| describe(unmet, args)).collect();
        exit::say(format_args!("{}: {cause}", unmet.join(", and ")));
        if !args.enter && args.send.as_ref().is_some_and(|text| !text.contains(char::is_control)) {
            exit::say("no Enter was pressed; for that, add --enter or end the text with a newline");
        }
        let rows = self.screen.iter().filter(|_| !args.json).flat_map(Snapshot::lines);
        let rows: String = rows.map(|row| format!("\n  {}", one_line(row))).collect();
        if !rows.trim().is_empty() {
            exit::say(format_args!("the last screen was:{}", rows.trim_end()));
        }
        status.into()
    }
}

fn describe(unmet: Unmet, args: &Args) -> String {
    let any = |texts: &[String]| format!("`{}`", texts.join("` or `"));
    match unmet {
        Unmet::Until => format!("no match for {}", any(&args.until)),
        Unmet::Gone => format!("{} has not stayed away", any(&args.gone)),
        Unmet::Stable => "the screen has not been stable".to_owned(),
        Unmet::Status => {
            let states: Vec<_> = args.status.iter().map(ToString::to_string).collect();
            format!("the program has not reported {}", any(&states))
        }
        _ => "the text was not all typed".to_owned(),
    }
}
