//! Prints characters.

use core::ops::Range;

use arrayvec::ArrayString;
use ttysieve_scan::decode::Characters;
use ttysieve_softwrap::WidthRule;

use super::Terminal;
use super::scroll::Departure;
use crate::Emulator;
use crate::grid::{GAP, Grid, OLD, Slot, Start, TAIL, Table, Tables};

/// Up to this count, a repeat also leaves all its rows in history.
const MAX_EXACT_REPEAT: u16 = 4096;

/// A character with all its marks.
type Cluster = ArrayString<{ 4 * (1 + Emulator::MAX_MARKS_PER_CELL) }>;

impl Terminal {
    #[inline(always)]
    pub(crate) fn brush(&self) -> Slot {
        Slot(self.state.cursor.pen.0 | self.marks.0)
    }

    #[inline(always)]
    pub(super) fn print_ascii(&mut self, text: &[u8]) {
        self.has_just_printed = true;
        if self.cursor.col + text.len() < self.simple_end {
            self.write_ascii(text);
            self.cursor.col += text.len();
        } else {
            self.print_ascii_slowly(text);
        }
    }

    #[inline(always)]
    fn write_ascii(&mut self, text: &[u8]) {
        let (col, brush) = (self.cursor.col, self.brush());
        let slots = self.cursor_row().open(col..col + text.len(), brush);
        slots.iter_mut().zip(text).for_each(|(slot, &byte)| slot.0 = brush.0 | u128::from(byte));
    }

    #[inline(never)]
    fn print_ascii_slowly(&mut self, mut text: &[u8]) {
        self.end_padded_line();
        while !text.is_empty() {
            match (self.cursor.waits_to_wrap, self.autowraps) {
                (true, true) => self.wrap(),
                // Each would land on the one before.
                (true, false) => text = &text[text.len() - 1..],
                (false, _) => {}
            }
            let now;
            (now, text) = text.split_at(text.len().min(self.right_edge() - self.cursor.col));
            self.make_room(now.len());
            self.write_ascii(now);
            self.advance(now.len());
        }
    }

    /// Prints a stretch of characters, and returns what is left.
    #[inline(never)]
    pub(super) fn print_all<'a>(&mut self, mut characters: Characters<'a>) -> Characters<'a> {
        loop {
            // Under other rules, any character may join the one before.
            let end = if self.rule == WidthRule::CodePoint { self.simple_end } else { 0 };
            let (col, brush, widths) = (self.cursor.col, self.brush(), &mut self.known_widths);
            let (cols, mut refused) = (col..end.saturating_sub(1).max(col), None);
            let (row, clusters) = (self.grid.row_mut(self.cursor.row), &self.tables.clusters);
            let count = row.write_some(cols, brush, |slots| {
                let mut at = 0;
                refused = characters.offer(
                    #[inline(always)]
                    |c| {
                        let head = Slot(brush.0 | u128::from(c));
                        match widths.of(c) {
                            2 if at + 1 < slots.len() => {
                                (slots[at], slots[at + 1]) = (head, brush.with_code(TAIL));
                                at += 2;
                            }
                            1 if at < slots.len() => (slots[at], at) = (head, at + 1),
                            0 => return join_as_before(&mut slots[..at], c, clusters),
                            _ => return false,
                        }
                        true
                    },
                );
                at
            });
            self.cursor.col += count;
            self.has_just_printed |= count > 0;
            let Some(c) = refused else { return characters };
            self.print(c);
        }
    }

    pub(super) fn print(&mut self, c: char) {
        let width = match self.rule {
            WidthRule::CodePoint => self.known_widths.of(c),
            rule => rule.cells_of(c),
        };
        if !self.join(c, width) && width > 0 {
            self.put(self.brush().with_code(c.into()), width);
        }
    }

    /// Prints a character or a cluster, whatever the modes.
    #[inline(never)]
    fn put(&mut self, slot: Slot, width: usize) {
        self.end_padded_line();
        let (col, lacks_room) = (self.cursor.col, self.cursor.col + width > self.right_edge());
        self.has_just_printed = self.autowraps || !lacks_room;
        if !self.has_just_printed {
            return;
        }
        if lacks_room && !self.cursor.waits_to_wrap {
            let code = if col + 1 == self.cols() { GAP } else { b' '.into() };
            self.cursor_row().put(col, slot.with_code(code), 1);
        }
        if self.autowraps && (lacks_room || self.cursor.waits_to_wrap) {
            self.wrap();
        }
        self.make_room(width);
        let col = self.cursor.col;
        self.cursor_row().put(col, slot, width);
        self.advance(width);
    }

    fn make_room(&mut self, count: usize) {
        if self.inserts && self.sides.contains(&self.cursor.col) {
            let (cols, fill) = (self.cursor.col..self.right_edge(), self.fill());
            self.cursor_row().insert(cols, count, fill);
        }
    }

    fn advance(&mut self, count: usize) {
        let (col, edge) = (self.cursor.col + count, self.right_edge());
        (self.cursor.col, self.cursor.waits_to_wrap) = (col.min(edge - 1), col == edge);
    }

    fn wrap(&mut self) {
        let (row, scrolls) = (self.cursor.row, self.scrolls_at_cursor());
        let joins = self.is_full_width() && (scrolls || row + 1 < self.rows());
        self.cursor_row().ends.wraps = joins;
        self.cursor.col = self.sides.start;
        self.index(Departure::Wrap);
        if joins {
            self.cursor_row().ends.start = Start::Wrapped;
        }
    }

    /// The columns of the character that the cursor has just passed.
    pub(crate) fn span_before(&self, cursor: super::Place) -> Option<Range<usize>> {
        let col = cursor.col.checked_sub(usize::from(!cursor.waits_to_wrap))?;
        Some(self.grid.row(cursor.row).span(col))
    }

    /// Adds `c` to the character before the cursor, if that is where it belongs.
    #[inline]
    fn join(&mut self, c: char, own_width: usize) -> bool {
        // ASCII that is printed in bulk joins nothing, and the way it comes must not matter.
        if own_width > 0 && (self.rule == WidthRule::CodePoint || c.is_ascii()) {
            return false;
        }
        let Some(span) = self.span_before(self.cursor) else { return false };
        let before = self.grid.row_mut(self.cursor.row).written_mut().get_mut(..span.end);
        before.is_some_and(|before| join_as_before(before, c, &self.tables.clusters))
            || self.join_anew(span, c, own_width)
    }

    #[inline(never)]
    fn join_anew(&mut self, span: Range<usize>, c: char, own_width: usize) -> bool {
        let base = self.grid.row(self.cursor.row).get(span.start).with(OLD, false);
        let mut text = Cluster::new();
        match char::from_u32(base.code()) {
            Some(alone) => text.push(alone),
            None => text.push_str(self.tables.clusters.get(base.cluster())),
        }
        let Some(last) = text.chars().next_back() else { return false };
        let joined =
            self.rule.may_join(last, c).then(|| self.rule.joined_width(&text, span.len(), c));
        let Some(width) = joined.flatten().or((own_width == 0).then_some(span.len())) else {
            return false;
        };
        if text.chars().count() > Emulator::MAX_MARKS_PER_CELL {
            return false;
        }
        text.push(c);
        let Some(number) = self.keep(&text, |tables| &mut tables.clusters) else { return false };
        // Making room may have given the base another number.
        let base = self.grid.row(self.cursor.row).get(span.start).with(OLD, false);
        if width == span.len() {
            self.tables.clusters.remember(base.code(), c, number);
            self.cursor_row().put(span.start, base.with_cluster(number), width);
        } else {
            let (fill, had_just_printed) = (self.fill(), self.has_just_printed);
            self.cursor_row().delete(span.clone(), span.len(), fill);
            self.move_to(self.cursor.row, span.start);
            self.put(base.with_cluster(number), width);
            self.has_just_printed &= had_just_printed;
        }
        true
    }

    /// Puts a text in one of the side tables, and returns its number unless that is full.
    pub(super) fn keep(&mut self, text: &str, pick: fn(&mut Tables) -> &mut Table) -> Option<u32> {
        let table = pick(&mut self.tables);
        if table.needs_sweep(self.size.cells()) {
            let grids = [Some(&mut self.grid), self.hidden.as_mut()].into_iter().flatten();
            table.sweep(grids.flat_map(Grid::slots_mut).chain([&mut self.marks]));
        }
        table.add(text)
    }

    /// The width of the character that was just printed, and how many copies stand for `count`.
    /// After a screenful, whole rows fewer leave the same screen, so a few bytes cannot ask for
    /// endless work.
    pub(crate) fn repeats(&self, count: u16) -> Option<(usize, usize)> {
        let width = self.span_before(self.cursor).filter(|_| self.has_just_printed)?.len();
        let (per_row, screenful) = (self.sides.len() / width, self.size.cells());
        let over = usize::from(count).checked_sub(screenful).filter(|_| count > MAX_EXACT_REPEAT);
        Some((width, over.map_or(count.into(), |over| screenful + over % per_row)))
    }

    #[inline(never)]
    pub(super) fn repeat(&mut self, count: u16) {
        self.has_just_printed = true;
        let (Some(span), Some((_, count))) = (self.span_before(self.cursor), self.repeats(count))
        else {
            return;
        };
        let slot = self.grid.row(self.cursor.row).get(span.start).with(OLD, false);
        match u8::try_from(slot.code()) {
            Ok(byte @ ..0x7f) => (0..count).step_by(64).for_each(|done| {
                self.print_ascii(&[byte; 64][..(count - done).min(64)]);
            }),
            _ => (0..count).for_each(|_| self.put(slot, span.len())),
        }
    }
}

/// Adds `c` to the last character of `slots`, if the same two were joined lately.
#[inline(always)]
fn join_as_before(slots: &mut [Slot], c: char, clusters: &Table) -> bool {
    let base = slots.iter_mut().rfind(|slot| slot.code() != TAIL).filter(|base| !base.has(OLD));
    let Some(base) = base else { return false };
    clusters.recall(base.code(), c).map(|number| *base = base.with_cluster(number)).is_some()
}

/// The widths of recent code points, which saves a search of Unicode's tables. Each entry is a code
/// point and, in its two lowest bits, its width.
#[derive(Clone)]
pub(super) struct KnownWidths([u32; KNOWN_WIDTHS]);

const KNOWN_WIDTHS: usize = 1024;

impl Default for KnownWidths {
    fn default() -> Self {
        Self([0; KNOWN_WIDTHS])
    }
}

impl KnownWidths {
    #[inline(always)]
    fn of(&mut self, c: char) -> usize {
        if c.is_ascii() {
            return 1;
        }
        // There are too many ideographs and Korean syllables to remember, and all are wide.
        if matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}') {
            return 2;
        }
        // Each block of Unicode starts at another place, so that alphabets seldom collide.
        let code = u32::from(c);
        let entry = &mut self.0[(code + (code >> 8) * 151) as usize % KNOWN_WIDTHS];
        if *entry >> 2 != code {
            *entry = Self::measure(c);
        }
        *entry as usize & 3
    }

    #[cold]
    fn measure(c: char) -> u32 {
        u32::from(c) << 2 | WidthRule::CodePoint.cells_of(c) as u32
    }
}
