//! Writes runs of text, and only what changes between them.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::grid::{LINE_DRAWING, Run, Slot};
use crate::state::change_pen;
use crate::terminal::Terminal;
use crate::{Size, Zone};

pub(super) struct Painter<'a> {
    pub(super) out: &'a mut Vec<u8>,
    pub(super) terminal: &'a Terminal,
    /// The viewer's, if it is known.
    pub(super) size: Option<Size>,
    /// What the viewer now prints with.
    pub(super) brush: Slot,
    link: String,
}

impl<'a> Painter<'a> {
    pub(super) fn new(terminal: &'a Terminal, size: Option<Size>, out: &'a mut Vec<u8>) -> Self {
        Self { out, terminal, size, brush: Slot::default(), link: String::new() }
    }

    /// A viewer of unknown size is taken to have it.
    pub(super) fn has_same_width(&self) -> bool {
        self.size.is_none_or(|size| size.cols() == self.terminal.size.cols())
    }

    pub(super) fn run(&mut self, run: Run<'_>) {
        self.set_brush(run.brush, run.link);
        self.out.extend_from_slice(run.text.as_bytes());
    }

    pub(super) fn set_brush(&mut self, brush: Slot, link: &str) {
        change_pen(self.brush.pen(), brush.pen(), self.out);
        if brush.has(LINE_DRAWING) != self.brush.has(LINE_DRAWING) {
            put!(self.out, "\x1b({}", if brush.has(LINE_DRAWING) { '0' } else { 'B' });
        }
        if brush.zone() != self.brush.zone() {
            // `A` would start a new line in some terminals, and `P` does not.
            self.mark(match brush.zone() {
                Zone::Prompt => 'P',
                Zone::Input => 'B',
                Zone::Output => 'C',
            });
        }
        if link != self.link {
            put!(self.out, "\x1b]8;{}\x1b\\", if link.is_empty() { ";" } else { link });
            link.clone_into(&mut self.link);
        }
        self.brush = brush;
    }

    /// Takes this pen for erasing or scrolling, to which the zone makes no difference.
    pub(super) fn set_fill(&mut self, fill: Slot) {
        self.set_brush(fill.brush().with_zone(self.brush.zone()), "");
    }

    /// Marks the cursor's row, at its start, as one that a person can jump to.
    pub(super) fn start_prompt(&mut self) {
        self.mark('A');
        self.brush = self.brush.with_zone(Zone::Prompt);
    }

    fn mark(&mut self, letter: char) {
        put!(self.out, "\x1b]133;{letter}\x1b\\");
    }
}
