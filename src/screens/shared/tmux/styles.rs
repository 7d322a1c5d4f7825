//! Reads the styles in what `capture-pane -e` prints.

use ttysieve_screen::{Emulator, Size, StyledCell, WidthRule};

/// Paints the rows again. A style runs on from one into the next.
pub(super) fn styled_cells(rows: &[&str], cols: u16, rule: WidthRule) -> Vec<StyledCell> {
    let mut screen = Emulator::new(Size::clamped(cols, rows.len() as u16)).with_width_rule(rule);
    // Without autowrap, a row that is measured otherwise cannot spill into the next.
    screen.feed(b"\x1b[?7l");
    for (number, row) in (1..).zip(rows) {
        let line = format!("\x1b[{number}H{row}");
        line.split_inclusive('\x1b').for_each(|part| screen.feed(mend_overline(part).as_bytes()));
    }
    screen.styled_cells()
}

/// tmux prints an overline's code, 53, as `5:3`, which would be read as blinking. `part` follows
/// an ESC.
fn mend_overline(part: &str) -> String {
    let sgr = part.strip_prefix('[').and_then(|rest| rest.split_once('m'));
    let Some((codes, text)) = sgr else { return part.into() };
    let codes = codes.split(';').map(|code| if code == "5:3" { "53" } else { code });
    format!("[{}m{text}", Vec::from_iter(codes).join(";"))
}
