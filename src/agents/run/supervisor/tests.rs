//! The limits, on a fake clock.

use std::path::Path;

use ttysieve_peek::ItemKind;

use super::*;

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn recording(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name))
        .unwrap()
}

fn supervisor(idle: Option<u64>, linger: Option<u64>) -> Supervisor {
    let limits = Limits { idle: idle.map(seconds), max: None, linger: linger.map(seconds) };
    Supervisor::new(Peek::new(), false, limits, Journal::new(None), Log::new(None, None))
}

impl Supervisor {
    /// Takes a line of output at a time, and returns the time of the next limit.
    fn print(&mut self, text: &str, at: u64) -> Option<u64> {
        let line = format!("{}\n", text.trim_end());
        self.output(Stream::Stdout, line.as_bytes(), seconds(at), &mut Out::default());
        self.deadline(Timer::Limit).map(|at| at.as_secs())
    }

    fn verdict_at(&mut self, at: u64) -> (Option<u8>, &str) {
        self.expire(Timer::Limit, seconds(at), &mut Out::default());
        (self.code_of_limit(), self.verdict.as_deref().unwrap())
    }
}

#[test]
fn idle_names_the_last_progress() {
    let (mut run, lines) =
        (supervisor(Some(45), None), recording("claude/2.1.358/long-tool.jsonl"));
    let find = |text| lines.lines().find(|line| line.contains(text)).unwrap();
    assert_eq!(run.print(find(r#""tool_use""#), 10), Some(55));
    assert_eq!(run.print(find(r#""heartbeat":true"#), 40), Some(55));
    let (code, verdict) = run.verdict_at(55);
    let start = "--idle 45s reached; last sign of life 15s ago; last progress 45s ago: Bash";
    assert!(code == Some(124) && verdict.starts_with(start), "{verdict}");
}

#[test]
fn text_events_and_unknown_events_are_progress() {
    let (mut run, lines) = (supervisor(Some(10), None), recording("claude/2.1.358/plain.jsonl"));
    let steps =
        ["text"].into_iter().chain(lines.lines().take(2)).chain([r#"{"type":"next_year"}"#]);
    for (step, at) in steps.zip(1..) {
        assert_eq!(run.print(step, at), Some(at + 10), "{step}");
    }
}

#[test]
fn nothing_from_one_retry_to_the_next_is_progress_or_a_result() {
    let mut retrying = 0;
    for entry in recording("index.jsonl").lines() {
        let entry: serde_json::Value = serde_json::from_str(entry).unwrap();
        let name = entry["file"].as_str().unwrap();
        if !name.ends_with("/retry-recovers.jsonl") {
            continue;
        }
        let (lines, mut peek) = (recording(name), Peek::new());
        let lines: Vec<_> = lines.split_inclusive('\n').collect();
        let is_retry = |at: &usize| {
            let (mut line, mut is_retry) = (lines[*at].as_bytes(), false);
            while let Some(piece) = peek.next(&mut line, Duration::ZERO) {
                let mut items = piece.detail().event().into_iter().flat_map(|event| event.items());
                is_retry |= items.any(|item| item.kind() == ItemKind::Retry);
            }
            is_retry
        };
        let retries: Vec<_> = (0..lines.len()).filter(is_retry).collect();
        let (Some(&first), Some(&last)) = (retries.first(), retries.last()) else { continue };
        let mut run = supervisor(Some(100), Some(1));
        run.print(&lines[..first].concat(), 0);
        assert_eq!(run.print(&lines[first..=last].concat(), 50), Some(100), "{name}");
        retrying += 1;
    }
    assert!(retrying >= 3);
}

#[test]
fn idle_says_that_a_run_had_finished() {
    let mut run = supervisor(Some(10), None);
    run.print(&recording("claude/2.1.358/plain.jsonl"), 0);
    let (code, verdict) = run.verdict_at(10);
    assert!(code == Some(124) && verdict.contains("it had finished but was still running"));
}

#[test]
fn linger_counts_from_a_result_while_no_turn_is_open_and_nothing_holds_the_run() {
    let (mut run, turn) = (supervisor(None, Some(5)), recording("claude/2.1.358/plain.jsonl"));
    let (work, result) = turn.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(run.print(work, 1), None);
    assert_eq!(run.print(result, 2), Some(7));
    assert_eq!(run.print(work, 3), None);
    assert_eq!(run.print(result, 60), Some(65));
    run.notice(Notice::Held, seconds(61), &mut Out::default());
    assert_eq!(run.deadline(Timer::Limit), None);
    run.notice(Notice::Released, seconds(71), &mut Out::default());
    assert_eq!(run.print("a log line", 72), Some(75));
    assert_eq!(run.verdict_at(75).0, Some(0));
}

const BLOCKED: &str = "\x1b]7501;state=blocked:kind=permission\x07";
const REQUEST: &str = r#"{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash"}}"#;

#[test]
fn a_limit_says_that_the_agent_was_waiting_for_a_person() {
    let cleared = format!("{BLOCKED}\x1b]7501;state=working\x07");
    let one_task = "\x1b]7501;state=blocked:id=a\x07\x1b]7501;state=working:id=b\x07";
    for (stream, text, is_waiting) in [
        (Stream::Stdout, REQUEST, true),
        (Stream::Stdout, BLOCKED, true),
        (Stream::Stderr, BLOCKED, true),
        (Stream::Stdout, one_task, true),
        (Stream::Stdout, &cleared, false),
    ] {
        let mut run = supervisor(Some(10), None);
        for byte in text.bytes().chain(*b"\n") {
            run.output(stream, &[byte], Duration::ZERO, &mut Out::default());
        }
        let (code, verdict) = run.verdict_at(10);
        assert_eq!((code, verdict.contains("waiting for a person")), (Some(124), is_waiting));
    }
}

#[test]
fn a_run_that_is_blocked_after_its_result_does_not_linger() {
    let mut run = supervisor(Some(60), Some(5));
    assert_eq!(run.print(&recording("claude/2.1.358/plain.jsonl"), 0), Some(5));
    assert_eq!(run.print(BLOCKED, 1), Some(60));
}
