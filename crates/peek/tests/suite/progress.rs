//! The watchdog and the probe on made-up streams, on a fake clock.

use std::time::Duration;

use proptest::prelude::*;
use ttysieve_peek::progress::{GROWTH_POINTS, Limit, Measurement, Probe, Shape, State, Watchdog};
use ttysieve_peek::{Filter, Peek};
use ttysieve_testkit::strategy;

const TEXT: &str = r#"{"type":"assistant","message":{"content":[{"type":"text","text":"real answer"}]},"session_id":"s"}"#;
const RESULT: &str =
    r#"{"type":"result","subtype":"success","is_error":false,"result":"waiting","session_id":"s"}"#;
const TOOL_RESULT: &str = r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"ok"}]},"session_id":"s"}"#;
const TOOL_FAILURE: &str = r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"no","is_error":true}]},"session_id":"s"}"#;
const HEARTBEAT: &str = r#"{"type":"tool_progress","tool_use_id":"t-heartbeat-0","parent_tool_use_id":"t","tool_name":"Bash","elapsed_time_seconds":30,"heartbeat":true,"session_id":"s"}"#;
const RATE_LIMIT: &str =
    r#"{"type":"rate_limit_event","rate_limit_info":{"status":"allowed"},"session_id":"s"}"#;
const TURN_STARTED: &str = r#"{"type":"turn.started"}"#;
const RECONNECTING: &str = r#"{"type":"error","message":"Reconnecting... 1/5 (timeout)"}"#;
const TURN_COMPLETED: &str = r#"{"type":"turn.completed","usage":{}}"#;

const fn secs(secs: u64) -> Duration {
    Duration::from_secs(secs)
}

/// A watchdog with a 60 s window, after each line has come at its second. Every
/// size of read must leave it the same.
#[track_caller]
fn watch(lines: &[(u64, &str)]) -> Watchdog {
    let in_reads_of = |len| {
        let mut peek = Peek::new().with_line_cap(200);
        let mut watchdog = Watchdog::new(secs(0)).with_idle(secs(60));
        for &(at, line) in lines {
            for mut read in format!("{line}\n").as_bytes().chunks(len) {
                watchdog.note_output(secs(at));
                while let Some(piece) = peek.next(&mut read, secs(at)) {
                    watchdog.note(&piece, secs(at));
                }
            }
        }
        watchdog
    };
    let whole = in_reads_of(usize::MAX);
    for len in 1..=lines.iter().map(|(_, line)| line.len()).max().unwrap_or(0) {
        assert_eq!(format!("{:?}", in_reads_of(len)), format!("{whole:?}"), "reads of {len}");
    }
    whole
}

#[test]
fn an_old_end_event_on_standard_error_is_undone() {
    let lines = [
        (1, "2026-01-01T00:00:00Z INFO tool output follows"),
        (2, r#"{"type":"turn.failed","error":{"message":"from an old log"}}"#),
        (3, r#"{"type":"item.completed","item":{"id":"a","type":"agent_message","text":"here"}}"#),
    ];
    assert_eq!(watch(&lines[..2]).state(), State::FinishedButRunning);
    assert_eq!(watch(&lines).state(), State::Working);
}

#[test]
fn silence_after_a_tool_result_is_a_stall_and_its_end_is_no_result() {
    let mut watchdog = watch(&[(5, TOOL_RESULT)]);
    assert_eq!(watchdog.exceeded(secs(65) - Duration::from_nanos(1)), None);
    assert_eq!(watchdog.exceeded(secs(65)), Some(Limit::Idle));
    assert_eq!((watchdog.idle_for(secs(65)), watchdog.state()), (secs(60), State::Working));
    assert_eq!(watchdog.finish(), State::EndedWithoutResult);
}

#[test]
fn a_run_that_outlives_its_result_is_finished_but_running() {
    let mut watchdog = watch(&[(1, TEXT), (5, RESULT), (9, HEARTBEAT), (10, "\x1b[?25h")]);
    assert_eq!(watchdog.state(), State::FinishedButRunning);
    assert_eq!(watchdog.deadline(), Some(secs(65)));
    assert_eq!((watchdog.finish(), watchdog.finish()), (State::Done, State::Done));
}

#[test]
fn a_result_need_not_be_the_last() {
    assert_eq!(watch(&[(1, RESULT), (2, TEXT)]).state(), State::Working);
    assert_eq!(watch(&[(1, RESULT), (2, TEXT)]).finish(), State::EndedWithoutResult);
    assert_eq!(watch(&[(1, RESULT), (2, TEXT), (3, RESULT)]).finish(), State::Done);
}

#[test]
fn a_new_turn_undoes_the_end_and_is_no_progress() {
    let watchdog = watch(&[(1, TURN_COMPLETED), (2, TURN_STARTED)]);
    assert_eq!((watchdog.state(), watchdog.last_progress()), (State::Working, Some(secs(1))));
}

#[test]
fn a_retry_is_neither_an_end_nor_progress() {
    let lines = [(1, TURN_STARTED), (30, RECONNECTING), (40, TURN_COMPLETED)];
    let retrying = watch(&lines[..2]);
    assert_eq!((retrying.state(), retrying.last_progress()), (State::Working, Some(secs(1))));
    assert_eq!(watch(&lines).finish(), State::Done);
    assert_eq!(watch(&lines[1..]).finish(), State::Done);
}

#[test]
fn heartbeats_bookkeeping_and_text_are_only_signs_of_life() {
    for line in
        [HEARTBEAT, RATE_LIMIT, "WARN retrying", "", "{", "{ x", " {\"a\":1}", "a\r{\"a\":1}"]
    {
        let watchdog = watch(&[(1, TEXT), (31, line), (60, line)]);
        let seen = (watchdog.last_progress(), watchdog.last_life(), watchdog.deadline());
        assert_eq!(seen, (Some(secs(1)), Some(secs(60)), Some(secs(61))), "{line}");
    }
}

#[test]
fn a_failed_tool_and_json_that_is_not_understood_are_progress() {
    let over_the_cap = format!(r#"{{"type":"assistant","text":"{}"}}"#, "x".repeat(200));
    let after_text = format!("some text\n{over_the_cap}");
    let unknown = [r#"{"type":"next_year","session_id":"s"}"#, r#"{"a":1}"#, "{\"a\":\x1b"];
    for line in unknown.into_iter().chain([TOOL_FAILURE, &over_the_cap, &after_text]) {
        assert_eq!(watch(&[(1, TEXT), (31, line)]).last_progress(), Some(secs(31)), "{line}");
    }
}

#[test]
fn any_output_is_progress_until_the_dialect_is_known() {
    let mut watchdog = watch(&[(1, "building"), (50, r#"{"a":1}"#), (100, "linking")]);
    assert_eq!(watchdog.deadline(), Some(secs(160)));
    assert_eq!(watchdog.finish(), State::Ended);
}

#[test]
fn noise_is_never_progress() {
    let mut watchdog = watch(&[]);
    watchdog.note_noise(secs(59));
    assert_eq!((watchdog.last_life(), watchdog.last_progress()), (Some(secs(59)), None));
    assert_eq!((watchdog.state(), watchdog.deadline()), (State::Starting, Some(secs(60))));
}

#[test]
fn the_cap_ignores_progress_and_pauses() {
    let mut watchdog = Watchdog::new(secs(1000)).with_idle(secs(60)).with_max(secs(100));
    assert!(watchdog.note_output(secs(1050)));
    watchdog.pause(secs(1051));
    assert_eq!(watchdog.deadline(), Some(secs(1100)));
    assert_eq!(watchdog.exceeded(secs(9999)), Some(Limit::Max));
    watchdog.set_max(None);
    assert_eq!(watchdog.deadline(), None);
}

#[test]
fn of_two_limits_the_earlier_is_named() {
    let watchdog = |max| Watchdog::new(secs(0)).with_idle(secs(60)).with_max(secs(max));
    assert_eq!(watchdog(59).exceeded(secs(99)), Some(Limit::Max));
    assert_eq!(watchdog(61).exceeded(secs(99)), Some(Limit::Idle));
}

#[test]
fn a_pause_stops_the_window_and_does_not_reset_it() {
    let mut watchdog = watch(&[(10, TEXT)]);
    watchdog.pause(secs(30));
    watchdog.pause(secs(40));
    assert_eq!((watchdog.exceeded(secs(500)), watchdog.idle_for(secs(500))), (None, secs(20)));
    watchdog.resume(secs(500));
    watchdog.resume(secs(510));
    assert_eq!((watchdog.deadline(), watchdog.last_progress()), (Some(secs(540)), Some(secs(10))));
    watchdog.pause(secs(541));
    assert_eq!(watchdog.exceeded(secs(541)), Some(Limit::Idle));
}

#[test]
fn progress_in_a_pause_gives_a_whole_window_after_it() {
    let mut watchdog = watch(&[]);
    watchdog.pause(secs(30));
    watchdog.note_output(secs(40));
    assert_eq!(watchdog.deadline(), None);
    watchdog.resume(secs(100));
    assert_eq!(watchdog.deadline(), Some(secs(160)));
}

#[test]
fn the_end_of_time_is_no_panic() {
    let mut watchdog = Watchdog::new(Duration::MAX).with_idle(secs(1)).with_max(Duration::MAX);
    watchdog.pause(secs(0));
    watchdog.resume(Duration::MAX);
    assert_eq!(watchdog.exceeded(Duration::MAX), None);

    let mut probe = Probe::new(secs(0));
    for at in [secs(0), Duration::MAX, Duration::MAX, secs(1)] {
        probe.note_output(usize::MAX, at);
    }
    assert_eq!(probe.measure(Duration::MAX).suggested_idle(), Some(secs(u64::MAX)));
}

/// A run of plain text, with a byte at each of these times.
fn measure(arrivals_ms: impl IntoIterator<Item = u64>, end_ms: u64) -> Measurement {
    let at = |millis| secs(77) + Duration::from_millis(millis);
    let mut probe = Probe::new(at(0));
    arrivals_ms.into_iter().for_each(|millis| probe.note_output(1, at(millis)));
    probe.note_output(0, at(end_ms));
    probe.measure(at(end_ms))
}

#[test]
fn each_shape_ends_at_its_threshold() {
    assert_eq!(measure([1900], 1999).shape(), Shape::TooShort);
    assert_eq!(measure([1900], 2000).shape(), Shape::Buffered);
    assert_eq!(measure([9000], 10_000).shape(), Shape::Buffered);
    assert_eq!(measure([], 10_000).shape(), Shape::Buffered);
    assert_eq!(measure([8999], 10_000).shape(), Shape::ItemBoundary);
    assert_eq!(measure([2000, 4000, 6000], 8000).shape(), Shape::Progressive);
    assert_eq!(measure([2001, 4000, 6000], 8000).shape(), Shape::ItemBoundary);
    assert_eq!(measure((5000..60_000).step_by(5000), 60_000).shape(), Shape::Progressive);
    assert_eq!(measure((5000..60_000).step_by(5000), 60_001).shape(), Shape::ItemBoundary);
}

#[test]
fn the_suggestion_leaves_a_margin() {
    assert_eq!(measure([1], 3000).suggested_idle(), Some(secs(30)));
    assert_eq!(measure([0], 10_000).suggested_idle(), Some(secs(30)));
    assert_eq!(measure([0], 10_001).suggested_idle(), Some(secs(60)));
    assert_eq!(measure([1], 1000).suggested_idle(), None);
    assert_eq!(measure([9999], 10_000).suggested_idle(), None);
}

proptest! {
    #![proptest_config(strategy::seeded(256))]

    #[test]
    fn a_measurement_agrees_with_the_list_of_arrivals(
        gaps in prop::collection::vec(prop_oneof![0..20_u64, 0..100_000_u64], 1..60),
    ) {
        let mut arrivals: Vec<u64> = (0..gaps.len()).map(|at| gaps[..=at].iter().sum()).collect();
        let end = arrivals.pop().unwrap();
        let measurement = measure(arrivals.clone(), end);

        let longest = Duration::from_millis(*gaps.iter().max().unwrap());
        let first = arrivals.first().copied().map(Duration::from_millis);
        prop_assert_eq!(measurement.longest_quiet(), longest);
        prop_assert_eq!(measurement.longest_silence(), longest);
        prop_assert_eq!(measurement.first_byte(), first);
        prop_assert_eq!(measurement.bytes(), arrivals.len() as u64);
        let before = |millis| arrivals.iter().filter(|&&at| at < millis).count() as u64;
        for (point, &bytes) in (1..).zip(measurement.growth()) {
            let millis = end * point / GROWTH_POINTS as u64;
            let bounds = before(millis.saturating_sub(end / 100))..=before(millis + 1);
            prop_assert!(bounds.contains(&bytes), "point {}: {:?}", point, measurement);
        }
    }
}

#[test]
fn the_types_can_cross_threads() {
    fn assert_send<T: Send + Sync>() {}
    assert_send::<(Watchdog, Probe, Measurement, State, Limit, Shape)>();
}
