//! What holds for every recording of a kind.

use crate::support::{
    assert_passes, events, file, laws, reads, recordings, show, show_with, summary,
};
use ttysieve_peek::{Dialect, Kind, Outcome, Peek, Verbosity};
use ttysieve_testkit::{Chunking, Driver};

fn baselines(dialect: Dialect) -> impl Iterator<Item = String> {
    let folder = format!("{dialect}/");
    recordings("").into_iter().filter(move |name| name.starts_with(&folder))
}

#[test]
fn every_line_of_every_baseline_is_an_event_of_its_own_dialect() {
    for &dialect in Dialect::ALL {
        for name in baselines(dialect) {
            let stream = file(&name);
            let lines = stream.iter().filter(|&&byte| byte == b'\n').count();
            let found = events(&stream, |event| (event.dialect(), event.has_unknown_block()));
            assert_eq!(found, vec![(dialect, false); lines], "{name}");
        }
    }
}

#[test]
fn a_dialect_that_marks_its_lines_is_found_wherever_the_stream_is_joined() {
    use Dialect::*;
    for dialect in [Claude, Codex, Gemini, Opencode, Copilot] {
        for name in baselines(dialect) {
            for line in file(&name).split_inclusive(|&byte| byte == b'\n') {
                let could_be_a_log = line.starts_with(br#"{"type":"error""#)
                    || line.starts_with(br#"{"type":"message""#) && !line.ends_with(b"true}\n");
                let found = events(line, |event| event.dialect());
                assert!(found == [dialect] || could_be_a_log && found.is_empty(), "{name}");
            }
        }
    }
}

#[test]
fn a_stream_that_is_joined_anywhere_before_its_last_answer_still_succeeds() {
    for name in recordings("tools.jsonl") {
        let stream = String::from_utf8(file(&name)).unwrap();
        let starts = stream[..stream.find("Changed the gree").unwrap()].match_indices('\n');
        for (at, _) in starts.step_by(3) {
            assert_eq!(summary(&stream[at..]).outcome(), Outcome::Success, "{name} from byte {at}");
        }
    }
}

#[test]
fn on_a_pty_every_rendered_line_ends_in_crlf_and_other_lines_stay() {
    for name in recordings("/pty-").iter().filter(|name| !name.contains("missing-verbose")) {
        let laws = laws().with_chunking(Chunking::new([1, 4095, 7]));
        let transcript = laws.check(file(name), Peek::new);
        let (ours, theirs): (Vec<_>, Vec<_>) =
            transcript.items().iter().partition(|item| item.kind != Kind::Plain);
        let rendered: Vec<u8> = ours.iter().flat_map(|item| item.output.clone()).collect();
        let rendered = String::from_utf8(rendered).unwrap();
        assert!(rendered.contains("✓ done") || rendered.contains("✗ failed"), "{name}");
        assert_eq!(rendered.matches('\n').count(), rendered.matches("\r\n").count(), "{name}");
        assert!(theirs.iter().all(|item| item.output == item.source && item.source[0] != b'{'));
    }
}

#[test]
fn a_large_event_survives_the_reads_that_cut_its_characters() {
    let reads = reads("pty/claude/2.1.358/pty-large.chunks.jsonl");
    assert!(reads.iter().any(|read| str::from_utf8(read).is_err()));
    let mut driver = Driver::new(Peek::new().with_verbosity(Verbosity::Verbose));
    reads.iter().for_each(|read| _ = driver.feed(read));
    let transcript = driver.finish();
    assert!(transcript.items().iter().any(|i| i.kind == Kind::Event && i.source.len() > 70_000));
    assert!(!String::from_utf8(transcript.output()).unwrap().contains('\u{fffd}'));
}

#[test]
fn the_sequence_after_the_last_event_of_an_old_claude_passes() {
    assert!(show(file("pty/claude/2.0.76/pty-tools.chunks.jsonl")).ends_with("\r\n\x1b[?25h"));
}

#[test]
fn a_megabyte_line_renders_with_the_keys_that_follow_its_output() {
    let stream = file("codex/0.177.3/huge-output.jsonl.gz");
    let failing =
        String::from_utf8(stream).unwrap().replace(r#""exit_code":0"#, r#""exit_code":9"#);
    let mut driver = Driver::new(Peek::new());
    failing.as_bytes().chunks(4095).for_each(|read| _ = driver.feed(read));
    let shown = String::from_utf8(driver.finish().output()).unwrap();
    assert!(failing.len() > 1 << 20 && shown.len() < 2000, "{}", shown.len());
    assert!(
        shown.contains("✗ shell failed: exit 9: ") && shown.contains(" more lines\n"),
        "{shown}"
    );
}

#[test]
fn buffered_output_renders_if_it_is_one_event_and_otherwise_passes() {
    let shown = show(file("buffered/claude/2.1.358/buffered-json.json"));
    assert!(shown.starts_with("# Résumé\n") && shown.contains("\n✓ done · "), "{shown}");
    assert_passes(file("buffered/claude/2.1.358/buffered-json-verbose.json"));
    assert_passes(file("buffered/gemini/0.72.0/buffered-json.json"));
}

#[test]
fn a_heartbeat_fits_a_pane_of_forty_columns() {
    let beat = r#"{"type":"tool_progress","tool_name":"mcp__a_long_server__a_long_tool","elapsed_time_seconds":3599,"session_id":"s"}"#;
    let shown = show_with(Peek::new().with_in_place(true), format!("{beat}\n"));
    assert_eq!(shown, "… mcp__a_long_serve… running for 59m59s\n");
    assert!(shown.trim_end().chars().count() < 40);
}
