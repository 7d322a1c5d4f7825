//! A screen at one moment, in the JSON shape that phux writes.

mod keys;
mod read;
mod write;

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::keys::Keys;
pub use self::read::SnapshotError;
use crate::{Cursor, Joiner, Line, LineBuf, MAX_LINE_CAP, Match, Matcher, Row, WidthRule, Wrap};

/// The `truncated_reason` of a window that dropped older rows.
const ROW_WINDOW: &str = "row_window";

/// The rows of a screen and of its history, and which of them wrap.
///
/// ```
/// use ttysieve_softwrap::{Matcher, Snapshot};
///
/// let json = br#"{"schema_version":3,"pane":1,"cols":10,"rows":2,"cursor":null,
///     "lines":["the quick","brown fox"],"soft_wrap":{"lines":[0],"scrollback":[]}}"#;
/// let mut snapshot = Snapshot::from_json(json)?;
/// assert!(snapshot.find(&Matcher::literal("quick brown")).is_some());
/// snapshot.unwrap_lines();
/// assert!(snapshot.lines().eq(["the quick brown fox"]));
/// # Ok::<(), ttysieve_softwrap::SnapshotError>(())
/// ```
///
/// It implements serde's `Serialize` and `Deserialize`, for JSON. Keys that it does
/// not know survive a round trip. In a [`Position`](crate::Position), row 0 is the
/// oldest scrollback row, and the viewport follows the scrollback.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    version: u32,
    pane: Value,
    cols: u16,
    rows: u16,
    cursor: Option<Cursor>,
    lines: Vec<KeptRow>,
    scrollback: Vec<KeptRow>,
    /// False if `soft_wrap` was absent, which no row could show if there is none.
    has_soft_wrap: bool,
    truncated: Option<bool>,
    truncated_reason: Option<String>,
    title: Option<String>,
    other: OtherKeys,
    rule: Option<WidthRule>,
    may_lack_start: bool,
}

/// Keys that are only carried, by the object that they stood in.
#[derive(Clone, Debug, Default, PartialEq)]
struct OtherKeys {
    top: Keys,
    cursor: Keys,
    soft_wrap: Keys,
}

#[derive(Clone, Debug, PartialEq)]
struct KeptRow {
    text: String,
    wrap: Wrap,
    trimmed: bool,
    cells: Option<u16>,
}

impl KeptRow {
    fn new(Row { text, wrap, trimmed, cells }: Row<'_>) -> Self {
        Self { text: text.into(), wrap, trimmed, cells }
    }

    fn trimmed(text: String, wrap: Wrap) -> Self {
        Self { text, wrap, trimmed: true, cells: None }
    }

    fn painted(&self) -> &str {
        if self.trimmed { &self.text } else { self.text.trim_end() }
    }
}

impl Snapshot {
    /// The version that is written, and the highest that is read.
    pub const SCHEMA_VERSION: u32 = 3;
    /// The most `cols` that are read.
    pub const MAX_COLS: u16 = 10_000;
    /// The most `rows`, and entries of `lines`, that are read.
    pub const MAX_ROWS: u16 = 10_000;
    /// The most entries of `scrollback` that are read.
    pub const MAX_SCROLLBACK: usize = 1_000_000;
    /// The most cells in wrapped rows that are read, which bounds their padding.
    pub const MAX_WRAPPED_CELLS: usize = 1 << 27;
    /// The most bytes that [`from_json`](Self::from_json) reads: 64 MiB.
    pub const MAX_JSON_LEN: usize = 64 << 20;
    /// The rows in a tail window for which no size is given.
    pub const DEFAULT_TAIL: usize = 80;
    /// The most rows in a tail window.
    pub const MAX_TAIL: usize = 10_000;

    /// A screen of this size with no rows, cursor or title yet, in pane 0.
    pub fn new(cols: u16, rows: u16) -> Self {
        Self {
            version: Self::SCHEMA_VERSION,
            pane: 0.into(),
            cols,
            rows,
            cursor: None,
            lines: Vec::new(),
            scrollback: Vec::new(),
            has_soft_wrap: true,
            truncated: Some(false),
            truncated_reason: None,
            title: None,
            other: OtherKeys::default(),
            rule: None,
            may_lack_start: false,
        }
    }

    /// Adds a row at the bottom of the viewport. An [exact](Row::exact) row is
    /// joined exactly, though it is shown and written trimmed.
    pub fn push_line(&mut self, row: Row<'_>) {
        self.lines.push(KeptRow::new(row));
    }

    /// Adds the newest row of the history.
    pub fn push_scrollback(&mut self, row: Row<'_>) {
        self.scrollback.push(KeptRow::new(row));
    }

    /// Sets the pane's number.
    #[must_use]
    pub fn with_pane(mut self, pane: u32) -> Self {
        self.pane = pane.into();
        self
    }

    /// Sets the cursor.
    #[must_use]
    pub fn with_cursor(mut self, cursor: Option<Cursor>) -> Self {
        self.cursor = cursor;
        self
    }

    /// Sets the OSC 0 or 2 title.
    #[must_use]
    pub fn with_title(mut self, title: Option<String>) -> Self {
        self.other.top.take("title");
        self.title = title;
        self
    }

    /// Sets a key that has no method of its own here, such as `cells` or `folder`. Any other
    /// key, or a value that JSON cannot hold, changes nothing.
    #[must_use]
    pub fn with_key(mut self, key: &str, value: &impl Serialize) -> Self {
        match serde_json::value::to_raw_value(value) {
            Ok(json) if !write::OWN_KEYS.contains(&key) => self.other.top.set(key, json),
            _ => {}
        }
        self
    }

    /// The value of such a key, if it is there and is a `T`.
    pub fn key<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        serde_json::from_str(self.other.top.get(key)?.get()).ok()
    }

    /// Sets how trimmed rows are measured, as [`Joiner::with_width_rule`] does.
    /// This is not part of the JSON.
    #[must_use]
    pub fn with_width_rule(mut self, rule: WidthRule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// The pane's number, or `None` if the JSON named it with a string.
    pub fn pane(&self) -> Option<u64> {
        self.pane.as_u64()
    }

    /// The screen's width.
    pub fn cols(&self) -> u16 {
        self.cols
    }

    /// The screen's height.
    pub fn rows(&self) -> u16 {
        self.rows
    }

    /// The cursor. It is a cell of the screen, even after unwrapping.
    pub fn cursor(&self) -> Option<Cursor> {
        self.cursor
    }

    /// The OSC 0 or 2 title.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The viewport's rows, trimmed, from the top.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.lines.iter().map(KeptRow::painted)
    }

    /// The history's rows, trimmed, oldest first.
    pub fn scrollback(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.scrollback.iter().map(KeptRow::painted)
    }

    /// The history's rows and then the viewport's, ready for a [`Joiner`].
    pub fn all_rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        self.scrollback.iter().chain(&self.lines).map(|row| Row {
            text: &row.text,
            wrap: row.wrap,
            trimmed: row.trimmed,
            cells: row.cells,
        })
    }

    /// Whether it says of every row if it wraps. That none does is an answer.
    pub fn knows_wraps(&self) -> bool {
        self.has_soft_wrap && self.all_rows().all(|row| row.wrap != Wrap::Unknown)
    }

    /// Whether the window asked for dropped older rows.
    pub fn is_truncated(&self) -> bool {
        self.truncated == Some(true)
    }

    /// Why it is truncated: `row_window`, unless another program said otherwise.
    pub fn truncated_reason(&self) -> Option<&str> {
        self.truncated_reason.as_deref()
    }

    /// Keeps the last `rows` rows of the history, and so none for 0. Dropping
    /// any marks the snapshot as truncated.
    pub fn keep_scrollback(&mut self, rows: usize) {
        let dropped = self.scrollback.len().saturating_sub(rows);
        let last_dropped = self.scrollback.drain(..dropped).next_back();
        if let Some(row) = last_dropped {
            self.mark_truncated();
            self.may_lack_start = row.wrap != Wrap::Ends;
        }
    }

    /// Keeps the last `rows` rows, or all for 0, and at most [`Self::MAX_TAIL`].
    /// It clips only history: the viewport counts, but is always kept whole.
    pub fn keep_tail(&mut self, rows: usize) {
        let rows = if rows == 0 { Self::MAX_TAIL } else { rows.min(Self::MAX_TAIL) };
        self.keep_scrollback(rows.saturating_sub(self.lines.len()));
    }

    /// Says that a window dropped older rows before they reached this snapshot.
    pub fn mark_truncated(&mut self) {
        self.other.top.take("truncated");
        self.other.top.take("truncated_reason");
        self.truncated = Some(true);
        self.truncated_reason = Some(ROW_WINDOW.into());
        self.may_lack_start = true;
    }

    /// Replaces rows by logical lines, each in the array where it ends. Nothing
    /// wraps afterwards, so doing it twice changes nothing. With wraps
    /// [unknown](Self::knows_wraps), the rows stay as they are.
    pub fn unwrap_lines(&mut self) {
        if !self.knows_wraps() {
            return;
        }
        let (mut scrollback, mut lines) = (Vec::new(), Vec::new());
        self.find_map_line(|line| {
            let in_history = line.rows().end <= self.scrollback.len();
            let rows = if in_history { &mut scrollback } else { &mut lines };
            rows.push(KeptRow::trimmed(line.text().into(), Wrap::Ends));
            None::<()>
        });
        (self.scrollback, self.lines) = (scrollback, lines);
    }

    /// The logical lines of the history and the viewport. A row of unknown
    /// wrap is a line as painted, with [`End::Unknown`](crate::End::Unknown).
    pub fn logical_lines(&self) -> Vec<LineBuf> {
        let mut lines = Vec::new();
        self.find_map_line(|line| {
            lines.push(line.to_buf());
            None::<()>
        });
        lines
    }

    /// The first match in its logical lines. Lines that `matcher` was pushed
    /// before play no part.
    pub fn find(&self, matcher: &Matcher) -> Option<Match> {
        let mut matcher = matcher.clone();
        matcher.reset();
        self.find_map_line(|line| matcher.push(line))
    }

    fn find_map_line<T>(&self, mut visit: impl FnMut(Line<'_>) -> Option<T>) -> Option<T> {
        let mut joiner = Joiner::new(self.cols).with_line_cap(MAX_LINE_CAP);
        if let Some(rule) = self.rule {
            joiner = joiner.with_width_rule(rule);
        }
        if self.may_lack_start {
            joiner.reset();
        }
        let mut visit = |line: Line<'_>| visit(self.with_blanks_to_cursor(line));
        let found = self.all_rows().find_map(|row| joiner.push(row).find_map(&mut visit));
        found.or_else(|| joiner.finish().and_then(visit))
    }

    /// The cursor tells how many spaces were trimmed from the end of a prompt.
    fn with_blanks_to_cursor<'a>(&self, mut line: Line<'a>) -> Line<'a> {
        let last_row = |y: u16| self.scrollback.len() + usize::from(y) + 1 == line.rows().end;
        if let Some(Cursor { x, .. }) = self.cursor.filter(|cursor| last_row(cursor.y)) {
            line.facts.blanks = line.blanks_to(x.into()).or(line.facts.blanks);
        }
        line
    }
}
