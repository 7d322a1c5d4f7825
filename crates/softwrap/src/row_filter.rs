//! The row joiner, fed as a byte stream.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use crate::{Filter, Joiner, Kind, Line, PieceOf, Row, Wrap};

/// Joins rows that arrive as text, one to a line, as `tmux capture-pane` prints
/// them.
///
/// ```
/// use std::time::Duration;
/// use ttysieve_softwrap::{Filter, Joiner, RowFilter};
///
/// let mut filter = RowFilter::new(Joiner::new(10)).with_wrapped_rows([0]);
/// let mut out = Vec::new();
/// for chunk in ["the qui", "ck\nbrown fox\n"] {
///     filter.filter_into(chunk.as_bytes(), Duration::ZERO, &mut out);
/// }
/// filter.finish_into(&mut out);
/// assert_eq!(out, b"the quick brown fox\n");
/// ```
///
/// A row ends at LF or CRLF. Invalid UTF-8 becomes U+FFFD. A byte-order mark and
/// controls other than tab are dropped, so capture without escape sequences.
/// Unless told otherwise, it takes rows to be trimmed and their wraps unknown.
#[derive(Clone, Debug)]
pub struct RowFilter {
    joiner: Joiner,
    wraps: Wraps,
    trimmed: bool,
    /// The start of a row whose end has not come.
    partial: Vec<u8>,
    /// The wrap of a row that was too long to hold, once part of it has gone on.
    overlong: Option<Wrap>,
    cleaned: String,
    row: usize,
    given: usize,
}

#[derive(Clone, Debug)]
enum Wraps {
    Unknown,
    /// Ascending row numbers.
    Listed(Vec<usize>),
    TmuxFlags,
}

impl RowFilter {
    /// The most bytes held for one row. A longer one goes on in parts, joined
    /// exactly, each of which counts as a row in positions.
    pub const MAX_ROW_LEN: usize = 1 << 18;

    /// A filter that feeds `joiner`, with its width and other settings.
    pub fn new(joiner: Joiner) -> Self {
        Self {
            joiner,
            wraps: Wraps::Unknown,
            trimmed: true,
            partial: Vec::new(),
            overlong: None,
            cleaned: String::new(),
            row: 0,
            given: 0,
        }
    }

    /// Says which rows of the stream continue, counting from 0. All others end.
    #[must_use]
    pub fn with_wrapped_rows(mut self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut rows: Vec<usize> = rows.into_iter().collect();
        rows.sort_unstable();
        self.wraps = Wraps::Listed(rows);
        self
    }

    /// Reads the output of `tmux capture-pane -F`: each row starts with its
    /// flags and a space, and the flag `W` means that it continues.
    #[must_use]
    pub fn with_tmux_flags(mut self) -> Self {
        self.wraps = Wraps::TmuxFlags;
        self
    }

    /// Says whether rows lost their trailing spaces. The default is true.
    #[must_use]
    pub fn with_trimmed_rows(mut self, trimmed: bool) -> Self {
        self.trimmed = trimmed;
        self
    }

    /// Changes the width for the rows that follow.
    pub fn set_cols(&mut self, cols: u16) {
        self.joiner.set_cols(cols);
    }

    /// The whole rows that wait for the rest of their line, joined.
    pub fn unfinished(&self) -> Option<Line<'_>> {
        self.joiner.unfinished()
    }

    /// Takes the next row from `input`, or as much of it as there is.
    fn take_row(&mut self, input: &mut &[u8]) {
        let room = Self::MAX_ROW_LEN - self.partial.len();
        let newline = memchr::memchr(b'\n', &input[..input.len().min(room + 1)]);
        let (bytes, rest) = input.split_at(newline.unwrap_or(room.min(input.len())));
        *input = &rest[usize::from(newline.is_some())..];
        if newline.is_some() && self.partial.is_empty() {
            return self.join(bytes, true);
        }
        self.partial.extend_from_slice(bytes);
        if newline.is_some() {
            self.join_partial(self.partial.len(), true);
        } else if !rest.is_empty() {
            // The last character may be incomplete, so it stays.
            let last = self.partial.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80);
            self.join_partial(self.partial.len() - last.map_or(0, |last| last + 1), false);
        }
    }

    fn join_partial(&mut self, len: usize, is_whole: bool) {
        let mut partial = core::mem::take(&mut self.partial);
        self.join(&partial[..len], is_whole);
        partial.drain(..len);
        self.partial = partial;
    }

    fn join(&mut self, bytes: &[u8], is_whole: bool) {
        let bom = bytes.strip_prefix("\u{feff}".as_bytes());
        let bytes = bom.filter(|_| self.row == 0 && self.overlong.is_none()).unwrap_or(bytes);
        let (wrap, bytes) = match (self.overlong.take(), &self.wraps) {
            (Some(wrap), _) => (wrap, bytes),
            (None, Wraps::Unknown) => (Wrap::Unknown, bytes),
            (None, Wraps::Listed(rows)) => (rows.binary_search(&self.row).is_ok().into(), bytes),
            (None, Wraps::TmuxFlags) => split_flags(bytes),
        };
        let text = clean(bytes, &mut self.cleaned);
        if is_whole {
            self.joiner.enqueue(Row { text, wrap, trimmed: self.trimmed, cells: None }, true);
            self.row = self.row.saturating_add(1);
        } else {
            self.joiner.enqueue(Row::exact(text, Wrap::Continues), true);
            self.overlong = Some(wrap);
        }
    }

    /// Whether a finished line waits to be given out.
    fn has_line(&mut self) -> bool {
        if self.given == self.joiner.queued() {
            self.joiner.forget_finished();
            self.given = 0;
        }
        self.joiner.queued() > 0
    }

    fn give(&mut self) -> Option<PieceOf<'_, Self>> {
        let piece = self.joiner.queued_piece(self.given)?;
        self.given += 1;
        Some(piece)
    }
}

/// A row with no flags before it is all text, and its wrap is unknown.
fn split_flags(row: &[u8]) -> (Wrap, &[u8]) {
    let len = row.iter().take_while(|&&byte| byte == b'-' || byte.is_ascii_uppercase()).count();
    match row.split_at(len) {
        (flags @ [_, ..], [b' ', text @ ..] | text @ ([] | [b'\r'])) => {
            (flags.contains(&b'W').into(), text)
        }
        _ => (Wrap::Unknown, row),
    }
}

/// `bytes` as text without controls, copied to `buffer` only if that changes it.
fn clean<'a>(bytes: &'a [u8], buffer: &'a mut String) -> &'a str {
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let is_dropped = |c: char| c.is_control() && c != '\t';
    let is_clean = |text: &&str| crate::width::is_plain(bytes) || !text.contains(is_dropped);
    if let Some(text) = core::str::from_utf8(bytes).ok().filter(is_clean) {
        return text;
    }
    buffer.clear();
    for chunk in bytes.utf8_chunks() {
        buffer.extend(chunk.valid().split(is_dropped));
        if !chunk.invalid().is_empty() {
            buffer.push(char::REPLACEMENT_CHARACTER);
        }
    }
    buffer
}

impl Filter for RowFilter {
    type Kind = Kind;
    /// The line. It is always there.
    type Detail<'a> = Option<Line<'a>>;

    fn next<'a, 'i: 'a>(
        &'a mut self,
        input: &mut &'i [u8],
        _now: Duration,
    ) -> Option<PieceOf<'a, Self>> {
        while !self.has_line() && !input.is_empty() {
            self.take_row(input);
        }
        self.give()
    }

    fn deadline(&self) -> Option<Duration> {
        None
    }

    fn expire(&mut self, _now: Duration) -> Option<PieceOf<'_, Self>> {
        None
    }

    fn finish(&mut self) -> Option<PieceOf<'_, Self>> {
        if !self.has_line() {
            if !self.partial.is_empty() || self.overlong.is_some() {
                self.join_partial(self.partial.len(), true);
            }
            self.joiner.end_screen();
            self.row = 0;
        }
        self.give()
    }

    fn reset(&mut self) {
        self.joiner.reset();
        self.partial.clear();
        (self.overlong, self.row, self.given) = (None, 0, 0);
    }
}
