//! The emulator's answers to a program's queries.

use std::cell::RefCell;
use std::rc::Rc;

use alacritty_terminal::event::{Event, EventListener, WindowSize};
use alacritty_terminal::vte::ansi::{NamedColor, Rgb};

use crate::screen::Size;

/// Past this, answers that nobody takes are no longer kept.
const MAX_UNSENT_LEN: usize = 64 * 1024;

/// The pixels of a cell, for programs that divide by them.
const CELL_WIDTH: u16 = 8;
const CELL_HEIGHT: u16 = 16;

#[derive(Clone)]
pub(super) struct Answers {
    unsent: Rc<RefCell<Vec<u8>>>,
    window: WindowSize,
}

impl Answers {
    pub(super) fn new(size: Size) -> Self {
        let Size { cols: num_cols, rows: num_lines } = size;
        // The emulator multiplies these in 16 bits.
        let cell_width = CELL_WIDTH.min(u16::MAX / num_cols);
        let cell_height = CELL_HEIGHT.min(u16::MAX / num_lines);
        let window = WindowSize { num_cols, num_lines, cell_width, cell_height };
        Self { unsent: Rc::default(), window }
    }

    pub(super) fn take(&self) -> Vec<u8> {
        self.unsent.take()
    }
}

impl EventListener for Answers {
    fn send_event(&self, event: Event) {
        let mut unsent = self.unsent.borrow_mut();
        if unsent.len() >= MAX_UNSENT_LEN {
            return;
        }
        let answer = match event {
            Event::PtyWrite(answer) => answer,
            Event::ColorRequest(index, spell) => spell(colour(index)),
            Event::TextAreaSizeRequest(spell) => spell(self.window),
            _ => return,
        };
        unsent.extend_from_slice(answer.as_bytes());
    }
}

/// White on black, with the customary 256 colours.
fn colour(index: usize) -> Rgb {
    let grey = |level| Rgb { r: level, g: level, b: level };
    let Ok(index) = u8::try_from(index) else {
        return grey(if index == NamedColor::Background as usize { 0 } else { 0xff });
    };
    match index {
        8 => grey(0x7f),
        ..16 => {
            let level = if index < 8 { 0xcd } else { 0xff };
            let channel = |bit: u8| (index >> bit & 1) * level;
            Rgb { r: channel(0), g: channel(1), b: channel(2) }
        }
        16..232 => {
            let channel = |place: u8| match (index - 16) / place % 6 {
                0 => 0,
                step => 55 + 40 * step,
            };
            Rgb { r: channel(36), g: channel(6), b: channel(1) }
        }
        232.. => grey(8 + 10 * (index - 232)),
    }
}
