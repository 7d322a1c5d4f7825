//! peek's tests, a module to a topic.

mod support;

mod claude;
mod declared;
mod dialects;
mod failures;
mod framing;
mod json_lines;
mod laws;
mod more_dialects;
mod names;
mod outcomes;
mod progress;
mod progress_recordings;
mod recordings;
mod rendering;
mod repeats;
mod reports;
