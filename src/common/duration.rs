//! Durations on the command line and in messages.

use std::time::Duration;

use fundu::DurationParser;
use fundu::TimeUnit::{Hour, MilliSecond, Minute, Second};

/// Longer than any run, and short enough to add to any clock.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

const PARSER: DurationParser<'_> = DurationParser::builder()
    .time_units(&[MilliSecond, Second, Minute, Hour])
    .allow_time_unit_delimiter()
    .parse_multiple(None)
    .disable_exponent()
    .disable_infinity()
    .build();

/// Reads `500ms`, `30s`, `1.5m`, `1m30s` or `2h`. A bare number is seconds.
pub(crate) fn parse(text: &str) -> Result<Duration, String> {
    // The parser would add up `1.2.3` and `1 000`, as it does `1m30s`.
    let is_number = |part: &str| part.is_empty() || part.trim().parse::<f64>().is_ok();
    let duration = (PARSER.parse(text.trim()).ok())
        .filter(|_| text.trim().split(char::is_alphabetic).all(is_number))
        .ok_or("expected a duration such as 500ms, 30s, 1m30s or 2h")?;
    let duration = Duration::try_from(duration).ok().filter(|&duration| duration <= LONGEST);
    Ok(duration.ok_or("the longest duration is ten years")?)
}

/// A duration to a tenth of a second, such as `250ms`, `1.5s` or `1h5m`.
pub(crate) fn spoken(time: Duration) -> String {
    if time < Duration::from_secs(1) {
        return format!("{}ms", time.as_millis());
    }
    let tenths = (time.as_millis() + 50) / 100;
    let parts = [(tenths / 36_000 * 10, 'h'), (tenths / 600 % 60 * 10, 'm'), (tenths % 600, 's')];
    let parts = parts.into_iter().filter(|&(tenths, _)| tenths > 0);
    parts.map(|(tenths, unit)| format!("{}{unit}", tenths as f64 / 10.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speaks_each_unit() {
        let times =
            [(0, "0ms"), (999, "999ms"), (1540, "1.5s"), (59_960, "1m"), (3_902_000, "1h5m2s")];
        for (millis, text) in times {
            assert_eq!(spoken(Duration::from_millis(millis)), text);
        }
    }

    #[test]
    fn reads_each_unit() {
        let units = [("500ms", 500), ("30s", 30_000), ("2m", 120_000), ("1h", 3_600_000)];
        let numbers = [("0.25", 250), (".5", 500), ("5.", 5000), ("0.001h", 3600), (" 2 s ", 2000)];
        let sums = [("1m30s", 90_000), ("1h 1.5m", 3_690_000)];
        for (text, millis) in [&units[..], &numbers, &sums].concat() {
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
