//! `ttysieve run`, around made-up shell commands and recordings.

mod files;
mod harness;
#[cfg(target_os = "linux")]
mod inherited;
mod limits;
mod relaying;
mod sharing;
mod shell;
mod signals;
mod terminal;
#[cfg(target_os = "linux")]
mod typing;
