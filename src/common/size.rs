//! Sizes on the command line.

/// Reads `4096`, `64K`, `1.5MiB` or `2GB`. As in coreutils, `K` and `KiB` are 1024 and `KB` is 1000.
pub(crate) fn parse(text: &str) -> Result<u64, String> {
    let (text, units) = (text.trim(), parse_size::Config::new());
    let units = if text.ends_with(['b', 'B']) { units } else { units.with_binary() };
    // The library wants a digit before the point.
    let zero = if text.starts_with('.') { "0" } else { "" };
    units
        .parse_size(format!("{zero}{text}"))
        .map_err(|_| "expected a size such as 4096, 64K, 10M or 1G".to_owned())
}
