//! Reads the styles in what `capture-pane -e` prints.

use ttysieve_screen::{Emulator, Size, StyledCell, WidthRule};

/// Paints the rows again. A style runs on from one into the next.
pub(super) fn styled_cells(rows: &[&str], cols: u16, rule: WidthRule) -> Vec<StyledCell> {
    let mut screen = Emulator::new(Size::clamped(cols, rows.len() as u16)).with_width_rule(rule);
    // Without autowrap, a row that is measured otherwise cannot spill into the next.
    screen.feed(b"\x1b[?7l");
    for (number, row) in (1..).zip(rows) {
        screen.feed(format!("\x1b[{number}H{row}").as_bytes());
    }
    screen.styled_cells()
}
