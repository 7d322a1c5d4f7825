//! Which of our filters does the job that an input is for.

use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_core::{Filter, PieceOf};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{Kind, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_testkit::StreamKind;

/// How much of a file is looked at.
const LOOK_LEN: usize = 1 << 20;

/// The arguments of the subcommand that filters this kind of stream.
pub(super) fn our_filter(kind: StreamKind) -> &'static [&'static str] {
    match kind {
        StreamKind::Queries => &["queries"],
        StreamKind::Output => &["unwrap", "--cols", "80"],
        StreamKind::Events => &["peek"],
        _ => &["replies"],
    }
}

/// What a file holds, by what our filters recognise in it.
pub(super) fn guess_kind(input: &[u8]) -> StreamKind {
    let input = &input[..input.len().min(LOOK_LEN)];
    let count = |byte| input.iter().filter(|&&other| other == byte).count();
    let json = pieces(Peek::new(), input, |piece| piece.kind() != ttysieve_peek::Kind::Plain);
    let queries = pieces(QueryScanner::new(), input, |piece| piece.kind() != QueryKind::Passed);
    // A program's styles have the bytes of the reply that reports a style.
    let is_sent = |kind| !matches!(kind, Kind::Typed | Kind::Pasted | Kind::Rendition);
    let replies = pieces(ReplyFilter::new(), input, |piece| is_sent(piece.kind()));
    // No key erases a line, sets a mode or ends a style.
    let draws = ["\x1b[K", "\x1b[?", "\x1b[0m"].iter().any(|mark| input.contains_str(mark));
    if 4 * json > count(b'\n') {
        StreamKind::Events
    } else if 4 * queries > count(0x1b) && queries > replies {
        StreamKind::Queries
    } else if 2 * replies > count(0x1b) {
        StreamKind::Replies
    } else if !draws && 2 * count(b'\n') < count(b'\r') {
        // Enter sends a CR, where a program ends its lines with an LF.
        StreamKind::Keys
    } else {
        StreamKind::Output
    }
}

fn pieces<F: Filter>(
    mut filter: F,
    mut input: &[u8],
    counts: impl Fn(&PieceOf<'_, F>) -> bool,
) -> usize {
    let mut count = 0;
    while let Some(piece) = filter.next(&mut input, Duration::ZERO) {
        count += usize::from(counts(&piece));
    }
    count
}

#[cfg(test)]
mod tests {
    use ttysieve_testkit::Generator;

    use super::*;

    #[test]
    fn each_kind_of_stream_is_told_from_its_bytes() {
        for &kind in StreamKind::ALL.iter().filter(|&&kind| kind != StreamKind::Mixed) {
            assert_eq!(guess_kind(&Generator::new(kind, 1).to_vec(20_000)), kind);
        }
    }

    #[test]
    fn a_shell_that_redraws_its_line_is_not_taken_for_typing() {
        let recording = include_bytes!("../../../fixtures/screens/streams/bash-typed.bin");
        assert_eq!(guess_kind(recording), StreamKind::Output);
    }
}
