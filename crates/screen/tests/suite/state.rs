//! What a program sets besides its cells, what a host is told, and what `leave` undoes.

use ttysieve_screen::{ColorSlot, Emulator, Modes, Notice, Progress, Size};
use ttysieve_testkit::check_splits;

const SETTINGS: &str = "\x1b]2;old\x07\x1b[22t\x1b]0;new\x07\x1b]7;file:///srv\x07\x1b]4;1;red\x07\
    \x1b]10;#111111;#222222\x07\x1b]22;wait\x07\x1b]9;4;1;40\x07\x1b]7501;state=blocked\x07";

fn modes(stream: &str) -> Modes {
    let mut modes = Modes::new();
    modes.feed(stream.as_bytes());
    modes
}

fn leaving(modes: &Modes) -> String {
    let mut out = Vec::new();
    modes.leave(&mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn a_folders_path_is_decoded_and_inert() {
    for (url, path) in [
        ("file://host/a%20b%1b%C2%9B", Some("/a b  ")),
        ("kitty-shell-cwd://host/100%25", Some("/100%25")),
        ("/srv/a://b", Some("/srv/a://b")),
        ("file://host", None),
    ] {
        assert_eq!(modes(&format!("\x1b]7;{url}\x07")).folder_path().as_deref(), path);
    }
}

#[test]
fn strings_set_state_and_leave_undoes_it() {
    let mut modes = modes(SETTINGS);
    let colors = |modes: &Modes| {
        [ColorSlot::Palette(1), ColorSlot::Foreground, ColorSlot::Background]
            .map(|slot| modes.color(slot).unwrap_or("").to_owned())
    };
    assert_eq!((modes.title(), modes.folder()), (Some("new"), Some("file:///srv")));
    assert_eq!(colors(&modes), ["red", "#111111", "#222222"]);
    assert_eq!(modes.progress(), Some(Progress { state: 1, percent: 40 }));
    assert!(modes.statuses().eq(["state=blocked"]));

    let undoing = leaving(&modes);
    assert!(undoing.contains("\x1b]22;\x1b\\"), "{undoing:?}");
    modes.feed(undoing.as_bytes());
    assert_eq!((modes.title(), modes.progress(), modes.statuses().count()), (Some("old"), None, 0));
    assert_eq!((colors(&modes), leaving(&modes)), Default::default());
}

#[test]
fn modes_that_were_undone_need_no_leaving() {
    for stream in [
        "\x1b[?s\x1b[?1003;1006;2004h\x1b[?r",
        "\x1b[?1000s\x1b[?1002h\x1b[?1000r",
        "\x1b[?1049;6s\x1b[?1049;6h\x1b[?1049;6r",
        "\x1b(0\x1b[2;5r\x1b[4h\x1b[?6;45;1045h\x1b[3 q\x1b[>4;2m\x1b[>1u\x1b[!p",
        // Some terminals start with these on.
        "\x1b[?1007;2027h",
    ] {
        assert_eq!(leaving(&modes(stream)), "", "{stream:?}");
    }
}

#[test]
fn a_host_is_told_of_each_change_with_its_sequence() {
    let told = [
        ("\x07", Some(Notice::Bell)),
        ("\x1b]2;a\x07", Some(Notice::Title)),
        ("\x1b]2;a\x07", None),
        ("text\x1b[1m\x1b[2J\x1b]8;;x\x07", None),
        ("\x1b]7;file:///\x1b\\", Some(Notice::Folder)),
        ("\x1b]9;4;3\x07", Some(Notice::Progress)),
        ("\x1b]9;built\x07", Some(Notice::Notification)),
        ("\x1b]7501;state=idle\x07", Some(Notice::Status)),
        ("\x1b]133;D;3\x07", Some(Notice::CommandEnd(Some(3)))),
        ("\x1b[?2048h", Some(Notice::Mode)),
        ("\x1b[6n", Some(Notice::Other)),
    ];
    let stream = String::from_iter(told.map(|(sequence, _)| sequence));
    let notices = check_splits(stream.as_bytes(), |chunks| {
        let (mut emulator, mut notices) = (Emulator::new(Size::new(10, 2).unwrap()), Vec::new());
        for mut chunk in chunks.iter().copied() {
            while let Some(notice) = emulator.feed_until(&mut chunk) {
                notices.push((emulator.sequence().0.to_vec(), notice));
            }
        }
        notices
    });
    let expected = told.iter().filter_map(|&(sequence, notice)| Some((sequence.into(), notice?)));
    assert_eq!(notices, Vec::from_iter(expected));
}

#[test]
fn debug_output_holds_no_text() {
    let mut emulator = Emulator::new(Size::new(10, 2).unwrap());
    emulator.feed(b"hunter2\x1b]2;hunter2\x07\x1b]52;c;hunter2");
    let shown = format!("{emulator:?} {:?} {:?}", emulator.modes(), modes("\x1b]52;c;hunter2"));
    assert!(!shown.contains("hunter2") && !shown.contains("104, 117"), "{shown}");
}
