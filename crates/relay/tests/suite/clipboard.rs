//! The clipboard is one person's, and a leaving terminal is asked nothing.

use ttysieve_relay::{Event, MAX_REPLY_LEN};
use ttysieve_testkit::check_splits;

use crate::support::{Room, raw};

/// What the viewer that typed last, the lead and a watcher are sent, at every split.
#[track_caller]
fn check(output: &str, for_others: &str) {
    let seen = check_splits(raw(output), |chunks| {
        let (mut room, [lead, typist]) = Room::new();
        let ids = [typist, lead, room.watch()];
        let mut seen = ids.map(|_| String::new());
        room.send(typist, "y");
        for chunk in chunks {
            room.hub.output(chunk, room.now);
            seen.iter_mut().zip(ids).for_each(|(seen, id)| *seen += &room.read(id));
        }
        seen
    });
    assert_eq!(seen, [output, for_others, for_others]);
}

#[test]
fn clipboard_commands_go_only_to_the_viewer_that_typed_last() {
    let commands = "␛]52;c;eA==\x07|␛]52;c;?␛\\|␛]052;;eA==\x18|␛]1337;Copy=:eA==\x07|\
        ␛]5522;type=write␛\\␛]5522;type=wdata:mime=eA==;eA==␛\\␛]5522;type=wdata␛\\";
    for command in commands.split('|') {
        check(&format!("a{command}b"), "ab");
    }
    check("␛]52;c;eA==␛[1mb", "␛[1mb");
    check("␛Ptmux;␛␛]52;c;eA==\x07␛\\b", "␛Ptmux;␛␛]\x07␛\\b");
    check("␛]0;t␛]52;c;eA==␛\\b", "␛]0;t␛]␛\\b");
    check("␛]5;0;red\x07␛]552;x\x07␛7", "␛]5;0;red\x07␛]552;x\x07␛7");
}

#[test]
fn a_viewer_that_joins_inside_a_write_gets_none_of_it() {
    let output = "␛]52;c;c2VjcmV0␛\\";
    for cut in 1..raw(output).len() {
        let (mut room, [_lead]) = Room::new();
        room.hub.output(&raw(output)[..cut], room.now);
        let late = room.join();
        room.read(late);
        room.hub.output(&raw(output)[cut..], room.now);
        assert_eq!(room.print("end", &[]).read(late), "end", "{cut}");
    }
}

#[test]
fn a_paste_key_fetches_only_its_own_viewers_clipboard() {
    let (mut room, [a, b]) = Room::new();
    // A pointer that passes over another window is no act on it.
    room.send(b, "p").send(a, "␛[<35;1;1M␛[97;1:3u").heard();
    room.print("␛]52;c;?\x07␛[c", &[a, b]).send(a, "␛]52;c;QQ==\x07␛[?1c");
    assert_eq!(room.send(b, "␛]52;c;Qg==\x07").heard(), "␛]52;c;Qg==\x07␛[?1c");

    room.send(b, "p").leave(b);
    assert_eq!(room.print("␛]52;c;?\x07", &[]).read(a), "");
    assert_eq!(room.wait(1000).print("␛]52;c;?\x07", &[]).read(a), "␛]52;c;?\x07");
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
fn kittys_clipboard_comes_whole_and_only_from_the_asked_viewer() {
    let (mut room, [a, b]) = Room::new();
    let reply = ["OK", "DATA:mime=eA==;QQ==", "DONE"]
        .map(|it| format!("␛]5522;type=read:status={it}␛\\"))
        .concat();
    room.print("␛]5522;type=read;eA==␛\\", &[a, b]);
    assert_eq!(room.send(b, &reply).send(a, &reply).send(a, &reply).heard(), reply);
    room.print("␛]5522;type=read;eA==␛\\", &[a, b]).leave(a);
    assert_eq!(room.send(b, &reply).wait(9000).heard(), "");
}

#[test]
fn a_write_in_parts_stays_with_one_viewer() {
    let (mut room, [a, b]) = Room::new();
    room.print("␛]5522;type=write␛\\", &[]).send(b, "x");
    assert_eq!(
        room.print("␛]5522;type=wdata:mime=eA==;eA==␛\\␛]5522;type=wdata␛\\", &[a]).read(b),
        ""
    );
    assert_eq!(room.print("␛]52;c;eA==\x07", &[]).read(b), "␛]52;c;eA==\x07");
}

#[test]
fn a_paste_or_a_drop_through_kittys_protocols_is_input_from_any_viewer() {
    let (mut room, [a, b]) = Room::new();
    let paste = "␛]5522;type=read:status=OK:pw=eA==␛\\␛]5522;type=read:status=DONE␛\\";
    assert_eq!(room.print("␛[?5522h", &[a, b]).send(b, paste).heard(), paste);
    assert_eq!(room.events(), [Event::Typed { viewer: b }]);
    assert_eq!(room.print("␛]5522;type=read:pw=eA==;eA==␛\\", &[b]).read(a), "");

    let (drop, data) = ("␛]72;t=M:x=1:y=1;text/plain␛\\", "␛]72;t=r:x=1;eA==␛\\");
    room.send(b, drop).print("␛]72;t=r:x=1␛\\", &[a, b]).send(a, "␛]72;t=R:x=1;EPERM␛\\");
    assert_eq!(room.send(b, data).heard(), [drop, data].concat());
}

#[test]
fn last_bytes_ask_nothing() {
    for (sent, unsent, last) in [
        ("", "a␛[6n␛]52;c;?\x07\x05␛]10;?␛\\␛[cb\x07", "ab\x07"),
        (
            "",
            "␛[?1004;1;2048h␛_Ga=T,i=1;eA==␛\\",
            "␛[?1h␛_Ga=T,i=1,q=2;eA==␛\\␛[?1004l␛[?1l␛[?2048l",
        ),
        ("␛[6", "nb", "\x18b"),
        ("␛[3", "9mb", "9mb"),
        ("␛]11;?", "", "\x7f\x18"),
        // tmux would store what came before a CAN, if that were base64.
        ("", "a␛]52;c;QUJD", "a"),
        ("␛]52;c;QUJD", "QUJD", "\x7f\x18"),
        ("␛]52;c;QUJD", "QUJD\x07", "QUJD\x07"),
    ] {
        let (mut room, [a]) = Room::new();
        assert_eq!(room.print(sent, &[a]).print(unsent, &[]).leave(a), last, "{sent:?} {unsent:?}");
    }
    let (mut room, [a]) = Room::new();
    let watcher = room.watch();
    room.print(&format!("␛]52;c;{}", "QUJD".repeat(20_000)), &[a, watcher]);
    assert_eq!([room.leave(a), room.leave(watcher)], ["\x7f\x18", ""]);
}
