//! The hot loop: writes text a block at a time, and acts on what ends each run.

use ttysieve_scan::{BLOCK, Csi, ESC, Kernel, Task, utf8};

use super::Unwrapper;
use super::block::{Allowed, Run, Window, below};
use super::terminal::Terminal;
use crate::{Seam, SeamKind};

/// Follows `input` until a piece is ready, or up to what only the tokenizer or the
/// decoder can follow: a string, or anything that is unfinished or broken.
pub(super) struct Bulk<'a, 'i> {
    pub(super) terminal: &'a mut Terminal,
    pub(super) input: &'i [u8],
}

impl<'i> Task for Bulk<'_, 'i> {
    /// What is left of the input.
    type Output = &'i [u8];

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> &'i [u8] {
        let Self { terminal, mut input } = self;
        loop {
            let mut csi_end = 0;
            if input.first() >= Some(&ESC) && terminal.takes_runs() {
                csi_end = write_runs(kernel, terminal, &mut input);
            }
            let len = match *input {
                [b'\r', b'\n', ..] => {
                    terminal.new_line();
                    2
                }
                [ESC, ..] => {
                    let csi = match input.get(csi_end) {
                        Some(&final_byte @ b'@'..=b'~') if csi_end >= 2 => {
                            Some(Csi { body: &input[2..csi_end], final_byte })
                        }
                        _ => Csi::at_start(input),
                    };
                    let Some(csi) = csi else { return input };
                    terminal.csi(csi);
                    csi.body.len() + 3
                }
                [control @ ..b' ', ..] => {
                    terminal.control(control);
                    1
                }
                _ => {
                    let Some((c, len)) = utf8::decode(input) else { return input };
                    terminal.character(c);
                    len
                }
            };
            input = &input[len..];
            if terminal.has_piece() {
                return input;
            }
        }
    }
}

/// Writes the text at the start of `input`, and passes its styling. If a control
/// sequence follows, it may return the length of that up to its final byte.
#[inline(always)]
fn write_runs(kernel: impl Kernel, terminal: &mut Terminal, input: &mut &[u8]) -> usize {
    let mut padded;
    loop {
        let window = match input.first_chunk() {
            Some(window) => window,
            None => {
                // NUL is a control, so it ends the run.
                padded = [0; size_of::<Window>()];
                padded[..input.len()].copy_from_slice(input);
                &padded
            }
        };
        let held = &terminal.held;
        let is_at_end = held.is_past_text();
        let marks = is_at_end && held.marks + BLOCK < Unwrapper::MAX_HELD_MARKS;
        // Erasing a whole line starts the count of its marks afresh.
        let erases = is_at_end && held.marks == 0;
        let mut run = Run::find(kernel, window, Allowed { erases, marks, rule: held.rule });
        if run.text != 0 {
            write_run(kernel, terminal, window, &mut run, is_at_end);
        }
        *input = &input[run.len..];
        if run.stop < BLOCK || run.len == 0 {
            return if run.stop < BLOCK { run.stop - run.len } else { 0 };
        }
    }
}

/// Writes as much of `run` as needs no more than a plain wrap, and cuts it to that.
#[inline(always)]
fn write_run(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    window: &Window,
    run: &mut Run,
    is_at_end: bool,
) {
    let block = window.first_chunk().expect("a window starts with a block");
    let held = &mut terminal.held;
    if is_at_end {
        held.pad();
        let text = &mut held.text;
        kernel.pack(block, run.text, text.room());
        let mut col = held.col;
        while col + run.cells.count_ones() as usize > held.cols {
            let at = run.start_of_cell(window, (held.cols - col) as u32);
            if terminal.modes.no_autowrap || held.row + 1 >= held.max_rows {
                run.cut(at);
                break;
            }
            let offset = text.len + (run.text & below(at)).count_ones() as usize;
            text.seams.push(Seam::new(offset, SeamKind::Exact));
            (held.row, col) = (held.row + 1, 0);
            run.cells &= !below(at);
        }
        held.col = col + run.cells.count_ones() as usize;
        held.marks += run.marks.count_ones() as usize;
        (text.len, text.end_col) = (text.len + run.text.count_ones() as usize, held.col);
    } else {
        if held.col + run.cells.count_ones() as usize > held.cols {
            run.cut(run.start_of_cell(window, (held.cols - held.col) as u32));
        }
        let mut packed = [0; BLOCK];
        kernel.pack(block, run.text, &mut packed);
        held.write(&packed[..run.text.count_ones() as usize], run.cells.count_ones() as usize);
    }
    if let Some(end) = run.text.checked_ilog2() {
        terminal.last_printed = last_char(&window[..=end as usize]);
    }
}

#[inline(always)]
fn last_char(text: &[u8]) -> Option<char> {
    let start = text.iter().rposition(|byte| !matches!(byte, 0x80..0xc0))?;
    utf8::decode(&text[start..]).map(|(c, _)| c)
}
