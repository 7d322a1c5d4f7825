//! The flags that say how events are shown.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::ColorChoice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttysieve_peek::{Cause, Dialect, Peek, PieceOf, Verbosity};

use crate::common::inert;

/// The arguments that say how events are shown.
#[derive(Debug, clap::Args)]
pub(crate) struct RenderArgs {
    /// Render only this CLI's events [default: detect]
    #[arg(long, value_name = "D", ignore_case = true, value_parser = dialect_parser())]
    pub(crate) dialect: Option<Dialect>,

    /// When to colour rendered lines; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    /// Show only answers, retries and failures
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,

    /// Also show prompts, thinking, the output of tools, and edits as diffs
    #[arg(short, long)]
    verbose: bool,
}

fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    let names = Dialect::ALL.iter().map(|dialect| dialect.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Dialect>())
}

impl RenderArgs {
    /// A filter set up for this process's standard output.
    pub(crate) fn for_stdout(&self, json: bool) -> Peek {
        let stdout = io::stdout();
        let color = match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never
            }
        };
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let verbosity = match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        let peek = Peek::new()
            .with_dialect(self.dialect)
            .with_verbosity(verbosity)
            .with_color(color)
            .with_in_place(stdout.is_terminal() && !is_dumb);
        // A record waits for the end of its line anyway, so a deadline could only lose an event.
        if json { without_deadlines(peek.with_json(true)) } else { peek }
    }
}

/// Makes `peek` wait for the end of a line, however long that takes.
pub(crate) fn without_deadlines(peek: Peek) -> Peek {
    peek.with_key_timeout(Duration::MAX).with_line_timeout(Duration::MAX)
}

/// What to print for a piece. An agent's event that peek does not know passes, and may quote
/// anything. JSON leaves some controls raw, so those get their escapes, which changes no value.
#[inline]
pub(crate) fn shown<'a>(piece: &'a PieceOf<'_, Peek>) -> Cow<'a, [u8]> {
    match piece.detail().reason().map(|reason| reason.cause()) {
        None | Some(Cause::Foreign | Cause::Unproven) => piece.output().into(),
        Some(_) => inert::json_text(piece.output()),
    }
}
