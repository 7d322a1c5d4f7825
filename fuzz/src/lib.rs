//! Fuzz targets that assert the laws of the filters.
//!
//! Each is a plain function of the fuzzer's bytes, so that the tests can replay
//! seeds and regressions on stable Rust.

mod adapters;
mod c_interface;
mod case;
mod light;
mod peek;
mod reply_filter;
mod saved;
mod softwrap;

use case::Case;
use ttysieve_relay_laws as relay;
use ttysieve_scan::Vectors;

/// A fuzz target: it panics when a law is broken.
pub type Target = fn(&[u8]);

/// The targets that only compare two chunkings, and so run hundreds of times as often.
pub const LIGHT: &[&[(&str, Target)]] = &[light::TARGETS];

/// The other targets.
pub const FULL: &[&[(&str, Target)]] = &[
    adapters::TARGETS,
    peek::TARGETS,
    reply_filter::TARGETS,
    softwrap::TARGETS,
    &[
        ("c_interface", c_interface::run),
        ("history", relay::fuzz_history),
        ("hub", relay::fuzz_hub),
        ("hub_noise", relay::fuzz_hub_with_noise),
        ("keys", relay::fuzz_keys),
        ("modes", relay::fuzz_modes),
        ("saved", saved::run),
        ("tokenizer", tokenizer),
    ],
];

/// The one of `targets` that the variable `TARGET` names.
///
/// # Panics
///
/// If it names none.
pub fn chosen(targets: &[&[(&str, Target)]]) -> Target {
    let wanted = std::env::var("TARGET").unwrap_or_default();
    let found = targets.iter().copied().flatten().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("TARGET names no target here: {wanted:?}")).1
}

/// The tokenizer agrees with vte, and with itself at any split and interest.
fn tokenizer(data: &[u8]) {
    let Case { stream, options: [len, ..], .. } = Case::new(data);
    let (vectors, len) = (Vectors::detect(), if len == 0 { 4096 } else { len.into() });
    ttysieve_scan_laws::check_against_vte(vectors, stream);
    ttysieve_scan_laws::check_splits(vectors, stream, len);
    ttysieve_scan_laws::check_skipping(vectors, stream, len);
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn every_seed_and_regression_passes() {
        for (name, target) in [super::LIGHT, super::FULL].concat().concat() {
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
