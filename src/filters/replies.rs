//! `ttysieve replies`.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Map, Value};
use ttysieve_reply_filter::{Class, CursorReport, Kind, Part, PieceOf, ReplyFilter};

use super::shared::parameters::explain_parameters;
use crate::common::pump::{PumpArgs, View, pump};
use crate::common::saved::Side;

/// Print only what a person typed, clicked or pasted, without the terminal's replies
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  printf 'ls\\033[17;67R\\033[?1;2;4c -l\\n' | ttysieve replies")]
pub(crate) struct Args {
    #[command(flatten)]
    pump: PumpArgs,

    /// How to read ESC[1;2R to ESC[1;16R, which are both modified F3 and a cursor report
    #[arg(long, value_name = "AS", default_value = "key")]
    cursor_report: ReadAs,

    /// Also recognise replies that open with a raw 8-bit control
    #[arg(long)]
    eight_bit: bool,

    /// Treat this kind as typed, such as focus_in; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind_parser(), hide_possible_values = true)]
    keep: Vec<Kind>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ReadAs {
    Key,
    Reply,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    let replies = || Kind::all().filter(|kind| kind.class() == Class::Reply);
    PossibleValuesParser::new(replies().map(|kind| kind.name()))
        .try_map(move |name| replies().find(|kind| kind.name() == name).ok_or("no such kind"))
}

struct RepliesView;

impl View<ReplyFilter> for RepliesView {
    fn explain(&self, piece: &PieceOf<'_, ReplyFilter>, keys: &mut Map<String, Value>) {
        keys.insert("class".to_owned(), piece.kind().class().name().into());
        if piece.detail().parts_keys() {
            keys.insert("parts_keys".to_owned(), true.into());
        }
        if piece.part() == Part::Whole {
            explain_parameters(piece.source(), keys);
        }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut filter = ReplyFilter::new()
        .with_output(Class::Framing, false)
        .with_eight_bit(args.eight_bit)
        .with_cursor_report(match args.cursor_report {
            ReadAs::Key => CursorReport::Key,
            ReadAs::Reply => CursorReport::Reply,
        });
    for kind in args.keep {
        filter.set_kind(kind, false);
    }
    pump(&args.pump.options, args.pump.open(Side::Input)?, &mut filter, &mut RepliesView)
}
