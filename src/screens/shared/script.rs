//! Takes the lines that script(1) adds out of the output that it saved.
//!
//! ```text
//! Script started on 2026-12-01 10:00:00+00:00 [TERM="xterm" COLUMNS="80" LINES="24"]
//! the output
//! Script done on 2026-12-01 10:00:09+00:00 [COMMAND_EXIT_CODE="0"]
//! ```
//!
//! They went through no terminal, so unlike the output's lines they end in an LF alone.

use std::mem::take;

use bstr::ByteSlice;

use crate::common::saved::RecordedSize;

const HEADER: &[u8] = b"Script started on ";

/// How its lines start. A file that was appended to has more headers, and the BSDs name the command.
const OWN_LINES: [&[u8]; 4] = [HEADER, b"Script done on ", b"Command: ", b"Command exit status: "];

/// The last line has this field in every language.
const EXIT_FIELD: &str = " [COMMAND_EXIT_CODE=\"";

/// A longer line is not one of them.
const MAX_LINE_LEN: usize = 256 * 1024;

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
enum Position {
    #[default]
    Start,
    LineStart,
    InLine,
    NoScript,
}

#[derive(Debug, Default)]
pub(super) struct Script {
    position: Position,
    /// The start of a line that may be its own.
    held: Vec<u8>,
    /// An LF without a CR is held too, as one comes before the last line.
    holds_line_feed: bool,
    /// The byte that came last.
    last: u8,
    /// The header ended in CR LF, so the file's line ends were converted and tell nothing.
    is_converted: bool,
    pub(super) has_header: bool,
    /// The size in the header.
    pub(super) size: Option<RecordedSize>,
}

impl Script {
    /// Whether an input that starts so may be such a file.
    pub(super) fn may_start(start: &[u8]) -> bool {
        let mut script = Self::default();
        script.push(start, &mut Vec::new());
        !start.is_empty() && script.position != Position::NoScript
    }

    /// Whether a header may still come.
    pub(super) fn is_at_start(&self) -> bool {
        self.position == Position::Start
    }

    pub(super) fn is_holding(&self) -> bool {
        !self.held.is_empty() || self.holds_line_feed
    }

    /// Adds the program's part of `bytes` to `out`.
    pub(super) fn push(&mut self, mut bytes: &[u8], out: &mut Vec<u8>) {
        while self.position != Position::NoScript && !bytes.is_empty() {
            let part;
            (part, bytes) = bytes.split_at(bytes.find_byte(b'\n').map_or(bytes.len(), |at| at + 1));
            self.held.extend_from_slice(part);
            let ends_bare = match part {
                [.., before, b'\n'] => *before != b'\r',
                _ => part == b"\n" && self.last != b'\r',
            };
            self.last = part[part.len() - 1];
            self.judge(ends_bare, out);
        }
        out.extend_from_slice(bytes);
    }

    /// Gives up what it holds, since the input has paused or ended.
    pub(super) fn flush(&mut self, out: &mut Vec<u8>) {
        out.extend(take(&mut self.holds_line_feed).then_some(b'\n'));
        self.position = match (self.position, self.held.last()) {
            (position, None) => position,
            (Position::Start, _) => Position::NoScript,
            (_, Some(b'\n')) => Position::LineStart,
            _ => Position::InLine,
        };
        out.append(&mut self.held);
    }

    /// As [`flush`](Self::flush), at the end. The last line may have lost its LF.
    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        if self.has_header && self.held.contains_str(EXIT_FIELD) {
            self.push(b"\n", out);
        }
        self.flush(out);
    }

    fn judge(&mut self, ends_bare: bool, out: &mut Vec<u8>) {
        let line = &self.held[..];
        let agrees = |start: &&[u8]| line.starts_with(start) || start.starts_with(line);
        let may_be_own = line.len() < MAX_LINE_LEN
            && match self.position {
                // The header's words are translated, and its fields are not.
                Position::Start => {
                    agrees(&HEADER) || line.ends_with(b"]\n") && size_in(line).is_some()
                }
                Position::LineStart => {
                    let may_be_last = !line.ends_with(b"\n") || line.contains_str(EXIT_FIELD);
                    OWN_LINES.iter().any(agrees) || self.holds_line_feed && may_be_last
                }
                _ => false,
            };
        // The command in a header may have line breaks.
        let is_open = !line.ends_with(b"\n")
            || ends_bare && line.contains_str(" [COMMAND=\"") && !line.ends_with(b"]\n");
        if may_be_own && is_open {
            return;
        }
        self.is_converted |= may_be_own && self.position == Position::Start && !ends_bare;
        if may_be_own && (ends_bare || self.is_converted) {
            self.has_header = true;
            self.size = self.size.or_else(|| size_in(line));
            (self.position, self.holds_line_feed) = (Position::LineStart, false);
            return self.held.clear();
        }
        self.flush(out);
        if self.position == Position::LineStart && (ends_bare || self.is_converted) {
            self.holds_line_feed = out.pop().is_some();
        }
    }
}

fn size_in(header: &[u8]) -> Option<RecordedSize> {
    let field = |name: &str| {
        let (_, rest) = header.rsplit_once_str(name)?;
        rest.split_once_str("\"")?.0.to_str().ok()?.parse().ok().filter(|&count| count > 0)
    };
    Some(RecordedSize { cols: field(" COLUMNS=\"")?, rows: field(" LINES=\"")? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_lines_go_at_any_split() {
        let header = "Script started on 1 [COMMAND=\"a\nb\" COLUMNS=\"9\" LINES=\"3\"]\n";
        let footer = "\nScript done on 2 [COMMAND_EXIT_CODE=\"0\"]\n";
        let bsd =
            "Script started on Tue\nCommand: ls\nx\nCommand exit status: 0\nScript done on T\n";
        for output in ["", "$ ", "a\r\n", "a\n\nb\r\nScript done on 3\r\nScr"] {
            let twice = [header, output, footer].concat().repeat(2);
            for (file, wanted) in [(&*twice, &*output.repeat(2)), (output, output), (bsd, "x")] {
                for len in 1..=file.len() {
                    let (mut script, mut out) = (Script::default(), Vec::new());
                    file.as_bytes().chunks(len).for_each(|chunk| script.push(chunk, &mut out));
                    script.flush(&mut out);
                    assert_eq!(out.as_bstr(), wanted, "{file:?} by {len}");
                    assert_eq!(script.size.is_some(), file == twice);
                }
            }
        }
    }

    #[test]
    fn translated_and_converted_lines_go_too() {
        let german = "Skript gestartet auf 1 [TERM=\"xterm\" COLUMNS=\"9\" LINES=\"3\"]\n\
            a\nb\r\n\nSkript beendet auf 2 [COMMAND_EXIT_CODE=\"0\"]\n";
        let converted = "Script started on 1\r\na\r\nScript done on 2\r\n";
        for (file, wanted) in
            [(german, "a\nb\r\n"), (german.trim_end(), "a\nb\r\n"), (converted, "a\r")]
        {
            let (mut script, mut out) = (Script::default(), Vec::new());
            script.push(file.as_bytes(), &mut out);
            script.finish(&mut out);
            assert_eq!(out.as_bstr(), wanted);
        }
    }
}
