//! JSON for lines that may stop anywhere: checked as they arrive, read in place.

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

/// Tells `{` and `[` from `}`, `]` and `,`.
#[inline(always)]
fn opens(mark: u8) -> bool {
    mark & 2 != 0
}
