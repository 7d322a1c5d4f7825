//! `ttysieve queries`.

use std::process::ExitCode;

use serde_json::{Map, Value};
use ttysieve_reply_filter::{PieceOf, QueryKind, QueryScanner};

use super::shared::parameters::explain_parameters;
use crate::common::pump::{PumpArgs, View, pump};
use crate::common::saved::Side;

/// Print a program's output without its terminal queries
///
/// A terminal that is shown the result sends no answers. All else stays, such as writes to the
/// clipboard and changes of mode, so replay only output that you trust.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ttysieve queries session.log")]
pub(crate) struct Args {
    #[command(flatten)]
    pump: PumpArgs,
}

struct QueriesView;

impl View<QueryScanner> for QueriesView {
    fn explain(&self, piece: &PieceOf<'_, QueryScanner>, keys: &mut Map<String, Value>) {
        if let QueryKind::Query(reply) = piece.kind() {
            keys.insert("asks".to_owned(), reply.name().into());
            explain_parameters(piece.source(), keys);
        }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.pump.open(Side::Output)?;
    pump(&args.pump.options, input, &mut QueryScanner::new(), &mut QueriesView)
}
