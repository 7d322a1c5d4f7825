//! A whole terminal: its state, its grids and its cursor. This file sends each operation on its way.

mod erase;
mod moves;
mod print;
mod read;
mod resize;
mod scroll;
mod shell;

use alloc::vec::Vec;
use core::mem;
use core::ops::Range;

use ttysieve_scan::decode::{Characters, Handler, Op, PenChange};
use ttysieve_softwrap::WidthRule;

use self::print::KnownWidths;
pub(crate) use self::read::{Page, TextRow};
use self::scroll::Departure;
use crate::grid::{Grid, History, LINE_DRAWING, Packer, Row, Slot, Tables};
use crate::state::{Effect, Margins, split_osc};
use crate::{Notice, Size, State, Zone};

/// What an LF does besides moving down.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum BareLineFeed {
    KeepsColumn,
    Returns,
    /// A bare LF shows a log, and a cursor that changes rows by itself shows a terminal.
    Undecided,
}

/// A place on the screen.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Place {
    pub(crate) row: usize,
    pub(crate) col: usize,
    /// The cursor is still on the last column's character, and the next one wraps.
    pub(crate) waits_to_wrap: bool,
}

#[derive(Clone)]
pub(crate) struct Terminal {
    pub(crate) state: State,
    pub(crate) size: Size,
    pub(crate) cursor: Place,
    /// The main screen's, then the alternate screen's.
    pub(crate) saved: [Place; 2],
    /// The screen that is showing.
    pub(crate) grid: Grid,
    /// The other one. The alternate screen gets its rows when it is first shown.
    pub(crate) hidden: Option<Grid>,
    pub(crate) is_alternate: bool,
    pub(crate) history: History,
    /// The alternate screen has no history. For a search, this holds the start of a line that is
    /// still being drawn there and is taller than the screen.
    pub(crate) spill: History,
    /// Counts the rows that have gone into history.
    pub(crate) scrolled: u64,
    pub(crate) tables: Tables,
    packer: Packer,
    /// The columns that are tab stops, once they are not the usual ones.
    pub(crate) tab_stops: Option<Vec<bool>>,

    /// What printing gives a cell besides the pen: its link, zone and character set.
    pub(crate) marks: Slot,
    /// The last thing to happen was that the character before the cursor was printed.
    pub(crate) has_just_printed: bool,
    /// Where the cursor was before it returned from a shell's padding.
    pub(crate) padding_end: Option<Place>,
    has_changed_rows: bool,

    // These follow from `state`, and are kept at hand.
    pub(crate) region: Range<usize>,
    sides: Range<usize>,
    pub(crate) autowraps: bool,
    inserts: bool,
    feed_returns: bool,
    /// Text that ends before this column is simply written. It is 0 when none is.
    simple_end: usize,
    effects: Vec<Effect>,

    pub(crate) rule: WidthRule,
    known_widths: KnownWidths,
    pub(crate) bare_line_feed: BareLineFeed,
    pub(crate) keeps_cleared_screens: bool,
}

impl Terminal {
    pub(crate) fn new(size: Size) -> Self {
        let (cols, rows) = (size.cols().into(), size.rows().into());
        Self {
            state: State::default(),
            size,
            cursor: Place::default(),
            saved: Default::default(),
            grid: Grid::new(cols, rows),
            hidden: None,
            is_alternate: false,
            history: History::default(),
            spill: History::default(),
            // A resize can take back more rows than ever left, so there is room below.
            scrolled: 1 << 48,
            tables: Tables::default(),
            packer: Packer::default(),
            tab_stops: None,
            marks: Slot::default(),
            has_just_printed: false,
            padding_end: None,
            has_changed_rows: false,
            region: 0..rows,
            sides: 0..cols,
            autowraps: true,
            inserts: false,
            feed_returns: false,
            simple_end: cols,
            effects: Vec::new(),
            rule: WidthRule::CodePoint,
            known_widths: KnownWidths::default(),
            bare_line_feed: BareLineFeed::KeepsColumn,
            keeps_cleared_screens: false,
        }
    }

    #[inline(always)]
    pub(crate) fn cols(&self) -> usize {
        self.size.cols().into()
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.size.rows().into()
    }

    /// Whether all that scrolls goes into history, as in a shell.
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_alternate && self.region == (0..self.rows()) && self.is_full_width()
    }

    #[inline(always)]
    fn is_full_width(&self) -> bool {
        self.sides == (0..self.cols())
    }

    #[inline(always)]
    fn cursor_row(&mut self) -> &mut Row {
        self.grid.row_mut(self.cursor.row)
    }

    #[inline(always)]
    fn fill(&self) -> Slot {
        Slot::erased(self.state.cursor.pen)
    }

    /// Does whatever `apply` does not do in line.
    #[inline(never)]
    fn apply_rare(&mut self, op: Op<'_>) -> Option<Notice> {
        let (row, col) = (self.cursor.row, self.cursor.col);
        match op {
            Op::Backspace => self.backspace(),
            Op::Index => self.index(Departure::Feed),
            Op::NextLine => {
                self.index(Departure::Feed);
                self.move_to(self.cursor.row, self.left_edge());
            }
            Op::ReverseIndex => self.reverse_index(),
            Op::Down(count) => self.move_to(self.row_below(count), col),
            Op::Left(count) => {
                self.move_to(row, col.saturating_sub(count.into()).max(self.left_edge()));
            }
            Op::UpToStart(count) => self.move_to(self.row_above(count), self.left_edge()),
            Op::DownToStart(count) => self.move_to(self.row_below(count), self.left_edge()),
            Op::Tab(count) => self.tab(count),
            Op::BackTab(count) => self.back_tab(count),
            Op::TabStop(is_stop) => self.own_tab_stops()[col] = is_stop,
            Op::ClearTabStops => self.own_tab_stops().fill(false),

            Op::EraseInScreen(extent, is_selective) => self.erase_in_screen(extent, is_selective),
            Op::EraseHistory if !self.is_alternate => self.history.clear(),
            Op::EraseCells(count) => self.erase_cells(count.into()),
            Op::InsertCells(count) => self.shift_cells(row..row + 1, col, count, Row::insert),
            Op::DeleteCells(count) => self.shift_cells(row..row + 1, col, count, Row::delete),
            Op::InsertColumns(count) => self.shift_columns(col, count, Row::insert),
            Op::DeleteColumns(count) => self.shift_columns(col, count, Row::delete),
            Op::ScrollRight(count) => self.shift_columns(self.sides.start, count, Row::insert),
            Op::ScrollLeft(count) => self.shift_columns(self.sides.start, count, Row::delete),
            Op::FillRectangle(mut numbers) => self.fill_rectangle(numbers.next(), numbers),
            Op::EraseRectangle(numbers) => self.fill_rectangle(None, numbers),
            Op::Align => self.align(),

            Op::InsertRows(_) | Op::DeleteRows(_) if !self.is_within_margins() => {}
            Op::InsertRows(count) => {
                self.lower(row, count.into());
                self.move_to(row, self.sides.start);
            }
            Op::DeleteRows(count) => {
                self.raise(row, count.into(), Departure::Deleted);
                self.move_to(row, self.sides.start);
            }
            Op::ScrollUp(count) => self.raise(self.region.start, count.into(), Departure::Pushed),
            Op::ScrollDown(count) => self.lower(self.region.start, count.into()),

            Op::Osc(body, is_whole) => return self.osc(body, is_whole),
            // Margins that leave less than two rows or columns are ignored.
            Op::Margins(first @ 2.., _) if usize::from(first) >= self.rows() => {}
            Op::SideMarginsOrSave(first, _)
                if usize::from(first) >= self.cols() && self.state.is_on(69) => {}
            _ => return self.change_state(op),
        }
        None
    }

    fn change_state(&mut self, op: Op<'_>) -> Option<Notice> {
        let notice = self.state.apply(op, &mut |effect| self.effects.push(effect));
        for at in 0..self.effects.len() {
            self.follow(self.effects[at]);
        }
        self.effects.clear();
        self.follow_charsets();
        notice
    }

    #[inline(always)]
    fn follow_charsets(&mut self) {
        self.marks = self.marks.with(LINE_DRAWING, self.state.cursor.charsets.draws_lines());
    }

    fn follow(&mut self, effect: Effect) {
        let screen = usize::from(self.is_alternate);
        match effect {
            Effect::Save => self.saved[screen] = Place { waits_to_wrap: false, ..self.cursor },
            Effect::Restore => self.restore(self.saved[screen]),
            Effect::Show(is_alternate) => self.show(is_alternate),
            Effect::Home => self.place(0, 0),
            Effect::Clear => self.clear_screen(),
            Effect::Settings => self.follow_settings(),
            Effect::LineAccepted => self.end_edited_line(),
            Effect::SoftReset => {
                self.saved[screen] = Place::default();
                self.follow_settings();
            }
            Effect::Reset => {
                self.show(false);
                self.follow_settings();
                self.clear_screen();
                self.history.clear();
                (self.cursor, self.saved, self.tab_stops, self.marks) = Default::default();
            }
        }
    }

    fn follow_settings(&mut self) {
        let span = |margins: Margins, len: usize| match margins {
            None => 0..len,
            Some((first, 0)) => usize::from(first) - 1..len,
            Some((first, last)) => usize::from(first) - 1..len.min(last.into()),
        };
        self.region = span(self.state.margins, self.rows());
        self.sides = span(self.state.side_margins, self.cols());
        self.autowraps = self.state.is_on(7);
        self.inserts = self.state.ansi_mode(4) == Some(true);
        self.feed_returns = self.state.ansi_mode(20) == Some(true);
        self.cursor.waits_to_wrap &= self.cursor.col + 1 == self.right_edge();
        self.padding_end = None;
        self.follow_simple_end();
    }

    fn follow_simple_end(&mut self) {
        self.simple_end = if self.inserts || !self.is_full_width() { 0 } else { self.cols() };
    }

    /// The cursor stays where it is. The alternate screen starts blank each time.
    fn show(&mut self, is_alternate: bool) {
        if mem::replace(&mut self.is_alternate, is_alternate) == is_alternate {
            return;
        }
        let (cols, rows, fill) = (self.cols(), self.rows(), self.fill());
        let hidden = self.hidden.get_or_insert_with(|| Grid::new(cols, rows));
        mem::swap(&mut self.grid, hidden);
        if is_alternate {
            self.grid.clear(0..rows, fill);
        } else {
            hidden.clear(0..rows, Slot::BLANK);
            self.cursor.waits_to_wrap = false;
        }
        self.padding_end = None;
        self.spill.clear();
    }

    fn osc(&mut self, body: &[u8], is_whole: bool) -> Option<Notice> {
        let Some((number, text)) = split_osc(body) else { return Some(Notice::Other) };
        match (number, text.split_once(';').unwrap_or((&text, ""))) {
            (8, (_, url)) => {
                let link = Some(&*text).filter(|_| is_whole && !url.is_empty());
                let number = link.and_then(|link| self.keep(link, |tables| &mut tables.links));
                self.marks = self.marks.with_link(number.unwrap_or(0));
            }
            // kitty's text of another size, which here has the usual one.
            (66, (_, text)) => text.chars().for_each(|c| self.character(c)),
            (133, ("P", _)) | (133 | 633, ("A" | "N", _)) => self.set_zone(Zone::Prompt),
            (133 | 633, ("B" | "I", _)) => self.set_zone(Zone::Input),
            (133 | 633, ("C" | "D", _)) => self.set_zone(Zone::Output),
            _ => {}
        }
        self.state.window.apply_parts(number, &text, is_whole)
    }

    fn set_zone(&mut self, zone: Zone) {
        self.marks = self.marks.with_zone(zone);
    }
}

impl Handler for Terminal {
    type Stop = Notice;

    #[inline(always)]
    fn ascii(&mut self, text: &[u8]) {
        self.print_ascii(text);
    }

    #[inline(always)]
    fn character(&mut self, c: char) {
        self.print(c);
    }

    #[inline(always)]
    fn characters(&mut self, characters: &mut Characters<'_>) {
        *characters = self.print_all(characters.clone());
    }

    #[inline(always)]
    fn pen(&mut self, change: &PenChange) {
        self.has_just_printed = false;
        change.apply(&mut self.state.cursor.pen);
    }

    /// Only the operations that fill real output are done in line.
    #[inline(always)]
    fn apply(&mut self, op: Op<'_>) -> Option<Notice> {
        let has_just_printed = mem::take(&mut self.has_just_printed);
        let (row, col) = (self.cursor.row, self.cursor.col);
        match op {
            Op::CarriageReturn => self.carriage_return(has_just_printed),
            Op::LineFeed => self.line_feed(),
            Op::Place(row, col) => self.place(row, col),
            Op::Column(number) => self.move_to(row, self.col_numbered(number)),
            Op::Row(number) => self.move_to(self.row_numbered(number), col),
            Op::Up(count) => self.move_to(self.row_above(count), col),
            Op::Right(count) => {
                self.move_to(row, (col + usize::from(count)).min(self.right_edge() - 1))
            }
            Op::EraseInRow(extent, is_selective) => self.erase_in_row(extent, is_selective),
            Op::Repeat(count) if has_just_printed => self.repeat(count),
            Op::Designate(slot, name) => {
                // Programs choose ASCII again with each reset of the pen.
                if mem::replace(&mut self.state.cursor.charsets.names[usize::from(slot % 4)], name)
                    != name
                {
                    self.follow_charsets();
                }
            }
            _ => return self.apply_rare(op),
        }
        None
    }
}
