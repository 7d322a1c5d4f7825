//! Finds the next line that could be a JSON object, which is all that passing costs.
//!
//! Such a line shows three clues: a `{`, an LF before it, and after it a quote, a `}`
//! or a blank that does not end the line. Each clue costs more to test than the one
//! before, and most output lacks even the first. So the search starts with one clue,
//! and takes up another whenever those that it has are not enough. In
//!
//! ```text
//! int f(int a[]) { return 0; }
//! int main(void)
//! {
//! {"type":"result"}
//! ```
//!
//! lines like the first add the second clue, the third line adds the last, and the
//! fourth is found. Testing all three from the start takes a third more instructions on
//! recorded programs in their own reads, and twice as many in reads of 4 KiB.
//!
//! The end of a window title counts as an LF here. The caller checks that it is one.

use ttysieve_scan::{BLOCK, Kernel, Lanes, SHORT, Task, Vectors, bits, short};

/// A block, with the byte before it and the two after it.
const WINDOW: usize = 1 + BLOCK + 2;
/// The bytes that one branch rules out.
const STRIDE: usize = 2 * BLOCK;
/// This many strides with a brace show that the first clue is not enough.
const STRAYS: usize = 3;

/// Whether `line`, which starts with `{`, could go on as an object.
#[inline(always)]
pub(super) fn could_open(line: &[u8]) -> bool {
    let first = || line[1..].iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    line.starts_with(b"{\"") || matches!(first(), None | Some(b'"' | b'}'))
}

/// The offset of the first `{` that follows an LF, BEL or backslash, and
/// [could open](could_open) an object.
#[inline]
pub(super) fn find(vectors: Vectors, bytes: &[u8]) -> Option<usize> {
    match bytes.len() {
        ..SHORT => (1..bytes.len()).find(|&at| opens_at(bytes, at)),
        SHORT..STRIDE => find_in_short(bytes),
        _ => vectors.run(FindOpening(bytes)),
    }
}

#[inline(always)]
fn opens_at(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b'{'
        && matches!(bytes[..at], [.., b'\n' | 0x07 | b'\\'])
        && could_open(&bytes[at..])
}

#[inline]
fn find_in_short(bytes: &[u8]) -> Option<usize> {
    (0..bytes.len()).step_by(SHORT).find_map(|at| {
        let from = at.min(bytes.len() - SHORT);
        let braces = short(bytes[from..].first_chunk()?).equal(b'{').mask();
        bits(braces).map(|bit| from + bit).find(|&at| opens_at(bytes, at))
    })
}

struct FindOpening<'a>(&'a [u8]);

impl Task for FindOpening<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Option<usize> {
        let bytes = self.0;
        if let found @ Some(_) = find_in_block(kernel, bytes, 1) {
            return found;
        }
        // From here on, no load of braces crosses a cache line.
        let mut at = BLOCK - bytes.as_ptr().addr() % BLOCK;
        for _ in 0..STRAYS {
            at = skip::<1>(kernel, bytes, at);
            match bytes[at - 1..].first_chunk() {
                Some(stride) if !shows(kernel, 2, stride) => at += STRIDE,
                _ => break,
            }
        }
        at = skip::<2>(kernel, bytes, at);
        let last = bytes.len() - (WINDOW - 1);
        while at < bytes.len() - 2 {
            at = skip::<3>(kernel, bytes, at);
            if let found @ Some(_) = find_in_block(kernel, bytes, at.min(last)) {
                return found;
            }
            at += BLOCK;
        }
        (bytes.len() - 2..bytes.len()).find(|&at| opens_at(bytes, at))
    }
}

/// Moves `at` past the strides in which no byte shows that many clues.
#[inline(always)]
fn skip<const CLUES: u8>(kernel: impl Kernel, bytes: &[u8], at: usize) -> usize {
    let mut rest = &bytes[at - 1..];
    while let Some(stride) = rest.first_chunk() {
        if shows(kernel, CLUES, stride) {
            break;
        }
        rest = &rest[STRIDE..];
    }
    bytes.len() - rest.len() + 1
}

#[inline(always)]
fn shows(kernel: impl Kernel, count: u8, stride: &[u8; BLOCK + WINDOW]) -> bool {
    clues(kernel, count, stride).or(clues(kernel, count, &stride[BLOCK..])).any()
}

#[inline(always)]
fn find_in_block(kernel: impl Kernel, bytes: &[u8], at: usize) -> Option<usize> {
    let window = &bytes[at - 1..][..WINDOW];
    if !clues(kernel, 2, window).any() {
        return None;
    }
    bits(clues(kernel, 3, window).mask()).map(|bit| at + bit).find(|&at| opens_at(bytes, at))
}

/// Flags the bytes of the block in `window` that show the first `count` clues.
#[inline(always)]
fn clues<K: Kernel>(kernel: K, count: u8, window: &[u8]) -> K::Block {
    let [before, here, next, later] = [window, &window[1..], &window[2..], &window[3..]];
    let mut flags = load(kernel, here).equal(b'{');
    if count >= 2 {
        // One comparison finds LF, BEL and backslash, by the bits that all three lack. It also
        // lets capitals and a few more through, which seldom stand before a brace.
        flags = flags.and(load(kernel, before).with_bits(0x5f).equal(0x5f));
    }
    if count >= 3 {
        let next = load(kernel, next);
        // The bits of CR and LF make 0x0f, which no two blanks do.
        let ends = next.equal(b'\n').or(next.or(load(kernel, later)).equal(0x0f));
        flags = flags.and_not(ends.or(next.within(b'"' + 1, b'}' - 1)));
    }
    flags
}

#[inline(always)]
fn load<K: Kernel>(kernel: K, bytes: &[u8]) -> K::Block {
    kernel.load(bytes.first_chunk().expect("a window holds four blocks"))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn every_kernel_finds_an_opening_in_every_place() {
        let lines: [(&[u8], bool); 12] = [
            (b"\n{\"a", true),
            (b"\n{}\n", true),
            (b"\n{ \t\r\"a", true),
            (b"\n{\r}", true),
            (b"\n{\r\t}", true),
            (b"\n{\r\n", false),
            (b"\n{  a", false),
            (b"\n{'a", false),
            (b"x{\"a", false),
            (b"H{\"a", false),
            (b"\x07{\"a", true),
            (b"\\{\"a", true),
        ];
        let fillers: [&[u8]; 4] = [b"x", b"{x", b"\n{x", b"\n{ x"];
        for (vectors, filler) in Vectors::all().flat_map(|v| fillers.map(|filler| (v, filler))) {
            for len in [2, 15, 16, 17, 127, 128, 129, 131, 195, 650] {
                for (at, (line, opens)) in (0..len - 1).flat_map(|at| lines.map(|line| (at, line)))
                {
                    let mut bytes: Vec<u8> = filler.iter().copied().cycle().take(at).collect();
                    bytes.extend(line.iter().chain(filler.iter().cycle()).take(len - at));
                    let expected = (1..len).find(|&at| opens_at(&bytes, at));
                    assert!(!opens || expected == Some(at + 1));
                    assert_eq!(find(vectors, &bytes), expected, "{}", bytes.escape_ascii());
                }
            }
        }
    }
}
