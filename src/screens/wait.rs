//! `ttysieve wait`.

mod command;
mod live;
mod pane;
mod report;
mod stream;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use rustix::process::Signal;
use ttysieve_screen::{Activity, Search, Wait};

use crate::common::{duration, exit, output};
use crate::screens::shared::source::SourceArgs;

const AFTER_HELP: &str = "\
The wait is over once all its conditions hold: --until, --gone, --stable and --status.

Example:
  ttysieve wait --until 'push refused' --timeout 2m --tmux agent
  ttysieve wait --send 'make test' --enter --until PASSED --until FAILED --tmux shell
  ttysieve wait --gone 'esc to interrupt' --stable 1s --tmux agent
  ttysieve wait --until 'port [0-9]+' --regex --json -- npm start

Exit status:
  0    the conditions held
  1    the source ended first
  2    bad usage or unreadable input
  124  the timeout passed";

/// Wait for text on a screen, even where the terminal wrapped it
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, group(ArgGroup::new("condition").required(true).multiple(true)))]
pub(crate) struct Args {
    /// Wait for this text, within one logical line. If it is given several times, any one will do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "condition")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    until: Vec<String>,

    /// Wait until this text has been off the visible screen for 300 ms. If it is given several
    /// times, all must be gone
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "condition")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    gone: Vec<String>,

    /// Wait until the screen's text and styles have not changed for this long
    #[arg(long, value_name = "D", value_parser = duration::parse, group = "condition")]
    stable: Option<Duration>,

    /// Wait until the program reports one of these states with OSC 7501
    #[arg(long, value_name = "STATE", value_delimiter = ',', group = "condition")]
    #[arg(value_parser = PossibleValuesParser::new(Activity::ALL.iter().map(|state| state.name()))
        .try_map(|name| name.parse::<Activity>()))]
    status: Vec<Activity>,

    /// Count only what is written after the wait began. A look at tmux cannot see text that is
    /// rewritten in place
    #[arg(long)]
    new: bool,

    /// Type TEXT into the pane or the command, with a newline as Enter. It implies --new, and its
    /// echo does not match
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    send: Option<String>,

    /// Press Enter after --send's text
    #[arg(long, requires = "send")]
    enter: bool,

    /// Read the texts of --until and --gone as regular expressions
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
    let wait = args.wait()?;
    let clock = Clock { start: Instant::now(), timeout: args.timeout };
    let report = match args.source.pane() {
        Some((target, socket)) => pane::wait(target, socket, &args, wait, clock)?,
        None if args.command.is_empty() => stream::wait(&args, wait, clock)?,
        None => command::wait(&args, wait, clock)?,
    };
    let status = output::report(|out| report.print(out, args.json)).map(|()| report.explain(&args));
    if report.is_interrupted {
        exit::die_of(Signal::INT);
    }
    Ok(status?)
}

impl Args {
    fn wait(&self) -> Result<Wait> {
        let mut wait = Wait::new().new_only(self.new);
        for text in &self.until {
            wait = wait.until(self.search("--until", text)?);
        }
        for text in &self.gone {
            wait = wait.gone(self.search("--gone", text)?);
        }
        if let Some(text) = &self.send {
            wait = wait.send(&[text.as_str(), if self.enter { "\n" } else { "" }].concat());
        }
        let wait = self.stable.into_iter().fold(wait, Wait::stable);
        Ok(self.status.iter().copied().fold(wait, Wait::status))
    }

    fn search(&self, flag: &str, text: &str) -> Result<Search> {
        ensure!(
            self.regex || self.loose || !text.contains(['\n', '\r']),
            "{flag} holds a line break, and a match stays within one line unless it is --loose"
        );
        let search = match self.regex {
            true => Search::regex(text).with_context(|| format!("bad {flag}"))?,
            false => Search::literal(text),
        };
        Ok(search.with_loose(self.loose))
    }
}

/// When the wait began, and how long it may take.
#[derive(Clone, Copy, Debug)]
struct Clock {
    start: Instant,
    timeout: Option<Duration>,
}

impl Clock {
    fn now(self) -> Duration {
        self.start.elapsed()
    }

    fn deadline(self) -> Option<Instant> {
        self.timeout.map(|timeout| self.start + timeout)
    }

    /// Whether the deadline passed at least `grace` ago.
    fn is_over_by(self, grace: Duration) -> bool {
        self.timeout.is_some_and(|timeout| self.now() >= timeout + grace)
    }

    /// How long it is until `due`, or until the timeout if that is sooner.
    fn left(self, due: Option<Duration>) -> Duration {
        let first = due.into_iter().chain(self.timeout).min();
        first.map_or(Duration::MAX, |first| first.saturating_sub(self.now()))
    }
}
