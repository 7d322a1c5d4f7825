//! Slow viewers, stalled ones and dropped links.

use ttysieve_relay::{Error, Event, Hub, PACE_LEN, Size, Sizing};

use crate::support::{Room, ms, shown};

const LINE: &str = "0123456789 123456789 123456789 123456789 123456789 123456789 12\r\n";

#[test]
fn the_quickest_viewer_that_may_type_sets_the_pace_and_loses_nothing() {
    let (mut room, [slow, quick]) = Room::with(Hub::new().with_backlog_len(100_000));
    let watcher = room.watch();
    let (chunk, mut printed, mut seen) = (LINE.repeat(60), String::new(), Vec::new());
    for _ in 0..100 {
        while room.hub.wants_output() {
            room.print(&chunk, &[watcher]);
            printed += &chunk;
        }
        assert!(room.hub.lag(quick).unwrap() <= (PACE_LEN + chunk.len()) as u64);
        seen.extend(room.wait(1000).take(quick, 5000));
        room.take(slow, 500);
    }
    assert!(printed.len() > 500_000 && shown(&seen) + &room.read(quick) == printed);
    let events = room.events();
    let is_slow = |event: &Event| matches!(event, Event::Skipped { viewer, len: 50_000.. } if *viewer == slow);
    assert!(!events.is_empty() && events.iter().all(is_slow), "{events:?}");
}

#[test]
fn a_viewer_that_takes_nothing_stops_holding_the_program() {
    let (mut room, [a]) = Room::with(Hub::new().with_stall_timeout(ms(3000)));
    room.wait(60_000).print(&LINE.repeat(1000), &[]);
    assert!(!room.wait(2999).hub.wants_output() && room.wait(1).hub.wants_output());
    room.take(a, 1);
    assert!(!room.hub.wants_output());
    room.hub.away(a, room.now).unwrap();
    assert!(room.hub.wants_output());
}

#[test]
fn a_viewer_that_is_far_behind_sees_its_interrupt_soon() {
    let (mut room, [quick, slow]) = Room::new();
    (0..30).for_each(|_| _ = room.print(&LINE.repeat(1000), &[quick]));
    room.send(slow, "x").print(&LINE.repeat(1000), &[quick]);
    assert!(room.hub.lag(slow).unwrap() > 2_000_000);
    let seen = room.send(slow, "\x03").print("^C$ ", &[]).read(slow);
    assert!(seen.len() < 200_000 && seen.contains("^C$"), "{}", seen.len());
}

#[test]
fn a_viewer_resumes_from_any_byte() {
    let (mut room, [_lead]) = Room::new();
    let late = room.print("before", &[]).join();
    room.print("a␛]52;c;eA==\x07b␛]52;c;eA==\x07", &[]);
    let all = room.take(late, usize::MAX);
    for received in 0..=all.len() {
        let (mut room, []) = Room::with(room.hub.clone());
        room.hub.away(late, ms(0)).unwrap();
        assert_eq!(room.print("after", &[]).read(late), "");
        room.hub.resume(late, received as u64, ms(0)).unwrap();
        assert_eq!(room.read(late), shown(&all[received..]) + "after");
    }
    let sent = all.len() as u64;
    let error = Error::NeverSent { received: sent + 1, sent };
    assert_eq!(room.hub.resume(late, sent + 1, ms(0)), Err(error));
}

#[test]
fn a_viewer_resumes_from_as_far_back_as_the_backlog() {
    let (mut room, [a]) = Room::with(Hub::new().with_backlog_len(1 << 20));
    let chunk = LINE.repeat(1000);
    (0..10).for_each(|_| _ = room.print(&chunk, &[a]));
    room.hub.away(a, room.now).unwrap();
    room.wait(3_600_000).hub.resume(a, 0, ms(0)).unwrap();
    assert!(room.read(a) == chunk.repeat(10) && room.events().is_empty());

    (0..10).for_each(|_| _ = room.print(&chunk, &[a]));
    room.print("end", &[a]).hub.resume(a, 5, ms(0)).unwrap();
    assert!(room.read(a).contains("end"));
    assert!(matches!(room.events()[..], [Event::Skipped { len: 1_290_000.., .. }]));
}

#[test]
fn a_new_link_for_a_present_viewer_leaves_the_size_alone() {
    let (mut room, [large, small]) = Room::with(Hub::new().with_sizing(Sizing::Largest));
    room.send(large, "␛[48;24;80;0;0t").send(small, "␛[48;2;2;0;0t");
    room.print("␛[?2048;1049hwhole", &[]).heard();
    room.hub.resume(large, 0, ms(0)).unwrap();
    assert_eq!((room.heard(), room.hub.screen().unwrap().text(0)), ("".into(), "whole".into()));
}

#[test]
fn a_fitted_viewer_learns_each_size_in_order_with_the_bytes() {
    let (mut room, [a]) = Room::with(Hub::new().with_fitted_viewers(true));
    for (text, cols) in [("one", 50), ("", 60), ("two", 70)] {
        room.print(text, &[]).hub.resize(a, Size::new(cols, 24), ms(0)).unwrap();
    }
    room.print("three", &[]);
    for (cols, text) in [(80, "one"), (60, "two"), (70, "three"), (70, "")] {
        let sent = (room.hub.size_for(a).unwrap().cols, shown(room.hub.for_viewer(a).unwrap()));
        assert_eq!(sent, (cols, text.into()));
        room.take(a, text.len());
    }
}

#[test]
fn an_idle_hub_gives_back_a_burst() {
    for leaves in [true, false] {
        let (mut room, [a]) = Room::new();
        let memory = allocation_counter::measure(|| {
            (0..30).for_each(|_| _ = room.print(&LINE.repeat(1000), &[]));
            room.wait(60_000).read(a);
            leaves.then(|| room.leave(a));
            room.wait(20_000);
        });
        assert!(memory.bytes_current < 500_000, "{memory:?}");
        assert_eq!(room.hub.deadline(), None);
    }
}
