//! Finds the keys of a line's own object by hash, since most are asked for in vain.

use ttysieve_scan::{BLOCK, bits};

use super::{Document, Value};

const BUCKETS: usize = 64;
/// An object with more members is searched from its start.
const MEMBERS: usize = 255;
/// The hash loads this many bytes, and uses all but the last.
const LOADED: usize = 4;

/// A chained hash table of where keys start. Members count from 1, and 0 ends a chain.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    newest: [u8; BUCKETS],
    older: [u8; MEMBERS + 1],
    starts: [u32; MEMBERS + 1],
    is_complete: bool,
}

/// Hashes the first three bytes of a key as a line has it, closing quote included.
#[inline(always)]
fn bucket(key: &[u8]) -> usize {
    let start = key.first_chunk::<LOADED>().map_or(0, |&start| u32::from_le_bytes(start));
    (start.wrapping_mul(0x9e37_79b1 << 8) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

impl Keys {
    pub(crate) const fn new() -> Self {
        let (older, starts) = ([0; MEMBERS + 1], [0; MEMBERS + 1]);
        Self { newest: [0; BUCKETS], older, starts, is_complete: true }
    }

    /// Indexes the object of `document`.
    #[inline]
    pub(crate) fn index<'a>(&'a mut self, document: &'a Document<'a>) -> Root<'a> {
        self.newest = [0; BUCKETS];
        self.is_complete = self.add_all(document).is_some();
        Root { keys: self, document }
    }

    #[inline(always)]
    fn add_all(&mut self, document: &Document<'_>) -> Option<()> {
        let last = document.line.len().checked_sub(LOADED)?;
        let (mut member, mut block) = (0, 0);
        while let Some(marks) = document.marks.get(block) {
            for bit in bits(marks.root_keys) {
                // A quote, a colon, a value and a `}` follow, so this only spares a check.
                let start = last.min(block * BLOCK + bit + 1);
                member += 1;
                let (newest, slot) =
                    (&mut self.newest[bucket(&document.line[start..])], member as u8);
                self.older[usize::from(slot)] = core::mem::replace(newest, slot);
                self.starts[usize::from(slot)] = start as u32;
            }
            block += 1 + marks.skip;
        }
        (member <= MEMBERS).then_some(())
    }
}

/// A line's own object.
#[derive(Clone, Copy)]
pub(crate) struct Root<'a> {
    keys: &'a Keys,
    document: &'a Document<'a>,
}

impl<'a> Root<'a> {
    #[inline]
    pub(crate) fn value(self) -> Value<'a> {
        self.document.value(0)
    }

    /// The last value of `key`.
    #[inline(always)]
    pub(crate) fn get(self, key: &str) -> Value<'a> {
        let bucket = match *key.as_bytes() {
            [a, b, c, ..] if self.keys.is_complete => bucket(&[a, b, c, 0]),
            [a, b] if self.keys.is_complete => bucket(&[a, b, b'"', 0]),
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
    fn search(self, key: &str) -> Value<'a> {
        let found = self.value().members().filter(|&(name, _)| name == key.as_bytes()).last();
        found.map_or(self.document.missing(), |(_, value)| value)
    }

    #[inline(always)]
    pub(crate) fn pick<const N: usize>(self, keys: [&str; N]) -> [Value<'a>; N] {
        let mut found = [self.document.missing(); N];
        for n in 0..N {
            found[n] = self.get(keys[n]);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use ttysieve_scan::Vectors;

    use super::*;
    use crate::json::{Scan, Scanner};

    #[test]
    fn keys_of_every_length_are_found() {
        let names = ["", "a", "id", "ids", "idea", "ideas"];
        for colon in [":", ": ", " :", "\t:\t"] {
            for (first, absent) in names.into_iter().enumerate() {
                let present = || (1..names.len()).map(|n| (first + n) % names.len());
                let members = present().map(|n| format!(r#""{}"{colon}{n}"#, names[n]));
                let line = format!("{{{}}}\n", members.collect::<alloc::vec::Vec<_>>().join(","));
                let (mut scanner, mut keys) = (Scanner::new(), Keys::new());
                assert_eq!(
                    scanner.scan(Vectors::detect(), line.as_bytes()),
                    Scan::Line(line.len())
                );
                let document = scanner.document(line.as_bytes());
                let root = keys.index(&document);
                for n in present() {
                    assert_eq!(root.get(names[n]).count(), Some(n as u64), "{line}");
                }
                assert!(!root.get(absent).exists(), "{line}");
            }
        }
    }
}
