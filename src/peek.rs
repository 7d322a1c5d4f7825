//! `ttysieve peek`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::ColorChoice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Map, Value};
use ttysieve_peek::{Dialect, Event, Item, ItemKind, Peek, PieceOf, Reason, Signal, Verbosity};

use crate::common::exit;
use crate::common::pump::{PumpArgs, View, pump};

/// Render an agent's JSON events, and pass every other byte unchanged
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  codex exec --json 'fix the tests' | ttysieve peek")]
pub(crate) struct Args {
    #[command(flatten)]
    pump: PumpArgs,

    #[command(flatten)]
    look: Look,
}

/// The arguments that say how events are shown.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct Look {
    /// Render only this CLI's events [default: detect]
    #[arg(long, value_name = "D", ignore_case = true, value_parser = dialect_parser())]
    dialect: Option<Dialect>,

    /// When to colour rendered lines; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    /// Show only answers, retries and failures
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,

    /// Also show prompts, thinking and the output of tools
    #[arg(short, long)]
    verbose: bool,
}

fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    let names = Dialect::ALL.iter().map(|dialect| dialect.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Dialect>())
}

impl Look {
    /// A filter set up for this process's standard output.
    pub(crate) fn for_stdout(&self) -> Peek {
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
        Peek::new()
            .with_dialect(self.dialect)
            .with_verbosity(verbosity)
            .with_color(color)
            .with_in_place(stdout.is_terminal() && !is_dumb)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut turn = Turn::default();
    let status = pump(&args.pump, args.look.for_stdout(), &mut turn)?;
    if turn.is_open {
        exit::say("the stream ended without a result");
    }
    Ok(status)
}

/// Follows whether there has been work since the last end event.
#[derive(Default)]
struct Turn {
    is_open: bool,
}

impl View<Peek> for &mut Turn {
    #[inline]
    fn observe(&mut self, piece: &PieceOf<'_, Peek>) {
        if let Some(event) = piece.detail().event() {
            let is_work =
                |item: Item<'_>| matches!(item.kind(), ItemKind::Start | ItemKind::ToolFailure);
            self.is_open = match event.signal() {
                Signal::End => false,
                Signal::Progress => true,
                _ => self.is_open || event.items().any(is_work),
            };
        }
    }

    fn explain(&self, piece: &PieceOf<'_, Peek>, keys: &mut Map<String, Value>) {
        let detail = piece.detail();
        let pairs = detail.event().map(event_keys).or_else(|| detail.reason().map(reason_keys));
        let known = pairs.into_iter().flatten().filter(|(_, value)| !value.is_null());
        keys.extend(known.map(|(key, value)| (key.to_owned(), value)));
    }
}

fn event_keys(event: Event<'_>) -> Vec<(&'static str, Value)> {
    vec![
        ("dialect", event.dialect().name().into()),
        ("event", event.name().into()),
        ("signal", event.signal().name().into()),
        ("summary", event.summary().to_string().into()),
        ("session", event.new_session().map(|id| id.to_string()).into()),
        ("success", event.success().into()),
        ("unknown_block", event.has_unknown_block().then_some(true).into()),
    ]
}

fn reason_keys(reason: Reason<'_>) -> Vec<(&'static str, Value)> {
    vec![
        ("dialect", reason.dialect().map(Dialect::name).into()),
        ("cause", reason.cause().name().into()),
        ("key", reason.key().into()),
        ("reason", reason.to_string().into()),
    ]
}
