//! alacritty_terminal as the oracle.

use std::time::Duration;

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, TermMode};
use alacritty_terminal::vte::ansi::{
    CharsetIndex, ClearMode, Handler, LineClearMode, Mode, PrivateMode, Processor, StandardCharset,
    TabulationClearMode, Timeout,
};
use ttysieve_softwrap::Unwrapper;
use unicode_width::UnicodeWidthChar;

use super::bytes::is_claimed;
use super::twin::differs_from_vte;
use super::{feed, finish, shown, texts};

/// The emulator.
pub type Screen = Term<VoidListener>;

/// A blank screen, with a history.
pub fn screen(cols: u16, rows: usize) -> Screen {
    Term::new(Config::default(), &TermSize::new(cols.into(), rows), VoidListener)
}

/// Runs `stream` at once, even inside a synchronised update.
pub fn play(handler: &mut impl Handler, stream: &[u8]) {
    #[derive(Default)]
    struct Never;

    impl Timeout for Never {
        fn set_timeout(&mut self, _: Duration) {}
        fn clear_timeout(&mut self) {}
        fn pending_timeout(&self) -> bool {
            false
        }
    }

    Processor::<Never>::new().advance(handler, stream);
}

/// Each row of the history and the screen, untrimmed, with its wrap bit.
pub fn rows(screen: &Screen) -> Vec<(String, bool)> {
    let (grid, last) = (screen.grid(), screen.last_column());
    let row = |line: i32| {
        let wide_follows = line < grid.bottommost_line().0
            && grid[Line(line + 1)][Column(0)].flags.contains(Flags::WIDE_CHAR);
        let mut text = String::new();
        for cell in &grid[Line(line)] {
            let marks = cell.zerowidth().unwrap_or_default();
            let is_spacer = cell.flags.contains(Flags::WIDE_CHAR_SPACER)
                || cell.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER)
                    && wide_follows
                    && marks.is_empty();
            if !is_spacer {
                text.push(if cell.c == '\t' { ' ' } else { cell.c });
                text.extend(marks);
            }
        }
        (text, grid[Line(line)][last].flags.contains(Flags::WRAPLINE))
    };
    (grid.topmost_line().0..=grid.bottommost_line().0).map(row).collect()
}

/// The logical lines, down to the last that shows anything.
pub fn lines(screen: &Screen) -> Vec<String> {
    let rows = rows(screen);
    let join = |rows: &[(String, bool)]| rows.iter().map(|(text, _)| &text[..]).collect::<String>();
    let lines = rows.split_inclusive(|(_, wraps)| !wraps).map(join);
    shown(lines.map(|line| line.trim_end_matches(' ').to_owned()))
}

/// If the byte filter claims to have followed `stream`, checks that it agrees
/// with the emulator. Returns whether there was a comparison.
pub fn check(stream: &[u8], cols: u16) -> bool {
    let (mut filter, mut seen) = (Unwrapper::new(cols).with_strict_line_feed(true), Vec::new());
    // The emulator keeps half a character waiting, unless something follows it.
    let stream = [stream, b"\x1b\\"].concat();
    feed(&mut filter, &stream, &mut seen);
    finish(&mut filter, &mut seen);
    let last_line = seen.last().and_then(|(_, line)| line.as_ref());
    let height = last_line.map_or(0, |line| line.as_line().rows().end) + 16;
    if !is_claimed(&seen) || differs_from_vte(&stream) || has_rare_charset(&stream) || height > 300
    {
        return false;
    }
    let mut oracle = Oracle { screen: screen(cols, height), ..Oracle::new(cols) };
    play(&mut oracle, &stream);
    if oracle.reached_bottom || oracle.may_be_padded || oracle.inserted && oracle.wrote_wide {
        return false;
    }
    assert_eq!(shown(texts(&seen)), lines(&oracle.screen), "the emulator disagrees");
    true
}

/// The emulator ignores a national character set, and a shift to the third or fourth set. In xterm
/// either can end line drawing.
fn has_rare_charset(stream: &[u8]) -> bool {
    let shown = stream.iter().copied().filter(|byte| matches!(byte, 0x1b | b' '..=b'~'));
    Vec::from_iter(shown).windows(3).any(|next| match next {
        [0x1b, b'('..=b'+', name] => !matches!(name, b'B' | b'0'),
        _ => matches!(next, [0x1b, b'n' | b'o', _]),
    })
}

/// The emulator, corrected where the filter means to differ from it. Each such
/// place is a comment below.
struct Oracle {
    screen: Screen,
    cols: usize,
    /// There a move down stops, and the filter knows no height.
    reached_bottom: bool,
    /// Its insert mode breaks up wide characters, so those two are not compared.
    inserted: bool,
    wrote_wide: bool,
    /// It joins a prompt to the line that a shell padded, so that is not compared.
    may_be_padded: bool,
    last_printed: char,
}

impl Oracle {
    fn new(cols: u16) -> Self {
        let screen = screen(cols, 1);
        Self {
            screen,
            cols: cols.into(),
            reached_bottom: false,
            inserted: false,
            wrote_wide: false,
            may_be_padded: false,
            last_printed: char::default(),
        }
    }

    fn cursor(&self) -> (Line, usize, bool) {
        let cursor = &self.screen.grid().cursor;
        (cursor.point.line, cursor.point.column.0, cursor.input_needs_wrap)
    }

    fn stop_waiting_to_wrap(&mut self) {
        self.screen.grid_mut().cursor.input_needs_wrap = false;
    }

    fn note_row(&mut self) {
        self.reached_bottom |= self.cursor().0 == self.screen.bottommost_line();
    }

    /// Only an erase takes a row's wrap away. Writing and shifting cells do not.
    fn keeping_wraps(&mut self, edit: impl FnOnce(&mut Screen)) {
        let (line, last) = (self.cursor().0, Column(self.cols - 1));
        let lines = [line, (line + 1_i32).min(self.screen.bottommost_line())];
        let wraps = lines.map(|line| self.screen.grid()[line][last].flags & Flags::WRAPLINE);
        edit(&mut self.screen);
        for (line, wraps) in lines.into_iter().zip(wraps) {
            self.screen.grid_mut()[line][last].flags.insert(wraps);
        }
    }

    /// Half a wide character is never left behind: an edge that cuts one blanks it.
    fn cut(&mut self, line: Line, edges: &[usize]) {
        let (line, cols) = (line.min(self.screen.bottommost_line()), self.cols);
        let row = &mut self.screen.grid_mut()[line];
        for &edge in edges.iter().filter(|&&edge| edge < cols) {
            if row[Column(edge)].flags.contains(Flags::WIDE_CHAR_SPACER) {
                for cell in &mut row[Column(edge - 1)..Column(edge + 1)] {
                    *cell = Cell { flags: cell.flags & Flags::WRAPLINE, ..Cell::default() };
                }
            }
        }
    }
}

macro_rules! forward {
    ($($name:ident($($arg:ident: $type:ty),*);)*) => {$(
        fn $name(&mut self, $($arg: $type),*) {
            self.screen.$name($($arg),*);
            self.note_row();
        }
    )*};
}

impl Handler for Oracle {
    forward! {
        goto(line: i32, col: usize); goto_line(line: i32); goto_col(col: usize);
        move_up(n: usize); move_down(n: usize); move_forward(n: usize); move_backward(n: usize);
        move_up_and_cr(n: usize); move_down_and_cr(n: usize); move_forward_tabs(n: u16);
        backspace(); decaln(); reset_state();
        scroll_up(n: usize); scroll_down(n: usize); insert_blank_lines(n: usize); delete_lines(n: usize);
        save_cursor_position(); restore_cursor_position();
        set_horizontal_tabstop(); clear_tabs(mode: TabulationClearMode); set_tabs(n: u16);
        set_mode(mode: Mode); unset_mode(mode: Mode);
        set_private_mode(mode: PrivateMode);
        set_scrolling_region(top: usize, bottom: Option<usize>);
        set_active_charset(index: CharsetIndex);
        configure_charset(index: CharsetIndex, charset: StandardCharset);
    }

    fn input(&mut self, c: char) {
        let ((line, col, waits), width) = (self.cursor(), c.width().unwrap_or(0).min(2));
        self.inserted |= self.screen.mode().contains(TermMode::INSERT);
        self.wrote_wide |= width == 2;
        self.last_printed = c;
        // Overwriting a wide character does not turn the spacer before it into a space.
        match (waits || col + width > self.cols, self.screen.mode().contains(TermMode::LINE_WRAP)) {
            // A mark with nothing before it is dropped.
            _ if width == 0 && col == 0 => return,
            _ if width == 0 => {}
            (true, true) => self.cut(line + 1, &[1, width]),
            (true, false) if width == 2 => {}
            _ => self.cut(line, &[col, col + 1, col + width]),
        }
        self.keeping_wraps(|screen| screen.input(c));
        self.note_row();
    }

    fn carriage_return(&mut self) {
        let ((line, col, waits), grid) = (self.cursor(), self.screen.grid());
        if line > 0 && self.last_printed == ' ' {
            let (above, row) = (&grid[line - 1_i32][..], &grid[line][..]);
            let before = above.iter().chain(&row[..col + usize::from(waits)]).rev();
            let spaces = before.take_while(|cell| matches!(cell.c, ' ' | '\t')).count();
            self.may_be_padded |= above[self.cols - 1].flags.contains(Flags::WRAPLINE)
                && spaces >= (self.cols / 2).max(3);
        }
        self.screen.carriage_return();
    }

    /// When a shell stops editing at the start of a blank row, its line has ended.
    fn unset_private_mode(&mut self, mode: PrivateMode) {
        let ((line, col, _), last) = (self.cursor(), Column(self.cols - 1));
        let shows = |cell: &Cell| {
            !matches!(cell.c, ' ' | '\t') || cell.zerowidth().is_some_and(|marks| !marks.is_empty())
        };
        if mode.raw() == 2004
            && line > 0
            && col == 0
            && !self.screen.grid()[line][..].iter().any(shows)
        {
            self.screen.grid_mut()[line - 1_i32][last].flags.remove(Flags::WRAPLINE);
        }
        self.screen.unset_private_mode(mode);
    }

    /// At the margin a tab does not wrap.
    fn put_tab(&mut self, count: u16) {
        if !self.cursor().2 {
            self.screen.put_tab(count);
        }
    }

    /// A line feed, a reverse one and a back tab cancel a wrap that waits.
    fn linefeed(&mut self) {
        self.stop_waiting_to_wrap();
        self.screen.linefeed();
        self.note_row();
    }

    fn reverse_index(&mut self) {
        self.stop_waiting_to_wrap();
        self.screen.reverse_index();
    }

    fn move_backward_tabs(&mut self, count: u16) {
        self.stop_waiting_to_wrap();
        self.screen.move_backward_tabs(count);
    }

    fn insert_blank(&mut self, count: usize) {
        let (line, col, _) = self.cursor();
        self.cut(line, &[col, self.cols.saturating_sub(count).max(col)]);
        self.keeping_wraps(|screen| screen.insert_blank(count));
    }

    /// A count past the margin deletes nothing left of the cursor, and the flags
    /// of the last cell do not move with it.
    fn delete_chars(&mut self, count: usize) {
        let (line, col, _) = self.cursor();
        self.cut(line, &[col, col + count]);
        let cols = self.cols;
        self.keeping_wraps(|screen| {
            let last = &mut screen.grid_mut()[line][Column(cols - 1)];
            last.flags.remove(Flags::WRAPLINE | Flags::LEADING_WIDE_CHAR_SPACER);
            screen.delete_chars(count.min(cols - col));
        });
    }

    fn erase_chars(&mut self, count: usize) {
        let (line, col, _) = self.cursor();
        self.cut(line, &[col, col + count]);
        self.screen.erase_chars(count);
    }

    fn clear_line(&mut self, mode: LineClearMode) {
        let (line, col, waits) = self.cursor();
        let past_cursor = waits || matches!(mode, LineClearMode::Left);
        self.cut(line, &[col + usize::from(past_cursor)]);
        self.screen.clear_line(mode);
    }

    /// Erasing downwards spares the last cell while a wrap waits, as erasing
    /// rightwards does.
    fn clear_screen(&mut self, mode: ClearMode) {
        let (line, col, waits) = self.cursor();
        let is_below = matches!(mode, ClearMode::Below);
        if is_below && !waits {
            self.cut(line, &[col]);
        }
        let mut kept = self.screen.grid()[line][Column(col)].clone();
        self.screen.clear_screen(mode);
        if is_below && waits {
            kept.flags.remove(Flags::WRAPLINE);
            self.screen.grid_mut()[line][Column(col)] = kept;
        }
    }
}
