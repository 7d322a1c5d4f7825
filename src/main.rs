//! The `ttysieve` command.
//!
//! Each subcommand is a module of `filters`, `screens` or `agents`. None uses another: they share
//! code through their group's `shared`, through `common`, and through `process`.

#![forbid(unsafe_code)]

mod agents;
mod common;
mod completions;
mod filters;
mod process;
mod screens;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use agents::{capture, conform, peek, probe, run};
use common::exit;
use filters::{bench, check, generate, queries, replies, unwrap};
use screens::{snapshot, wait};

/// Filters for terminal byte streams, exact at every split.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Example:
  claude -p 'fix the tests' --output-format stream-json --verbose | ttysieve peek

Exit status:
  0    done
  1    a check failed, or the source ended unmatched
  2    bad usage or unreadable input
  124  a time limit";

#[derive(Debug, Subcommand)]
enum Command {
    Peek(peek::Args),
    Replies(replies::Args),
    Queries(queries::Args),
    Unwrap(unwrap::Args),
    Snapshot(snapshot::Args),
    Wait(wait::Args),
    Run(run::Args),
    Probe(probe::Args),
    Capture(capture::Args),
    Conform(conform::Args),
    Generate(generate::Args),
    Check(check::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    if let Some(code) = process::forward_if_asked() {
        return code;
    }
    process::keep_exit_statuses();
    let outcome = match Cli::parse().command {
        Command::Peek(args) => peek::run(args),
        Command::Replies(args) => replies::run(args),
        Command::Queries(args) => queries::run(args),
        Command::Unwrap(args) => unwrap::run(args),
        Command::Snapshot(args) => snapshot::run(args),
        Command::Wait(args) => wait::run(args),
        Command::Run(args) => run::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Capture(args) => capture::run(args),
        Command::Conform(args) => conform::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Check(args) => check::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Completions(args) => completions::run(args),
    };
    outcome.unwrap_or_else(|error| exit::report(&error))
}
