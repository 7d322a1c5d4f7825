//! Decides whether a growing line can still be one JSON object.

use alloc::vec::Vec;

use ttysieve_scan::{BLOCK, Kernel, Task, Vectors};

use super::block::{BetweenBlocks, Place, Step, Window};
use super::root::{Keys, Root};
use super::token::{LOOKAHEAD, Number, Reading};
use super::{Document, Marks};

/// The verdict on a line so far.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Scan {
    /// More bytes could make it a JSON line.
    Partial,
    /// It is one, of this length with its LF.
    Line(usize),
    Impossible,
}

/// Checks a line that starts with `{`, and indexes it in the same pass.
#[derive(Clone, Debug)]
pub(crate) struct Scanner {
    /// The bytes before this are never read again. The last block or two of a
    /// partial line are, which saves having a state for each kind of cut.
    settled: usize,
    carry: BetweenBlocks,
    /// A number has no longest length, so it does resume where it was cut.
    number: Option<Number>,
    seen: usize,
    has_key: bool,
    /// The partial line stops inside a string, and not inside an escape.
    in_text: bool,
    closed: bool,
    /// The blocks up to where the object closed.
    blocks: usize,
    marks: Vec<Marks>,
    keys: Keys,
}

impl Scanner {
    pub(crate) const fn new() -> Self {
        Self {
            settled: 0,
            carry: BetweenBlocks::START,
            number: None,
            seen: 0,
            has_key: false,
            in_text: false,
            closed: false,
            blocks: 0,
            marks: Vec::new(),
            keys: Keys::new(),
        }
    }

    /// Without keys, a line is only checked, and its [root](Self::root) seems empty.
    pub(crate) fn set_keys_wanted(&mut self, are_wanted: bool) {
        self.keys.wanted = if are_wanted { u64::MAX } else { 0 };
    }

    /// Frees the index.
    pub(crate) fn free(&mut self) {
        self.marks = Vec::new();
    }

    /// Gets ready for another line.
    #[inline]
    pub(crate) fn restart(&mut self) {
        (self.settled, self.carry, self.number, self.closed) =
            (0, BetweenBlocks::START, None, false);
        self.keys.clear();
    }

    /// Judges `line`, which extends the one last given. Bytes may follow its LF.
    // One copy of the loop shares what the branch predictor learns.
    #[inline(never)]
    pub(crate) fn scan(&mut self, vectors: Vectors, line: &[u8]) -> Scan {
        vectors.run(Judging(self, line))
    }

    /// Whether `more` only lengthens the string in which the partial line stops. Then
    /// the verdict stands, and the next [`scan`](Self::scan) catches up.
    #[inline]
    pub(crate) fn extends_string(&self, more: &[u8]) -> bool {
        let is_text = |byte: &u8| !matches!(byte, b'"' | b'\\' | ..b' ');
        self.in_text && more.len() < BLOCK && more.iter().all(is_text)
    }

    /// The longest line that the index has room for.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.marks.capacity() * BLOCK
    }

    /// Whether the partial line has a key and its colon.
    pub(crate) fn has_key(&self) -> bool {
        self.has_key
    }

    /// Whether the partial line lacks only its LF.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// `line`, whose object has closed, with its index.
    #[inline]
    pub(crate) fn document<'a>(&'a self, line: &'a [u8]) -> Document<'a> {
        Document { line, marks: &self.marks[..self.blocks] }
    }

    /// The object of that `document`.
    #[inline]
    pub(crate) fn root<'a>(&'a self, document: &'a Document<'a>) -> Root<'a> {
        Root { keys: &self.keys, document }
    }

    #[inline(always)]
    fn scan_blocks(&mut self, kernel: impl Kernel, line: &[u8]) -> Scan {
        let mut at = self.settled;
        let (mut settled_carry, mut padded) = (None, [0; BLOCK + LOOKAHEAD]);
        loop {
            let window = match line.get(at..).and_then(<[u8]>::first_chunk) {
                Some(window) => window,
                None if self.pad(line, at, &mut settled_carry, &mut padded) => &padded,
                None => return Scan::Partial,
            };
            let place =
                Place { window, line, at, keys: &mut self.keys, unfinished: &mut self.number };
            match self.carry.step(kernel, place) {
                Step::Open(marks) => self.mark(at, marks),
                Step::InString => {
                    let skip = self.carry.skip_string(kernel, &line[at..]);
                    self.mark(at, Marks { skip, ..Marks::default() });
                    at += skip * BLOCK;
                }
                Step::Closed(marks, bit) => {
                    self.mark(at, marks);
                    (self.seen, self.closed, self.in_text) = (at + bit + 1, true, false);
                    (self.blocks, self.has_key) = (at / BLOCK + 1, self.carry.has_key());
                    return self.trailer(line);
                }
                Step::Impossible => return Scan::Impossible,
            }
            at += BLOCK;
        }
    }

    /// Pads the block at `at`, which may yet grow. If there is none, notes how the line
    /// ends, goes back to its settled part, and returns `false`.
    #[cold]
    fn pad(
        &mut self,
        line: &[u8],
        at: usize,
        settled_carry: &mut Option<BetweenBlocks>,
        padded: &mut Window,
    ) -> bool {
        if settled_carry.is_none() {
            (self.settled, *settled_carry) = (at, Some(self.carry));
        }
        if at < line.len() {
            *padded = [b' '; BLOCK + LOOKAHEAD];
            padded[..line.len() - at].copy_from_slice(&line[at..]);
            return true;
        }
        let has_no_escape = |lately: &[u8; LOOKAHEAD]| lately.iter().all(|&byte| byte != b'\\');
        self.in_text = self.carry.is_in_string() && line.last_chunk().is_some_and(has_no_escape);
        (self.seen, self.has_key) = (line.len(), self.carry.has_key());
        self.carry = settled_carry.unwrap_or(self.carry);
        false
    }

    #[inline(always)]
    fn mark(&mut self, at: usize, marks: Marks) {
        let slot = match self.marks.get_mut(at / BLOCK) {
            Some(slot) => slot,
            None => self.grow(at / BLOCK + 1),
        };
        *slot = marks;
    }

    /// Gives the last of `len` marks.
    #[cold]
    fn grow(&mut self, len: usize) -> &mut Marks {
        self.marks.reserve_exact(len.next_power_of_two() - self.marks.len());
        self.marks.resize(len, Marks::default());
        &mut self.marks[len - 1]
    }

    /// Reads the blanks between the object and its LF.
    #[inline(always)]
    fn trailer(&mut self, line: &[u8]) -> Scan {
        if line.get(self.seen) == Some(&b'\n') {
            return Scan::Line(self.seen + 1);
        }
        for (at, &byte) in line.iter().enumerate().skip(self.seen) {
            if byte == b'\n' {
                return Scan::Line(at + 1);
            }
            if !matches!(byte, b'\r' | b' ' | b'\t') {
                return Scan::Impossible;
            }
        }
        self.seen = line.len();
        Scan::Partial
    }
}

struct Judging<'a>(&'a mut Scanner, &'a [u8]);

impl Task for Judging<'_> {
    type Output = Scan;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Scan {
        let Self(scanner, line) = self;
        if scanner.closed {
            return scanner.trailer(line);
        }
        match scanner.number.take().map(|number| number.read(&line[scanner.seen..])) {
            Some(Reading::Bad) => return Scan::Impossible,
            Some(Reading::Unfinished(number)) => scanner.number = Some(number),
            Some(Reading::Whole) | None => {}
        }
        scanner.scan_blocks(kernel, line)
    }
}
