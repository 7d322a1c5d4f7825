//! A measurement, for people and as JSON.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use ttysieve_peek::Dialect;
use ttysieve_peek::progress::{Measurement, Shape};

use crate::common::duration::spoken;

/// From no output at all to the whole of it.
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Debug, Serialize)]
pub(super) struct Report {
    shape: &'static str,
    duration_ms: u64,
    first_byte_ms: Option<u64>,
    longest_quiet_ms: u64,
    longest_silence_ms: u64,
    bytes: u64,
    growth: Vec<u64>,
    plot: String,
    suggested_idle_ms: Option<u64>,
    suggestion: String,
    dialect: Option<&'static str>,
    exit_code: u8,
    #[serde(skip)]
    meaning: &'static str,
}

impl Report {
    pub(super) fn new(measurement: &Measurement, dialect: Option<Dialect>, exit_code: u8) -> Self {
        let millis = |time: Duration| time.as_millis().try_into().unwrap_or(u64::MAX);
        let (bytes, idle) = (measurement.bytes(), measurement.suggested_idle());
        let top = BARS.len() as u128 - 1;
        let bar = |&so_far: &u64| (u128::from(so_far) * top).div_ceil(bytes.max(1).into());
        Self {
            shape: measurement.shape().name(),
            duration_ms: millis(measurement.duration()),
            first_byte_ms: measurement.first_byte().map(millis),
            longest_quiet_ms: millis(measurement.longest_quiet()),
            longest_silence_ms: millis(measurement.longest_silence()),
            bytes,
            growth: measurement.growth().to_vec(),
            plot: measurement.growth().iter().map(|so_far| BARS[bar(so_far) as usize]).collect(),
            suggested_idle_ms: idle.map(millis),
            suggestion: match idle {
                Some(window) => format!("--idle {}s", window.as_secs()),
                None => "hard cap only".to_owned(),
            },
            dialect: dialect.map(Dialect::name),
            exit_code,
            meaning: match measurement.shape() {
                Shape::TooShort => "under 2s; probe a longer task",
                Shape::Buffered => "no output until the end",
                Shape::Progressive => "progress all along",
                _ => "long waits between items",
            },
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |millis| spoken(Duration::from_millis(millis));
        let (quiet, silence) = (time(self.longest_quiet_ms), time(self.longest_silence_ms));
        let rows = [
            ("shape", format!("{} ({})", self.shape, self.meaning)),
            ("dialect", self.dialect.unwrap_or("none").to_owned()),
            ("duration", time(self.duration_ms)),
            ("first byte", self.first_byte_ms.map_or("never".to_owned(), time)),
            ("longest quiet", format!("{quiet} without progress, {silence} without output")),
            ("growth", format!("|{}| {} bytes", self.plot, self.bytes)),
            ("suggestion", self.suggestion.clone()),
        ];
        rows.iter().try_for_each(|(name, value)| writeln!(f, "{name:<15}{value}"))
    }
}
