//! What a late viewer sees, with alacritty_terminal as its terminal.

use std::collections::BTreeMap;

use ttysieve_recordings::Recording;
use ttysieve_relay::{Hub, Size, Sizing, ViewerId};
use ttysieve_screen_laws::{Judge, Step};

use crate::support::{Room, ms, rows};

fn screen_size(cols: u16, rows: u16) -> ttysieve_screen::Size {
    ttysieve_screen::Size::new(cols, rows).unwrap()
}

fn terminal(cols: u16, rows: u16) -> Judge {
    Judge::new(screen_size(cols, rows))
}

fn show(room: &mut Room, id: ViewerId, terminal: &mut Judge) {
    terminal.feed(&room.take(id, usize::MAX));
}

fn lines(terminal: &Judge) -> Vec<String> {
    terminal.history().into_iter().chain(terminal.rows()).filter(|row| !row.is_empty()).collect()
}

fn numbered(numbers: std::ops::Range<usize>) -> Vec<String> {
    numbers.map(|number| format!("line {number}")).collect()
}

/// Each case is played with a size that comes at once, and with one that comes after the picture.
#[test]
fn reported_faults_are_gone() {
    let cases = rows("late-viewers.jsonl");
    assert!(cases.len() >= 3);
    for (case, is_size_late) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        let number = |value: &serde_json::Value| value.as_u64().unwrap() as u16;
        let size = Size::new(number(&case["hub"]["cols"]), number(&case["hub"]["rows"]));
        let (mut room, []) = Room::new();
        room.hub.answers_mut().set_size(size);
        let steps = case["hub"]["steps"].as_array().unwrap();
        let mut viewers: BTreeMap<&str, (Option<ViewerId>, Judge)> = BTreeMap::new();
        for step in steps {
            let name = step[1].as_str().unwrap();
            match step[0].as_str().unwrap() {
                "output" => _ = room.print(name, &[]),
                "output_repeat" => (0..number(&step[2])).for_each(|_| _ = room.print(name, &[])),
                "join" => {
                    let resize = steps.iter().find(|it| it[0] == "resize" && it[1] == name);
                    let own = resize.map_or(size, |it| Size::new(number(&it[2]), number(&it[3])));
                    let viewer =
                        viewers.entry(name).or_insert((None, terminal(own.cols, own.rows)));
                    viewer.0 = Some(room.join());
                    if !is_size_late {
                        continue;
                    }
                }
                "resize" => {
                    let size = Size::new(number(&step[2]), number(&step[3]));
                    room.hub.resize(viewers[name].0.unwrap(), size, ms(0)).unwrap();
                }
                _ => {
                    let (id, terminal) = viewers.get_mut(name).unwrap();
                    terminal.feed(&room.hub.leave(id.take().unwrap(), ms(0)).unwrap());
                }
            }
            for (id, terminal) in viewers.values_mut() {
                id.iter().for_each(|&id| show(&mut room, id, terminal));
            }
        }
        let (id, terminal) =
            viewers.get_mut(case["want_screen"]["viewer"].as_str().unwrap()).unwrap();
        show(&mut room, id.unwrap(), terminal);
        assert_eq!(serde_json::json!(terminal.rows()), case["want_screen"]["rows"], "{case}");
    }
}

#[test]
fn a_late_viewer_of_a_recorded_program_sees_what_an_early_one_does() {
    for name in ["vim-splits", "htop", "tmux"] {
        let Recording { cols, rows, bytes, .. } = Recording::named(name);
        let (before, after) =
            bytes[..bytes.len().min(100_000)].split_at(bytes.len().min(100_000) - 999);
        let (mut room, []) =
            Room::with(Hub::new().with_sizing(Sizing::Fixed(Size::new(cols, rows))));
        let (mut early, mut late) = (terminal(cols, rows), terminal(cols, rows));
        room.hub.output(before, ms(0));
        let id = room.join();
        room.hub.output(after, ms(0));
        early.feed(&[before, after].concat());
        show(&mut room, id, &mut late);
        assert_eq!(late.looks(), early.looks(), "{name}");
    }
}

#[test]
fn a_picture_has_nothing_that_was_cleared_and_the_text_around_an_image() {
    let (mut room, []) = Room::new();
    let image = format!(
        "␛_Ga=T,m=1;A␛\\{}␛_Gm=0;A␛\\",
        format!("␛_Gm=1;{}␛\\", "A".repeat(4096)).repeat(24)
    );
    let late = room.print("hunter2\r\n␛[H␛[2J␛[3J$ icat\r\n", &[]).print(&image, &[]).watch();
    let picture = room.read(late);
    assert!(picture.contains("$ icat") && !picture.contains("hunter2") && !picture.contains("_G"));
}

#[test]
fn a_size_that_comes_just_after_the_picture_gives_the_right_screen() {
    for (cols, rows) in [(80, 24), (40, 24), (100, 40), (80, 10), (40, 10)] {
        let (mut room, []) = Room::new();
        let late = room.print(&numbered(0..100).join("\r\n"), &[]).join();
        let mut terminal = terminal(cols, rows);
        show(&mut room, late, &mut terminal);
        room.hub.resize(late, Size::new(cols, rows), ms(0)).unwrap();
        show(&mut room, late, &mut terminal);
        let screen = room.hub.screen().unwrap();
        assert_eq!(terminal.rows(), Vec::from_iter((0..rows.into()).map(|row| screen.text(row))));
        // A taller screen brings rows back into view, which the terminal has in its scrollback too.
        let first_in_view = 100 - usize::from(rows);
        let expected = [numbered(0..first_in_view.max(76)), numbered(first_in_view..100)];
        assert_eq!(lines(&terminal), expected.concat(), "{cols}x{rows}");
        assert_eq!(room.events(), []);
    }
}

#[test]
fn a_watcher_of_another_size_gets_each_row_in_its_place() {
    let (mut room, []) = Room::new();
    let watcher = room.print(&format!("{}␛[3;1Hthird", "x".repeat(80)), &[]).watch();
    let mut terminal = terminal(10, 30);
    room.send(watcher, "␛[48;30;10;0;0t");
    show(&mut room, watcher, &mut terminal);
    assert_eq!(terminal.rows()[..3], ["xxxxxxxxxx", "", "third"]);
    terminal.run(&[Step::Resize(screen_size(80, 24))]);
    room.hub.resize(watcher, Size::new(80, 24), ms(0)).unwrap();
    show(&mut room, watcher, &mut terminal);
    assert_eq!(terminal.rows()[..3], [&"x".repeat(80), "", "third"]);
}

#[test]
fn viewers_that_are_larger_than_the_program_share_a_picture() {
    let (mut room, []) = Room::with(Hub::new().with_sizing(Sizing::Fixed(Size::new(10, 3))));
    room.print("one\r\ntwo wraps around\r\nthree", &[]);
    let sizes = [(11, 4), (10, 3), (200, 50)];
    let ids = sizes.map(|(cols, rows)| {
        let id = room.join();
        room.hub.resize(id, Size::new(cols, rows), ms(0)).unwrap();
        id
    });
    let [first, _, last] = ids.map(|id| room.hub.for_viewer(id).unwrap().as_ptr());
    assert_eq!(first, last);
    for (id, (cols, rows)) in ids.into_iter().zip(sizes) {
        let mut terminal = terminal(cols, rows);
        show(&mut room, id, &mut terminal);
        assert_eq!(lines(&terminal)[0], "one");
        assert_eq!(terminal.rows()[1..3], ["around", "three"]);
    }
}

#[test]
fn a_terminal_gets_its_own_text_back_from_a_program_that_never_used_the_main_screen() {
    for is_size_late in [false, true] {
        let (mut room, []) = Room::new();
        let (late, mut terminal) = (room.print("␛[?1049h␛[2;2Hfile", &[]).join(), terminal(40, 9));
        terminal.feed(b"own text\r\n");
        if is_size_late {
            show(&mut room, late, &mut terminal);
        }
        room.print("s", &[]).hub.resize(late, Size::new(40, 9), ms(0)).unwrap();
        show(&mut room, late, &mut terminal);
        assert_eq!(terminal.rows()[..2], ["", " files"]);
        terminal.feed(&room.hub.leave(late, ms(0)).unwrap());
        terminal.feed(b"$");
        assert_eq!(terminal.rows()[..2], ["own text", "$"]);
    }
}

#[test]
fn a_viewer_that_is_drawn_again_has_each_title_pushed_once() {
    let (mut room, []) = Room::new();
    let late = room.print("␛]2;shell\x07␛[22;2t␛]2;editor\x07", &[]).join();
    let mut seen = room.read(late);
    room.hub.resize(late, Size::new(40, 9), ms(0)).unwrap();
    seen += &room.read(late);
    assert_eq!(seen.matches("␛[22;2t").count(), seen.matches("␛[23;2t").count() + 1, "{seen}");
}

#[test]
fn a_viewer_that_fell_behind_gets_only_the_rows_that_it_missed() {
    let (mut room, [a]) = Room::with(Hub::new().with_backlog_len(20_000));
    let mut terminal = terminal(80, 24);
    for line in numbered(0..900) {
        room.print(&format!("{}{line}\r\n", "␛[m".repeat(100)), &[]);
        if line.ends_with("00") {
            show(&mut room, a, &mut terminal);
        }
    }
    show(&mut room, a, &mut terminal);
    assert!(room.events().len() > 2);
    assert_eq!(lines(&terminal), numbered(0..900));
}

#[test]
fn an_abandoned_update_is_ended_for_a_new_viewer() {
    let (mut room, [early]) = Room::new();
    let late = room.print("␛[?2026hhalf", &[early]).join();
    let is_open = |seen: String| seen.rfind("2026h") > seen.rfind("2026l");
    assert!(is_open(room.read(late)));
    let seen = room.wait(1000).read(late);
    assert!(seen.contains("half") && !is_open(seen) && room.read(early).is_empty());
    let later = room.join();
    assert!(!is_open(room.read(later)));
}

#[test]
fn an_update_is_abandoned_though_output_goes_on_but_not_while_frames_follow_each_other() {
    for (output, is_drawn_again) in [(".", true), (".␛[?2026l␛[?2026h", false)] {
        let (mut room, []) = Room::new();
        let late = room.print("␛[?2026hhalf", &[]).join();
        room.read(late);
        let seen = String::from_iter((0..15).map(|_| room.print(output, &[]).wait(100).read(late)));
        assert_eq!(seen.matches("half").count(), usize::from(is_drawn_again), "{seen}");
        assert_eq!(seen.rfind("2026l") > seen.rfind("2026h"), is_drawn_again, "{seen}");
    }
}

#[test]
fn leaving_undoes_colours_progress_status_and_the_pointer() {
    let (mut room, [a]) = Room::new();
    room.print("␛]11;#000\x07␛]9;4;1;5\x07␛]7501;state=working\x07␛]22;wait\x07", &[a]);
    let last = room.leave(a);
    for undo in ["␛]111", "␛]9;4;0", "␛]7501;state=clear", "␛]22;"] {
        assert!(last.contains(undo), "{last}");
    }
}
