//! Paints rows, so that the viewer also knows which of them are one line.
//!
//! The viewer's size may not be the one that was assumed. So history flows like any output, and
//! each row of the viewport is placed.

use core::iter::repeat_n;

use super::painter::Painter;
use crate::Zone;
use crate::grid::{Kind, Packer, Slot, Start};
use crate::terminal::Page;

/// A space of two cells.
const WIDE_SPACE: &str = "\u{3000}";

impl Painter<'_> {
    /// Paints the main screen on a blank one, below the last `count` rows of history.
    pub(super) fn main(&mut self, count: usize) {
        if count > 0 && self.must_flow() {
            return self.flow(count, self.terminal.size.rows(), true);
        }
        self.history(count);
        self.viewport(self.terminal.main());
    }

    /// Whether the viewport is the end of a log in which emoji wrap. Terminals give those
    /// different widths, so only the viewer can tell where its rows end.
    fn must_flow(&self) -> bool {
        let (terminal, mut packer) = (self.terminal, Packer::default());
        let (page, rows) = (terminal.main(), terminal.rows() as i64);
        // A joiner, the selector of an emoji's form, and the skin tones.
        let is_disputed = |c| matches!(c, '\u{200d}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
        self.size.is_none_or(|size| size == terminal.size)
            && terminal.state.alternate.is_none()
            && terminal.cursor.row + 1 == terminal.rows()
            && (-1..rows)
                .filter(|&row| page.joins(row) || page.joins(row - 1))
                .any(|row| page.runs(row, &mut packer).any(|run| run.text.contains(is_disputed)))
    }

    /// Paints the last `count` rows of history, and scrolls them all off.
    fn history(&mut self, count: usize) {
        if count == 0 {
            return;
        }
        // Exactly these rows must leave. A region of two rows does that at any size, but not every
        // terminal keeps what leaves a region, so the whole screen is used when its size is sure.
        let height = match self.size {
            Some(size) if size == self.terminal.size || size.rows() == 1 => size.rows(),
            None if self.terminal.rows() == 1 => 1,
            _ => 2,
        };
        self.flow(count, height, false);
    }

    /// Prints `count` rows of history as a program would, in a region of `height` rows. Then
    /// comes the viewport, or else as many blank rows.
    fn flow(&mut self, count: usize, height: u16, with_viewport: bool) {
        put!(self.out, "\x1b[1;{height}r");
        let end = if with_viewport { height.into() } else { 0 };
        let (page, first, mut packer) = (self.terminal.main(), -(count as i64), Packer::default());
        let scroll_off = |number: i64| match page.label(number) {
            Some(label) if number >= first && label.was_pushed => "\x1b[S",
            _ => "\n",
        };
        for number in first..end {
            let start = self.start_below(page, number);
            let backs = self.row(page, number, number > first, usize::MAX, &mut packer);
            let is_plain = start == Start::Wrapped && page.joins(number) && number + 1 < end;
            if with_viewport && number + 1 == end {
                break;
            } else if start == Start::Fresh {
                self.set_fill(Slot::BLANK);
                put!(self.out, "\r{}", scroll_off(number + 1 - i64::from(height)));
            } else if backs > 1 || !is_plain {
                self.wrap(backs);
                self.out.extend(repeat_n(b'\x08', backs));
                self.disturb_wrap(page, number, height > 1);
            }
        }
        self.set_fill(Slot::BLANK);
        if !with_viewport {
            put!(self.out, "\x1b[{height}H");
            (first.max(1 - i64::from(height))..0)
                .for_each(|row| put!(self.out, "{}", scroll_off(row)));
        }
        put!(self.out, "\x1b[r");
    }

    /// Paints a screen's rows, and leaves the plain brush.
    pub(super) fn viewport(&mut self, page: Page<'_>) {
        let size = self.size.unwrap_or(self.terminal.size);
        let (rows, mut packer) = (size.rows().min(self.terminal.size.rows()), Packer::default());
        put!(self.out, "\x1b[H");
        for number in 0..i64::from(rows) {
            let backs = self.row(page, number, true, size.cols().into(), &mut packer);
            if number + 1 == i64::from(rows) {
                break;
            }
            let wraps = self.start_below(page, number) != Start::Fresh;
            if wraps {
                self.wrap(backs);
            }
            put!(self.out, "\x1b[{}H", number + 2);
            if wraps {
                self.disturb_wrap(page, number, true);
            }
        }
        self.set_fill(Slot::BLANK);
    }

    /// How the viewer should take the next row to begin.
    fn start_below(&self, page: Page<'_>, number: i64) -> Start {
        match page.label(number + 1).map_or(Start::Fresh, |next| next.ends.start) {
            // Another width wraps history by itself, and the viewport not at all.
            _ if !self.has_same_width() && (number >= -1 || !page.joins(number)) => Start::Fresh,
            _ if !self.has_same_width() => Start::Wrapped,
            Start::Fed | Start::Erased if !page.joins(number) => Start::Fresh,
            start => start,
        }
    }

    /// Paints up to `limit` cells of a row from its start, and all of it if it is to wrap. Returns
    /// how wide a character must be to wrap from there.
    fn row(
        &mut self,
        page: Page<'_>,
        number: i64,
        has_row_above: bool,
        limit: usize,
        packer: &mut Packer,
    ) -> usize {
        let cols = self.terminal.cols().min(limit);
        let is_continued = has_row_above && self.start_below(page, number - 1) != Start::Fresh;
        let must_wrap = self.start_below(page, number) != Start::Fresh;
        let (mut col, mut fill) = (0, Slot::BLANK);
        for mut run in page.runs(number, packer) {
            if run.kind == Kind::Fill {
                fill = Slot::erased(run.brush.pen());
                continue;
            }
            if run.kind == Kind::Gap && col + 1 == cols && must_wrap && page.joins(number) {
                self.set_brush(run.brush, run.link);
                return 2;
            }
            if col == 0 && !is_continued && run.brush.zone() == Zone::Prompt {
                self.start_prompt();
            }
            let (part, width) = run.take(cols - col, self.terminal.rule);
            self.run(part);
            if !run.text.is_empty() {
                return 1;
            }
            col += width;
        }
        // Erasing from the first column would part a row from the one above.
        let spaces = if must_wrap { cols - col } else { usize::from(is_continued && col == 0) };
        if spaces > 0 {
            self.set_brush(fill.brush(), "");
            self.out.extend(repeat_n(b' ', spaces));
        }
        if col + spaces < cols && (number >= 0 || is_continued || fill != Slot::BLANK) {
            self.set_fill(fill);
            put!(self.out, "\x1b[K");
        }
        1
    }

    /// Makes the viewer wrap, with a space that is then painted over.
    fn wrap(&mut self, width: usize) {
        put!(self.out, "{}", if width == 2 { WIDE_SPACE } else { " " });
    }

    /// At the start of the row below this one, repeats what has happened to the wrap between them.
    fn disturb_wrap(&mut self, page: Page<'_>, number: i64, can_go_up: bool) {
        match self.start_below(page, number) {
            _ if !page.joins(number) => put!(self.out, "\x1b[X"),
            Start::Erased => put!(self.out, "\x1b[K"),
            Start::Fed if can_go_up => put!(self.out, "\x1b[A\n"),
            _ => {}
        }
    }
}
