//! What the filters' subcommands share.

pub(super) mod parameters;
pub(super) mod progress;
pub(super) mod sample;
pub(super) mod session;
pub(super) mod subject;
