//! Fuzz targets that assert the laws of the filters.
//!
//! Each is a plain function of the fuzzer's bytes, so that the tests can replay
//! seeds and regressions on stable Rust.

#![forbid(unsafe_code)]

pub mod adapters;
mod case;
pub mod peek;
pub mod reply_filter;
pub mod softwrap;

pub use case::Case;

/// A fuzz target: it panics when a law is broken.
pub type Target = fn(&[u8]);

/// Every target, with the name of its binary and of its folders.
pub fn targets() -> impl Iterator<Item = (&'static str, Target)> {
    [peek::TARGETS, reply_filter::TARGETS, softwrap::TARGETS, adapters::TARGETS]
        .into_iter()
        .flatten()
        .copied()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn every_seed_and_regression_passes() {
        for (name, target) in super::targets() {
            let folder = |kind| Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(name);
            let files = |kind| std::fs::read_dir(folder(kind)).into_iter().flatten();
            assert!(files("seeds").next().is_some(), "{name} has no seeds");
            for file in files("seeds").chain(files("regressions")) {
                let path = file.unwrap().path();
                println!("replaying {}", path.display());
                target(&std::fs::read(path).unwrap());
            }
        }
    }
}
