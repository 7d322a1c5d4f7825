//! The hot loop: writes the text of a block in runs, and acts on what lies between.

use ttysieve_scan::{BLOCK, Csi, ESC, Kernel, Task, below_lowest, osc_len, utf8};

use super::block::{Block, Window};
use super::held::Held;
use super::run::Run;
use super::terminal::Terminal;
use crate::{Seam, SeamKind};

/// Where a block led nowhere, this many bytes go one by one before the next try.
const STRAGGLERS: usize = 8;

/// Text that starts this late in a block and outruns it waits for the next, to be one run.
const RESTART: usize = 24;

/// Follows `input` until pieces must go out, or up to what only the tokenizer or the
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
        // The last bytes, once they are too few for a window, and how many they were.
        let mut tail = None;
        while let Some(&first) = input.first() {
            let mut done = 0;
            if first >= ESC && terminal.takes_runs() {
                let window = match input.first_chunk() {
                    Some(window) => window,
                    None => {
                        if tail.is_none() {
                            // No run or sequence goes on through an ESC.
                            let second = input.get(BLOCK..).unwrap_or_default();
                            let [first, second] =
                                [kernel.padded(input, ESC), kernel.padded(second, ESC)];
                            tail = Some(([first, second, [ESC; BLOCK], [ESC; BLOCK]], input.len()));
                        }
                        let (blocks, len) = tail.as_ref().expect("it is made");
                        blocks.as_flattened()[len - input.len()..]
                            .first_chunk()
                            .expect("two blocks")
                    }
                };
                done = follow_block(kernel, terminal, window);
            }
            if done == 0 {
                done = follow_unit(terminal, input);
            }
            input = &input[done..];
            if done == 0 || terminal.is_full() {
                break;
            }
        }
        input
    }
}

/// Follows as much of a block as it can, and returns that length.
#[inline(always)]
fn follow_block(kernel: impl Kernel, terminal: &mut Terminal, window: &Window) -> usize {
    let block = Block::classify(kernel, window);
    let (mut text, mut stops) = (block.text, block.stops);
    let mut is_plain = terminal.is_plain();
    loop {
        let is_at_end = is_plain && terminal.held.col >= terminal.held.text.end_col;
        // There `CSI K` does nothing.
        let acting = if is_at_end { stops & !block.erases } else { stops };
        let before = below_lowest(acting);
        if text & before != 0 {
            let run = Run::new(&block, window, text & before, &terminal.held);
            let written = write_run(kernel, terminal, window, run, [is_plain, is_at_end]);
            if written != text & before {
                return (text ^ written).trailing_zeros() as usize;
            }
        }
        if acting == 0 {
            return block.whole_len();
        }
        let mut at = acting.trailing_zeros() as usize;
        (text, stops) = (text & !before, stops & (!before << 1));
        match window[at] {
            b'\r' if is_plain && window[at + 1] == b'\n' => {
                terminal.new_line();
                if at + 1 == BLOCK {
                    return at + 2;
                }
                (at, stops) = (at + 1, stops & (stops - 1));
            }
            b'\r' if is_plain && terminal.held.row == 0 => {
                terminal.held.col = 0;
                if stops == 0 && at >= RESTART {
                    return at + 1;
                }
                continue;
            }
            final_byte if block.finals & (1 << at) != 0 => {
                let start = ((block.openers & before) | 1).ilog2() as usize;
                let b'@'..=b'~' = final_byte else { return start };
                terminal.csi(Csi { body: &window[start + 2..at], final_byte });
            }
            control @ ..ESC => terminal.control(control),
            _ => return at,
        }
        if stops == 0 && at >= RESTART
            || terminal.joiner.queued() > 0
            || !terminal.still_takes_runs()
        {
            return at + 1;
        }
        is_plain = terminal.is_plain();
    }
}

/// Writes as much of `run` as needs no more than a plain wrap, and returns that part.
#[inline(always)]
fn write_run(
    kernel: impl Kernel,
    terminal: &mut Terminal,
    window: &Window,
    mut run: Run,
    [is_plain, is_at_end]: [bool; 2],
) -> u64 {
    if is_at_end {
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
    } else if is_plain && is_ascii_over_ascii(&run, &terminal.held) {
        let held = &mut terminal.held;
        held.text.overwrite_ascii(
            held.col,
            run.len(),
            #[inline(always)]
            |room| run.pack(kernel, window, room),
        );
        held.col += run.len();
    } else {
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
    }
    if let Some(last) = run.start_of_last() {
        terminal.last_printed.copy_from_slice(&window[last % BLOCK..][..4]);
    }
    run.text
}

/// Whether `run` only replaces bytes of the held text, as a progress line does.
#[inline(always)]
fn is_ascii_over_ascii(run: &Run, held: &Held) -> bool {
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
