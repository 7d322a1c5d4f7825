//! What the subcommands share.

pub(crate) mod blocking;
pub(crate) mod duration;
pub(crate) mod exit;
pub(crate) mod file_id;
pub(crate) mod inert;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod poll;
pub(crate) mod pump;
pub(crate) mod size;

pub(crate) use ttysieve::common::saved;
