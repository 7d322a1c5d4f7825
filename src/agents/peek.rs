//! `ttysieve peek`.

mod hint;
mod lines;
mod loose;
mod replay;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::{Map, Value};
use ttysieve_peek::{DEFAULT_LINE_CAP, Dialect, Event, Outcome, Peek, PieceOf, Reason};

use self::hint::Hint;
use self::lines::Lines;
use self::loose::Loose;
use self::replay::Printed;
use super::shared::render::{self, RenderArgs};
use crate::common::exit;
use crate::common::input::Input;
use crate::common::output::Closed;
use crate::common::pump::{PumpOptions, View, pump};

/// Render an agent's JSON events, and pass every other byte unchanged
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  codex exec --json 'fix the tests' | ttysieve peek

With --explain, an event also has the keys dialect, event (a stable name such as system/init), \
signal, summary and, where they apply, session, success, awaits_person and unknown_block. A JSON \
line that passes has cause, reason and, where they apply, dialect and key.")]
pub(crate) struct Args {
    /// The streams to read, one after another. Each may be named *.gz, be an asciicast named
    /// *.cast, or be what `capture` wrote [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Print one JSON object a line, in one shape for every CLI, and last a summary
    #[arg(long, conflicts_with = "explain")]
    json: bool,

    /// Exit with status 1 unless each stream's outcome is a success
    #[arg(long)]
    check: bool,

    /// Also find events that are indented, in an array, or behind a prefix such as a timestamp
    #[arg(long)]
    loose: bool,

    #[command(flatten)]
    render: RenderArgs,

    #[command(flatten)]
    pump: PumpOptions,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let (mut has_hinted, mut status) = (false, 0);
    let check = |succeeded: bool| if args.check && !succeeded { exit::FAILED } else { 0 };
    let stdin = args.files.is_empty().then_some(None);
    for path in args.files.iter().map(|path| Some(path.as_path())).chain(stdin) {
        status = status.max(match read(&args, path, &mut has_hinted) {
            Ok(outcome) => check(outcome == Some(Outcome::Success)),
            // With the reader gone, the outcome stays unknown.
            Err(error) if error.downcast_ref().is_some_and(Closed::caused) => {
                return Ok(status.max(check(false)).into());
            }
            Err(error) => {
                exit::report(&error);
                exit::BAD_INPUT
            }
        });
    }
    Ok(status.into())
}

/// Shows one stream, and gives its outcome if that was asked for.
fn read(args: &Args, path: Option<&Path>, has_hinted: &mut bool) -> Result<Option<Outcome>> {
    let mut input = Input::open(path)?;
    let name = input.name().to_owned();
    let is_recording = replay::is_recording(&mut input);
    let is_kimis = args.render.dialect.is_none() && is_kimis(&mut input, is_recording);
    let dialect = if is_kimis { Some(Dialect::Kimi) } else { args.render.dialect };
    let mut view = PeekView {
        printed: is_recording.then(|| Printed::lines(&name)),
        loose: args.loose.then(|| Lines::new(Loose::new(dialect))),
        hint: (!args.loose && !input.is_live()).then(|| Hint::new(dialect)),
    };
    let mut peek = args.render.for_stdout(args.json).with_dialect(dialect).with_summary(args.check);
    if is_recording {
        // A pause in a pipe is no pause in what was recorded.
        peek = render::without_deadlines(peek);
    }
    pump(&args.pump, input, &mut peek, &mut view)?;
    if view.hint.is_some_and(|hint| hint.is_due()) && !std::mem::replace(has_hinted, true) {
        exit::say(format_args!(
            "{name} has events that are indented, in an array or behind a prefix: --loose finds them"
        ));
    }
    if peek.is_mid_turn() {
        let place = if args.files.len() > 1 { format!("{name}: ") } else { String::new() };
        exit::say(format_args!("{place}the stream ended without a result"));
    }
    Ok(peek.summary().map(|summary| summary.outcome()))
}

/// Whether a file holds a run of a Kimi Code that marks only its last line as its own. A pipe
/// cannot be read that far ahead, and needs `--dialect`.
fn is_kimis(input: &mut Input, is_recording: bool) -> bool {
    const FIRST: &[u8] = br#"{"role":"assistant""#;
    const LAST: &[u8] = b"\n{\"role\":\"meta\",\"type\":\"session.resume_hint\"";
    if input.is_live() {
        return false;
    }
    let mut printed = |len| {
        let mut start = input.look_ahead(len, Duration::ZERO, |_| false).into();
        if is_recording {
            // A fault in it is reported when it is read.
            let _ = Printed::lines("").replace(&mut start, true);
        }
        start.into_owned()
    };
    printed(replay::START_LEN).starts_with(FIRST) && printed(DEFAULT_LINE_CAP).contains_str(LAST)
}

/// What the input passes through on its way to peek, in this order.
struct PeekView {
    printed: Option<Lines<Printed>>,
    loose: Option<Lines<Loose>>,
    hint: Option<Hint>,
}

impl View<Peek> for PeekView {
    fn rewrite(&mut self, read: &mut Cow<'_, [u8]>, is_last: bool) -> io::Result<()> {
        let outcome = self.printed.as_mut().map_or(Ok(()), |lines| lines.replace(read, is_last));
        if let Some(lines) = &mut self.loose {
            lines.replace(read, is_last || outcome.is_err())?;
        }
        if let Some(hint) = &mut self.hint {
            hint.search(read, is_last)?;
        }
        outcome
    }

    fn output<'a>(&self, piece: &'a PieceOf<'_, Peek>) -> Cow<'a, [u8]> {
        render::shown(piece)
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
        ("success", event.outcome().map(|outcome| outcome == Outcome::Success).into()),
        ("awaits_person", event.awaits_person().then_some(true).into()),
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
