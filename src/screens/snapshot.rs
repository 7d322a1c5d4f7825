//! `ttysieve snapshot`.

use std::io::{Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ttysieve_screen::Emulator;
use ttysieve_softwrap::Snapshot;

use crate::common::input::Input;
use crate::common::{exit, inert, output};
use crate::screens::shared::documents::Documents;
use crate::screens::shared::reader::{READ_LEN, Reader};
use crate::screens::shared::source::{Source, SourceArgs, one_line};
use crate::screens::shared::tmux::Pane;

const AFTER_HELP: &str = "\
Example:
  ttysieve snapshot --tmux agent --scrollback --unwrap
  ttysieve snapshot --cols 80 --rows 24 --json session.raw
  ttysieve snapshot demo.cast";

/// Read a screen from snapshot JSON, raw output or a tmux pane
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,

    /// Include all history, or its last N rows
    #[arg(long, value_name = "N", require_equals = true)]
    scrollback: Option<Option<usize>>,

    /// Keep the last N rows, and always the whole viewport [bare: 80; 0: all; at most 10000]
    #[arg(long, value_name = "N", require_equals = true)]
    tail: Option<Option<usize>>,

    /// Join the rows that the terminal wrapped
    #[arg(long)]
    unwrap: bool,

    /// Print snapshot JSON, on one line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut printer = Printer { args: &args, has_warned: false };
    match args.source.source()? {
        Source::Snapshots(file, width_rule) => {
            let mut documents = Documents::new(Reader::open(file, None)?, width_rule);
            let mut is_empty = true;
            while let Some(snapshot) = documents.next()? {
                printer.print(snapshot)?;
                is_empty = false;
            }
            ensure!(!is_empty, "{} is empty: expected a snapshot", documents.name());
        }
        Source::Raw(file) => printer.print(paint(file, &args)?)?,
        Source::Tmux { target, socket } => {
            let look = Pane::find(target, socket, None).and_then(|pane| pane.look(args.depth()));
            let look = look.with_context(|| format!("cannot read the pane {target}"))?;
            printer.print(look.screen.into())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// The rows of history to take from a live source. One more than the window
    /// can hold shows whether it drops any.
    fn depth(&self) -> usize {
        let scrollback = self.scrollback.map(|rows| rows.unwrap_or(usize::MAX));
        let tail = self.tail_rows().map(|rows| match rows {
            1..Snapshot::MAX_TAIL => rows,
            _ => Snapshot::MAX_TAIL,
        });
        let window = scrollback.into_iter().chain(tail).min();
        window.map_or(0, |rows| rows.min(Snapshot::MAX_SCROLLBACK) + 1)
    }

    fn tail_rows(&self) -> Option<usize> {
        self.tail.map(|rows| rows.unwrap_or(Snapshot::DEFAULT_TAIL))
    }
}

fn paint(file: Option<&Path>, args: &Args) -> Result<Snapshot> {
    let mut input = Input::open(file)?;
    let mut emulator =
        args.source.emulator(&mut input)?.with_history(args.depth()).with_cleared_screens(true);
    let mut buffer = vec![0; READ_LEN];
    while let len @ 1.. = input.read(&mut buffer)? {
        emulator.resize(args.source.raw_size(&mut input)?);
        emulator.feed(&buffer[..len]);
    }
    if emulator.has_lost_history() {
        let limit = Emulator::MAX_HISTORY_LEN >> 20;
        exit::say(format_args!("history is past the limit of {limit} MiB; its start is missing"));
    }
    Ok(emulator.snapshot())
}

struct Printer<'a> {
    args: &'a Args,
    has_warned: bool,
}

impl Printer<'_> {
    fn print(&mut self, mut snapshot: Snapshot) -> Result<()> {
        self.narrow(&mut snapshot);
        if self.args.unwrap {
            if !snapshot.knows_wraps() && !std::mem::replace(&mut self.has_warned, true) {
                exit::say("wraps are unknown (no `soft_wrap`), so rows are left as painted");
            }
            snapshot.unwrap_lines();
        }
        let mut out = output::stdout();
        if self.args.json {
            inert::json_line(&mut out, &snapshot)?;
        } else {
            for row in snapshot.scrollback().chain(snapshot.lines()) {
                writeln!(out, "{}", one_line(row))?;
            }
        }
        Ok(out.flush()?)
    }

    fn narrow(&self, snapshot: &mut Snapshot) {
        if let Some(Some(rows)) = self.args.scrollback {
            snapshot.keep_scrollback(rows);
        }
        if let Some(rows) = self.args.tail_rows() {
            let (before, limit) = (snapshot.scrollback().len(), Snapshot::MAX_TAIL);
            snapshot.keep_tail(rows);
            if !(1..=limit).contains(&rows) && snapshot.scrollback().len() < before {
                exit::say(format_args!("--tail keeps at most {limit} rows; --scrollback has all"));
            }
        }
        let limit = Snapshot::MAX_SCROLLBACK;
        if snapshot.scrollback().len() > limit {
            exit::say(format_args!("history is past the limit of {limit} rows, and is cut to it"));
            snapshot.keep_scrollback(limit);
        }
    }
}
