//! The subcommands that read a screen.

pub(crate) mod snapshot;
pub(crate) mod wait;

mod shared;
