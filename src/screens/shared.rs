//! What the screens' subcommands share.

pub(super) mod documents;
pub(super) mod reader;
pub(super) mod source;
pub(super) mod tmux;
