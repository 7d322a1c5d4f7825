//! Durations on the command line.

use std::time::Duration;

/// Longer than any run, and short enough to add to any clock.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// Reads `500ms`, `30s`, `1.5m` or `2h`. A bare number is seconds.
pub(crate) fn parse(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let unit_at = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_at);
    let malformed = || "expected a duration such as 500ms, 30s, 2m or 1h".to_owned();
    let number: f64 = number.parse().map_err(|_| malformed())?;
    let seconds = match unit.trim_start() {
        "ms" => number / 1000.0,
        "" | "s" => number,
        "m" => number * 60.0,
        "h" => number * 3600.0,
        _ => return Err(malformed()),
    };
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|&duration| duration <= LONGEST)
        .ok_or_else(|| "the longest duration is ten years".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_unit() {
        for (text, millis) in
            [("500ms", 500), ("30s", 30_000), ("2m", 120_000), ("1h", 3_600_000), ("0.25", 250)]
        {
            assert_eq!(parse(text), Ok(Duration::from_millis(millis)), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_duration() {
        for text in ["", "s", "-1", "1e9", "inf", "5 days", "1.2.3", "99999999999999999999h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
