//! The subcommands that filter a stream, and those that test and time such a filter.

pub(crate) mod bench;
pub(crate) mod check;
pub(crate) mod generate;
pub(crate) mod queries;
pub(crate) mod replies;
pub(crate) mod unwrap;

mod shared;
