//! Writes characters one by one, in whatever mode the terminal is.

use ttysieve_scan::decode::line_drawing;
use ttysieve_scan::utf8;

use super::Unwrapper;
use super::terminal::Terminal;
use crate::width::JOINER;
use crate::{Cause, WidthRule};

impl Terminal {
    /// Whether [`print`](Self::print) would only write ordinary characters.
    #[inline(always)]
    pub(super) fn takes_runs(&self) -> bool {
        !(self.modes.may_draw_lines || self.follows_padding || self.held.has_end_above())
    }

    /// Whether it would, the cursor is in the last row of text, and nothing is inserted.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        !(self.modes.may_draw_lines | self.follows_padding | self.modes.inserts)
            && self.held.is_in_last_text_row()
    }

    /// Whether it is still plain after an operation, which left no line in the joiner.
    #[inline(always)]
    pub(super) fn stays_plain(&self) -> bool {
        self.is_plain() && self.joiner.queued() == 0
    }

    /// Whether the next character is sure to fill its own width.
    #[inline(always)]
    pub(super) fn adds_widths(&self) -> bool {
        self.held.cols > 1 && (self.held.rule == WidthRule::CodePoint || self.last_char() != JOINER)
    }

    /// What `c` shows as in the character set that is in use.
    #[inline]
    fn shown(&self, c: char) -> char {
        if self.modes.charsets.draws_lines() { line_drawing(c) } else { c }
    }

    fn last_char(&self) -> char {
        utf8::decode(&self.last_printed).map_or('\0', |(c, _)| c)
    }

    /// A character of the stream. Those from U+0080 to U+009F are controls that a
    /// terminal ignores.
    pub(super) fn character(&mut self, c: char) {
        if !matches!(c, '\u{80}'..='\u{9f}') {
            self.print(c);
        }
    }

    #[inline]
    pub(super) fn print(&mut self, c: char) {
        let before = if self.held.rule == WidthRule::CodePoint { c } else { self.last_char() };
        c.encode_utf8(&mut self.last_printed);
        let (c, rule, cols) = (self.shown(c), self.held.rule, self.held.cols);
        let width = rule.cells_of(c).min(cols);
        let may_join = rule.may_join(before, c) && !c.is_ascii();
        let added = match may_join.then(|| self.held.join(c, &mut self.scratch)).flatten() {
            Some(added) => added,
            None if width == 0 => c.is_control() || self.held.add_mark(c),
            None => return self.put(c, width),
        };
        if !added {
            self.raise(Cause::Limit);
        }
    }

    #[inline]
    fn put(&mut self, c: char, width: usize) {
        let cols = self.held.cols;
        if self.follows_padding {
            self.leave_padding();
        }
        if self.held.col + width > cols {
            if !self.modes.no_autowrap {
                self.wrap();
            } else if width == 1 {
                self.held.col = cols - 1;
            } else {
                self.held.col = cols;
                return;
            }
        }
        self.release_lines_above();
        if self.modes.inserts {
            self.held.insert(width);
        }
        self.held.write(c.encode_utf8(&mut [0; 4]).as_bytes(), width);
    }

    /// Prints the last character `count` more times, a row at a time.
    pub(super) fn repeat(&mut self, count: usize) {
        let c @ ' '.. = self.last_char() else { return };
        let (shown, rule, cols) = (self.shown(c), self.held.rule, self.held.cols);
        let (most, width) = (Unwrapper::MAX_REPEAT.max(cols), rule.cells_of(shown).min(cols));
        if count > most {
            self.raise(Cause::Limit);
        }
        let mut left = count.min(most);
        if rule.may_join(c, c) {
            // Marks past the limit are dropped, so one too many is as good as all.
            let most = if width == 0 { Unwrapper::MAX_MARKS_PER_CELL + 1 } else { most };
            return (0..left.min(most)).for_each(|_| self.print(c));
        }
        if width == 0 {
            let mut marks = 0..left.min(Unwrapper::MAX_MARKS_PER_CELL + 1);
            if !c.is_control() && !marks.all(|_| self.held.add_mark(c)) {
                self.raise(Cause::Limit);
            }
            return;
        }
        while left > 0 {
            self.put(shown, width);
            let times = (left - 1).min((cols - self.held.col) >> (width - 1));
            if self.modes.inserts && times > 0 {
                self.held.insert(times * width);
            }
            self.held.write_many(shown, width, times);
            left -= 1 + times;
            if self.modes.no_autowrap && left > 0 {
                return self.put(shown, width);
            }
        }
    }
}
