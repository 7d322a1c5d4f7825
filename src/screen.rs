//! Where screens come from: snapshot JSON, raw output and tmux.

pub(crate) mod documents;
pub(crate) mod emulator;
pub(crate) mod reader;
pub(crate) mod search;
pub(crate) mod tmux;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::value_parser;
use ttysieve_softwrap::{Cursor, Snapshot};

use crate::common::inert;

/// The most cells that are emulated.
const MAX_CELLS: usize = 1_000_000;

/// The arguments that choose a source.
#[derive(Debug, clap::Args)]
pub(crate) struct SourceArgs {
    /// Snapshot JSON, or raw output with --cols and --rows [default: standard input]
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
}

#[derive(Debug)]
pub(crate) enum Source<'a> {
    Snapshots(Option<&'a Path>),
    Raw(Option<&'a Path>, Size),
    Tmux { target: &'a str, socket: Option<&'a Path> },
}

impl SourceArgs {
    pub(crate) fn source(&self) -> Result<Source<'_>> {
        let file = self.file.as_deref();
        Ok(match (&self.tmux, self.cols, self.rows) {
            (Some(target), ..) => Source::Tmux { target, socket: self.tmux_socket.as_deref() },
            (None, None, None) => Source::Snapshots(file),
            (None, Some(cols), Some(rows)) => Source::Raw(file, Size::new(cols, rows)?),
            (None, ..) => bail!("raw output needs both --cols and --rows"),
        })
    }

    /// The size of a terminal that we make ourselves.
    pub(crate) fn pty_size(&self) -> Result<Size> {
        Size::new(self.cols.unwrap_or(80), self.rows.unwrap_or(24))
    }
}

/// A size that the emulator can take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) cols: u16,
    pub(crate) rows: u16,
}

impl Size {
    fn new(cols: u16, rows: u16) -> Result<Self> {
        ensure!(
            usize::from(cols) * usize::from(rows) <= MAX_CELLS,
            "--cols {cols} by --rows {rows} is past the limit of {MAX_CELLS} cells"
        );
        Ok(Self { cols, rows })
    }
}

/// A row read from cells. If it wraps it has all its spaces, so it joins exactly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub(crate) text: String,
    pub(crate) wraps: bool,
}

impl Row {
    pub(crate) fn exact(&self) -> ttysieve_softwrap::Row<'_> {
        ttysieve_softwrap::Row::exact(&self.text, self.wraps.into())
    }
}

/// What the emulator or tmux shows.
#[derive(Debug)]
pub(crate) struct Screen {
    pub(crate) pane: u32,
    pub(crate) cols: u16,
    pub(crate) history: Vec<Row>,
    pub(crate) viewport: Vec<Row>,
    pub(crate) cursor: Cursor,
    pub(crate) title: Option<String>,
}

impl From<Screen> for Snapshot {
    fn from(screen: Screen) -> Self {
        let mut snapshot = Snapshot::new(screen.cols, screen.viewport.len() as u16)
            .with_pane(screen.pane)
            .with_cursor(Some(screen.cursor))
            .with_title(screen.title);
        screen.history.into_iter().for_each(|row| snapshot.push_scrollback(row.exact()));
        screen.viewport.into_iter().for_each(|row| snapshot.push_line(row.exact()));
        snapshot
    }
}

/// A row or a line, fit to print. In snapshot JSON it can hold anything.
pub(crate) fn one_line(text: &str) -> String {
    inert::text(text).replace('\n', "\\u{a}")
}
