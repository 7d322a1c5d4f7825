//! The subcommands that read an agent's events, or run the agent.

pub(crate) mod capture;
pub(crate) mod conform;
pub(crate) mod peek;
pub(crate) mod probe;
pub(crate) mod run;

mod shared;
