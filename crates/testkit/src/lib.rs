//! Checks a stateful byte filter at every split of its input.

#![forbid(unsafe_code)]

mod chunking;
mod driver;
mod legible;
mod splits;
#[cfg(feature = "proptest")]
pub mod strategy;
mod transcript;

pub use chunking::Chunking;
pub use driver::Driver;
pub use legible::Legible;
pub use splits::{SplitFault, check_filter, check_splits, try_splits};
pub use transcript::{Item, Transcript};
