//! Other libraries' ways through a stream, which several rows are set against.

#[cfg(simdjson)]
mod simdjson;

use std::hint::black_box;

#[cfg(simdjson)]
pub use self::simdjson::simdjson_parse;
use crate::rows::Job;

/// The peer for bytes that only pass: one `memchr` per chunk, for a byte that
/// the input lacks, if there is one.
pub fn memchr_pass(input: &[u8], chunk: usize) -> Job<'_> {
    let absent = (0..=u8::MAX).find(|&byte| memchr::memchr(byte, input).is_none()).unwrap_or(0xff);
    Box::new(move || {
        input.chunks(chunk).map(|chunk| memchr::memchr(absent, chunk).unwrap_or(chunk.len())).sum()
    })
}

/// fast-strip-ansi's streaming stripper, whose text is consumed as our pieces are.
pub fn strip_ansi(input: &[u8], chunk: usize) -> Job<'_> {
    let mut stripper = fast_strip_ansi::StreamingStripper::new();
    Box::new(move || {
        let mut written = 0;
        for chunk in input.chunks(chunk) {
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
pub fn vte_parse(input: &[u8], chunk: usize) -> Job<'_> {
    let mut parser = vte::Parser::new();
    Box::new(move || {
        let mut count = Count(0);
        input.chunks(chunk).for_each(|chunk| parser.advance(&mut count, chunk));
        count.0
    })
}
