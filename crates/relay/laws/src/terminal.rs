//! alacritty_terminal, as the judge of what bytes do to a terminal.

use std::cell::RefCell;
use std::rc::Rc;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Osc52, TermMode};
use alacritty_terminal::vte::ansi::Processor;

/// What a terminal did besides drawing.
#[derive(Clone, Default)]
struct Effects(Rc<RefCell<Vec<String>>>);

impl EventListener for Effects {
    fn send_event(&self, event: Event) {
        use Event::*;
        if !matches!(event, Title(_) | ResetTitle | CursorBlinkingChange | MouseCursorDirty) {
            self.0.borrow_mut().push(format!("{event:?}"));
        }
    }
}

pub(crate) struct Terminal {
    term: Term<Effects>,
    parser: Processor,
    effects: Effects,
}

impl Terminal {
    pub(crate) fn after(output: &[&[u8]]) -> Self {
        let (kitty_keyboard, osc52, scrolling_history) = (true, Osc52::CopyPaste, 0);
        let config = Config { kitty_keyboard, osc52, scrolling_history, ..Config::default() };
        let effects = Effects::default();
        let term = Term::new(config, &TermSize::new(120, 40), effects.clone());
        let mut terminal = Self { term, parser: Processor::new(), effects };
        output.iter().for_each(|bytes| terminal.feed(bytes));
        terminal
    }

    fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.term, bytes);
        self.parser.stop_sync(&mut self.term);
    }

    pub(crate) fn effects(&self) -> Vec<String> {
        self.effects.0.take()
    }

    pub(crate) fn mode(&self) -> TermMode {
        *self.term.mode()
    }

    /// Every mode that can be seen or probed, on both screens.
    pub(crate) fn into_modes(mut self, with_saved_cursors: bool) -> Vec<String> {
        let mut seen = vec![format!("{:?} {:?}", self.mode(), self.term.cursor_style())];
        seen.push(self.pen());
        // Origin mode shows the margins, and a letter shows the character set in use.
        for probe in [&b"\x1b[?6h\x1b[999H"[..], b"\x1b[H"] {
            self.feed(probe);
            seen.push(format!("margin {}", self.term.grid().cursor.point.line));
        }
        let place = self.term.grid().cursor.point;
        self.feed(b"q");
        seen.push(format!("q is {}", self.term.grid()[place].c));
        for _ in 0..2 {
            if with_saved_cursors {
                self.feed(b"\x1b8");
                seen.push(format!("saved {}", self.pen()));
            }
            for _ in 0..8 {
                seen.push(format!("{:?}", self.mode() & TermMode::KITTY_KEYBOARD_PROTOCOL));
                self.feed(b"\x1b[<u");
            }
            let is_alternate = self.mode().contains(TermMode::ALT_SCREEN);
            self.feed(if is_alternate { b"\x1b[?1049l" } else { b"\x1b[?1049h" });
        }
        seen
    }

    fn pen(&self) -> String {
        let (cursor, pen) = (&self.term.grid().cursor, &self.term.grid().cursor.template);
        format!("{:?}", (pen.fg, pen.bg, pen.flags, pen.underline_color(), cursor.charsets))
    }
}
