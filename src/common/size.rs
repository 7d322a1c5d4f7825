//! Sizes on the command line.

use std::ops::RangeInclusive;

/// Reads `4096`, `64K`, `1.5MiB` or `2GB`. As in coreutils, `K` and `KiB` are 1024 and `KB` is 1000.
pub(crate) fn parse(text: &str) -> Result<u64, String> {
    let (text, units) = (text.trim(), parse_size::Config::new());
    let units = if text.ends_with(['b', 'B']) { units } else { units.with_binary() };
    units.parse_size(text).map_err(|_| "expected a size such as 4096, 64K, 10M or 1G".to_owned())
}

/// A parser for a size within `range`.
pub(crate) fn within(
    range: RangeInclusive<usize>,
) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let size = usize::try_from(parse(text)?).ok().filter(|size| range.contains(size));
        size.ok_or_else(|| format!("expected from {} to {} bytes", range.start(), range.end()))
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_each_unit() {
        let sizes = [("0", 0), ("12B", 12), ("64k", 65_536), ("1.5 MiB", 3 << 19), ("2kB", 2000)];
        for (text, size) in sizes.into_iter().chain([("1T", 1 << 40), ("0.5K", 512), ("5.K", 5120)])
        {
            assert_eq!(parse(text), Ok(size), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_size() {
        for text in ["", "K", "-1", "1,000", "5 kilos", "1.2.3", "1é"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
