//! The laws, as checks that the property tests and the fuzz targets share.

pub mod bytes;
// The emulator does not build for wasm.
#[cfg(not(target_family = "wasm"))]
pub mod emulator;
pub mod rows;
pub mod snapshot;
mod twin;

use std::time::Duration;

use ttysieve_softwrap::{End, Filter, Kind, Line, LineBuf, Part, Piece};
use ttysieve_testkit::{Chunking, Laws};

/// A piece, with all that is known of its line.
pub type Seen = (Kind, Option<LineBuf>);

/// The laws that every filter obeys, as they apply to a tap.
pub fn common_laws() -> Laws {
    // After a reset, the first line says that it may lack its start.
    Laws::new().with_tap(true).with_details(true).with_memory_after_reset(true)
}

/// The pieces that either filter gives for `stream` in these chunks.
pub fn run<F>(filter: &mut F, stream: &[u8], chunking: &Chunking) -> Vec<Seen>
where
    F: for<'a> Filter<Kind = Kind, Detail<'a> = Option<Line<'a>>> + 'static,
{
    let mut seen = Vec::new();
    chunking.chunks(stream).for_each(|chunk| feed(filter, chunk, &mut seen));
    finish(filter, &mut seen);
    seen
}

/// Feeds a chunk to either filter, and checks each piece by itself.
pub fn feed<F>(filter: &mut F, mut chunk: &[u8], seen: &mut Vec<Seen>)
where
    F: for<'a> Filter<Kind = Kind, Detail<'a> = Option<Line<'a>>> + 'static,
{
    while let Some(piece) = filter.next(&mut chunk, Duration::ZERO) {
        seen.push(check_piece(piece));
    }
    assert!(chunk.is_empty());
    assert!(filter.deadline().is_none() && filter.expire(Duration::MAX).is_none());
}

/// Ends the stream, and checks each piece by itself.
pub fn finish<F>(filter: &mut F, seen: &mut Vec<Seen>)
where
    F: for<'a> Filter<Kind = Kind, Detail<'a> = Option<Line<'a>>> + 'static,
{
    while let Some(piece) = filter.finish() {
        seen.push(check_piece(piece));
    }
}

fn check_piece(piece: Piece<'_, Kind, Option<Line<'_>>>) -> Seen {
    let Some(line) = piece.detail() else {
        assert!(matches!(piece.kind(), Kind::NeedsEmulator(_)) && piece.output().is_empty());
        return (piece.kind(), None);
    };
    assert_eq!(piece.output(), [line.text().as_bytes(), b"\n"].concat());
    assert_eq!(piece.kind() == Kind::Line, line.is_reliable());
    assert_eq!(piece.part() == Part::CutOff, matches!(line.end(), End::Cap | End::Open));
    assert!(!line.text().contains(|c: char| c.is_control() && c != '\t'), "{line:?} is live");
    check_line(line);
    (piece.kind(), Some(line.to_buf()))
}

/// Seams lie in order between characters, and positions follow them.
pub fn check_line(line: Line<'_>) {
    let offsets: Vec<_> = line.seams().iter().map(|seam| seam.offset()).collect();
    assert!(offsets.is_sorted() && offsets.iter().all(|&at| line.text().is_char_boundary(at)));
    assert_eq!(line.position(usize::MAX).row + 1, line.rows().end, "{line:?}");
}

/// The text of each line.
pub fn texts(seen: &[Seen]) -> Vec<&str> {
    seen.iter().filter_map(|(_, line)| Some(line.as_ref()?.text())).collect()
}

/// A cap breaks lines and says so, and changes nothing else.
pub fn check_cap(capped: &[Seen], cap: usize, uncapped: &[&str]) {
    let (mut lines, mut open) = (Vec::new(), String::new());
    for line in capped.iter().filter_map(|(_, line)| line.as_ref()).map(LineBuf::as_line) {
        assert!(line.text().len() <= cap && line.seams().len() <= cap, "{line:?} passes {cap}");
        open.push_str(line.text());
        if line.end() != End::Cap {
            lines.push(std::mem::take(&mut open).trim_end_matches(' ').to_owned());
        }
    }
    assert_eq!(lines, uncapped);
}

/// `lines` without the empty ones at the end.
pub fn shown(lines: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut lines: Vec<String> = lines.into_iter().map(Into::into).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}
