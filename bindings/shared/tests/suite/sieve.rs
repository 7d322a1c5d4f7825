use std::time::Duration;

use ttysieve_bindings::{
    ANSWERS_QUERY, Access, Error, FROM_PERSON, IS_REPLY, PROGRAM, Sieve, Size, Step,
};

const NOW: Duration = Duration::ZERO;

#[test]
fn a_chunk_that_passes_is_not_copied() {
    let chunk = b"\x1b[Aplain\x1b[K\r\n";
    for name in ["peek", "replies", "queries"] {
        let mut sieve = Sieve::open(name).unwrap();
        let batch = sieve.step(Step::Next(chunk, NOW), true).unwrap();
        assert!(std::ptr::eq(batch.output, chunk) && std::ptr::eq(batch.source, chunk), "{name}");
    }
}

#[test]
fn flags_tell_a_person_from_an_answer_and_a_report() {
    let mut sieve = Sieve::open("replies").unwrap();
    sieve.note_output(b"\x1b[5n", NOW).unwrap();
    let batch = sieve.step(Step::Next(b"a\x1b[0n\x1b[0n\x1b[200~", NOW), true).unwrap();
    let flags = Vec::from_iter(batch.pieces.iter().map(|piece| piece.flags));
    assert_eq!(flags, [FROM_PERSON, IS_REPLY | ANSWERS_QUERY, IS_REPLY, 0]);
}

#[test]
fn a_prompt_is_among_the_unfinished_lines() {
    let mut sieve = Sieve::open("unwrap").unwrap();
    assert_eq!(sieve.step(Step::Next(b"Password:", NOW), false).unwrap().output, b"");
    assert_eq!(sieve.get("unfinished").unwrap(), b"Password:\n");
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut sieve = Sieve::open("replies").unwrap();
    sieve.set("short_deadline_ms", "7").unwrap();
    assert_eq!(sieve.set("short_deadline_ms", "-1"), Err(Error::BadValue));
    sieve.step(Step::Next(b"\x1b", Duration::from_millis(5)), false).unwrap();
    assert_eq!(sieve.set("short_deadline_ms", "9"), Err(Error::TooLate));
    assert_eq!(sieve.step(Step::Next(b"[0n", NOW), false).err(), Some(Error::TimeWentBack));
    assert_eq!(sieve.hub_at(Duration::MAX).err(), Some(Error::WrongHandle));
    let deadline = Duration::from_millis(12);
    assert_eq!(sieve.deadline(), Some(deadline));
    assert_eq!(sieve.step(Step::Expire(deadline), false).unwrap().output, b"\x1b");
}

/// The manual's table has handles, keys, an example, and whether they may change mid-stream.
fn documented_settings() -> Vec<(&'static str, &'static str, &'static str, bool)> {
    let list = |cell: &'static str| cell.split(", ").map(|item| item.trim_matches('`'));
    let mut settings = Vec::new();
    for row in include_str!("../../../README.md").lines() {
        if let [_, names, keys, example, live @ ("yes" | "no"), ..] =
            Vec::from_iter(row.split('|').map(str::trim))[..]
        {
            let (example, is_live) = (example.trim_matches('`'), live == "yes");
            for name in list(names) {
                settings.extend(list(keys).map(|key| (name, key, example, is_live)));
            }
        }
    }
    settings
}

#[test]
fn every_setting_is_in_the_manual() {
    let documented = documented_settings();
    for name in ["peek", "replies", "queries", "unwrap", "keys", "screen", "hub"] {
        let mut sieve = Sieve::open(name).unwrap();
        assert_eq!(sieve.set("wrong", ""), Err(Error::UnknownName));
        for key in sieve.advice().strip_prefix("the settings are ").unwrap().split(", ") {
            assert!(documented.iter().any(|it| (it.0, it.1) == (name, key)), "{name} has {key}");
        }
    }
}

#[test]
fn every_setting_in_the_manual_takes_its_example_and_survives_extremes() {
    let extremes = ["", "0", "65535", "65535x65535", "#ééé", "4294967295", "18446744073709551615"];
    for setting @ (name, key, example, is_live) in documented_settings() {
        for value in extremes.into_iter().chain([example]) {
            let mut sieve = Sieve::open(name).unwrap();
            if let Err(error) = sieve.set(key, value) {
                assert!(value != example && error == Error::BadValue, "{setting:?}");
                assert!(sieve.advice().len() > 10, "{setting:?}");
            }
            let chunk = b"{\"type\":\"turn.started\"}\n\x1b[6n\x1b";
            match name {
                "hub" => {
                    sieve.feed(PROGRAM, chunk, NOW).unwrap();
                    sieve.hub().unwrap().join(Access::ReadWrite, NOW);
                }
                "screen" => sieve.paint(chunk).unwrap(),
                _ => drop(sieve.step(Step::Next(chunk, NOW), true).unwrap()),
            }
            assert_eq!(sieve.set(key, example).is_ok(), is_live, "{setting:?}");
        }
    }
}

#[test]
fn a_new_watch_forgets_the_last_match_and_keeps_the_screen() {
    let mut screen = Sieve::open("screen").unwrap();
    screen.watch("first", 0).unwrap();
    screen.paint(b"first\r\n").unwrap();
    assert!(screen.watched().unwrap().is_some());
    screen.watch("second", 0).unwrap();
    assert!(screen.watched().unwrap().is_none());
    screen.paint(b"second\r\x1b[K").unwrap();
    assert_eq!(screen.watched().unwrap().unwrap().line, "second");
    assert!(screen.get("rows").unwrap().starts_with(b"first\n\n"));
}

#[test]
fn an_unfitted_viewer_is_given_all_that_is_due_across_a_resize() {
    let mut sieve = Sieve::open("hub").unwrap();
    let viewer = sieve.hub().unwrap().join(Access::ReadWrite, NOW);
    sieve.feed(PROGRAM, b"before", NOW).unwrap();
    sieve.hub().unwrap().resize(viewer, Size::new(40, 9), NOW).unwrap();
    sieve.feed(PROGRAM, b"after", NOW).unwrap();
    assert!(sieve.take(viewer, usize::MAX, NOW).unwrap().ends_with(b"after"));
}

#[test]
fn a_hub_with_no_screen_still_knows_its_modes() {
    let mut hub = Sieve::open("hub").unwrap();
    hub.set("history_len", "64").unwrap();
    hub.feed(PROGRAM, b"\x1b]2;a title\x07\x1b[?2004h", NOW).unwrap();
    assert_eq!((hub.number("mode_2004"), hub.number("cols")), (Ok(1), Err(Error::NoScreen)));
    assert_eq!(hub.get("title").unwrap(), b"a title");
    assert!(hub.get("leave").unwrap().starts_with(b"\x1b[?2004l"));
}

#[test]
fn a_hub_takes_a_screen_s_size_report_as_a_resize() {
    let (mut screen, mut hub) = (Sieve::open("screen").unwrap(), Sieve::open("hub").unwrap());
    screen.resize_screen(100, 30).unwrap();
    let viewer = hub.hub().unwrap().join(Access::ReadWrite, NOW);
    hub.feed(viewer, screen.get("size_report").unwrap(), NOW).unwrap();
    assert_eq!(hub.hub().unwrap().size(), Size::new(100, 30));
}
