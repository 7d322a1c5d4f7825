//! Where screens come from: snapshot JSON, raw output and tmux.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::value_parser;
use ttysieve_screen::{Size, Snapshot, WidthRule};

use super::documents::Documents;
use super::raw::Raw;
use super::script::Script;
use super::timed::TimedInput;
use crate::common::inert;
use crate::common::saved::Format;

/// The arguments that choose a source.
#[derive(Debug, clap::Args)]
pub(crate) struct SourceArgs {
    /// Snapshot JSON, an asciicast named *.cast, a file from script(1), or raw output with --cols
    /// and --rows [default: standard input]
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
    pub(super) cols: Option<u16>,

    /// Its height
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=Snapshot::MAX_ROWS.into()))]
    pub(super) rows: Option<u16>,

    /// Keep the column at an LF without a CR, even in output that looks like a plain log
    #[arg(long, conflicts_with = "tmux")]
    pub(super) strict_lf: bool,

    /// How the terminal behind snapshot JSON measures emoji and some other text: code_point, tmux
    /// (3.4 and later), old_tmux or grapheme [default: allow for any]
    #[arg(long, value_name = "RULE", conflicts_with_all = ["tmux", "cols", "rows"])]
    width_rule: Option<WidthRule>,
}

/// What FILE holds.
pub(crate) enum Screens<'a> {
    Snapshots(Documents),
    Raw(Raw<'a>),
}

impl SourceArgs {
    /// The target and the socket, if the source is tmux.
    pub(crate) fn pane(&self) -> Option<(&str, Option<&Path>)> {
        Some((self.tmux.as_deref()?, self.tmux_socket.as_deref()))
    }

    /// Opens FILE, to be read until `deadline`.
    pub(crate) fn open(&self, deadline: Option<Instant>) -> Result<Screens<'_>> {
        let file = self.file.as_deref();
        let is_cast = file.is_some_and(|path| Format::from_name(path).is_cast);
        self.cols.zip(self.rows).map(|(cols, rows)| Size::new(cols, rows)).transpose()?;
        let refuse_width_rule = || {
            ensure!(self.width_rule.is_none(), "--width-rule is for snapshot JSON");
            Ok(())
        };
        if is_cast {
            refuse_width_rule()?;
        }
        let mut reader = TimedInput::open(file, deadline)?;
        if is_cast || self.cols.or(self.rows).is_some() || Script::may_start(reader.peek()?) {
            refuse_width_rule()?;
            return Ok(Screens::Raw(Raw::new(reader, self)));
        }
        Ok(Screens::Snapshots(Documents::new(reader, self.width_rule)))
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
