//! `ttysieve run`.

mod buffering;
mod file;
mod journal;
mod log;
mod supervisor;
mod typing;
mod verdict;
mod waits;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::file::PrivateFile;
use self::journal::Journal;
use self::log::Log;
use self::supervisor::{Limits, Supervisor};
use super::shared::render::RenderArgs;
use crate::common::{duration, exit, file_id, size};
use crate::process::{self, Wiring};

/// Relay and supervise a command through the filters
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  ttysieve run --idle 5m --max 1h --journal run.jsonl -- codex exec --json 'fix the tests'

Exit status:
  the command's own, or
  128+N  signal N killed it, or made `run` give up on output that nobody read
  124    --idle or --max passed
  0, 1   --linger passed after a success, or after a failure
  2      bad usage, or the command, a file or standard output cannot be used
  0      the reader of the output went away, and `run` ended the command")]
pub(crate) struct Args {
    /// End the command after this long without progress, and exit 124
    #[arg(long, value_name = "D", value_parser = parse_limit)]
    idle: Option<Duration>,

    /// End the command after this long, and exit 124
    #[arg(long, value_name = "D", value_parser = parse_limit)]
    max: Option<Duration>,

    /// End the command this long after its result, and exit 0 if that was a success, or else 1
    #[arg(long, value_name = "D", value_parser = parse_limit)]
    linger: Option<Duration>,

    /// Append JSON lines to F: sessions, states, a summary, and when a person typed (never what)
    #[arg(long, value_name = "F")]
    journal: Option<PathBuf>,

    /// Keep the command's raw output in F, in place of what F held
    #[arg(long, value_name = "F")]
    log: Option<PathBuf>,

    /// Stop logging at this size, such as 64K or 10M; the command runs on
    #[arg(long, value_name = "SIZE", requires = "log", value_parser = size::parse)]
    log_max: Option<u64>,

    /// Show events as they came; limits and the journal still follow them
    #[arg(long)]
    raw: bool,

    /// Print what `peek --json` does: one JSON object a line, and last a summary
    #[arg(long, conflicts_with = "raw")]
    json: bool,

    #[command(flatten)]
    render: RenderArgs,

    /// Run the command on a PTY [default: if standard output is a terminal, without --json]
    #[arg(long, overrides_with = "no_pty")]
    pty: bool,

    /// Run the command on pipes
    #[arg(long)]
    no_pty: bool,

    /// The command and its arguments
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Args {
    fn wiring(&self) -> Wiring {
        if self.pty {
            Wiring::Pty
        } else if !self.no_pty && !self.json && io::stdout().is_terminal() {
            Wiring::PtyForTerminals
        } else if has_one_output() {
            Wiring::OnePipe
        } else {
            Wiring::Pipes
        }
    }
}

/// Whether both of our outputs lead to one place where their order shows, as after `2>&1`.
fn has_one_output() -> bool {
    let is_discarded =
        File::open("/dev/null").is_ok_and(|null| file_id::is_same(null, io::stdout()));
    file_id::is_same(io::stdout(), io::stderr()) && !is_discarded
}

/// Some tools read zero as no limit and others as no time, so it is neither.
fn parse_limit(text: &str) -> Result<Duration, String> {
    let limit = Some(duration::parse(text)?).filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| "a limit is more than zero; for none, leave the flag out".to_owned())
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let journal = open("journal", args.journal.as_deref())?;
    let log = open("log", args.log.as_deref())?;
    let is_shared = journal.as_ref().zip(log.as_ref()).is_some_and(|(a, b)| a.is_same_file(b));
    ensure!(!is_shared, "--journal and --log name the same file");

    let wiring = args.wiring();
    let peek = args.render.for_stdout(args.json).with_raw(args.raw);
    let sees_stderr = wiring != Wiring::Pipes;
    if let Some(cause) = args.idle.and(buffering::cause(&args.command, peek.dialect(), sees_stderr))
    {
        exit::say(format_args!(
            "warning: {cause} buffers its output until the end, so --idle can end a healthy \
             run; use --max, or a streaming format"
        ));
    }

    let limits = Limits { idle: args.idle, max: args.max, linger: args.linger };
    let (journal, log) = (Journal::new(journal), Log::new(log, args.log_max));
    let mut supervisor = Supervisor::new(peek, args.json, limits, journal, log);
    let ending = process::run(&args.command, wiring, &mut supervisor);
    match supervisor.code_of_limit() {
        Some(code) => Ok(code.into()),
        None => Ok(ending?.exit_code()),
    }
}

fn open(role: &str, path: Option<&Path>) -> Result<Option<PrivateFile>> {
    let open = |path: &Path| {
        PrivateFile::open(path)
            .with_context(|| format!("cannot open the {role} {}", path.display()))
    };
    path.map(open).transpose()
}
