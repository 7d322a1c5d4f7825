//! The targets for softwrap.

#[path = "../../crates/softwrap/tests/suite/laws.rs"]
mod laws;

use crate::{Case, Target};

pub(crate) const TARGETS: &[(&str, Target)] = &[
    ("softwrap_bytes", softwrap_bytes),
    ("softwrap_rows", softwrap_rows),
    ("softwrap_emulator", softwrap_emulator),
    ("snapshot_json", snapshot_json),
];

/// Mostly narrow, so that short input wraps. 0 gives the recordings' 40 columns.
fn cols(choice: u8) -> u16 {
    match choice {
        0 => 40,
        1..192 => (choice % 16 + 1).into(),
        _ => (choice - 175).into(),
    }
}

/// Whether `stream` could make so much text that a run would be slow. Big counts
/// still reach the limits, one at a time in short streams.
fn is_explosive(stream: &[u8]) -> bool {
    let big_counts = stream
        .split(|&byte| byte == 0x1b)
        .filter_map(|sequence| {
            let params = sequence.strip_prefix(b"[")?;
            let len = params.iter().position(|byte| matches!(byte, b'@'..=b'~'))?;
            let digits = params[..len].iter().filter(|byte| byte.is_ascii_digit()).count();
            (digits > 1 && b"bBeE".contains(&params[len])).then_some(())
        })
        .count();
    big_counts > usize::from(stream.len() <= 32)
}

/// The byte filter obeys the laws, with a cap, with guessing and across a resize.
pub fn softwrap_bytes(data: &[u8]) {
    let Case { stream, options: [width, flags, cap, resize, ..], chunking, .. } = Case::new(data);
    let settings = laws::bytes::Settings {
        cols: cols(width),
        strict_line_feed: flags & 1 == 1,
        cap: 4 + usize::from(cap),
        resize: cols(resize),
    };
    if !is_explosive(stream) {
        laws::bytes::check(stream, settings, &chunking);
    }
}

/// The row joiner obeys the laws, and the matcher finds what it joined.
pub fn softwrap_rows(data: &[u8]) {
    let Case { stream, options: [width, flags, cap, wraps, ..], chunking, .. } = Case::new(data);
    let settings = laws::rows::Settings {
        cols: cols(width),
        wraps: (flags & 1 == 1).then_some(wraps),
        trimmed: flags & 2 == 0,
        cap: 4 + usize::from(cap),
    };
    laws::rows::check(stream, settings, &chunking);
}

/// The byte filter agrees with alacritty_terminal on streams that it claims.
pub fn softwrap_emulator(data: &[u8]) {
    let Case { stream, options: [width, ..], .. } = Case::new(data);
    if !is_explosive(stream) {
        laws::emulator::check(stream, cols(width).max(2));
    }
}

/// JSON is refused, or it survives a round trip, unwrapping and a window.
pub fn snapshot_json(data: &[u8]) {
    laws::snapshot::check(data, data.len() % 16);
}
