//! Searches a screen as it is painted.

mod found;
mod searcher;
mod sifter;
mod view;
mod watch;

pub use self::found::Found;
pub(crate) use self::searcher::{Searcher, depth};
