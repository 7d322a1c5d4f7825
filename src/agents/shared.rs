//! What the agents' subcommands share.

pub(super) mod json;
pub(super) mod private;
pub(super) mod record;
pub(super) mod render;
