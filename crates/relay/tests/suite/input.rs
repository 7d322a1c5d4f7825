//! Whole input, and no key lost or late.

use ttysieve_relay::{Event, Hub};

use crate::support::{Room, ms};

#[test]
fn half_a_key_holds_up_no_one() {
    let (mut room, [a, b]) = Room::new();
    room.hub.input(a, &"港".as_bytes()[..2], ms(0)).unwrap();
    assert_eq!(room.send(b, "q␛[1;").heard(), "q");
    room.hub.input(a, &"港".as_bytes()[2..], ms(0)).unwrap();
    assert_eq!(room.send(b, "5A").heard(), "港␛[1;5A");
}

#[test]
fn a_leaving_viewer_has_its_paste_closed_and_half_a_key_dropped() {
    for (input, expected) in [
        ("␛[200~half␛[20", "␛[200~half␛[201~q"),
        ("x␛[1;", "xq"),
        ("␛[", "q"),
        ("␛]11;rgb:", "q"),
        ("␛", "␛q"),
    ] {
        let (mut room, [a, b]) = Room::new();
        room.send(a, input).leave(a);
        assert_eq!(room.send(b, "q").wait(50).heard(), expected);
    }
}

#[test]
fn keys_and_replies_wait_for_the_end_of_a_paste() {
    let (mut room, [a, b]) = Room::new();
    room.send(b, "␛[200~one ").send(a, "q").print("␛[c", &[a]).send(a, "␛[?1c").wait(999);
    assert_eq!(room.send(b, "two␛[201~r").heard(), "␛[200~one two␛[201~q␛[?1cr");
}

#[test]
fn a_slow_paste_is_parted_and_stays_a_paste() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.send(a, "␛[200~one").send(b, "q").wait(1000).heard(), "␛[200~one␛[201~q");
    let rest = "two\r␛[5;5R␛[201~";
    assert_eq!(room.wait(60_000).send(a, rest).heard(), format!("␛[200~{rest}"));
}

#[test]
fn esc_goes_at_once_and_does_not_become_alt() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.send(a, "␛").send(b, "q").wait(49).heard(), "␛");
    assert_eq!(room.wait(1).heard(), "q");
    assert_eq!([room.send(a, "␛").heard(), room.wait(300).send(a, "j").heard()], ["␛", "j"]);
    assert_eq!([room.send(a, "␛").heard(), room.wait(30).send(a, "␛").heard()], ["␛", "␛"]);
    // The dropped reply was all that parted these.
    assert_eq!(room.wait(50).send(b, "␛␛[?2cq").heard(), "␛");
    assert_eq!(room.wait(50).heard(), "q");
}

#[test]
fn what_follows_esc_at_once_continues_it() {
    for (rest, expected) in [
        ("[A", "␛[Aq"),
        ("[200~x␛[201~", "␛[200~x␛[201~q"),
        ("x", "␛xq"),
        // The program must not take the start of a dropped report for Esc.
        ("[?1c", "␛[0nq"),
    ] {
        let (mut room, [a, b]) = Room::new();
        room.send(a, "␛").send(b, "q").wait(10);
        rest.chars().for_each(|symbol| _ = room.send(a, &symbol.to_string()).wait(20));
        assert_eq!(room.wait(2000).heard(), expected);
    }
}

#[test]
fn esc_waits_only_the_short_deadline_while_a_reply_is_owed() {
    let (mut room, [a, b]) = Room::with(Hub::new().with_answer_timeout(ms(60_000)));
    room.print("␛]11;?\x07", &[a]).send(a, "␛").wait(40).print("␛]11;?\x07", &[a]);
    assert_eq!([room.wait(9).heard(), room.wait(1).heard()], ["", "␛"]);
    // A key that comes soon after still keeps its distance.
    assert_eq!([room.wait(10).send(a, "j").heard(), room.wait(40).heard()], ["", "j"]);
    // Nor does another's Esc, or half a key, hold it up.
    assert_eq!(room.send(b, "␛").send(b, "[1;").send(a, "␛").wait(50).heard(), "␛␛");
}

#[test]
fn esc_and_a_later_key_stay_apart_behind_a_paste() {
    let (mut room, [a, b]) = Room::new();
    room.send(a, "␛[200~x").send(b, "␛").wait(300).send(b, "j").wait(100);
    assert_eq!(room.send(a, "␛[201~").heard(), "␛[200~x␛[201~␛");
    assert_eq!(room.wait(50).heard(), "j");
}

#[test]
fn a_lone_viewers_eight_bit_byte_does_not_wait_long() {
    let (mut room, [a]) = Room::new();
    room.watch();
    room.hub.input(a, b"\xe9", room.now).unwrap();
    assert_eq!(room.wait(50).hub.for_program(), b"\xe9");
}

#[test]
fn ctrl_c_closes_a_paste_that_lost_its_end() {
    for key in ["\x03", "␛[99;5u"] {
        let (mut room, [a]) = Room::new();
        room.send(a, "␛[200~x").wait(3000).send(a, key).wait(3000).send(a, key).send(a, "y");
        assert_eq!(room.heard(), format!("␛[200~x{key}␛[201~{key}y"));
    }
}

#[test]
fn chords_are_taken_out_and_named() {
    let [detach, close] = ["ctrl-b d", "esc q"].map(|name| name.parse().unwrap());
    let (mut room, [a]) = Room::with(Hub::new().with_chord(detach).with_chord(close));
    let watcher = room.watch();
    room.send(watcher, "\x02d").send(a, "␛").wait(100).send(a, "q\x02");
    let chord = |viewer, index| Event::Chord { viewer, index };
    assert_eq!(
        (room.heard(), room.events()),
        (String::new(), vec![chord(watcher, 0), chord(a, 1)])
    );
    assert_eq!(room.wait(1000).heard(), "\x02");
}

#[test]
fn deadlines_can_be_set() {
    let hub = Hub::new().with_short_deadline(ms(5)).with_long_deadline(ms(70));
    let (mut room, [a]) = Room::with(hub);
    assert_eq!(room.send(a, "x␛").wait(5).heard(), "x␛");
    assert_eq!(room.wait(100).send(a, "␛[1;").hub.deadline(), Some(ms(175)));
}

#[test]
fn debug_shows_nothing_that_was_typed_or_printed() {
    let (mut room, [a]) = Room::new();
    let before = format!("{:?}", room.hub);
    room.send(a, "hunter2␛[1;").print("hunter2", &[]);
    assert_eq!(format!("{:?}", room.hub), before);

    let mut keys = ttysieve_relay::Keys::new();
    let before = format!("{keys:?}");
    ttysieve_relay::Filter::filter_into(&mut keys, b"hunter2\x1b[1;", ms(0), &mut Vec::new());
    assert_eq!(format!("{keys:?}"), before);
}
