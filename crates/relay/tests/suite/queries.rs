//! The hub's first law: one answer.

use ttysieve_relay::{Access, MAX_INPUT_BACKLOG, MAX_OPEN_QUERIES, MAX_REPLY_LEN, Size};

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
    assert_eq!(room.read(late), "");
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
    assert_eq!(room.print("␛[6n", &[a]).send(a, "␛[5;5R").wait(450).heard(), "␛[5;5R");
    assert_eq!(room.wait(9000).print("␛[6n", &[a]).send(a, "␛[6;6R").heard(), "␛[6;6R");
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
fn only_the_asked_viewer_gives_its_clipboard() {
    let (mut room, [a, b]) = Room::new();
    room.print("␛]52;c;?\x07␛[c", &[a, b]).send(b, "␛]52;c;Qg==\x07␛[?2c").send(a, "␛[?1c");
    assert_eq!(room.wait(20_000).heard(), "␛[?1c");
    assert_eq!(room.send(a, &"␛]52;c;QQ==\x07".repeat(2)).heard(), "␛]52;c;QQ==\x07");
    room.print("␛]52;c;?\x07", &[a, b]).leave(a);
    assert_eq!(room.send(b, "␛]52;c;Qg==\x07").wait(9000).heard(), "");
    let long = format!("␛]52;c;{}\x07x", "A".repeat(MAX_REPLY_LEN));
    assert_eq!(room.print("␛]52;c;?\x07", &[b]).send(b, &long).heard(), "x");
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
