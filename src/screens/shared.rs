//! What the screens' subcommands share.

pub(super) mod documents;
pub(super) mod raw;
mod reader;
mod script;
pub(super) mod source;
pub(super) mod tmux;
