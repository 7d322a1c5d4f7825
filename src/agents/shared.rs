//! What the agents' subcommands share.

pub(super) mod json;
pub(super) mod look;
pub(super) mod record;
