//! The watchdog and the probe on the recordings, each line at its recorded time.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use ttysieve_peek::progress::{Limit, Measurement, Probe, Shape, State, Watchdog};
use ttysieve_peek::{Filter, Peek};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let index = std::fs::read_to_string(Path::new(ROOT).join("fixtures/index.jsonl")).unwrap();
    let entries = index.lines().map(|line| serde_json::from_str(line).unwrap());
    let recordings: Vec<_> = entries.filter_map(|entry| Recording::load(&entry)).collect();
    assert!(recordings.len() > 60);
    recordings
});

struct Recording {
    /// The CLI and its version.
    cli: String,
    name: String,
    lines: Vec<(Duration, Vec<u8>)>,
    end: Duration,
}

struct Replay {
    measurement: Measurement,
    states: Vec<State>,
    /// Whether the idle window would have ended the run.
    is_ended: bool,
}

impl Recording {
    fn load(entry: &Value) -> Option<Self> {
        let time =
            |secs: &Value| Duration::from_millis((secs.as_f64().unwrap() * 1e3).round() as u64);
        let (file, times) = (entry["file"].as_str()?, entry["line_times"].as_array()?);
        let mut bytes = std::fs::read(Path::new(ROOT).join("fixtures").join(file)).unwrap();
        if file.ends_with(".gz") {
            let packed = std::mem::take(&mut bytes);
            flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
        }
        assert_eq!(times.len(), bytes.iter().filter(|&&byte| byte == b'\n').count(), "{file}");
        // A last line without a newline came with the one before it.
        let times = times.iter().chain(times.last()).map(time);
        let lines =
            times.zip(bytes.split_inclusive(|&byte| byte == b'\n').map(Vec::from)).collect();
        let path: Vec<_> = file.rsplit('/').collect();
        let (cli, name) =
            (format!("{} {}", path[2], path[1]), path[0].split('.').next()?.to_owned());
        Some(Self { cli, name, lines, end: time(&entry["seconds"]) })
    }

    fn replay(&self, idle: Option<Duration>) -> Replay {
        let (mut peek, mut probe) = (Peek::new(), Probe::new(Duration::ZERO));
        let mut watchdog = Watchdog::new(Duration::ZERO).with_idle(idle);
        let (mut states, mut is_ended) = (vec![watchdog.state()], false);
        for (now, line) in &self.lines {
            let (now, mut line) = (*now, &line[..]);
            is_ended |= watchdog.exceeded(now) == Some(Limit::Idle);
            watchdog.note_output(now);
            probe.note_output(line.len(), now);
            states.push(watchdog.state());
            while let Some(piece) = peek.next(&mut line, now) {
                watchdog.note(&piece, now);
                probe.note(&piece, now);
                states.push(watchdog.state());
            }
        }
        is_ended |= watchdog.exceeded(self.end) == Some(Limit::Idle);
        states.push(watchdog.finish());
        states.dedup();
        Replay { measurement: probe.measure(self.end), states, is_ended }
    }

    fn measure(&self) -> Measurement {
        self.replay(None).measurement
    }
}

fn recording(cli: &str, name: &str) -> &'static Recording {
    let is_it = |recording: &&Recording| recording.cli.starts_with(cli) && recording.name == name;
    RECORDINGS.iter().find(is_it).unwrap()
}

#[test]
fn the_longest_quiet_is_the_window_that_just_ends_a_run() {
    for recording in RECORDINGS.iter() {
        let (measurement, name) = (recording.measure(), (&recording.cli, &recording.name));
        let survives = |idle| !recording.replay(Some(idle)).is_ended;
        assert!(!survives(measurement.longest_quiet()), "{name:?}");
        assert!(survives(measurement.longest_quiet() + Duration::from_millis(1)), "{name:?}");
        assert!(measurement.suggested_idle().is_none_or(survives), "{name:?}");
    }
}

#[test]
fn heartbeats_and_retries_hide_no_wait() {
    let cases = [("long-tool", 45, 30), ("slow-model-partial", 45, 11), ("retry-recovers", 4, 3)];
    for (name, idle, silence) in cases {
        let replay = recording("claude 2.1", name).replay(Some(Duration::from_secs(idle)));
        assert!(replay.measurement.longest_silence() < Duration::from_secs(silence), "{name}");
        assert!(replay.is_ended, "{name}");
    }
}

#[test]
fn flags_alone_do_not_settle_the_shape() {
    assert_eq!(recording("claude 2.1", "thinking").measure().shape(), Shape::Progressive);
    assert_eq!(recording("claude 2.1", "slow-text").measure().shape(), Shape::ItemBoundary);
    assert_eq!(recording("codex", "thinking").measure().shape(), Shape::ItemBoundary);
    for cli in ["claude 2.1", "gemini"] {
        assert_eq!(recording(cli, "buffered-json").measure().shape(), Shape::Buffered);
    }
}

#[test]
fn later_turns_undo_an_end() {
    use State::*;
    let states = |cli, name| recording(cli, name).replay(None).states;
    assert_eq!(states("codex", "retry-recovers"), [Starting, Working, FinishedButRunning, Done]);
    assert_eq!(states("codex", "interrupted"), [Starting, Working, EndedWithoutResult]);
    assert_eq!(states("claude 2.1", "subagent-background").last(), Some(&Done));
    let turns = states("claude 2.1", "multi-turn-compact");
    assert!(turns.windows(2).any(|pair| pair == [FinishedButRunning, Working]));
    assert_eq!(turns.last(), Some(&Done));
}
