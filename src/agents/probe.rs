//! `ttysieve probe`.

mod report;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use ttysieve_peek::progress::{Measurement, Probe};
use ttysieve_peek::{Dialect, Filter, Peek};

use self::report::Report;
use crate::common::{exit, inert, output};
use crate::process::{self, Notice, Out, Stream, Tap, Wiring};

/// Measure how a command's output arrives, and suggest an idle window
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  ttysieve probe -- codex exec --json 'fix the tests'

It exits 1 if the command failed. The keys of --json:
  shape               too-short (under 2 s), buffered (silent until the last tenth),
                      progressive (no wait over 5 s or a quarter of the run) or item-boundary
  longest_quiet_ms    the longest wait for progress
  longest_silence_ms  the longest wait for any output
  suggested_idle_ms   three times the longest quiet, rounded up to a multiple of 30 s;
                      null for the first two shapes
  growth              the bytes so far, after each twentieth of the run
  and duration_ms, first_byte_ms, bytes, plot, suggestion, dialect and exit_code")]
pub(crate) struct Args {
    /// Print the measurement as one line of JSON
    #[arg(long)]
    json: bool,

    /// The command and its arguments. Its standard output is measured, not shown
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut meter = Meter {
        peek: Peek::new().with_raw(true),
        probe: Probe::new(Duration::ZERO),
        dialect: None,
        last_activity: Duration::ZERO,
    };
    let ending = process::run(&args.command, Wiring::Pipes, &mut meter)?;
    let report = Report::new(&meter.measurement(), meter.dialect, ending.code());
    output::report(|out| match args.json {
        true => inert::json_line(out, &report),
        false => write!(out, "{report}"),
    })?;
    if ending.status.success() {
        return Ok(ExitCode::SUCCESS);
    }
    exit::say(format_args!(
        "the command failed ({}), so this run may not be typical",
        ending.status
    ));
    ending.die_if_interrupted();
    Ok(exit::FAILED.into())
}

struct Meter {
    peek: Peek,
    probe: Probe,
    dialect: Option<Dialect>,
    /// The exit, or later output. Our wait for a daemon's output is no part of the run.
    last_activity: Duration,
}

impl Meter {
    fn measurement(&mut self) -> Measurement {
        while let Some(piece) = self.peek.finish() {
            self.dialect = piece.detail().event().map(|event| event.dialect()).or(self.dialect);
            self.probe.note(&piece, self.last_activity);
        }
        self.probe.measure(self.last_activity)
    }
}

impl Tap for Meter {
    fn output(&mut self, stream: Stream, mut bytes: &[u8], now: Duration, out: &mut Out) {
        if stream == Stream::Stderr {
            return out.stream(stream).extend_from_slice(bytes);
        }
        self.last_activity = now;
        self.probe.note_output(bytes.len(), now);
        while let Some(piece) = self.peek.next(&mut bytes, now) {
            self.probe.note(&piece, now);
        }
        self.dialect = self.peek.dialect();
    }

    fn late_output(&self) -> Option<Stream> {
        None
    }

    fn notice(&mut self, notice: Notice, now: Duration, _: &mut Out) {
        if let Notice::Exited(_) = notice {
            self.last_activity = now;
        }
    }
}
