//! Tells a terminal's own replies from what a person typed.
