//! Reads the catalogue's patterns.
//!
//! An atom is a byte, `\d` or a set, named by its offset in the pattern. A set
//! of offsets, like a set of ASCII bytes, is the bits of a `u128`. The offset
//! just past the pattern means that it has matched.

const DIGITS: u128 = range(b'0', b'9');

/// The set of the bytes from `first` to `last`.
pub(crate) const fn range(first: u8, last: u8) -> u128 {
    (1 << (last + 1)) - (1 << first)
}

/// The byte at `at`, or NUL past the end.
const fn peek(pattern: &[u8], at: usize) -> u8 {
    if at < pattern.len() { pattern[at] } else { 0 }
}

/// The bytes that the atom at `at` matches, and the offset after it.
pub(super) const fn atom(pattern: &[u8], mut at: usize) -> (u128, usize) {
    match pattern[at] {
        b'\\' if pattern[at + 1] == b'd' => (DIGITS, at + 2),
        b'\\' => (1 << pattern[at + 1], at + 2),
        b'[' => {
            let mut set = 0;
            at += 1;
            while pattern[at] != b']' {
                let (bytes, end) = if pattern[at + 1] == b'-' && pattern[at + 2] != b']' {
                    (range(pattern[at], pattern[at + 2]), at + 3)
                } else {
                    atom(pattern, at)
                };
                set |= bytes;
                at = end;
            }
            (set, at + 1)
        }
        byte => (1 << byte, at + 1),
    }
}

/// The offset after the atom or group at `at`, before any `?`, `*` or `+`.
const fn item_end(pattern: &[u8], mut at: usize) -> usize {
    if pattern[at] != b'(' {
        return atom(pattern, at).1;
    }
    while pattern[at] != b')' {
        at = choice_end(pattern, at + 1);
    }
    at + 1
}

/// The offset of the `|` or `)` that ends the choice around `at`.
const fn choice_end(pattern: &[u8], mut at: usize) -> usize {
    while !matches!(pattern[at], b'|' | b')') {
        at = item_end(pattern, at);
    }
    at
}

/// The offset of the innermost `(` around `inside`.
const fn group_start(pattern: &[u8], inside: usize) -> usize {
    let (mut at, mut start) = (0, 0);
    while at < inside {
        if pattern[at] == b'(' && item_end(pattern, at) > inside {
            start = at;
        }
        at = atom(pattern, at).1;
    }
    start
}

/// The atoms that can match first, from `at` on.
pub(super) const fn first(pattern: &[u8], at: usize) -> u128 {
    match peek(pattern, at) {
        0 => 1 << at,
        b'|' | b')' => after(pattern, group_start(pattern, at)),
        _ => {
            let end = item_end(pattern, at);
            let optional = matches!(peek(pattern, end), b'?' | b'*');
            inside(pattern, at) | if optional { first(pattern, end + 1) } else { 0 }
        }
    }
}

/// The atoms that can match first within the item at `at`.
const fn inside(pattern: &[u8], mut at: usize) -> u128 {
    if pattern[at] != b'(' {
        return 1 << at;
    }
    let mut atoms = 0;
    while pattern[at] != b')' {
        atoms |= first(pattern, at + 1);
        at = choice_end(pattern, at + 1);
    }
    atoms
}

/// The atoms that can match once the item at `at` has.
pub(super) const fn after(pattern: &[u8], at: usize) -> u128 {
    let end = item_end(pattern, at);
    match peek(pattern, end) {
        b'*' | b'+' => inside(pattern, at) | first(pattern, end + 1),
        b'?' => first(pattern, end + 1),
        _ => first(pattern, end),
    }
}
