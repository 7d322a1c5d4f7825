//! What holds for the command as a whole.

mod support;

use support::{stdout, ttysieve};

#[test]
fn completions_know_the_subcommands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(stdout(&ttysieve(&["completions", shell], "")).contains("snapshot"), "{shell}");
    }
}
