//! Where screens come from: snapshot JSON, raw output and tmux.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::NonEmptyStringValueParser;
use clap::value_parser;
use ttysieve_screen::{Emulator, Size};
use ttysieve_softwrap::{Snapshot, WidthRule};

use crate::common::inert;
use crate::common::input::Input;
use crate::common::saved::Format;

const NO_SIZE: &str = "raw output needs both --cols and --rows";

/// The arguments that choose a source.
#[derive(Debug, clap::Args)]
pub(crate) struct SourceArgs {
    /// Snapshot JSON, an asciicast named *.cast, or raw output with --cols and --rows
    /// [default: standard input]
    file: Option<PathBuf>,

    /// Read this tmux pane, named as for tmux's -t
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["file", "cols", "rows"])]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    tmux: Option<String>,

    /// The socket of the tmux server [default: tmux's own choice]
    #[arg(long, value_name = "PATH", requires = "tmux")]
    #[arg(conflicts_with_all = ["file", "cols", "rows"])]
    tmux_socket: Option<PathBuf>,

    /// The width of the terminal that raw output is painted on
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(2..=Snapshot::MAX_COLS.into()))]
    cols: Option<u16>,

    /// Its height
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=Snapshot::MAX_ROWS.into()))]
    rows: Option<u16>,

    /// Keep the column at an LF without a CR, even in a file that looks like a plain log
    #[arg(long, conflicts_with = "tmux")]
    strict_lf: bool,

    /// How the terminal behind snapshot JSON measures emoji and some other text: code_point, tmux
    /// (3.4 and later), old_tmux or grapheme [default: allow for any]
    #[arg(long, value_name = "RULE", conflicts_with_all = ["tmux", "cols", "rows"])]
    width_rule: Option<WidthRule>,
}

#[derive(Debug)]
pub(crate) enum Source<'a> {
    Snapshots(Option<&'a Path>, Option<WidthRule>),
    Raw(Option<&'a Path>),
    Tmux { target: &'a str, socket: Option<&'a Path> },
}

impl SourceArgs {
    pub(crate) fn source(&self) -> Result<Source<'_>> {
        let file = self.file.as_deref();
        let is_cast = file.is_some_and(|path| Format::from_name(path).is_cast);
        Ok(match (&self.tmux, self.cols, self.rows) {
            (Some(target), ..) => Source::Tmux { target, socket: self.tmux_socket.as_deref() },
            (None, Some(cols), Some(rows)) => Size::new(cols, rows).map(|_| Source::Raw(file))?,
            _ if is_cast && self.width_rule.is_some() => bail!("--width-rule is for snapshot JSON"),
            _ if is_cast => Source::Raw(file),
            (None, None, None) => Source::Snapshots(file, self.width_rule),
            (None, ..) => bail!(NO_SIZE),
        })
    }

    /// A screen to paint `input` on.
    pub(crate) fn emulator(&self, input: &mut Input) -> Result<Emulator> {
        let may_be_log = !input.is_live() && !self.strict_lf;
        Ok(Emulator::new(self.raw_size(input)?).with_log_detection(may_be_log))
    }

    /// The size for what was last read from `input`. A flag overrides an asciicast's own.
    pub(crate) fn raw_size(&self, input: &mut Input) -> Result<Size> {
        let recorded = input.size()?;
        let cols = self.cols.or(recorded.map(|size| size.cols)).context(NO_SIZE)?;
        let rows = self.rows.or(recorded.map(|size| size.rows)).context(NO_SIZE)?;
        Size::new(cols, rows)
            .with_context(|| format!("cannot paint {}; give --cols and --rows", input.name()))
    }

    /// The size of a terminal that we make ourselves.
    pub(crate) fn pty_size(&self) -> Result<Size> {
        Ok(Size::new(self.cols.unwrap_or(80), self.rows.unwrap_or(24))?)
    }
}

/// A row or a line, fit to print. In snapshot JSON it can hold anything.
pub(crate) fn one_line(text: &str) -> String {
    inert::text(text).replace('\n', "\\u{a}")
}
