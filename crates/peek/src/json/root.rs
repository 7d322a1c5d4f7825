//! Finds the keys of a line's own object by hash, since most are asked for in vain.

use ttysieve_scan::bits;

use super::block::Window;
use super::{Document, Value};

const BUCKETS: usize = 64;
/// An object with more members is searched from its start.
const MEMBERS: usize = 255;
/// The hash loads this many bytes, and uses all but the last.
const LOADED: usize = 4;

/// A chained hash table of where keys start. Members count from 1, and 0 ends a chain.
#[derive(Clone, Debug)]
pub(super) struct Keys {
    newest: [u8; BUCKETS],
    older: [u8; MEMBERS + 1],
    starts: [u32; MEMBERS + 1],
    count: usize,
    /// All ones, or 0 if nobody will look a key up.
    pub(super) wanted: u64,
}

/// Hashes the first three bytes of a key as a line has it, closing quote included.
#[inline(always)]
fn bucket(key: &[u8]) -> usize {
    let start = key.first_chunk::<LOADED>().map_or(0, |&start| u32::from_le_bytes(start));
    (start.wrapping_mul(0x9e37_79b1 << 8) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

impl Keys {
    pub(super) const fn new() -> Self {
        let (older, starts) = ([0; MEMBERS + 1], [0; MEMBERS + 1]);
        Self { newest: [0; BUCKETS], older, starts, count: 0, wanted: u64::MAX }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        (self.newest, self.count) = ([0; BUCKETS], 0);
    }

    /// Adds the keys that open at `quotes` in the block at offset `at`.
    ///
    /// The end of a partial line is scanned again, so a key may be added twice, and at
    /// first to the wrong bucket. A look-up compares the key itself, so neither matters.
    #[inline(always)]
    pub(super) fn add(&mut self, quotes: u64, window: &Window, at: usize) {
        let quotes = quotes & self.wanted;
        if quotes == 0 {
            return;
        }
        let mut count = self.count;
        for bit in bits(quotes) {
            count += 1;
            let newest = &mut self.newest[bucket(&window[bit + 1..])];
            self.older[usize::from(count as u8)] = core::mem::replace(newest, count as u8);
            self.starts[usize::from(count as u8)] = (at + bit + 1) as u32;
        }
        self.count = count;
    }
}

/// A line's own object.
#[derive(Clone, Copy)]
pub(crate) struct Root<'a> {
    pub(super) keys: &'a Keys,
    pub(super) document: &'a Document<'a>,
}

impl<'a> Root<'a> {
    #[inline]
    pub(crate) fn value(self) -> Value<'a> {
        self.document.value(0)
    }

    /// The last value of `key`.
    // Inlined, it hashes at compile time. As with `Value::pick`, a debug build does without.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(self, key: &str) -> Value<'a> {
        let bucket = match *key.as_bytes() {
            [a, b, c, ..] if self.keys.count <= MEMBERS => bucket(&[a, b, c, 0]),
            [a, b] if self.keys.count <= MEMBERS => bucket(&[a, b, b'"', 0]),
            // The hash of a shorter key takes in what follows its quote.
            _ => return self.search(key),
        };
        let mut member = usize::from(self.keys.newest[bucket]);
        while member != 0 {
            let start = self.keys.starts[member] as usize;
            if super::value::spells(&self.document.line[start..], key) {
                return self.document.after_key(start + key.len());
            }
            member = self.keys.older[member].into();
        }
        self.document.missing()
    }

    #[cold]
    #[inline(never)]
    fn search(self, key: &str) -> Value<'a> {
        let found = self.value().members().filter(|&(name, _)| name == key.as_bytes()).last();
        found.map_or(self.document.missing(), |(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use ttysieve_scan::Vectors;

    use crate::json::{Scan, Scanner};

    #[test]
    fn keys_of_every_length_are_found() {
        let names = ["", "a", "id", "ids", "idea", "ideas"];
        for colon in [":", ": ", " :", "\t:\t"] {
            for (first, absent) in names.into_iter().enumerate() {
                let present = || (1..names.len()).map(|n| (first + n) % names.len());
                let members = present().map(|n| format!(r#""{}"{colon}{n}"#, names[n]));
                let line = format!("{{{}}}\n", members.collect::<alloc::vec::Vec<_>>().join(","));
                let mut scanner = Scanner::new();
                assert_eq!(
                    scanner.scan(Vectors::detect(), line.as_bytes()),
                    Scan::Line(line.len())
                );
                let document = scanner.document(line.as_bytes());
                let root = scanner.root(&document);
                for n in present() {
                    assert_eq!(root.get(names[n]).count(), Some(n as u64), "{line}");
                }
                assert!(!root.get(absent).exists(), "{line}");
            }
        }
    }
}
