//! Fuzz targets that assert the laws of the filters.
//!
//! Each is a plain function of the fuzzer's bytes, so that the tests can replay
//! seeds and regressions on stable Rust.

#[cfg(feature = "full")]
mod full;
pub mod light;

#[cfg(feature = "full")]
pub use full::FULL;

/// A fuzz target: it panics when a law is broken.
pub type Target = fn(&[u8]);

/// Whether `stream` could make so much text that a run would be slow. Big counts
/// still reach the limits, one at a time in short streams.
fn is_explosive(stream: &[u8]) -> bool {
    let big_counts = stream
        .split(|&byte| byte == 0x1b)
        .filter_map(|sequence| {
            let params = sequence.strip_prefix(b"[")?;
            let len = params.iter().position(|byte| matches!(byte, b'@'..=b'~'))?;
            let digits = params[..len].iter().filter(|byte| byte.is_ascii_digit()).count();
            (digits > 1 && b"bBeE".contains(&params[len])).then_some(())
        })
        .count();
    big_counts > usize::from(stream.len() <= 32)
}

#[cfg(all(test, feature = "full"))]
mod tests {
    use std::path::Path;

    use crate::{FULL, Target, light};

    const LIGHT: &[(&str, Target)] = &[
        ("light_tokenizer", light::tokenizer),
        ("light_queries", light::queries),
        ("light_replies", light::replies),
        ("light_peek", light::peek),
        ("light_softwrap", light::softwrap),
    ];

    #[test]
    fn every_seed_and_regression_passes() {
        for (name, target) in [LIGHT, &FULL.concat()].concat() {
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
