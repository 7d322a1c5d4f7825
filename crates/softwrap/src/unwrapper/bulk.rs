//! The hot loop: writes the text of a block in runs, and acts on what lies between.

use ttysieve_scan::{BLOCK, Csi, ESC, Kernel, Task, osc_len, utf8};

use super::block::{Block, Window, before};
use super::control::BS;
use super::run::Run;
use super::terminal::Terminal;
use crate::{Seam, SeamKind};

/// Where a block led nowhere, this many bytes go one by one before the next try.
const STRAGGLERS: usize = 8;

/// Follows `input` until a piece is ready, or up to what only the tokenizer or the
/// decoder can follow: anything that is rare, unfinished or broken.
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
        let mut padded;
        while let Some(&first) = input.first() {
            let mut done = 0;
            if first >= ESC && terminal.takes_runs() {
                let window = match input.first_chunk() {
                    Some(window) => window,
                    None => {
                        // No run or sequence goes on through an ESC.
                        padded = [ESC; size_of::<Window>()];
                        padded[..input.len()].copy_from_slice(input);
                        &padded
                    }
                };
                done = follow_block(kernel, terminal, window);
            }
            if done == 0 {
                done = follow_unit(terminal, input);
            }
            input = &input[done..];
            if done == 0 || terminal.has_piece() {
                break;
            }
        }
        input
    }
}

/// Follows as much of a block as it can, and returns that length.
#[inline(always)]
fn follow_block(kernel: impl Kernel, terminal: &mut Terminal, window: &Window) -> usize {
    let mut block = Block::classify(kernel, window);
    if window[block.stops.trailing_zeros() as usize] == BS && !terminal.modes.inserts {
        block.drop_struck(kernel, window, terminal.held.cols - terminal.held.col);
    }
    let mut ahead = u64::MAX;
    loop {
        let is_at_end = terminal.held.is_past_text();
        // There `CSI K` does nothing, unless it starts the count of marks afresh.
        let skipped = if is_at_end && terminal.held.marks == 0 { block.erases } else { 0 };
        let stops = block.stops & !skipped & ahead;
        let text = block.text & ahead & before(stops);
        if text != 0 {
            let run = Run::new(&block, window, text, &terminal.held);
            let written = write_run(kernel, terminal, window, run, is_at_end);
            if written != text {
                return (text ^ written).trailing_zeros() as usize;
            }
        }
        if stops == 0 {
            return block.whole_len();
        }
        let mut at = stops.trailing_zeros() as usize;
        if block.finals & (1 << at) != 0 {
            let start = ((block.openers & before(stops)) | 1).ilog2() as usize;
            let final_byte @ b'@'..=b'~' = window[at] else { return start };
            terminal.csi(Csi { body: &window[start + 2..at], final_byte });
        } else if window[at..at + 2] == *b"\r\n" {
            terminal.new_line();
            return at + 2;
        } else if let control @ ..ESC = window[at] {
            terminal.control(control);
        } else {
            return at;
        }
        at += 1;
        if at == BLOCK || terminal.has_piece() || !terminal.takes_runs() {
            return at;
        }
        ahead = u64::MAX << at;
    }
}

/// Writes as much of `run` as needs no more than a plain wrap, and returns that part.
#[inline(always)]
fn write_run(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    window: &Window,
    mut run: Run,
    is_at_end: bool,
) -> u64 {
    let held = &mut terminal.held;
    if is_at_end {
        held.pad();
        run.pack(kernel, window, held.text.room());
        while held.col + run.width() > held.cols {
            let overflow = run.start_of_cell(held.cols - held.col);
            if terminal.modes.no_autowrap || held.row + 1 >= held.max_rows {
                run.end_before(overflow);
                break;
            }
            let offset = held.text.len + (run.text & before(overflow)).count_ones() as usize;
            held.text.seams.push(Seam::new(offset, SeamKind::Exact));
            (held.row, held.col) = (held.row + 1, 0);
            run.cells &= !before(overflow);
        }
        held.col += run.width();
        held.marks += run.marks.count_ones() as usize;
        (held.text.len, held.text.end_col) = (held.text.len + run.len(), held.col);
    } else {
        if held.col + run.width() > held.cols {
            run.end_before(run.start_of_cell(held.cols - held.col));
        }
        let mut packed = [0; size_of::<Window>()];
        run.pack(kernel, window, &mut packed);
        if terminal.modes.inserts && run.text != 0 {
            held.insert(run.width());
        }
        held.write(&packed[..run.len()], run.width());
    }
    if let Some(last) = run.start_of_last() {
        terminal.last_printed.copy_from_slice(&window[last..last + 4]);
    }
    run.text
}

/// Follows one control, control sequence or OSC string, or a few characters, if they
/// are whole, and returns their length.
#[inline(never)]
fn follow_unit(terminal: &mut Terminal, input: &[u8]) -> usize {
    match *input {
        [b'\r', b'\n', ..] => {
            terminal.new_line();
            2
        }
        [ESC, b']', ..] => osc_len(input).unwrap_or(0),
        [ESC, ..] => Csi::at_start(input).map_or(0, |csi| {
            terminal.csi(csi);
            csi.body.len() + 3
        }),
        [control @ ..b' ', ..] => {
            terminal.control(control);
            1
        }
        _ => {
            let mut done = 0;
            while let Some((c @ ' '.., len)) = utf8::decode(&input[done..]) {
                terminal.character(c);
                done += len;
                if done >= STRAGGLERS || terminal.has_piece() {
                    break;
                }
            }
            done
        }
    }
}
