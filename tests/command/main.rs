//! The command's tests, as one program with a module for each subject.

mod baselines;
mod bench;
mod capture;
mod check;
mod conform;
mod conform_shapes;
mod docs;
mod examples;
mod faults;
mod generate;
mod peek;
mod peek_loose;
mod probe;
mod queries;
mod replies;
mod run;
mod saved;
mod snapshot;
mod snapshot_tmux;
mod support;
mod unwrap;
mod usage;
mod wait;
mod wait_conditions;
mod wait_tmux;
mod wait_turns;
