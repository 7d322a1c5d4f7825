use ttysieve_relay::{Event, Hub, MAX_EVENTS};
use ttysieve_testkit::check_splits;

use crate::support::{Room, raw};

#[track_caller]
fn check(output: &str, expected: &[Event]) {
    for hub in [Hub::new(), Hub::new().with_history_len(100)] {
        let events = check_splits(raw(output), |chunks| {
            let (mut room, []) = Room::with(hub.clone());
            chunks.iter().for_each(|chunk| room.hub.output(chunk, room.now));
            room.events()
        });
        assert_eq!(events, expected);
    }
}

#[test]
fn the_host_hears_of_each_change() {
    let title = |text: &str| Event::Title(text.into());
    check("␛]0;a\x07␛]2;a\x07␛[22t␛]2;b␛\\␛[23t", &[title("a"), title("b"), title("a")]);
    check("␛]7;file://host/a%20b%0a\x07", &[Event::Folder("/a b ".into())]);
    let progress = |state, percent| Event::Progress { state, percent };
    check("␛]9;4;1;50\x07␛]9;4;1;50\x07␛]9;4;0\x07", &[progress(1, 50), progress(0, 0)]);
    check(
        "\x07␛]133;D;2\x07␛]133;D\x07",
        &[Event::Bell, Event::CommandEnd(Some(2)), Event::CommandEnd(None)],
    );
}

#[test]
fn a_status_is_heard_until_a_prompt_ends_it() {
    let status =
        |state: &str, record: &str| Event::Status { state: state.into(), record: record.into() };
    let blocked = "state=blocked:kind=permission";
    check(
        &format!("␛]7501;?\x07␛]7501;{blocked}\x07␛]133;A\x07␛]7501;{blocked}\x07"),
        &[status("blocked", blocked), status("clear", "state=clear"), status("blocked", blocked)],
    );
}

#[test]
fn a_notification_is_read_in_each_protocol() {
    let note =
        |title: &str, body: &str| [Event::Notification { title: title.into(), body: body.into() }];
    check("␛]9;built\x07", &note("", "built"));
    check("␛]777;notify;make;a;b\x07", &note("make", "a;b"));
    check("␛]99;i=1:d=0;make␛\\␛]99;i=1:p=body:e=1;5rivIQ==␛\\␛]99;p=?;␛\\", &note("make", "港!"));
}

#[test]
fn a_run_of_typing_is_one_event_and_replies_are_none() {
    let (mut room, [a, b]) = Room::new();
    let watcher = room.watch();
    room.send(a, "l").send(b, "␛[?1c␛[I").send(watcher, "x").send(a, "s").send(b, "␛[<0;1;1M");
    assert_eq!(room.events(), [a, b].map(|viewer| Event::Typed { viewer }));
}

#[test]
fn typing_and_chords_are_told_in_order() {
    let events = check_splits(b"x\x02y", |chunks| {
        let (mut room, [a]) = Room::with(Hub::new().with_chord("ctrl-b".parse().unwrap()));
        chunks.iter().for_each(|chunk| room.hub.input(a, chunk, room.now).unwrap());
        Vec::from_iter(room.events().iter().map(Event::name))
    });
    assert_eq!(events, ["typed", "chord", "typed"]);
}

#[test]
fn a_noisy_program_loses_its_own_events_first() {
    let (mut room, [a]) = Room::with(Hub::new().with_chord("f1".parse().unwrap()));
    room.send(a, "␛OP").print(&"␛]133;D\x07".repeat(MAX_EVENTS + 9), &[]);
    let events = room.events();
    assert_eq!(events[..2], [Event::Lost(10), Event::Chord { viewer: a, index: 0 }]);
    assert_eq!(events.len(), MAX_EVENTS + 1);
}
