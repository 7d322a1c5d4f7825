//! Feeds the joiner from an alacritty_terminal grid, exactly.
//!
//! `cargo run -p ttysieve-softwrap --example emulator_grid`

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::Config;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;
use ttysieve_softwrap::{Joiner, Row};

const COLS: u16 = 10;

/// Trimmed, the rows of the last two lines would be the same.
const WRITTEN: [&str; 3] = ["the quick brown fox", "123456789港", "123456789 港"];

fn main() {
    let mut term = Term::new(Config::default(), &TermSize::new(COLS.into(), 4), VoidListener);
    <Processor>::new().advance(&mut term, WRITTEN.join("\r\n").as_bytes());

    let lines = logical_lines(&term);
    println!("{}", lines.join("\n"));
    assert_eq!(lines, WRITTEN);
}

fn logical_lines(term: &Term<VoidListener>) -> Vec<String> {
    let (mut joiner, mut lines) = (Joiner::new(COLS), Vec::new());
    for line in term.topmost_line().0..=term.bottommost_line().0 {
        let cells = &term.grid()[Line(line)][..];
        let wraps = cells.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
        let text = row_text(cells);
        lines.extend(
            joiner.push(Row::exact(&text, wraps.into())).map(|line| line.text().to_owned()),
        );
    }
    lines.extend(joiner.finish().map(|line| line.text().to_owned()));
    lines
}

fn row_text(cells: &[Cell]) -> String {
    let spacers = Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER;
    let mut text = String::new();
    for cell in cells.iter().filter(|cell| !cell.flags.intersects(spacers)) {
        // A tab marks only the first of the blank cells that it skipped.
        text.push(if cell.c == '\t' { ' ' } else { cell.c });
        text.extend(cell.zerowidth().unwrap_or_default());
    }
    text
}

#[test]
fn gives_back_what_was_written() {
    main();
}
