//! The crate's tests, as one program.

mod bytes;
// The emulator does not build for wasm.
#[cfg(not(target_family = "wasm"))]
mod emulated;
mod limits;
mod properties;
mod recordings;
mod widths;

/// What these check does not depend on the vector kernel, so they do not run again on each.
#[path = "."]
mod scalar {
    mod matcher;
    mod rows;
    mod snapshot;
}

use std::path::Path;

use ttysieve_softwrap::{Joiner, LineBuf, Row, Unwrapper};
use ttysieve_softwrap_laws as laws;
use ttysieve_testkit::Chunking;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
}

fn records(name: &str) -> Vec<serde_json::Value> {
    serde_json::Deserializer::from_slice(&fixture(name)).into_iter().map(Result::unwrap).collect()
}

/// The pieces that `filter` gives for `stream`, on which it must obey the laws.
fn pieces(filter: &Unwrapper, stream: impl AsRef<[u8]>) -> Vec<laws::Seen> {
    let make = || filter.clone();
    if stream.as_ref().len() <= 200 {
        laws::common_laws().check(&stream, make);
    } else {
        for sizes in [&[1][..], &[5, 2, 70], &[67]] {
            let chunking = Chunking::new(sizes.iter().copied());
            laws::common_laws().with_chunking(chunking).check(&stream, make);
        }
    }
    laws::run(&mut filter.clone(), stream.as_ref(), &Chunking::new([]))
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
