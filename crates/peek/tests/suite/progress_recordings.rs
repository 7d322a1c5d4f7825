//! The watchdog and the probe on the recordings, each line at its recorded time.

use std::collections::BTreeMap;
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

/// The recordings of the CLIs that the manual's tables cover.
fn in_manual() -> impl Iterator<Item = &'static Recording> {
    let clis = ["claude ", "codex ", "gemini ", "opencode "];
    RECORDINGS.iter().filter(move |run| clis.iter().any(|cli| run.cli.starts_with(cli)))
}

#[track_caller]
fn assert_in_manual(rows: impl Iterator<Item = String>) {
    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/run.md")).unwrap();
    let table: String = rows.map(|row| format!("| {row} |\n")).collect();
    // From the rule under a table's head to the blank line after it.
    let is_there = ["-|", ":|"].iter().any(|rule| manual.contains(&format!("{rule}\n{table}\n")));
    assert!(is_there, "docs/run.md needs these rows:\n{table}");
}

fn seconds(time: Duration) -> String {
    format!("{:.1} s", time.as_secs_f64())
}

#[test]
fn the_manual_has_each_versions_results() {
    let mut by_cli = BTreeMap::<_, Vec<_>>::new();
    for recording in in_manual() {
        let replay = recording.replay(Some(Duration::from_secs(60)));
        by_cli.entry(&recording.cli).or_default().push((recording.name.as_str(), replay));
    }
    assert_in_manual(by_cli.iter().map(|(cli, runs)| {
        let shapes = [Shape::Progressive, Shape::ItemBoundary, Shape::Buffered, Shape::TooShort];
        let count = |shape| runs.iter().filter(|(_, run)| run.measurement.shape() == shape).count();
        let names = |is_chosen: fn(&Replay) -> bool| {
            let chosen = runs.iter().filter(|(_, run)| is_chosen(run));
            let names: Vec<_> = chosen.map(|(name, _)| format!("`{name}`")).collect();
            if names.is_empty() { "none".to_owned() } else { names.join(", ") }
        };
        let counts = shapes.map(|shape| count(shape).to_string()).join(" | ");
        let ended = names(|run| run.is_ended);
        let no_result = names(|run| run.states.contains(&State::EndedWithoutResult));
        format!("{cli} | {counts} | {ended} | {no_result}")
    }));
}

#[test]
fn the_manual_has_the_telling_runs() {
    let names = [
        "thinking",
        "long-tool",
        "slow-text",
        "slow-model-partial",
        "retry-recovers",
        "buffered-json",
    ];
    let mut telling: Vec<_> = in_manual().filter(|run| names.contains(&&*run.name)).collect();
    telling.sort_by_key(|run| (&run.cli, &run.name));
    assert_in_manual(telling.into_iter().map(|recording| {
        let (Recording { cli, name, .. }, found) = (recording, recording.measure());
        let first = found.first_byte().unwrap();
        let times = [found.duration(), first, found.longest_quiet(), found.longest_silence()];
        let idle = found.suggested_idle().map(|idle| format!("{} s", idle.as_secs()));
        let (times, idle) =
            (times.map(seconds).join(" | "), idle.unwrap_or("hard cap only".into()));
        format!("{cli} | `{name}` | {} | {times} | {idle}", found.shape().name())
    }));
}
