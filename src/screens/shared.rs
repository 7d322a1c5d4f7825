//! What the screens' subcommands share.

pub(super) mod documents;
pub(super) mod raw;
mod script;
pub(super) mod source;
mod timed;
pub(super) mod tmux;
