//! JSON for lines that may stop anywhere: checked as they arrive, read in place.
//!
//! No library judges a prefix and then resumes, so this is our own. It checks 64 bytes at a time
//! with bit masks, and notes the commas and brackets on the way. A string is unescaped only when
//! it is shown.
//!
//! The fuzzer compares it with serde_json, from which it differs on purpose. It accepts lone
//! surrogates, invalid UTF-8 and numbers of any size, since agents print those. It matches a key
//! or a name only as it is written. Of a key that is given twice, it takes the last at the top
//! level and the first further in.

mod block;
mod nesting;
mod root;
mod scan;
mod string;
mod token;
mod value;
mod walk;

pub(crate) use root::Root;
pub(crate) use scan::{Scan, Scanner};
pub(crate) use string::plain_len;
pub(crate) use value::{Document, Type, Value};

/// Where one block has commas and brackets outside its strings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    commas: u64,
    brackets: u64,
    /// This many blocks after it are inside a string, and their marks are not written.
    skip: usize,
}

/// Tells `{` and `[` from `}`, `]` and `,`, by the one bit in which they all differ.
#[inline(always)]
fn opens(mark: u8) -> bool {
    mark & 2 != 0
}
