//! alacritty_terminal, as an independent judge of what bytes do to a terminal.

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::Config;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;
use ttysieve_screen::Size;

use crate::Step;

const SPACERS: Flags = Flags::WIDE_CHAR_SPACER.union(Flags::LEADING_WIDE_CHAR_SPACER);

/// A terminal that shares no code with the screen.
pub struct Judge {
    term: Term<VoidListener>,
    parser: Processor,
}

impl std::fmt::Debug for Judge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

fn dimensions(size: Size) -> TermSize {
    TermSize::new(size.cols().into(), size.rows().into())
}

fn text_of(cell: &Cell) -> impl Iterator<Item = char> {
    let shown = if cell.c == '\t' { ' ' } else { cell.c };
    let base = (!cell.flags.intersects(SPACERS)).then_some(shown);
    base.into_iter().chain(cell.zerowidth().unwrap_or_default().iter().copied())
}

impl Judge {
    /// A terminal that has only been cleared.
    pub fn new(size: Size) -> Self {
        let config = Config { kitty_keyboard: true, ..Config::default() };
        Self { term: Term::new(config, &dimensions(size), VoidListener), parser: Processor::new() }
    }

    /// Shows output at once, also inside a synchronized update.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.term, bytes);
        self.parser.stop_sync(&mut self.term);
    }

    /// Goes through the steps.
    pub fn run(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Output(bytes) => self.feed(bytes),
                Step::Resize(size) => self.term.resize(dimensions(*size)),
            }
        }
    }

    fn text(&self, number: i32) -> String {
        let text: String = self.term.grid()[Line(number)].into_iter().flat_map(text_of).collect();
        text.trim_end_matches(' ').to_owned()
    }

    /// The viewport's rows, without trailing spaces.
    pub fn rows(&self) -> Vec<String> {
        (0..=self.term.bottommost_line().0).map(|number| self.text(number)).collect()
    }

    /// The rows of history from the first with text, since it also keeps a blank cleared screen.
    pub fn history(&self) -> Vec<String> {
        let rows = (self.term.topmost_line().0..0).map(|number| self.text(number));
        rows.skip_while(String::is_empty).collect()
    }

    /// The cursor's column and row.
    pub fn cursor(&self) -> (u16, u16) {
        let point = self.term.grid().cursor.point;
        (point.column.0 as u16, point.line.0 as u16)
    }

    /// All that shows: each cell of the viewport with its looks, the cursor and the modes.
    pub fn looks(&self) -> Vec<String> {
        let look = |cell: &Cell| {
            let (text, link) = (String::from_iter(text_of(cell)), cell.hyperlink());
            let flags = cell.flags - Flags::WRAPLINE - Flags::WIDE_CHAR - SPACERS;
            match text.trim() {
                "" => format!("{:?} ", cell.bg),
                _ => format!(
                    "{text}{:?} ",
                    (
                        cell.fg,
                        cell.bg,
                        flags,
                        cell.underline_color(),
                        link.as_ref().map(|it| it.uri())
                    )
                ),
            }
        };
        let rows = (0..=self.term.bottommost_line().0)
            .map(|number| self.term.grid()[Line(number)].into_iter().map(look).collect());
        rows.chain([format!("{:?} {:?}", self.cursor(), self.term.mode())]).collect()
    }
}
