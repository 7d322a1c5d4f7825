//! Rows in, logical lines out.

mod queue;

use alloc::string::String;
use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::ops::Range;

use crate::line::{Facts, Text, clamp_seams, floor_boundary, trimmed_len};
use crate::width::{Ruler, is_plain, undisputed_width};
use crate::{
    DEFAULT_LINE_CAP, End, Line, MAX_LINE_CAP, MIN_LINE_CAP, Position, Row, Seam, SeamKind,
    WidthRule, Wrap,
};

const SPACES: &str = "                                                                ";

/// Joins screen rows into the lines that were written.
///
/// ```
/// use ttysieve_softwrap::{Joiner, Row, SeamKind, Wrap};
///
/// let mut joiner = Joiner::new(10);
/// assert_eq!(joiner.push(Row::trimmed("the quick", Wrap::Continues)).count(), 0);
/// let line = joiner.push(Row::trimmed("brown fox", Wrap::Ends)).next().unwrap();
/// assert_eq!(line.text(), "the quick brown fox");
/// assert_eq!(line.seams()[0].kind(), SeamKind::Padded);
/// ```
///
/// It holds one line, up to its cap. A line of one row is not copied.
#[derive(Clone, Debug)]
pub struct Joiner {
    cap: usize,
    guessing: bool,
    /// Whether the caller said which width rule the rows were painted by.
    knows_rule: bool,
    crop: Option<Range<u16>>,
    /// The lines that the last call finished, each with a newline, then the
    /// open one.
    text: String,
    seams: Vec<Seam>,
    finished: Vec<Finished>,
    /// Where the open line starts in `text` and in `seams`.
    text_start: usize,
    seam_start: usize,
    pub(crate) open: Facts,
    /// The end of the last row, if the next may join it.
    edge: Option<Edge>,
}

#[derive(Clone, Debug)]
struct Finished {
    text: Range<usize>,
    seams: Range<usize>,
    facts: Facts,
}

/// What a seam needs to know of the row before it.
#[derive(Clone, Copy, Debug)]
struct Edge {
    /// Cells that its text left empty.
    room: u16,
    trimmed: bool,
    guessed: bool,
    disputed: bool,
}

impl Joiner {
    /// A joiner for a screen `cols` cells wide. 0 counts as 1.
    pub fn new(cols: u16) -> Self {
        Self {
            cap: DEFAULT_LINE_CAP,
            guessing: false,
            knows_rule: false,
            crop: None,
            text: String::new(),
            seams: Vec::new(),
            finished: Vec::new(),
            text_start: 0,
            seam_start: 0,
            open: Facts::new(Ruler::new(cols)),
            edge: None,
        }
    }

    /// Sets how text is measured. Until then it is measured per code point,
    /// except that a row which tmux 3.3 would find exactly full is not padded.
    #[must_use]
    pub fn with_width_rule(mut self, rule: WidthRule) -> Self {
        (self.open.ruler.rule, self.knows_rule) = (rule, true);
        self
    }

    /// Sets the most bytes in a line, from 4 to [`MAX_LINE_CAP`]. A line with
    /// more bytes, or more rows, is broken, and says so with [`End::Cap`].
    #[must_use]
    pub fn with_line_cap(mut self, bytes: usize) -> Self {
        self.cap = bytes.clamp(MIN_LINE_CAP, MAX_LINE_CAP);
        self
    }

    /// Joins a row of [`Wrap::Unknown`] to the next if it is full, or one cell
    /// short before a wide character. Such a seam is [`SeamKind::Guessed`].
    #[must_use]
    pub fn with_guessing(mut self, guessing: bool) -> Self {
        self.guessing = guessing;
        self
    }

    /// Reads only these columns of each row, such as the inside of a drawn box.
    /// Positions still count from the screen's left edge.
    #[must_use]
    pub fn with_crop(mut self, cols: Range<u16>) -> Self {
        (self.open.left, self.open.start.col) = (cols.start, cols.start.into());
        self.crop = Some(cols);
        self
    }

    /// Changes the width for the rows that follow.
    pub fn set_cols(&mut self, cols: u16) {
        self.open.ruler.cols = cols.max(1);
    }

    /// Takes the next row, and returns the lines that it finishes: at most one,
    /// unless the joiner guesses or a line passes the cap.
    #[inline]
    pub fn push<'a>(&'a mut self, row: Row<'a>) -> Lines<'a> {
        self.forget_finished();
        let mut alone = None;
        match self.end_of(row) {
            Some(end)
                if self.edge.is_none() && self.crop.is_none() && row.text.len() <= self.cap =>
            {
                let (text, blanks) = self.without_blanks(row.text);
                let facts = Facts { end, blanks, ..self.open };
                alone = Some(Line { text: Text::Checked(text), seams: &[], facts });
                self.start_line(1);
            }
            _ => self.enqueue(row, true),
        }
        Lines { alone, joiner: self, next: 0 }
    }

    /// The rows that wait for the rest of their line, joined.
    pub fn unfinished(&self) -> Option<Line<'_>> {
        self.edge.map(|_| self.open_line())
    }

    /// Ends the rows, and returns the line that was still open. The next row
    /// is row 0 of a new screen.
    pub fn finish(&mut self) -> Option<Line<'_>> {
        self.forget_finished();
        self.end_screen();
        self.finished_line(0)
    }

    /// Drops the open line, after a gap in the rows. The next row is row 0, and
    /// its line [may lack its start](Line::may_lack_start).
    pub fn reset(&mut self) {
        self.finish();
        self.forget_finished();
        self.open.may_lack_start = true;
    }

    /// Line number `index` of those that the last call finished.
    #[inline]
    fn finished_line(&self, index: usize) -> Option<Line<'_>> {
        let Finished { text, seams, facts } = self.finished.get(index)?.clone();
        Some(Line { text: Text::Checked(&self.text[text]), seams: &self.seams[seams], facts })
    }

    fn open_line(&self) -> Line<'_> {
        let text = Text::Checked(&self.text[self.text_start..]);
        Line { text, seams: &self.seams[self.seam_start..], facts: self.open }
    }

    #[inline]
    pub(crate) fn forget_finished(&mut self) {
        if self.finished.is_empty() {
            return;
        }
        if self.edge.is_none() {
            self.text.clear();
            self.seams.clear();
        } else {
            self.text.drain(..self.text_start);
            self.seams.drain(..self.seam_start);
        }
        self.finished.clear();
        (self.text_start, self.seam_start) = (0, 0);
    }

    /// How the row ends its line, or `None` if the next row may join it.
    #[inline]
    fn end_of(&self, row: Row<'_>) -> Option<End> {
        match row.wrap {
            Wrap::Ends => Some(End::Newline),
            Wrap::Unknown if !self.guessing => Some(End::Unknown),
            Wrap::Continues | Wrap::Unknown => None,
        }
    }

    fn cropped<'a>(&self, row: Row<'a>, cols: Range<u16>) -> Row<'a> {
        let offset = |col: u16| self.open.ruler.offset_of(row.text, col.into());
        let inside = row.text.get(offset(cols.start)..offset(cols.end)).unwrap_or_default();
        Row::trimmed(inside.trim_end_matches(' '), row.wrap)
    }

    /// The last row of a line without its trailing spaces, and their number if
    /// they were written. Spaces out to the margin are only empty cells.
    #[inline]
    fn without_blanks<'a>(&self, text: &'a str) -> (&'a str, Option<u16>) {
        if !text.ends_with(' ') {
            return (text, None);
        }
        let kept = &text[..trimmed_len(text.as_bytes())];
        let written = self.open.ruler.advance(0, text) < self.open.ruler.cols.into();
        (kept, written.then_some((text.len() - kept.len()) as u16))
    }

    fn append(&mut self, row: Row<'_>, end: Option<End>, reliable: bool) {
        if let Some(edge) = self.edge.take() {
            self.cross(edge, row.text);
        }
        self.open.reliable &= reliable;
        let end = end.or_else(|| {
            let edge = self.edge_of(row);
            self.edge = Some(edge).filter(|edge| !edge.guessed || edge.room <= 1);
            self.edge.is_none().then_some(End::Unknown)
        });
        let Some(end) = end else { return self.write(row.text) };
        let (text, blanks) = self.without_blanks(row.text);
        self.write(text);
        self.close(end, blanks);
    }

    #[inline]
    fn edge_of(&self, row: Row<'_>) -> Edge {
        let Facts { ruler, left, .. } = self.open;
        let right =
            usize::from(self.crop.as_ref().map_or(ruler.cols, |cols| cols.end.min(ruler.cols)));
        let guessed = row.wrap == Wrap::Unknown;
        let (reached, disputed) = match row.cells {
            Some(cells) => (cells.into(), false),
            None if !row.trimmed && !guessed => (usize::MAX, false),
            None if is_plain(row.text.as_bytes()) => (usize::from(left) + row.text.len(), false),
            None => self.measure(row.text, right),
        };
        let room = right.saturating_sub(reached) as u16;
        Edge { room, trimmed: row.trimmed, guessed, disputed: disputed && row.trimmed }
    }

    /// The column that a row reaches, and whether terminals disagree on that.
    #[inline(never)]
    fn measure(&self, text: &str, right: usize) -> (usize, bool) {
        let Facts { ruler, left, .. } = self.open;
        let disputed = match undisputed_width(text) {
            Some(cells) if ruler.rule == WidthRule::CodePoint && !text.contains('\t') => {
                return (usize::from(left) + cells, false);
            }
            cells => cells.is_none(),
        };
        // Old tmux has the C library's widths, as xterm and many others do.
        let by_libc = || Ruler { rule: WidthRule::OldTmux, ..ruler }.advance(left.into(), text);
        let is_full = disputed && !self.knows_rule && by_libc() == right;
        (if is_full { right } else { ruler.advance(left.into(), text) }, disputed)
    }

    /// Makes the seam between the last row and one that holds `next`.
    #[inline]
    fn cross(&mut self, edge: Edge, next: &str) {
        let spacer = edge.room > 0 && self.open.ruler.starts_wide(next);
        let mut padding = usize::from(edge.room) - usize::from(spacer);
        if edge.guessed && (padding > 0 || next.is_empty()) {
            return self.close(End::Unknown, None);
        }
        let kind = match edge {
            Edge { guessed: true, .. } => SeamKind::Guessed,
            Edge { trimmed: false, .. } => SeamKind::Exact,
            _ if spacer || edge.disputed => SeamKind::Ambiguous,
            _ if padding > 0 => SeamKind::Padded,
            _ => SeamKind::Exact,
        };
        while edge.trimmed && padding > 0 {
            let some = padding.min(SPACES.len());
            self.write(&SPACES[..some]);
            padding -= some;
        }
        let seam = Seam::new(self.text.len() - self.text_start, kind);
        self.seams.push(Seam { disputed: edge.disputed, ..seam });
        if self.seams.len() - self.seam_start >= self.cap {
            self.break_at_cap();
        }
    }

    #[inline]
    fn write(&mut self, mut text: &str) {
        loop {
            let room = self.cap.saturating_sub(self.text.len() - self.text_start);
            if text.len() <= room {
                return self.text.push_str(text);
            }
            let fits;
            (fits, text) = text.split_at(floor_boundary(text, room));
            self.text.push_str(fits);
            self.break_at_cap();
        }
    }

    #[cold]
    fn break_at_cap(&mut self) {
        let start = self.open_line().position(usize::MAX);
        self.queue_line(Facts { end: End::Cap, ..self.open });
        (self.open.start, self.open.may_lack_start) = (start, true);
    }

    #[inline]
    fn close(&mut self, end: End, blanks: Option<u16>) {
        let len = trimmed_len(&self.text.as_bytes()[self.text_start..]);
        self.text.truncate(self.text_start + len);
        let seams = &mut self.seams[self.seam_start..];
        clamp_seams(seams, len);
        let rows = seams.len() + 1;
        self.queue_line(Facts { end, blanks, ..self.open });
        self.start_line(rows);
    }

    /// Counts all that is held as a finished line.
    #[inline]
    fn queue_line(&mut self, facts: Facts) {
        let (text, seams) = (self.text_start..self.text.len(), self.seam_start..self.seams.len());
        self.text.push('\n');
        (self.text_start, self.seam_start) = (self.text.len(), seams.end);
        self.finished.push(Finished { text, seams, facts });
    }

    #[inline]
    fn start_line(&mut self, rows_down: usize) {
        let row = self.open.start.row.saturating_add(rows_down);
        self.open.start = Position { row, col: self.open.left.into() };
        (self.open.may_lack_start, self.open.reliable) = (false, true);
    }
}

/// The lines that one row finished. See [`Joiner::push`].
#[derive(Clone, Debug)]
#[must_use = "the next push drops these lines"]
pub struct Lines<'a> {
    /// A line of one row, which borrows that row.
    alone: Option<Line<'a>>,
    joiner: &'a Joiner,
    next: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        self.alone.take().or_else(|| {
            let line = self.joiner.finished_line(self.next)?;
            self.next += 1;
            Some(line)
        })
    }
}

impl FusedIterator for Lines<'_> {}
