//! The layer that the bindings share, and the cases that they all run.

mod cases;
mod kinds;
mod sieve;

/// Compares a generated file under `bindings` with its text, or writes it if asked to.
fn assert_current(name: &str, text: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
    if std::env::var_os("TTYSIEVE_UPDATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == text;
    assert!(is_current, "bindings/{name} is stale: run this test with TTYSIEVE_UPDATE=1");
}
