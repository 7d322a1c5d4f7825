//! Finds the keys of a line's own object by hash, since most are asked for in vain.

use super::{Document, Value};
use crate::vector::{BLOCK, bits};

const BUCKETS: usize = 64;
/// An object with more members is searched from its start.
const MEMBERS: usize = 255;
/// The hash reads this many bytes of a key, which no key that is asked for is short of.
const HASHED: usize = 4;

/// A chained hash table of where keys start. Members count from 1, and 0 ends a chain.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    newest: [u8; BUCKETS],
    older: [u8; MEMBERS + 1],
    starts: [u32; MEMBERS + 1],
    is_complete: bool,
}

#[inline(always)]
fn bucket(key: &[u8]) -> usize {
    let start = key.first_chunk::<HASHED>().map_or(0, |&start| u32::from_le_bytes(start));
    (start.wrapping_mul(0x9e37_79b1) >> (u32::BITS - BUCKETS.ilog2())) as usize
}

/// The start and the bucket of a key that blanks precede, or that ends the line.
#[cold]
fn spaced_key(document: &Document<'_>, before: usize) -> (usize, usize) {
    let start = document.skip_blanks(before + 1) + 1;
    (start, bucket(&document.line[start..]))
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
        let mut member = 0u8;
        let mut add = |before: usize| {
            member = member.checked_add(1)?;
            let (start, bucket) = match document.line.get(before + 1..before + 2 + HASHED) {
                Some([b'"', key @ ..]) => (before + 2, bucket(key)),
                _ => spaced_key(document, before),
            };
            let newest = &mut self.newest[bucket % BUCKETS];
            self.older[usize::from(member)] = core::mem::replace(newest, member);
            self.starts[usize::from(member)] = start as u32;
            Some(())
        };
        add(0)?;
        let mut block = 0;
        while let Some(marks) = document.marks.get(block) {
            bits(marks.root_commas).try_for_each(|bit| add(block * BLOCK + bit))?;
            block += 1 + marks.skip;
        }
        Some(())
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
        debug_assert!(key.len() >= HASHED);
        if !self.keys.is_complete {
            return self.search(key);
        }
        let mut member = usize::from(self.keys.newest[bucket(key.as_bytes())]);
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
