//! `ttysieve unwrap`: raw terminal output as logical lines.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use ttysieve_softwrap::{
    Cause, DEFAULT_LINE_CAP, End, Kind, MAX_LINE_CAP, PieceOf, Snapshot, Unwrapper, WidthRule,
};

use crate::common::pump::{PumpArgs, View, pump};
use crate::common::saved::{RecordedSize, Side};
use crate::common::{exit, size};

/// Print raw terminal output as logical lines
///
/// Applies carriage returns, backspaces, tabs, erases and relative cursor moves, drops styling,
/// and joins the rows that a terminal of the given width wrapped. For a full-screen program,
/// use `snapshot`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  ttysieve unwrap --cols 40 fixtures/screens/streams/bash-typed.bin"
)]
pub(crate) struct Args {
    /// The width of the terminal that the output was written for [default: an asciicast's own]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(Snapshot::MAX_COLS)))]
    cols: Option<u16>,

    /// Also join a line that fills its last row to the next, as a broken URL needs
    #[arg(long)]
    guess: bool,

    /// Keep the column at an LF without a CR, as a terminal does
    #[arg(long)]
    strict_lf: bool,

    /// How that terminal measures emoji and some other text: code_point, tmux (3.4 and later),
    /// old_tmux or grapheme
    #[arg(long, value_name = "RULE", default_value_t)]
    width_rule: WidthRule,

    /// Break a line at this size, such as 4096 or 2M, with a warning
    #[arg(long, value_name = "SIZE", default_value_t = DEFAULT_LINE_CAP)]
    #[arg(value_parser = size::within(4..=MAX_LINE_CAP))]
    line_cap: usize,

    #[command(flatten)]
    pump: PumpArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut input = args.pump.open(Side::Output)?;
    let cols = match args.cols {
        Some(cols) => cols,
        None => recorded_cols(input.size()?.context(
            "give --cols, the width that the output was written for; only a .cast file has its own",
        )?)?,
    };
    let mut filter = Unwrapper::new(cols)
        .with_width_rule(args.width_rule)
        .with_guessing(args.guess)
        .with_strict_line_feed(args.strict_lf)
        .with_line_cap(args.line_cap);
    let mut view = UnwrapView {
        line_cap: args.line_cap,
        follows_size: args.cols.is_none(),
        ..UnwrapView::default()
    };
    pump(&args.pump.options, input, &mut filter, &mut view)
}

fn recorded_cols(RecordedSize { cols, .. }: RecordedSize) -> Result<u16> {
    let most = Snapshot::MAX_COLS;
    ensure!(
        (1..=most).contains(&cols),
        "the recorded width {cols} is not 1 to {most}; give --cols"
    );
    Ok(cols)
}

/// Counts the lines, and warns once of each thing that makes them less than exact.
#[derive(Default)]
struct UnwrapView {
    line_cap: usize,
    follows_size: bool,
    count: u64,
    told_of_emulator: bool,
    told_of_cap: bool,
}

impl UnwrapView {
    #[cold]
    fn warn(&self, message: &str) {
        exit::say(format_args!("warning: line {}: {message}", self.count + 1));
    }
}

impl View<Unwrapper> for UnwrapView {
    #[inline]
    fn observe(&mut self, piece: &PieceOf<'_, Unwrapper>) {
        if let Some(line) = piece.detail() {
            if line.end() == End::Cap && !std::mem::replace(&mut self.told_of_cap, true) {
                let cap = self.line_cap;
                self.warn(&format!("broken at the cap of {cap} bytes, which --line-cap sets"));
            }
            self.count += 1;
        } else if let Kind::NeedsEmulator(cause) = piece.kind()
            && !std::mem::replace(&mut self.told_of_emulator, true)
        {
            self.warn(&format!(
                "the stream {}, so some lines are unreliable; `ttysieve snapshot` runs an emulator",
                describe(cause)
            ));
        }
    }

    fn explain(&self, piece: &PieceOf<'_, Unwrapper>, keys: &mut Map<String, Value>) {
        let mut add = |key: &str, value| keys.insert(key.to_owned(), value);
        if let Kind::NeedsEmulator(cause) = piece.kind() {
            add("cause", cause.name().into());
        }
        if let Some(line) = piece.detail() {
            let seams = line.seams().iter();
            let seams =
                seams.map(|seam| json!({"offset": seam.offset(), "kind": seam.kind().name()}));
            add("row", line.rows().start.into());
            add("seams", seams.collect());
            add("end", line.end().name().into());
        }
    }

    fn resize(&self, filter: &mut Unwrapper, size: RecordedSize) -> Result<()> {
        if self.follows_size {
            filter.set_cols(recorded_cols(size)?);
        }
        Ok(())
    }
}

fn describe(cause: Cause) -> &'static str {
    match cause {
        Cause::AbsoluteMove => "moves the cursor to an absolute position",
        Cause::MoveAbove => "moves the cursor above the current line",
        Cause::ScrollRegion => "sets a scroll region",
        Cause::AlternateScreen => "uses the alternate screen",
        Cause::TabStops => "changes the tab stops",
        Cause::Limit => "passes the limit on a move, a repeat or combining marks",
        _ => "edits the whole screen",
    }
}
