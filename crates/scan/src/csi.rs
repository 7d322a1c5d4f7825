//! Reads the inside of a control sequence.
//!
//! `ESC [ ? 1 ; 2 : 3 $ p` has the marker `?`, the parameters 1 and 2, the
//! sub-parameter 3, the intermediate `$` and the final byte `p`.

/// A sequence with more parameters and sub-parameters than this is ignored.
pub const MAX_PARAMS: usize = 32;

/// A whole control sequence, not yet parsed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Csi<'a> {
    /// What came between `ESC [` and the final byte: bytes from space to `?`. If the
    /// sequence arrived in parts, digits that cannot change a value are left out.
    pub body: &'a [u8],
    /// The byte from `@` to `~` that ended it.
    pub final_byte: u8,
}

impl<'a> Csi<'a> {
    /// The sequence at the start of `bytes`, if it is whole and has no control inside.
    /// Its length is three more than its body's.
    #[inline]
    pub fn at_start(bytes: &'a [u8]) -> Option<Self> {
        let rest = bytes.strip_prefix(b"\x1b[")?;
        let len = rest.iter().position(|byte| !matches!(byte, b' '..=b'?'))?;
        matches!(rest[len], b'@'..=b'~').then(|| Self { body: &rest[..len], final_byte: rest[len] })
    }

    /// The numbers in a body of `len` bytes at the start of `bytes`, if it is at most two numbers
    /// of three digits, as that of nearly every move is. The final byte must follow it.
    #[inline(always)]
    pub fn short_numbers(bytes: &[u8; 8], len: usize) -> Option<[u16; 2]> {
        let number = |start: usize| {
            let mut value = 0;
            for (at, &byte) in (start..).zip(&bytes[start..start + 3]) {
                let digit @ ..10 = u32::from(byte).wrapping_sub(b'0'.into()) else {
                    return (value as u16, at);
                };
                value = value * 10 + digit;
            }
            (value as u16, start + 3)
        };
        let (first, end) = number(0);
        let (second, end) = if bytes[end] == b';' { number(end + 1) } else { (0, end) };
        (end == len).then_some([first, second])
    }

    /// One of `<=>?` if the body starts with it, or 0.
    #[inline]
    pub fn marker(&self) -> u8 {
        self.body.first().copied().filter(|&first| first >= b'<').unwrap_or(0)
    }

    /// The parts of the body, unless a terminal would ignore the sequence: its parts
    /// are out of order, or it has two intermediates or too many parameters.
    #[inline]
    pub fn parse(&self) -> Option<Params> {
        let marker = self.marker();
        let (intermediate, numbers) = match &self.body[usize::from(marker != 0)..] {
            [numbers @ .., last @ ..b'0'] => (*last, numbers),
            numbers => (0, numbers),
        };
        let mut params = Params { marker, intermediate, values: [0; MAX_PARAMS], len: 0, subs: 0 };
        let (mut index, mut value) = (0, 0_u32);
        for &byte in numbers {
            match byte {
                b'0'..=b'9' => value = (value * 10 + u32::from(byte - b'0')).min(u16::MAX.into()),
                b':' | b';' if index + 1 < MAX_PARAMS => {
                    params.values[index] = core::mem::take(&mut value) as u16;
                    index += 1;
                    params.subs |= u32::from(byte == b':') << index;
                }
                _ => return None,
            }
        }
        params.values[index] = value as u16;
        params.len = index as u8 + 1;
        Some(params)
    }
}

/// The parts of a control sequence. An empty parameter is 0, a huge one is 65,535,
/// and there is always at least one.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Params {
    /// One of `<=>?` before the parameters, or 0.
    pub marker: u8,
    /// The byte from space to `/` before the final one, or 0.
    pub intermediate: u8,
    values: [u16; MAX_PARAMS],
    len: u8,
    /// Bit `n` says that value `n` came after a colon.
    subs: u32,
}

impl Params {
    /// Each parameter, followed in its slice by its sub-parameters.
    #[inline]
    pub fn groups(&self) -> impl Iterator<Item = &[u16]> {
        let mut start = 0;
        core::iter::from_fn(move || {
            let rest =
                self.values[..self.len.into()].get(start..).filter(|rest| !rest.is_empty())?;
            let len = 1 + (self.subs >> start >> 1).trailing_ones() as usize;
            start += len;
            Some(&rest[..len])
        })
    }

    /// Each parameter, without its sub-parameters.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u16> {
        self.groups().map(|group| group[0])
    }

    /// Parameter number `index`, or 0 if there are fewer.
    #[inline]
    pub fn get(&self, index: usize) -> u16 {
        match self.subs {
            0 => self.values.get(index).copied(),
            _ => self.iter().nth(index),
        }
        .unwrap_or(0)
    }
}

/// The length of a sequence that only sets colours and styles, in the `bytes` after its
/// ESC. That may have been written some other way, as it is in JSON.
#[inline]
pub fn style_len_after_esc(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"[")?;
    let len = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))?;
    (rest[len] == b'm').then_some(len + 2)
}
