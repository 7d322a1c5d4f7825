//! The hot loop: copies printable ASCII, and skips the styling in it.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;

/// The best kernel that this processor has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scanner {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    avx2: Option<avx2::Avx2>,
}

impl Scanner {
    pub(super) fn detect() -> Self {
        Self {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            avx2: avx2::Avx2::detect(),
        }
    }

    /// Copies printable ASCII to `out`, and returns the bytes read and written.
    ///
    /// It skips whole `CSI … m` and `CSI K`, which do nothing at the end of a
    /// line. It stops at anything else, or sooner, but never inside a sequence.
    /// It may leave anything in the rest of `out`.
    #[inline]
    pub(super) fn copy_plain(self, input: &[u8], out: &mut [u8]) -> (usize, usize) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if let Some(avx2) = self.avx2
            && input.len() >= avx2::BLOCK
            && matches!(input[0], 0x1b..0x7f)
            && out.len() >= avx2::BLOCK
        {
            return avx2.copy_plain(input, out);
        }
        copy_plain(input, out)
    }
}

fn copy_plain(input: &[u8], out: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    loop {
        let rest = &input[read..];
        let len = plain_len(&rest[..rest.len().min(out.len() - written)]);
        out[written..written + len].copy_from_slice(&rest[..len]);
        (read, written) = (read + len, written + len);
        match styling_len(&rest[len..]) {
            Some(len) => read += len,
            None => return (read, written),
        }
    }
}

/// How many bytes at the start of `bytes` are printable ASCII.
#[inline]
pub(super) fn plain_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, tail) = bytes.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        // A borrow or a carry only disturbs bytes after the first that is flagged.
        let flagged =
            (word.wrapping_sub(0x20 * ONES) | word.wrapping_add(ONES) | word) & (0x80 * ONES);
        if flagged != 0 {
            return index * 8 + flagged.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| matches!(byte, b' '..=b'~')).count()
}

/// The character at the start of `bytes`, if it is whole, valid and not ASCII.
#[inline]
pub(super) fn multibyte_char(bytes: &[u8]) -> Option<char> {
    let (lead, rest) = match *bytes {
        [lead @ 0xc0..0xe0, 0x80..0xc0, ..] => (lead & 0x1f, &bytes[1..2]),
        [lead @ 0xe0..0xf0, 0x80..0xc0, 0x80..0xc0, ..] => (lead & 0x0f, &bytes[1..3]),
        [lead @ 0xf0..0xf8, 0x80..0xc0, 0x80..0xc0, 0x80..0xc0, ..] => (lead & 0x07, &bytes[1..4]),
        _ => return None,
    };
    let code = rest.iter().fold(lead.into(), |code, byte| code << 6 | u32::from(byte & 0x3f));
    // An overlong form is longer than its character needs.
    char::from_u32(code).filter(|c| c.len_utf8() == 1 + rest.len())
}

#[inline]
fn styling_len(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\x1b[")?;
    let params = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
    matches!((rest[params], params), (b'm', _) | (b'K', 0)).then_some(params + 3)
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use proptest::prelude::*;
    use ttysieve_testkit::strategy::{seeded, soup};

    use super::*;

    const TOKENS: &[&[u8]] = &[
        b"\x1b[m",
        b"\x1b[K",
        b"\x1b[01;31m",
        b"\x1b[38:2::1:22:233m",
        b"a",
        b"m",
        b"K",
        b"[",
        b"0",
        b"some plain words",
        b" ~;:9",
        b"\x1b[0m\x1b[K",
        b"a much longer stretch, with 12 digits",
        b"\x1b[1m",
        b"[1m",
        b"\x1b[22m",
        b"\x1b[0m",
        b"\x1b[32m",
        b"x",
        b"y",
        b"z",
        b"\x1b[",
        b"\x1b[2K",
    ];

    proptest! {
        #![proptest_config(seeded(3000))]

        /// A kernel may stop early, so the portable one finishes its work.
        #[test]
        fn the_best_kernel_agrees_with_the_portable_one(input in soup(TOKENS, 40), room in 0..400usize) {
            let input = &input.0[..];
            let (mut expected, mut out) = (vec![0; room], vec![0; room]);
            let whole = copy_plain(input, &mut expected);
            let (read, written) = Scanner::detect().copy_plain(input, &mut out);
            let (more_read, more_written) = copy_plain(&input[read..], &mut out[written..]);
            prop_assert_eq!((read + more_read, written + more_written), whole);
            prop_assert_eq!(&out[..whole.1], &expected[..whole.1]);
        }
    }

    #[test]
    fn a_plain_run_ends_at_every_other_byte_in_every_lane() {
        for (at, byte) in (0..20).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            let mut bytes = *b"~ ~~  ~~~   ~~~~    ";
            bytes[at] = byte;
            let is_plain = (0x20..0x7f).contains(&byte);
            assert_eq!(plain_len(&bytes), if is_plain { 20 } else { at }, "{byte:#x} at {at}");
        }
    }

    #[test]
    fn the_best_kernel_gets_through_styled_text() {
        let input = [&b"\x1b[01;34mdir\x1b[0m\x1b[K and ".repeat(9)[..], &[b'\n'; 64]].concat();
        let mut out = [0; 256];
        let (read, written) = Scanner::detect().copy_plain(&input, &mut out);
        assert_eq!((read, &out[..written]), (input.len() - 64, &b"dir and ".repeat(9)[..]));
    }
}
