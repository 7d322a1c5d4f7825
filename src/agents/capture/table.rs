//! Finds the cells below a telling header, in CSV, TSV and tables that are drawn with bars.

use std::ops::Range;

use bstr::ByteSlice;

use super::assigned::NAME;
use super::vocabulary::is_secret_key;
use crate::agents::shared::json::words;

const DELIMITERS: [&str; 5] = [",", "\t", ";", "|", "│"];
/// Only this much of a row is looked at.
const MAX_ROW_LEN: usize = 8192;
/// A longer header is a sentence.
const MAX_HEADER_WORDS: usize = 4;

/// Follows a text, and the tables that are open in it.
#[derive(Default)]
pub(super) struct Table {
    secret_columns: Vec<Column>,
    /// The row so far.
    row: Vec<u8>,
}

struct Column {
    delimiter: &'static str,
    index: usize,
    /// How many cells its header has.
    width: usize,
}

impl Table {
    /// Takes the next `bytes` of the text, and gives the secret cells in them.
    pub(super) fn secret_cells(&mut self, bytes: &[u8], is_last: bool) -> Vec<Range<usize>> {
        let (mut secrets, mut at) = (Vec::new(), 0);
        for part in bytes.split_inclusive(is_line_end) {
            let old_len = self.row.len();
            self.row.extend(&part[..part.len().min(MAX_ROW_LEN - old_len)]);
            let (row, ends_line) = (&self.row[..], part.last().is_some_and(is_line_end));
            let mut ends_row = ends_line;
            self.secret_columns.retain(|&Column { delimiter, index, width }| {
                if !row.chars().any(char::is_alphanumeric) {
                    // The rule below a header, or the LF of a CR LF.
                    return true;
                }
                let cells = cells(row, delimiter);
                let goes_on =
                    row.len() < MAX_ROW_LEN && is_open(&row[cells[cells.len() - 1].clone()]);
                ends_row &= !goes_on;
                if cells.len() == 1 && (ends_line || is_last) && !goes_on {
                    return false;
                }
                // A delimiter that lacks its quotes moves the cell on.
                let candidates = 1 + cells.len().saturating_sub(width);
                let found = cells.into_iter().skip(index).take(candidates);
                let found = found.map(|cell| content(row, cell)).filter(|cell| cell.end > old_len);
                secrets.extend(
                    found.map(|cell| {
                        at + cell.start.saturating_sub(old_len)..at + cell.end - old_len
                    }),
                );
                true
            });
            if ends_row {
                self.take_header();
                self.row.clear();
            }
            at += part.len();
        }
        secrets.retain(|secret| !secret.is_empty());
        secrets
    }

    /// Adds the row's telling columns, if it is a header. Earlier ones stay, since a row of data
    /// may look like one.
    fn take_header(&mut self) {
        let row = &self.row[..];
        if !NAME.is_match(row) {
            return;
        }
        // Code and sentences have a space after a comma, so a name's own spaces need a capital.
        let is_spaced = row.contains_str(", ") || row.contains_str("; ");
        let is_name = |name: &&[u8]| {
            let is_phrase = name.find_byteset("() ").is_some() && !name[0].is_ascii_uppercase();
            let is_code = name.find_byteset("={}[]<>").is_some() || name.contains_str(": ");
            !(is_code || is_spaced && is_phrase)
        };
        for delimiter in DELIMITERS {
            let names = cells(row, delimiter).into_iter().map(|cell| &row[content(row, cell)]);
            let names: Vec<_> = names.collect();
            // A line's number and a tab make no table.
            let is_header =
                names.iter().filter(|name| name.chars().any(char::is_alphabetic)).count() > 1
                    && names.iter().all(is_name);
            for (index, name) in names.iter().enumerate() {
                let is_known =
                    |column: &Column| (column.delimiter, column.index) == (delimiter, index);
                if is_header
                    && is_secret_key(name)
                    && words(name).len() <= MAX_HEADER_WORDS
                    && !self.secret_columns.iter().any(is_known)
                {
                    self.secret_columns.push(Column { delimiter, index, width: names.len() });
                }
            }
        }
    }
}

/// Some spreadsheets end their rows with a CR alone.
fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// There is at least one.
fn cells(row: &[u8], delimiter: &str) -> Vec<Range<usize>> {
    let (mut cells, mut start) = (Vec::new(), 0);
    for at in row.find_iter(delimiter) {
        if !is_open(&row[start..at]) {
            cells.push(start..at);
            start = at + delimiter.len();
        }
    }
    cells.push(start..row.len());
    cells
}

/// Whether `cell` has opened quotes and not closed them. A quote inside is doubled.
fn is_open(cell: &[u8]) -> bool {
    cell.trim_ascii_start().starts_with(b"\"") && memchr::memchr_iter(b'"', cell).count() % 2 == 1
}

/// `cell` without the blanks and quotes around it.
fn content(row: &[u8], cell: Range<usize>) -> Range<usize> {
    let is_edge = |c: char| c.is_ascii_whitespace() || c == '"';
    let end = cell.start + row[cell.clone()].trim_end_with(is_edge).len();
    end - row[cell.start..end].trim_start_with(is_edge).len()..end
}
