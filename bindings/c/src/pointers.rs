//! Everything that crosses the boundary by pointer.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use ttysieve_bindings::Piece;

use crate::status::{Refusal, TTYSIEVE_BAD_VALUE, TTYSIEVE_NULL_POINTER};

/// Bytes that the library lends. They have no NUL at their end.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Bytes {
    /// The first of them. It is never null.
    pub data: *const u8,
    /// How many.
    pub len: usize,
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        // An empty slice may dangle, which Go's runtime takes for corruption.
        let data = if bytes.is_empty() { c"".as_ptr().cast() } else { bytes.as_ptr() };
        Self { data, len: bytes.len() }
    }
}

/// The pieces of one call, in order. Their outputs, joined, are the call's output.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Pieces {
    /// The first of them, or null if there are none.
    pub data: *const Piece,
    /// How many.
    pub len: usize,
    /// Their sources, joined.
    pub source: Bytes,
}

/// # Safety
///
/// `data` is null, or `len` bytes there stay readable and unchanged for `'a`.
pub(crate) unsafe fn bytes<'a>(data: *const u8, len: usize) -> Result<&'a [u8], Refusal> {
    match len {
        0 => Ok(&[]),
        _ if data.is_null() => Err(Refusal(TTYSIEVE_NULL_POINTER)),
        // What a failed `read` returned, passed on unchecked.
        _ if isize::try_from(len).is_err() => Err(Refusal(TTYSIEVE_BAD_VALUE)),
        // SAFETY: the caller vouches for the bytes.
        _ => Ok(unsafe { std::slice::from_raw_parts(data, len) }),
    }
}

/// # Safety
///
/// `text` is null, or a string with a NUL at its end that stays unchanged for `'a`.
pub(crate) unsafe fn text<'a>(text: *const c_char) -> Result<&'a str, Refusal> {
    if text.is_null() {
        return Err(Refusal(TTYSIEVE_NULL_POINTER));
    }
    // SAFETY: the caller vouches for the string.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Refusal(TTYSIEVE_BAD_VALUE))
}

/// Where C wants a result. It is passed as a pointer, which may be null.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub(crate) fn required<T>(out: Out<'_, T>) -> Result<&mut MaybeUninit<T>, Refusal> {
    out.ok_or(Refusal(TTYSIEVE_NULL_POINTER))
}
