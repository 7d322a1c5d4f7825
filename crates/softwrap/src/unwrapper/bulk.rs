//! The hot loop: writes the text of a block in runs, and acts on what lies between.

use core::ops::ControlFlow::{self, Break, Continue};

use ttysieve_scan::decode::Op;
use ttysieve_scan::{BLOCK, Csi, ESC, Kernel, below_lowest, osc_len, utf8};

use super::block::{Block, Window};
use super::held::Held;
use super::run::TextRun;
use super::terminal::Terminal;
use crate::{Seam, SeamKind};

/// Where a block led nowhere, this many bytes go one by one before the next try.
const STRAGGLERS: usize = 8;

/// Text that starts this late in a block and outruns it waits for the next, to be one run.
const RESTART: usize = 32;

/// Fills the last window. No run or sequence goes on through DEL.
const PADDING: u8 = 0x7f;

/// Follows `input` until pieces must go out, or up to what only the tokenizer or the
/// decoder can follow: anything that is rare, unfinished or broken. Returns what is left.
#[inline(always)]
pub(super) fn follow<'i>(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    mut input: &'i [u8],
) -> &'i [u8] {
    let mut tail = [[PADDING; BLOCK]; 2];
    loop {
        let mut done = 0;
        if terminal.is_plain() && terminal.adds_widths() {
            loop {
                let window = window(kernel, input, &mut tail);
                let step = match Block::contents(kernel, window) {
                    (_, true) => follow_block::<true, true>(kernel, terminal, window),
                    (true, false) => follow_block::<true, false>(kernel, terminal, window),
                    (false, false) => follow_block::<false, false>(kernel, terminal, window),
                };
                let (Continue(len) | Break(len)) = step;
                input = &input[len..];
                if input.is_empty() || terminal.is_full() {
                    return input;
                }
                if step.is_break() {
                    break;
                }
            }
        } else if input[0] >= b' ' && terminal.takes_runs() && terminal.adds_widths() {
            done = edit_with_first_run(kernel, terminal, window(kernel, input, &mut tail));
        }
        if done == 0 {
            done = follow_unit(terminal, input);
        }
        input = &input[done..];
        if input.is_empty() || done == 0 || terminal.is_full() {
            return input;
        }
    }
}

/// The start of `input`, which is copied to `tail` and padded if it is short.
#[inline(always)]
fn window<'a>(kernel: impl Kernel, input: &'a [u8], tail: &'a mut [[u8; BLOCK]; 2]) -> &'a Window {
    if let Some(window) = input.first_chunk() {
        return window;
    }
    *tail = match input.split_first_chunk() {
        Some((first, rest)) => [*first, kernel.padded(rest, PADDING)],
        None => [kernel.padded(input, PADDING), [PADDING; BLOCK]],
    };
    tail.as_flattened().first_chunk().expect("two blocks")
}

/// Follows a block for as long as the terminal stays plain, and returns that length. It breaks
/// if what comes next is not for another block.
#[inline(always)]
fn follow_block<const ESCAPES: bool, const NOT_ASCII: bool>(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    window: &Window,
) -> ControlFlow<usize, usize> {
    let block = &Block::classify::<ESCAPES, NOT_ASCII>(kernel, window);
    let (mut text, mut stops) = (block.text, block.stops);
    loop {
        let is_at_end = |held: &Held| held.col >= held.text.end_col;
        if stops & block.erases != 0 && is_at_end(&terminal.held) {
            // There `CSI K` does nothing, up to the next thing that may move the cursor.
            stops &= !below_lowest(stops & !block.erases);
        }
        let before = below_lowest(stops);
        if text & before != 0 {
            let wanted = text & before;
            text ^= wanted;
            let mut run = TextRun::new(block, window, wanted, &mut terminal.held);
            if is_at_end(&terminal.held) {
                append(kernel, terminal, window, &mut run);
            } else if is_ascii_over_ascii(&run, &terminal.held) {
                let held = &mut terminal.held;
                held.text.overwrite_ascii(
                    held.col,
                    run.len(),
                    #[inline(always)]
                    |room| run.pack(kernel, window, room),
                );
                held.col += run.len();
            } else {
                return Break(edit(kernel, terminal, window, run, wanted));
            }
            note_last(terminal, window, &run);
            if run.text != wanted {
                return go_on_from((wanted ^ run.text).trailing_zeros() as usize);
            }
        }
        if stops == 0 {
            return go_on_from(block.whole_len());
        }
        let mut at = stops.trailing_zeros() as usize;
        stops &= stops - 1;
        if block.finals & (1 << at) != 0 {
            let start = ((block.openers & before) | 1).ilog2() as usize;
            let final_byte @ b'@'..=b'~' = window[at] else { return Break(start) };
            let csi = || Csi { body: &window[start + 2..at], final_byte };
            let body = window[start + 2..].first_chunk().expect("a window has two blocks");
            match Csi::short_numbers(body, at - (start + 2)) {
                Some(numbers) => terminal.apply(Op::of_unmarked(csi(), numbers)),
                // Hiding the cursor and holding the display back bracket nearly every frame.
                None if matches!(csi().body, b"?25" | b"?2026") => {}
                None => terminal.csi(csi()),
            }
            if !terminal.stays_plain() {
                return Break(at + 1);
            }
        } else if window[at] == b'\r' && window[at + 1] == b'\n'
            || window[at] == b'\n' && !terminal.strict_line_feed
        {
            if window[at] == b'\r' {
                (at, stops) = (at + 1, stops & stops.wrapping_sub(1));
            }
            if !terminal.new_line_in_text() {
                return Break(at + 1);
            }
        } else if window[at] == b'\r' && terminal.held.row == 0 {
            terminal.held.col = 0;
        } else if window[at] < ESC {
            terminal.apply(Op::of_control(window[at]));
            if !terminal.stays_plain() {
                return Break(at + 1);
            }
        } else {
            return Break(at);
        }
        if stops == 0 && at >= RESTART {
            return Continue(at + 1);
        }
    }
}

/// What was cut by the end of a block may be whole in the next, unless it starts this one.
#[inline(always)]
fn go_on_from(at: usize) -> ControlFlow<usize, usize> {
    if at > 0 { Continue(at) } else { Break(0) }
}

/// Adds as much of `run` to the held text as needs no more than a plain wrap, and ends it there.
#[inline(always)]
fn append(kernel: impl Kernel, terminal: &mut Terminal, window: &Window, run: &mut TextRun) {
    let held = &mut terminal.held;
    held.pad();
    run.pack(kernel, window, held.text.room());
    while held.col + run.width() > held.cols {
        let overflow = run.start_of_cell(held.cols - held.col);
        if terminal.modes.no_autowrap || held.row + 1 >= held.max_rows {
            run.end_before(overflow);
            break;
        }
        let offset = held.text.len + (run.text & below_lowest(overflow)).count_ones() as usize;
        held.text.seams.push(Seam::new(offset, SeamKind::Exact));
        (held.row, held.col) = (held.row + 1, 0);
        run.cells &= !below_lowest(overflow);
    }
    held.col += run.width();
    held.marks += run.marks.count_ones() as usize;
    (held.text.len, held.text.end_col) = (held.text.len + run.len(), held.col);
}

/// Writes the text at the start of a block in any mode and at any place, and returns its length.
#[inline(always)]
fn edit_with_first_run(kernel: impl Kernel, terminal: &mut Terminal, window: &Window) -> usize {
    let block = &Block::classify::<true, true>(kernel, window);
    let wanted = block.text & below_lowest(block.stops);
    let run = TextRun::new(block, window, wanted, &mut terminal.held);
    edit(kernel, terminal, window, run, wanted)
}

/// Writes as much of `run` as fits in the cursor's row, and returns where the rest of the
/// `wanted` text starts, or else where it ends.
#[inline(always)]
fn edit(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    window: &Window,
    mut run: TextRun,
    wanted: u64,
) -> usize {
    let held = &mut terminal.held;
    if held.col + run.width() > held.cols {
        run.end_before(run.start_of_cell(held.cols - held.col));
    }
    let mut packed = [0; size_of::<Window>()];
    run.pack(kernel, window, &mut packed);
    if terminal.modes.inserts && run.text != 0 {
        held.insert(run.width());
    }
    held.write(&packed[..run.len()], run.width());
    held.marks += run.marks.count_ones() as usize;
    note_last(terminal, window, &run);
    match wanted ^ run.text {
        0 => BLOCK - wanted.leading_zeros() as usize,
        rest => rest.trailing_zeros() as usize,
    }
}

#[inline(always)]
fn note_last(terminal: &mut Terminal, window: &Window, run: &TextRun) {
    if let Some(last) = run.start_of_last() {
        terminal.last_printed.copy_from_slice(&window[last % BLOCK..][..4]);
    }
}

/// Whether `run` only replaces bytes of the held text, as a progress line does.
#[inline(always)]
fn is_ascii_over_ascii(run: &TextRun, held: &Held) -> bool {
    run.len() == run.width() && held.col + run.len() <= held.cols && held.text.is_ascii_row()
}

/// Follows one control, sequence or OSC string, or a few characters, if they
/// are whole, and returns their length.
#[inline(never)]
fn follow_unit(terminal: &mut Terminal, input: &[u8]) -> usize {
    match *input {
        [b'\r', b'\n', ..] => {
            terminal.new_line();
            2
        }
        [ESC, b']', ..] => osc_len(input).unwrap_or(0),
        [ESC, intermediate @ b' '..=b'/', final_byte @ b'0'..=b'~', ..] => {
            terminal.escape(intermediate, final_byte);
            3
        }
        // No string opens with one of these.
        [ESC, final_byte @ b'0'..=b'O', ..] => {
            terminal.escape(0, final_byte);
            2
        }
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
                if done >= STRAGGLERS || terminal.is_full() {
                    break;
                }
            }
            done
        }
    }
}
