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
//! fourth is found. A [`Survey`] tests the first two, and [`find`] all three.
//!
//! The end of a window title counts as an LF here. The caller checks that it is one.

use ttysieve_scan::{BLOCK, Kernel, Lanes, Task, Vectors, bits};

use super::lead::Ending;

/// A block, with the byte before it.
const NARROW: usize = 1 + BLOCK;
/// The same, with the two bytes after it.
const WIDE: usize = NARROW + 2;

/// Whether `line`, which starts with `{`, could go on as an object.
#[inline(always)]
pub(super) fn could_open(line: &[u8]) -> bool {
    let first = || line[1..].iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    line.starts_with(b"{\"") || matches!(first(), None | Some(b'"' | b'}'))
}

/// The first look at a read, which is all that most reads need. It calls nothing and keeps
/// little, so a short read costs little.
pub(super) struct Survey<'a>(pub(super) &'a [u8]);

impl Task for Survey<'_> {
    /// Where to [`find`] from, which is the end if there is no need, and how the read ends.
    type Output = (usize, Ending);

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> (usize, Ending) {
        let Self(bytes) = self;
        let Some([_, last @ ..]) = bytes.last_chunk::<NARROW>() else {
            let block = kernel.padded(bytes, b' ');
            let from = if kernel.load(&block).equal(b'{').any() { 1 } else { bytes.len() };
            return (from, Ending::of(kernel, &block, bytes).unwrap_or(Ending::Other));
        };
        let ending = Ending::of(kernel, last, last).unwrap_or(Ending::MaybeTitles);
        let from = skip::<1, NARROW>(kernel, bytes, 1);
        let from = from.and_then(|from| skip::<2, NARROW>(kernel, bytes, from));
        (from.unwrap_or(bytes.len()), ending)
    }
}

/// The offset of the first `{` that follows an LF, BEL or backslash, and
/// [could open](could_open) an object. There is none before `from`, which is not 0.
#[inline(never)]
pub(super) fn find(vectors: Vectors, bytes: &[u8], from: usize) -> Option<usize> {
    match bytes.len() {
        ..WIDE => memchr::memchr_iter(b'{', bytes).find(|&at| opens_at(bytes, at)),
        _ => vectors.run(FindOpening(bytes, from)),
    }
}

#[inline(always)]
fn opens_at(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b'{'
        && matches!(bytes[..at], [.., b'\n' | 0x07 | b'\\'])
        && could_open(&bytes[at..])
}

struct FindOpening<'a>(&'a [u8], usize);

impl Task for FindOpening<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> Option<usize> {
        let Self(bytes, mut from) = self;
        let last = bytes.len() - (WIDE - 1);
        while let Some(at) = skip::<3, WIDE>(kernel, bytes, from) {
            let at = at.min(last);
            let candidates = bits(clues::<3, _>(kernel, &bytes[at - 1..]).mask());
            let found = candidates.map(|bit| at + bit).find(|&at| opens_at(bytes, at));
            if found.is_some() {
                return found;
            } else if at == last {
                break;
            }
            from = at + BLOCK;
        }
        (bytes.len() - 2..bytes.len()).find(|&at| opens_at(bytes, at))
    }
}

/// Skips from `from` to within two blocks of a byte that shows that many clues, if there is one.
/// The clues of a block lie in a `WINDOW` of bytes, and `bytes` are at least one.
#[inline(always)]
fn skip<const CLUES: u8, const WINDOW: usize>(
    kernel: impl Kernel,
    bytes: &[u8],
    from: usize,
) -> Option<usize> {
    let last = bytes.last_chunk::<WINDOW>()?;
    let block = |rest: &[u8]| clues::<CLUES, _>(kernel, rest.first_chunk().unwrap_or(last));
    let mut rest = bytes.get(from - 1..)?;
    if block(rest).any() {
        return Some(from);
    }
    // From here on, no load of braces but the last two crosses a cache line.
    rest = rest.get(BLOCK - (rest.as_ptr().addr() + 1) % BLOCK..)?;
    while rest.len() >= BLOCK + WINDOW {
        if block(rest).or(block(&rest[BLOCK..])).any() {
            return Some(bytes.len() - rest.len() + 1);
        }
        rest = &rest[2 * BLOCK..];
    }
    block(rest).or(block(last)).any().then_some(bytes.len() - rest.len() + 1)
}

/// Flags the bytes of the block in `window` that show that many clues.
#[inline(always)]
fn clues<const CLUES: u8, K: Kernel>(kernel: K, window: &[u8]) -> K::Block {
    let load = |at: usize| kernel.load(window[at..].first_chunk().expect("a whole window"));
    let mut here = load(1);
    if CLUES >= 2 {
        // A brace has bit 5, which LF, BEL and backslash lack. So taking that bit of the byte
        // before spoils any brace but one after those, a capital or a few more.
        here = here.and_not(load(0).only_bits(0x20));
    }
    let mut flags = here.equal(b'{');
    if CLUES >= 3 {
        let next = load(2);
        // The bits of CR and LF make 0x0f, which no two blanks do.
        let ends = next.equal(b'\n').or(next.or(load(3)).equal(0x0f));
        flags = flags.and_not(ends.or(next.within(b'"' + 1, b'}' - 1)));
    }
    flags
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
            for len in [2, 5, 64, 65, 66, 67, 128, 129, 131, 195, 400] {
                for (at, (line, opens)) in (0..len - 1).flat_map(|at| lines.map(|line| (at, line)))
                {
                    let mut bytes: Vec<u8> = filler.iter().copied().cycle().take(at).collect();
                    bytes.extend(line.iter().chain(filler.iter().cycle()).take(len - at));
                    let expected = (1..len).find(|&at| opens_at(&bytes, at));
                    assert!(!opens || expected == Some(at + 1));
                    let (from, _) = vectors.run(Survey(&bytes));
                    let found = (from < len).then(|| find(vectors, &bytes, from)).flatten();
                    assert_eq!(found, expected, "{}", bytes.escape_ascii());
                }
            }
        }
    }
}
