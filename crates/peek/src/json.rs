//! JSON for lines that may stop anywhere: checked as they arrive, read in place.

mod block;
mod scan;
mod token;
mod value;

pub(crate) use scan::{Scan, Scanner};
pub(crate) use value::{Document, Type, Value};

/// Where one block has commas and brackets outside its strings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    commas: u64,
    brackets: u64,
}

/// Tells `{` and `[` from `}`, `]` and `,`.
#[inline(always)]
fn opens(mark: u8) -> bool {
    mark & 2 != 0
}
