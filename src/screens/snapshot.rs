//! `ttysieve snapshot`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use ttysieve_screen::{Emulator, Snapshot};

use crate::common::{exit, inert, output};
use crate::screens::shared::raw::Raw;
use crate::screens::shared::source::{Screens, SourceArgs, one_line};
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

    /// Add `cells`: the styles and prompt marks of the viewport. tmux keeps no marks
    #[arg(long, requires = "json")]
    cells: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut printer = Printer { args: &args, has_warned: false };
    if let Some((target, socket)) = args.source.pane() {
        let snapshot = Pane::find(target, socket, None).and_then(|pane| {
            let pane = pane.with_cells(args.cells);
            pane.describe(pane.look(args.depth())?.snapshot(0))
        });
        printer.print(snapshot.with_context(|| format!("cannot read the pane {target}"))?)?;
        return Ok(ExitCode::SUCCESS);
    }
    match args.source.open(None)? {
        Screens::Snapshots(mut documents) => {
            let (name, mut is_empty) = (documents.input().name().to_owned(), true);
            while let Some(snapshot) = documents.next()? {
                ensure!(
                    !args.cells || snapshot.key::<Vec<IgnoredAny>>("cells").is_some(),
                    "a snapshot in {name} has no `cells`; only raw output and tmux can give them"
                );
                printer.print(snapshot)?;
                is_empty = false;
            }
            ensure!(!is_empty, "{name} is empty: expected a snapshot");
        }
        Screens::Raw(raw) => printer.print(paint(raw, &args)?)?,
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

fn paint(mut raw: Raw<'_>, args: &Args) -> Result<Snapshot> {
    let mut emulator = raw.emulator()?.with_history(args.depth()).with_cleared_screens(true);
    while let Some(bytes) = raw.read(&mut emulator)? {
        emulator.feed(&bytes);
    }
    if emulator.has_lost_history() {
        let limit = Emulator::MAX_HISTORY_LEN >> 20;
        exit::say(format_args!("history is past the limit of {limit} MiB; its start is missing"));
    }
    let snapshot = emulator.snapshot();
    Ok(if args.cells { snapshot.with_key("cells", &emulator.styled_cells()) } else { snapshot })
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
