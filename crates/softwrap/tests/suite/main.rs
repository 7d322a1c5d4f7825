//! The crate's tests, as one program.

mod bytes;
mod laws;
mod limits;
mod matcher;
mod properties;
mod recordings;
mod rows;
mod snapshot;

use std::path::Path;

use ttysieve_softwrap::{Joiner, LineBuf, Row, Unwrapper};
use ttysieve_testkit::check_splits;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
}

/// The pieces that `filter` gives for `stream`, which no split may change.
fn pieces(filter: &Unwrapper, stream: impl AsRef<[u8]>) -> Vec<laws::Seen> {
    check_splits(stream, |chunks| {
        let (mut filter, mut seen) = (filter.clone(), Vec::new());
        chunks.iter().for_each(|chunk| laws::feed(&mut filter, chunk, &mut seen));
        laws::finish(&mut filter, &mut seen);
        seen
    })
}

fn join<'a>(mut joiner: Joiner, rows: impl IntoIterator<Item = Row<'a>>) -> Vec<LineBuf> {
    let mut lines = Vec::new();
    for row in rows {
        lines.extend(joiner.push(row).map(|line| line.to_buf()));
    }
    lines.extend(joiner.finish().map(|line| line.to_buf()));
    lines
}

/// Trimmed rows, with `|` after one that wraps and a newline after one that ends.
fn trimmed_rows(screen: &str) -> impl Iterator<Item = Row<'_>> {
    let rows = screen.split_inclusive(['|', '\n']);
    rows.map(|row| Row::trimmed(row.trim_end_matches(['|', '\n']), row.ends_with('|').into()))
}

fn texts(lines: &[LineBuf]) -> Vec<&str> {
    lines.iter().map(LineBuf::text).collect()
}
