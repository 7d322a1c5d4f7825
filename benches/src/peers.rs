//! Other libraries' ways through a stream, which several rows are set against.

#[cfg(simdjson)]
mod simdjson;

use std::hint::black_box;

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::Config;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;

#[cfg(simdjson)]
pub use self::simdjson::simdjson_parse;
use crate::inputs::Input;
use crate::rows::{Job, Setup};

/// The rows of history that every emulator keeps.
pub const HISTORY: usize = 1000;

/// The emulators that a relay might link instead of our screen.
pub const EMULATORS: &[(&str, Setup)] = &[("avt", avt), ("alacritty_terminal", alacritty)];

/// The peer for bytes that only pass: one `memchr` per chunk, for a byte that
/// the input lacks, if there is one.
pub fn memchr_pass(input: &Input) -> Job<'_> {
    let absent =
        (0..=u8::MAX).find(|&byte| memchr::memchr(byte, &input.bytes).is_none()).unwrap_or(0xff);
    Box::new(move || {
        input.reads().map(|chunk| memchr::memchr(absent, chunk).unwrap_or(chunk.len())).sum()
    })
}

/// fast-strip-ansi's streaming stripper, whose text is consumed as our pieces are.
pub fn strip_ansi(input: &Input) -> Job<'_> {
    let mut stripper = fast_strip_ansi::StreamingStripper::new();
    Box::new(move || {
        let mut written = 0;
        for chunk in input.reads() {
            stripper.feed(chunk, &mut |text| written += black_box(text).len());
        }
        written
    })
}

/// Counts what vte dispatches.
struct Count(usize);

impl vte::Perform for Count {
    fn print(&mut self, _: char) {
        self.0 += 1;
    }

    fn execute(&mut self, _: u8) {
        self.0 += 1;
    }

    fn hook(&mut self, params: &vte::Params, _: &[u8], _: bool, _: char) {
        self.0 += params.len();
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        self.0 += params.len();
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, _: char) {
        self.0 += params.len();
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.0 += 1;
    }
}

/// vte, only parsing.
pub fn vte_parse(input: &Input) -> Job<'_> {
    let mut parser = vte::Parser::new();
    Box::new(move || {
        let mut count = Count(0);
        input.reads().for_each(|chunk| parser.advance(&mut count, chunk));
        count.0
    })
}

/// avt takes only text, so each read is decoded for it beforehand, untimed.
fn avt(input: &Input) -> Job<'_> {
    let (mut texts, mut start, mut end) = (Vec::new(), 0, 0);
    for read in input.reads() {
        end += read.len();
        let is_whole = |&at: &usize| input.bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
        let cut = (start..=end).rfind(is_whole).unwrap_or(start);
        texts.push(String::from_utf8_lossy(&input.bytes[std::mem::replace(&mut start, cut)..cut]));
    }
    let mut terminal =
        avt::Terminal::with_scrollback(input.cols.into(), input.rows.into(), Some(HISTORY))
            .expect("a size that is not zero");
    Box::new(move || {
        texts.iter().for_each(|text| terminal.feed(&**text));
        black_box(&terminal).size().0
    })
}

fn alacritty(input: &Input) -> Job<'_> {
    let (mut term, mut parser) = alacritty_of(input, HISTORY);
    Box::new(move || {
        input.reads().for_each(|read| parser.advance(&mut term, read));
        term.grid().cursor.point.column.0
    })
}

/// alacritty_terminal at the size of `input`, with its parser.
pub fn alacritty_of(input: &Input, history: usize) -> (Term<VoidListener>, Processor) {
    let config = Config { scrolling_history: history, ..Config::default() };
    let size = TermSize::new(input.cols.into(), input.rows.into());
    (Term::new(config, &size, VoidListener), Processor::new())
}
