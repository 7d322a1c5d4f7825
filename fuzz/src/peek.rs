//! The targets for peek.

#[path = "../../crates/peek/tests/oracle/mod.rs"]
mod oracle;

use oracle::Settings;

use crate::{Case, Target};

pub(crate) const TARGETS: &[(&str, Target)] =
    &[("peek", peek), ("peek_json", peek_json), ("peek_inert", peek_inert)];

/// A longer string only makes every template slower.
const LONGEST_STRING: usize = 200;

/// The laws, on any stream with any settings, splits and silences.
pub fn peek(data: &[u8]) {
    let case = Case::new(data);
    let settings = Settings(case.options);
    oracle::check_any_split(case.stream, settings, &case.chunking);
    oracle::check_against_twin(case.stream, settings, &case.timed);
    oracle::check_details(case.stream, settings);
}

/// Our JSON scanning against serde_json's, line by line.
pub fn peek_json(data: &[u8]) {
    oracle::check_against_serde(data);
}

/// No string, wherever an event holds it and however deltas cut it, comes out live.
pub fn peek_inert(data: &[u8]) {
    let case = Case::new(data);
    // The first choice is the line cap elsewhere, which would only let the events pass.
    let [cut, rest @ ..] = case.options;
    let settings = Settings([0, rest[0], rest[1], rest[2], 0, 0]);
    let string = &case.stream[..case.stream.len().min(LONGEST_STRING)];
    let stream = oracle::events_quoting(string, cut.into());
    oracle::check_any_split(&stream, settings, &Default::default());
    oracle::check_details(&stream, settings);
}
