//! Renders a coding agent's JSON events for people.

pub mod progress;
