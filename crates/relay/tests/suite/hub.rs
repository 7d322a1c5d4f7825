use ttysieve_relay::{
    Access, Answers, Error, History, Hub, Keys, MAX_INPUT_BACKLOG, Modes, Size, Sizing,
};

use crate::support::{Room, ms, recordings};

#[test]
fn the_program_has_focus_while_any_viewer_has() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.send(a, "␛[I").heard(), "");
    room.print("␛[?1004h", &[]);
    assert_eq!(room.send(a, "␛[I").send(b, "␛[I").send(a, "␛[O").heard(), "␛[I");
    assert_eq!(room.send(b, "␛[O").send(a, "␛[I").heard(), "␛[O␛[I");
    room.leave(a);
    assert_eq!(room.heard(), "␛[O");
}

#[test]
fn sizes_combine_as_the_caller_chooses() {
    let (wide, tall, fixed) = (Size::new(200, 20), Size::new(50, 60), Size::new(9, 9));
    for (sizing, both, after_typing) in [
        (Sizing::Smallest, Size::new(50, 20), Size::new(50, 20)),
        (Sizing::Largest, Size::new(200, 60), Size::new(200, 60)),
        (Sizing::Latest, tall, wide),
        (Sizing::Fixed(fixed), fixed, fixed),
    ] {
        let (mut room, [a, b, empty]) = Room::with(Hub::new().with_sizing(sizing));
        for (id, size) in [(a, wide), (b, tall), (empty, Size::new(0, 0))] {
            room.hub.resize(id, size, ms(0)).unwrap();
        }
        assert_eq!(room.hub.size(), both);
        assert_eq!(room.send(a, "x").hub.size(), after_typing);
        room.leave(a);
        room.leave(b);
        assert_eq!(room.hub.size(), if both == fixed { fixed } else { tall });
    }
}

#[test]
fn the_program_hears_only_the_combined_size() {
    let (mut room, [a, b]) = Room::new();
    assert_eq!(room.send(a, "␛[48;50;200;800;1600t").heard(), "");
    room.print("␛[?2048h", &[]).send(b, "␛[48;30;100;0;0t");
    assert_eq!(room.heard(), "␛[48;50;200;800;1600t␛[48;30;100;480;800t");
    assert_eq!(room.hub.pixels(), (800, 480));
    assert_eq!(room.print("␛[14t", &[a, b]).send(a, "␛[4;800;1600t").heard(), "␛[4;480;800t");
    assert_eq!(room.print("␛[18t", &[a, b]).send(a, "␛[8;50;200t").heard(), "␛[8;30;100t");
}

#[test]
fn only_a_present_viewer_that_may_type_has_a_say_in_the_size() {
    let (mut room, [a, b]) = Room::new();
    let watcher = room.watch();
    for (id, cols) in [(a, 120), (b, 100), (watcher, 1)] {
        room.hub.resize(id, Size::new(cols, 40), ms(0)).unwrap();
    }
    room.hub.away(b, ms(0)).unwrap();
    assert_eq!(room.send(b, "x␛[48;9;9;0;0t").heard(), "");
    assert_eq!(room.hub.size(), Size::new(120, 40));
    room.hub.resume(b, 0, ms(0)).unwrap();
    assert_eq!(room.hub.size(), Size::new(100, 40));
}

#[test]
fn a_size_is_clamped_to_what_a_screen_can_have() {
    let (mut room, [a]) = Room::new();
    let memory = allocation_counter::measure(|| _ = room.send(a, "␛[48;65535;65535;0;0t"));
    let (size, screen) = (room.hub.size(), room.hub.screen().unwrap().size());
    assert_eq!(size, Size::new(screen.cols(), screen.rows()));
    assert!(memory.bytes_max < 64 << 20, "{memory:?}");
}

#[test]
fn a_viewer_joins_and_leaves_in_the_middle_of_a_sequence() {
    let (mut room, []) = Room::with(Hub::new().with_history_len(1000));
    let late = room.print("␛[?2004h\x07$ ␛[?10", &[]).join();
    assert_eq!(room.read(late), "␛[?2004h$ ␛[?10");
    assert_eq!(room.print("00h␛[", &[]).leave(late), "00h␛[\x18␛[?2004l␛[?1000l");
}

#[test]
fn a_stalled_viewer_costs_bounded_memory_and_catches_up() {
    let (mut room, [stalled, reading]) =
        Room::with(Hub::new().with_history_len(65_536).with_backlog_len(100_000));
    room.print("␛[?1049h␛[>1u", &[stalled, reading]);
    let line = "␛[31m港 line␛[m\r\n".repeat(200);
    let memory = allocation_counter::measure(|| {
        for _ in 0..800 {
            assert!(room.print(&line, &[]).read(reading) == line);
        }
    });
    assert!(memory.bytes_max < 600_000, "{memory:?}");

    let seen = room.print("␛[<u␛[?2004hend", &[]).read(stalled);
    let (old, new) = seen.split_once("␛[<1u␛[?1049l␛[H␛[2J").expect("a way out of the old modes");
    assert!(old.starts_with("␛[31m港") && old.len() < 50_000 && !seen.contains('\u{fffd}'));
    assert!(new.starts_with("␛[?1049h␛[>1u") && new.ends_with("␛[<u␛[?2004hend"));
    assert_eq!(room.print("live", &[]).read(stalled), "live");
}

#[test]
fn a_thousand_viewers_are_served_and_cost_little() {
    let (mut room, []) = Room::new();
    room.print(&"history ".repeat(1000), &[]);
    let mut ids = Vec::with_capacity(1000);
    let memory = allocation_counter::measure(|| {
        ids.extend((0..1000).map(|_| room.join()));
        room.print("␛[c", &ids);
        ids.iter().rev().for_each(|&id| _ = room.send(id, &format!("x␛[?{id}c")));
        assert_eq!(room.heard(), "x".repeat(1000) + "␛[?1c");
    });
    assert!(memory.bytes_current < 4096 * 1000, "{memory:?}");
}

#[test]
fn steady_output_allocates_nothing() {
    let (_, mut output) = recordings().into_iter().find(|it| it.0.ends_with("lolcat.bin")).unwrap();
    output.truncate(20 * 4096);
    let (mut room, [id]) = Room::with(Hub::new().with_scrollback(50).with_backlog_len(200_000));
    let mut pass = || {
        for chunk in output.chunks(4096) {
            room.hub.output(chunk, ms(0));
            while let len @ 1.. = room.hub.for_viewer(id).unwrap().len() {
                room.hub.sent_to_viewer(id, len, ms(0)).unwrap();
            }
        }
    };
    (0..6).for_each(|_| pass());
    assert_eq!(allocation_counter::measure(pass).count_total, 0);
}

#[test]
fn input_is_refused_whole_while_the_program_does_not_read() {
    let (mut room, [a]) = Room::new();
    room.send(a, &format!("␛[200~{}␛[201~", "x".repeat(MAX_INPUT_BACKLOG)));
    assert!(!room.hub.wants_input());
    assert_eq!(room.hub.input(a, b"y", ms(0)), Err(Error::InputFull));
    room.heard();
    assert_eq!(room.send(a, "y").heard(), "y");
}

#[test]
fn an_unknown_viewer_is_an_error_and_time_does_not_go_back() {
    let (mut room, [a]) = Room::new();
    room.leave(a);
    assert_eq!(room.hub.input(a, b"x", ms(0)), Err(Error::UnknownViewer(a)));
    assert_eq!(
        room.hub.leave(a, ms(0)).unwrap_err().to_string(),
        "viewer 1 has left, or never joined"
    );
    assert_ne!(room.hub.join(Access::ReadWrite, ms(5000)), a);
    room.hub.output(b"\x1b[c", ms(0));
    assert_eq!(room.hub.deadline(), Some(ms(6500)));
}

#[test]
fn every_part_can_move_between_threads() {
    fn check<T: Clone + Send + Sync + Unpin>() {}
    check::<(Answers, Error, History, Hub, Keys, Modes)>();
}
