use ttysieve_relay::{Action, Chord, Filter, Key, KeyCode, KeyKind, Keys, MAX_KEY_LEN};
use ttysieve_testkit::{Driver, check_laws};

use crate::support::{ms, rows, shown};

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

fn keys_in(mut input: &[u8]) -> Vec<Key> {
    let (mut keys, mut found) = (Keys::new(), Vec::new());
    while let Some(piece) = keys.next(&mut input, ms(0)) {
        found.extend(piece.detail());
    }
    while let Some(piece) = keys.finish() {
        found.extend(piece.detail());
    }
    found
}

/// The recordings name keys as X11 does.
fn recorded_names(name: &str) -> Vec<String> {
    let symbols = [("shift+minus", "_"), ("shift+6", "^")];
    let words = [
        ("text:", ""),
        ("KP_", ""),
        ("Prior", "pageup"),
        ("Next", "pagedown"),
        ("Return", "enter"),
        ("bracketleft", "["),
        ("bracketright", "]"),
        ("backslash", "\\"),
        ("minus", "-"),
    ];
    let swap = |name: String, &(from, to): &(&str, &str)| name.replace(from, to);
    let as_symbol = symbols.iter().fold(name.to_owned(), swap);
    [name.to_owned(), as_symbol].map(|name| words.iter().fold(name, swap)).into()
}

#[test]
fn recorded_keys_are_the_keys_that_were_pressed() {
    let is_key = |row: &&serde_json::Value| {
        let mode = row["mode"].as_str().unwrap();
        !mode.contains("mouse") && !mode.contains("paste")
    };
    let rows = rows("terminals/keys.jsonl");
    let pressed = |row: &serde_json::Value| {
        let bytes = hex::decode(row["hex"].as_str().unwrap()).unwrap();
        let mut keys = keys_in(&bytes);
        keys.retain(|key| key.code() != KeyCode::Modifier && key.action() != Action::Release);
        let names = recorded_names(row["key"].as_str().unwrap());
        let is_right = matches!(keys[..], [one] if names.iter().any(|name| one.is(key(name))));
        (bytes, keys, is_right)
    };
    let right: Vec<_> =
        rows.iter().filter(is_key).map(pressed).filter(|row| row.2).map(|row| row.0).collect();
    assert!(right.len() > 350, "{}", right.len());

    for row in rows.iter().filter(is_key) {
        let (bytes, keys, _) = pressed(row);
        let (name, terminals) = (row["key"].as_str().unwrap(), row["terminals"].to_string());
        // Some terminals send the same bytes for two keys.
        let is_shared = right.contains(&bytes) && row["mode"] != "kitty-flags=31";
        let is_excused = pressed(row).2
            || is_shared
            || name == "KP_Enter" && bytes == b"\n"
            || name == "KP_Begin" && [&b"\x1bOu"[..], b"\x1b[27;3;79~E"].contains(&&bytes[..])
            // Shift with a function key is a higher function key there.
            || name.contains("shift+F") && matches!(keys[0].code(), KeyCode::F(11..))
            // Alt as the eighth bit cannot be told from text.
            || name.starts_with("alt+") && bytes[0] >= 0x80
            // st sends editing commands.
            || terminals.starts_with("[\"st ") && keys.is_empty();
        assert!(is_excused, "{row}: {keys:?}");
    }
}

#[test]
fn recorded_pastes_mouse_reports_and_replies_hold_no_key() {
    let mut checked = 0;
    for row in rows("terminals/keys.jsonl") {
        let mode = row["mode"].as_str().unwrap();
        if mode.contains("mouse")
            || mode.contains("paste") && row["key"] != "paste:end-marker-inside"
        {
            assert_eq!(keys_in(&hex::decode(row["hex"].as_str().unwrap()).unwrap()), [], "{row}");
            checked += 1;
        }
    }
    assert!(checked > 100);
    assert_eq!(keys_in(b"\x1b]11;rgb:dddd/dddd/dddd\x07\x1b[?62;4c\x1b[?5u"), []);
}

#[test]
fn ctrl_z_is_found_in_every_encoding() {
    let is_ctrl_z = |text: &str| keys_in(text.as_bytes()).iter().any(|one| one.is(key("ctrl-z")));
    let yes = "\x1a \x1b[122;5u \x1b[122;133u \x1b[122;69u \x1b[1103::122;5u \x1b[122;5:2u \
        \x1b[27;5;122~ \x1b[27;5;90~ \x1b[90;44;26;1;8;1_ \x1b[90;44;26;1;164;1_ \x1b[0;0;26;1_";
    for text in yes.split(' ') {
        assert!(is_ctrl_z(text), "{text:?}");
    }
    // The fourth is Ctrl-Y on a German keyboard.
    let no = "z \x1b[122;5:3u \x1b[122;6u \x1b[121::122;5u \x1b\x1a \x1b[90;44;26;0;8;1_ \
        \x1b[122;99999999999u \x1b[200~\x1a\x1b[201~";
    for text in no.split(' ') {
        assert!(!is_ctrl_z(text), "{text:?}");
    }
}

#[test]
fn symbols_and_shared_control_bytes_match() {
    let cases = [
        ("\t", "ctrl-i", true),
        ("\x1b[9u", "ctrl-i", false),
        ("\x1b[105;5u", "tab", false),
        ("\0", "ctrl-space", true),
        ("\x1c", "ctrl-\\", true),
        ("\x1f", "ctrl-/", true),
        ("\x1b[220;43;28;1;8;1_", "ctrl-\\", true),
        ("\x1b[54:94;6u", "ctrl-^", true),
        ("\x1b[27;6;94~", "ctrl-^", true),
        ("\x1b[49;2u", "1", false),
        ("\x7f", "ctrl-8", true),
        ("\x7f", "ctrl-?", true),
        ("\x1b[127u", "ctrl-8", false),
        ("\x1b[95;6u", "ctrl-_", true),
        ("\x1b[47;6u", "ctrl-/", false),
        ("\x1b[53;2;37u", "%", true),
        ("\x1b[53;2;37u", "5", false),
        ("\x1b[113;;64u", "@", true),
        ("\x1b[81;16;64;1;9;1_", "@", true),
        ("\x1b[68;32;68;1;16;1_", "D", true),
        ("\x1b[38;72;0;1;256;1_", "up", true),
        ("\x1b[123;88;0;1;2;1_", "alt-f12", true),
        ("\x1b[57376u", "f13", true),
        ("\x1b[57404u", "5", true),
        ("\x1b[[B", "f2", true),
        ("\x1bO5P", "Ctrl+F1", true),
        ("\x1b-", "alt--", true),
    ];
    for (text, name, is_same) in cases {
        assert_eq!(keys_in(text.as_bytes())[0].is(key(name)), is_same, "{text:?} {name}");
    }
}

#[test]
fn a_bad_name_is_an_error_that_shows_it() {
    for name in ["", " ", "ctrl-", "ctl-b", "f0", "ctrl-b \x1b"] {
        assert!(name.parse::<Chord>().is_err(), "{name:?}");
    }
    assert!("a ctl-b".parse::<Chord>().unwrap_err().to_string().starts_with("\"ctl-b\" names"));
}

fn detacher(chord: &str) -> Driver<Keys> {
    Driver::new(Keys::new().with_chord(chord.parse().unwrap()))
}

/// The output, with `!` where the chord was, at every split.
#[track_caller]
fn check_chord(chord: &str, input: &str, expected: &str) {
    let new = || Keys::new().with_chord(chord.parse().unwrap());
    check_laws(input.as_bytes(), new);
    let (mut keys, mut rest, mut output) = (new(), input.as_bytes(), Vec::new());
    while let Some(piece) = keys.next(&mut rest, ms(0)) {
        output.extend(if piece.kind() == KeyKind::Chord { b"!" } else { piece.output() });
    }
    keys.finish_into(&mut output);
    assert_eq!(shown(&output), expected);
}

#[test]
fn a_chord_is_found_in_any_encoding_and_nowhere_else() {
    let check = |input, expected| check_chord("ctrl-b d", input, expected);
    check("a\x02db", "a!b");
    check("\x1b[27;5;98~d", "!");
    check("\x1b[66;48;2;1;8;1_\x1b[66;48;2;0;8;1_\x1b[68;32;100;1;0;1_", "!");
    check(
        "\x1b[57442u\x1b[98;5u\x1b[98;5:3u\x1b[57442;5:3u\x1b[100;;100u",
        "␛[57442u!␛[57442;5:3u",
    );
    check("\x1b[98;5u\x1b[98;5:3ux", "␛[98;5u␛[98;5:3ux");
    check("\x02\x1b[?62c\x1b[Id", "␛[?62c␛[I!");
    check("\x02\x02d\x02x\x02", "\x02!\x02x\x02");
    check("\x1b[200~\x02d\x1b[201~", "␛[200~\x02d␛[201~");
    check("\x02\x1b[200~d\x1b[201~d", "\x02␛[200~d␛[201~d");
    check("\x02\x1b]ld\x1b\\", "␛]ld␛\\\x02");
    check_chord("a a b", "aaab", "a!");
    check_chord("esc", "x\x1b", "x");
}

#[test]
fn several_chords_are_told_apart() {
    let chords = ["ctrl-b d", "ctrl-b c", "ctrl-]", "ctrl-b c x"].map(|it| it.parse().unwrap());
    let mut keys = chords.into_iter().fold(Keys::new(), Keys::with_chord);
    let (mut rest, mut output) = (&b"\x02cx\x02\x1d\x02d\x02q"[..], Vec::new());
    while let Some(piece) = keys.next(&mut rest, ms(0)) {
        output.extend(piece.output());
        if piece.kind() == KeyKind::Chord {
            output.extend(keys.last_chord().unwrap().to_string().bytes());
        }
    }
    assert_eq!(shown(&output), "1x\x0220\x02q");
}

#[test]
fn deadlines_can_be_set() {
    for (input, wait) in [(&b"\x1b"[..], 5), (b"\x1bO", 5), (b"\x1b[9", 70), (b"\xe6", 70)] {
        let mut keys = Keys::new().with_short_deadline(ms(5)).with_long_deadline(ms(70));
        keys.filter_into(input, ms(0), &mut Vec::new());
        assert_eq!(keys.deadline(), Some(ms(wait)), "{input:?}");
    }
}

#[test]
fn a_key_is_written_as_it_is_read() {
    for name in ["d", "shift-d", "ctrl-b", "ctrl-alt-f5", "alt--", "esc", "ctrl-space", "港"] {
        assert_eq!(key(name).to_string(), name);
    }
}

#[test]
fn held_input_leaves_at_its_deadline() {
    for (input, wait) in [("\x02", 1000), ("\x1b", 50), ("\x1bO", 50), ("\x1b[97;", 1000)] {
        let mut keys = detacher("ctrl-b d");
        assert_eq!(keys.feed(input).wait(ms(wait - 1)).transcript().output(), b"", "{input:?}");
        assert_eq!(keys.wait(ms(1)).transcript().output(), input.as_bytes());
        assert_eq!(keys.filter().deadline(), None);
        assert!(!keys.feed("d").finish().kinds().contains(&KeyKind::Chord));
    }
}

#[test]
fn a_sequence_without_end_is_not_held() {
    let mut keys = detacher("ctrl-b d");
    assert!(keys.feed("\x1b[").feed("9".repeat(10_000)).held() < MAX_KEY_LEN);
    let output = keys.feed("\x02").feed("\x1b[97;1:3u".repeat(100)).transcript().output();
    assert_eq!(output.len(), 2 + 10_000 + 1 + 900);
}
