//! The hub's first law: one answer.

use ttysieve_relay::{Access, Hub, MAX_INPUT_BACKLOG, MAX_OPEN_QUERIES, Size};

use crate::support::{Room, rows, shown};

#[test]
fn with_no_viewer_replies_come_at_once_and_in_order() {
    let (mut room, []) = Room::new();
    room.print("␛[6n␛[?25$p␛[?25l␛]11;?\x07␛[c", &[]);
    assert_eq!(room.heard(), "␛[1;1R␛[?25;1$y␛[?6c");
    assert_eq!(room.hub.deadline(), None);
}

#[test]
fn the_oldest_viewer_answers_even_if_another_is_quicker() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.print("␛[c", &[a, b]).send(b, "␛[?2c").heard(), "");
    assert_eq!(room.send(a, "␛[?1cx␛[?1c").wait(9000).heard(), "␛[?1cx");
}

#[test]
fn a_query_moves_on_at_once_when_its_viewer_leaves() {
    let (mut room, [a, b]) = Room::new();
    room.print("␛[c␛[6n", &[a, b]).send(b, "␛[?2c").leave(a);
    assert_eq!(room.heard(), "␛[?2c");
    let late = room.join();
    room.leave(b);
    assert_eq!(room.heard(), "␛[1;1R");
    assert!(!room.read(late).contains("6n"));
}

#[test]
fn a_slower_answer_is_not_taken_for_a_later_query() {
    let (mut room, [a, b]) = Room::new();
    room.print("␛[6n", &[a, b]).send(a, "␛[5;5R").leave(a);
    assert_eq!(room.print("␛[6n", &[b]).send(b, "␛[6;6R").heard(), "␛[5;5R");
    assert_eq!(room.send(b, "␛[7;7R").wait(9000).heard(), "␛[7;7R");
}

#[test]
fn a_silent_viewer_delays_one_query_and_loses_the_lead() {
    let (mut room, [_silent, b]) = Room::new();
    assert_eq!(room.print("␛[c", &[b]).send(b, "␛[?2c").wait(449).heard(), "");
    assert_eq!(room.wait(1).heard(), "␛[?2c");
    assert_eq!(room.print("␛[6n", &[b]).send(b, "␛[5;5R").heard(), "␛[5;5R");
}

#[test]
fn a_default_is_followed_by_no_late_answer() {
    let (mut room, [a]) = Room::new();
    assert_eq!(room.print("␛[c", &[a]).wait(450).heard(), "␛[?6c");
    assert_eq!(room.send(a, "␛[?1c").wait(9000).heard(), "");
}

#[test]
fn a_viewer_that_missed_one_query_is_still_heard() {
    let (mut room, [a]) = Room::new();
    room.print("␛[6n", &[a]).wait(450).heard();
    assert_eq!(room.print("␛[5;5H␛[6n", &[a]).send(a, "␛[5;5R").heard(), "␛[5;5R");
    assert_eq!(room.print("␛[6n", &[a]).send(a, "␛[6;6R").heard(), "␛[6;6R");
}

#[test]
fn a_far_viewer_is_never_heard_one_query_late_and_is_then_given_longer() {
    let (mut room, [a]) = Room::new();
    assert_eq!(room.print("␛[5;5H␛[6n", &[a]).wait(450).heard(), "␛[5;5R");
    room.print("␛[9;9H␛[6n", &[a]).wait(150).send(a, "␛[5;6R");
    assert_eq!(room.wait(450).send(a, "␛[9;10R").heard(), "␛[9;9R");
    assert_eq!(room.print("␛[c", &[a]).wait(600).send(a, "␛[?62c").heard(), "␛[?62c");
    // However late.
    room.print("␛[6n", &[a]).wait(60_000).heard();
    assert_eq!(room.print("␛[6n", &[a]).send(a, "␛[2;2R␛[3;3R").heard(), "␛[3;3R");
}

#[test]
fn the_timeout_starts_when_the_viewer_takes_the_query() {
    let (mut room, [a]) = Room::new();
    room.print(&"a line of a log file\r\n".repeat(25_000), &[]).print("␛[6n", &[]);
    while !room.wait(10).take(a, 10_000).ends_with(b"6n") {}
    assert_eq!(room.wait(400).send(a, "␛[24;2R").heard(), "␛[24;2R");

    // One that is further behind gets the screen's own answer, and is still the lead.
    room.print(&"a line\r\n".repeat(9000), &[]).print("$ ␛[6n", &[]);
    (0..14).for_each(|_| drop(room.wait(100).take(a, 10)));
    assert_eq!([room.heard(), room.wait(100).heard()], ["", "␛[24;3R"]);
    assert_eq!(room.print("␛[c", &[a]).send(a, "␛[24;3R␛[?62c").heard(), "␛[?62c");
}

#[test]
fn a_stalled_viewer_is_not_waited_for_again_until_it_reads() {
    let (mut room, [a]) = Room::new();
    assert_eq!([room.print("␛[5n", &[]).wait(1499).heard(), room.wait(1).heard()], ["", "␛[0n"]);
    assert_eq!(room.print("␛[5n", &[]).heard(), "␛[0n");
    room.read(a);
    assert_eq!(room.print("␛[5n", &[a]).send(a, "␛[1n␛[2n␛[3n").heard(), "␛[3n");
}

#[test]
fn the_cursor_is_the_hosts_or_else_the_screens() {
    let (mut room, []) = Room::new();
    assert_eq!(room.print("$ ␛[6n␛[3;9r␛[?6h␛[2;2H␛[6n", &[]).heard(), "␛[1;3R␛[2;2R");
    room.hub.answers_mut().set_cursor(7, 7);
    assert_eq!(room.print("␛[6n", &[]).heard(), "␛[7;7R");
}

#[test]
fn the_last_viewers_colours_serve_while_nobody_is_attached() {
    let (mut room, [a]) = Room::new();
    let (ask, told) = ("␛]11;?\x07␛[?996n", "␛]11;rgb:1d1d/1f1f/2121\x07␛[?997;1n");
    room.print(ask, &[a]).send(a, told).leave(a);
    assert_eq!(room.print(ask, &[]).print("␛]10;?\x07␛[?u", &[]).heard(), told.repeat(2));
    let b = room.join();
    assert_eq!(room.print(ask, &[b]).wait(9000).heard(), "");
}

#[test]
fn a_host_can_have_the_hub_take_a_programs_status() {
    for (is_taken, expected) in [(true, "␛]7501;?␛\\␛[?1c"), (false, "␛[?1c")] {
        let (mut room, [a]) = Room::with(Hub::new().with_program_status(is_taken));
        assert_eq!(room.print("␛]7501;?␛\\␛[c", &[a]).send(a, "␛[?1c").heard(), expected);
    }
}

#[test]
fn the_reports_of_a_mode_that_the_viewer_has_reach_the_program() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.send(a, "␛[?999;1n␛[1W").heard(), "");
    room.print("␛[?7700$p", &[a]).send(a, "␛[?7700;2$y").heard();
    room.print("␛[?7700;2033h", &[a, b]);
    assert_eq!(room.send(a, "␛[1W␛[?999;1n").send(b, "␛[2W␛[?999;1n").heard(), "␛[1W␛[?999;1n");
    // The program is seen while any viewer sees it.
    assert_eq!(room.send(a, "␛[?999;2n").heard(), "");
    assert_eq!(room.send(b, "␛[?999;2n").heard(), "␛[?999;2n");
}

#[test]
fn a_probe_that_the_terminal_ignores_holds_up_nothing_and_claims_nothing() {
    let (mut room, [a, b]) = Room::new();
    room.print("␛[?u␛]10;?;?\x07␛[6n␛[c", &[a, b]).send(b, "␛[?0u");
    let heard = room.send(a, "␛]11;rgb:00/00/00\x07␛[?1c").heard();
    assert_eq!(heard, "␛]11;rgb:00/00/00\x07␛[1;1R␛[?1c");
}

#[test]
fn replies_are_put_in_order() {
    let (mut room, [a]) = Room::new();
    assert_eq!(room.print("␛[6n␛[c", &[a]).send(a, "␛[?1c␛[1;2R").heard(), "␛[1;2R␛[?1c");
    // With no query open, the same bytes are Shift-F3.
    assert_eq!(room.send(a, "␛[1;2R␛[5;5R").heard(), "␛[1;2R");
}

#[test]
fn a_query_with_no_default_waits_for_a_slow_answer() {
    let (mut room, [a]) = Room::new();
    room.print("␛]11;?\x07", &[a]).send(a, "␛").wait(300).send(a, "]11;rgb:00/").wait(900);
    assert_eq!(room.send(a, "00/00\x07").heard(), "␛]11;rgb:00/00/00\x07");
}

#[test]
fn reports_that_answer_no_query_come_from_one_viewer() {
    let (mut room, [a, b]) = Room::new();
    let reports = "␛_Gi=1;OK␛\\␛[?997;1n";
    assert_eq!(room.send(a, reports).send(b, reports).heard(), "␛_Gi=1;OK␛\\");
    assert_eq!(room.print("␛[?2031h", &[]).send(a, reports).send(b, reports).heard(), reports);
}

#[test]
fn a_read_only_viewer_answers_nothing() {
    let (mut room, []) = Room::new();
    let watcher = room.hub.join(Access::ReadOnly, room.now);
    room.print("␛[?1004h␛[c", &[watcher]).send(watcher, "␛[?1c␛[Irm␛[200~x␛[48;9;9;0;0t");
    assert_eq!((room.wait(9000).heard(), room.hub.size()), ("␛[?6c".into(), Size::default()));
}

#[test]
fn each_recorded_reply_reaches_the_program_once() {
    let mut checked = 0;
    for row in rows("terminals/replies.jsonl") {
        let [query, reply] =
            ["query_hex", "hex"].map(|key| hex::decode(row[key].as_str().unwrap()).unwrap());
        // The answer to ENQ is plain text.
        if row["kind"] == "answerback" {
            continue;
        }
        let (mut room, ids) = Room::new::<2>();
        room.print(&shown(&query), &ids);
        ids.iter().rev().for_each(|&id| room.hub.input(id, &reply, room.now).unwrap());
        assert_eq!(room.wait(9000).heard(), shown(&reply), "{row}");
        checked += 1;
    }
    assert!(checked > 200);
}

#[test]
fn a_flood_of_queries_is_answered_and_bounded() {
    let (mut room, [a]) = Room::new();
    let count = 3 * MAX_OPEN_QUERIES;
    room.print(&"␛[5n".repeat(count), &[a]).send(a, &"␛[0n".repeat(count));
    assert_eq!(room.wait(9000).heard(), "␛[0n".repeat(count));
    room.leave(a);
    room.print(&"␛[=c".repeat(100_000), &[]);
    assert!(room.hub.for_program().len() < MAX_INPUT_BACKLOG + 100);
}
