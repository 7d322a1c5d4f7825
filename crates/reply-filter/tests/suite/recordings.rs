//! What real terminals and programs sent.

use std::collections::BTreeSet;
use std::time::Duration;

use ttysieve_reply_filter::{Class, Filter, Kind, Part, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_reply_filter_laws::check_queries;
use ttysieve_testkit::{Chunking, Driver, Legible};

use crate::support::{assert_survives, at_every_split, recorded_replies, repository, rows, unhex};

#[test]
fn no_reply_leaks_once_its_query_was_seen() {
    let rows = rows("terminals/replies.jsonl");
    assert!(rows.len() > 200);
    for row in rows {
        let reply = unhex(&row["hex"]);
        let mut filter = ReplyFilter::new().with_eight_bit(reply[0] >= 0x80);
        QueryScanner::new().watch(&unhex(&row["query_hex"]), Duration::ZERO, &mut filter);
        let transcript = at_every_split(&reply, &filter);
        let leaked = if reply == b"PuTTY" { &reply[..] } else { b"" };
        assert_eq!(transcript.output(), leaked, "{row}");
        assert!(transcript.items().iter().all(|item| item.part != Part::CutOff), "{row}");
    }
}

#[test]
fn no_reply_but_f3s_needs_a_query() {
    let replies = recorded_replies();
    for reply in &replies {
        assert_eq!(
            at_every_split(reply, &ReplyFilter::new()).output(),
            b"",
            "{:?}",
            Legible(reply)
        );
    }
    assert_eq!(at_every_split(replies.concat(), &ReplyFilter::new()).output(), b"");
}

#[test]
fn each_recorded_query_is_found_and_names_the_kind_that_answered() {
    for row in rows("terminals/replies.jsonl") {
        let scanned = at_every_split(unhex(&row["query_hex"]), &QueryScanner::new());
        let Some(asked) = scanned.kinds().into_iter().rfind(|&kind| kind != QueryKind::Passed)
        else {
            // This mode makes some terminals report at once.
            assert_eq!(scanned.output(), b"\x1b[?1004h", "{row}");
            continue;
        };
        let mut filter = ReplyFilter::new().with_eight_bit(true);
        filter.expect(Kind::CursorPosition, Duration::ZERO);
        for answer in Driver::new(filter).feed(unhex(&row["hex"])).finish().kinds() {
            match (asked, answer) {
                (QueryKind::Query(Kind::Answerback), _)
                | (QueryKind::Query(Kind::DecCursorPosition), Kind::CursorPosition) => {}
                _ => assert_eq!(asked, QueryKind::Query(answer), "{row}"),
            }
        }
    }
}

#[test]
fn no_key_loses_a_byte_alone_or_beside_any_reply() {
    let keys: BTreeSet<_> =
        rows("terminals/keys.jsonl").iter().map(|row| unhex(&row["hex"])).collect();
    assert!(keys.len() > 300);
    let replies = recorded_replies();
    for key in keys {
        assert_survives(&ReplyFilter::new(), &key, &replies);
        assert_survives(&ReplyFilter::new().with_eight_bit(true), &key, &[]);
    }
}

#[test]
fn mouse_reports_and_pastes_have_their_labels_and_only_openers_wait() {
    for row in rows("terminals/keys.jsonl") {
        let (key, mode) = (unhex(&row["hex"]), row["mode"].as_str().unwrap());
        let mut driver = Driver::new(ReplyFilter::new());
        let waits = driver.feed(&key).filter().deadline().is_some();
        let is_opener = matches!(key[..], [0x1b] | [0x1b, 0x1b | b'[' | b']' | b'P' | b'_' | b'/']);
        assert_eq!(waits, is_opener, "{row}");
        let kinds = driver.finish().kinds();
        if mode == "bracketed-paste" {
            assert_eq!(kinds[..3], [Kind::PasteStart, Kind::Pasted, Kind::PasteEnd], "{row}");
        } else {
            let expected = if mode.starts_with("mouse") { Kind::Mouse } else { Kind::Typed };
            assert!(
                kinds.iter().all(|&kind| kind == expected && kind.class() == Class::Person),
                "{row}"
            );
        }
    }
}

#[test]
fn full_screen_output_is_scanned_as_the_twin_scans_it() {
    for name in ["vim", "htop-in-tmux", "man-ja"] {
        let output = std::fs::read(repository(&format!("fixtures/output/{name}.bin"))).unwrap();
        check_queries(&output[..12_000], &Chunking::new([100]), &Chunking::new([4096]));
    }
}

#[test]
fn the_queries_of_agent_tuis_are_found() {
    let claude = "kitty_keyboard primary_attributes program_status version";
    for (name, expected) in [
        ("claude/2.1.358/tui-trust-dialog", claude),
        ("claude/2.1.358/tui-session-osc7501", claude),
        (
            "codex/0.177.3/tui-startup",
            "cursor_position dynamic_color kitty_keyboard mode primary_attributes",
        ),
    ] {
        let chunks = rows(&format!("pty/{name}.chunks.jsonl"));
        let stream: Vec<u8> = chunks.iter().flat_map(|chunk| unhex(&chunk["hex"])).collect();
        let transcript = at_every_split(&stream, &QueryScanner::new());
        let mut asked = BTreeSet::new();
        for item in transcript.items() {
            match item.kind {
                QueryKind::Query(kind) => {
                    assert_eq!(item.output, b"");
                    asked.insert(kind.name());
                }
                _ => assert_eq!(item.output, item.source),
            }
        }
        assert_eq!(Vec::from_iter(asked).join(" "), expected, "{name}");
    }
}
