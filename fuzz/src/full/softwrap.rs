//! The targets for softwrap.

use ttysieve_softwrap::{LineBuf, Matcher, Unwrapper};
use ttysieve_softwrap_laws as laws;

use super::Case;
use crate::{Target, is_explosive};

pub(crate) const TARGETS: &[(&str, Target)] = &[
    ("softwrap_bytes", softwrap_bytes),
    ("softwrap_rows", softwrap_rows),
    ("softwrap_emulator", softwrap_emulator),
    ("snapshot_json", snapshot_json),
    ("regex", regex_matching),
];

/// Mostly narrow, so that short input wraps. 0 gives the recordings' 40 columns.
fn cols(choice: u8) -> u16 {
    match choice {
        0 => 40,
        1..192 => (choice % 16 + 1).into(),
        _ => (choice - 175).into(),
    }
}

/// The byte filter obeys the laws, with a cap, with guessing and across a resize.
fn softwrap_bytes(data: &[u8]) {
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
fn softwrap_rows(data: &[u8]) {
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
fn softwrap_emulator(data: &[u8]) {
    let Case { stream, options: [width, ..], .. } = Case::new(data);
    if !is_explosive(stream) {
        laws::emulator::check(stream, cols(width).max(2));
    }
}

/// JSON is refused, or it survives a round trip, unwrapping and a window.
fn snapshot_json(data: &[u8]) {
    laws::snapshot::check(data, data.len() % 16);
}

/// The first line is a pattern, and the rest is output. On a line that never wrapped,
/// the matcher misses nothing that the regex crate finds. On any line its match lies inside.
fn regex_matching(data: &[u8]) {
    let Case { stream, options: [width, flags, ..], chunking, .. } = Case::new(data);
    let Some(end) = stream.iter().take(40).position(|&byte| byte == b'\n') else { return };
    let (pattern, stream) = (String::from_utf8_lossy(&stream[..end]), &stream[end + 1..]);
    // A large pattern takes long to build, and shows nothing more.
    let plain = regex::RegexBuilder::new(&pattern).multi_line(true).size_limit(1 << 16).build();
    let (Ok(plain), false) = (plain, is_explosive(stream)) else { return };
    let is_loose = flags & 1 == 1;
    let alone = Matcher::regex(&pattern).expect("a small, valid pattern").with_loose(is_loose);
    let mut following = alone.clone();
    let seen = laws::run(&mut Unwrapper::new(cols(width)), stream, &chunking);
    for line in seen.iter().filter_map(|(_, line)| line.as_ref()).map(LineBuf::as_line) {
        let found = alone.find(line);
        for found in found.iter().chain(&following.push(line)) {
            assert!(found.line().get(found.range()).is_some(), "{found:?}");
        }
        if !is_loose && line.seams().is_empty() && plain.is_match(line.text()) {
            assert!(found.is_some(), "{pattern:?} was missed in {line:?}");
        }
    }
}
