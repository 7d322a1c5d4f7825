//! Tells what a user's recording holds, so that only the rows that fit it run.

use std::fmt;
use std::time::Duration;

use regex::bytes::Regex;
use ttysieve_core::Filter;
use ttysieve_peek::{Kind, Peek};

/// What most of a recording is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Stream {
    /// An agent's JSON events.
    Events,
    /// JSON lines that are no agent's events.
    Json,
    /// A program's output, with escape sequences.
    Output,
    /// Text with no escape sequence, which could be printed or pasted.
    Text,
    /// Keys and replies, as a terminal sends them.
    Keyboard,
    /// Cursor reports and DA1 replies, and little else.
    Storm,
    /// None of those.
    Binary,
}

impl Stream {
    /// What a program might print.
    pub const PRINTED: &'static [Self] = &[Self::Output, Self::Text];

    /// Judges `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        let matched = |pattern: &str| -> usize {
            let pattern = Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern");
            pattern.find_iter(bytes).map(|found| found.len()).sum()
        };
        let invalid: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
        let (events, json) = json_lens(bytes);
        let escapes = matched(r"\x1b");
        if invalid + matched(r"\x00") > bytes.len() / 5 {
            Self::Binary
        } else if events + json > bytes.len() / 2 {
            if events >= json { Self::Events } else { Self::Json }
        } else if escapes == 0 {
            Self::Text
        } else if matched(r"\x1b\[(\d+;\d+R|\?[\d;]*c)") > bytes.len() / 10 * 9 {
            Self::Storm
        } else if matched(DRAWING) > escapes / 2 {
            Self::Output
        } else {
            Self::Keyboard
        }
    }
}

/// Sequences that programs send all the time, and terminals hardly ever: colours,
/// erasures, modes, moves to a cell other than the first row's, titles and links.
const DRAWING: &str = r"\x1b(\[[\d;:]*[mKJG]|\[\?[\d;]+[hl]|\[([2-9]|\d\d+);\d+H|\][028];)";

/// How many bytes are in events, and how many in other JSON lines.
fn json_lens(mut bytes: &[u8]) -> (usize, usize) {
    let (mut peek, mut events, mut json) = (Peek::new(), 0, 0);
    let mut count = |kind: Kind, len: usize| match kind {
        Kind::Event => events += len,
        Kind::Json => json += len,
        _ => {}
    };
    while let Some(piece) = peek.next(&mut bytes, Duration::ZERO) {
        count(piece.kind(), piece.source().len());
    }
    while let Some(piece) = peek.finish() {
        count(piece.kind(), piece.source().len());
    }
    (events, json)
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Events => "an agent's events",
            Self::Json => "JSON lines that are no agent's events",
            Self::Output => "a program's output",
            Self::Text => "text with no escape sequence",
            Self::Keyboard => "keys and replies from a terminal",
            Self::Storm => "cursor reports and DA1 replies",
            Self::Binary => {
                "binary data (if it is compressed or UTF-16, convert it to plain UTF-8)"
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{inputs, rows};

    #[test]
    fn each_row_fits_its_own_inputs() {
        for row in rows::all() {
            for input in (row.inputs)() {
                let stream = Stream::of(&input.bytes[..input.bytes.len().min(200_000)]);
                assert!(row.fits.contains(&stream), "{}: {} is {stream}", row.name, input.kind);
            }
        }
    }

    #[test]
    fn no_row_fits_what_no_terminal_carries() {
        let text = String::from_utf8(inputs::read("index.jsonl")).unwrap();
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut noise = vec![0; 10_000];
        fastrand::Rng::with_seed(1).fill(&mut noise);
        for bytes in [utf16, noise] {
            assert!(rows::all().all(|row| !row.fits.contains(&Stream::of(&bytes))));
        }
    }
}
