//! The keys in the system's terminfo database.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

use ttysieve_reply_filter::{Kind, ReplyFilter};
use ttysieve_testkit::Driver;

use crate::support::{assert_survives, at_every_split, recorded_replies};

/// These capabilities start like a key's, but describe reports.
const NOT_KEYS: [&str; 3] = ["kmous", "kxIN", "kxOUT"];

/// The keys of all `entries`, or `None` if one is not installed.
fn keys(entries: &[&str]) -> Option<BTreeSet<Vec<u8>>> {
    let mut keys = BTreeSet::new();
    for entry in entries {
        let listing = Command::new("infocmp").args(["-1", "-x", entry]).output().ok();
        let Some(listing) = listing.filter(|listing| listing.status.success()) else {
            assert!(std::env::var_os("CI").is_none(), "CI must have infocmp and {entry}'s entry");
            // Written directly, since the test harness hides `eprintln!`.
            let _ = writeln!(std::io::stderr(), "SKIPPED: infocmp has no entry for {entry}");
            return None;
        };
        let listing = String::from_utf8(listing.stdout).unwrap();
        let strings =
            listing.lines().filter_map(|line| line.trim().strip_suffix(',')?.split_once('='));
        let found: Vec<_> = strings
            .filter(|(name, _)| name.starts_with('k') && !NOT_KEYS.contains(name))
            .map(|(_, value)| unescape(value.as_bytes()))
            .collect();
        assert!(
            found.iter().any(|key| matches!(&key[..], b"\x1bOA" | b"\x1b[A")),
            "{entry} has no Up key"
        );
        keys.extend(found);
    }
    Some(keys)
}

fn unescape(value: &[u8]) -> Vec<u8> {
    let (byte, rest) = match value {
        [] => return Vec::new(),
        [b'\\', b'E' | b'e', rest @ ..] => (0x1b, rest),
        [b'\\', b'r', rest @ ..] => (b'\r', rest),
        [b'\\', b'n', rest @ ..] => (b'\n', rest),
        [b'\\', b's', rest @ ..] => (b' ', rest),
        [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
            ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
        }
        [b'^', letter, rest @ ..] => (letter ^ 0x40, rest),
        [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
    };
    [vec![byte], unescape(rest)].concat()
}

#[test]
fn no_key_loses_a_byte_alone_or_beside_any_reply_and_none_waits() {
    let entries = [
        "xterm",
        "xterm-256color",
        "rxvt",
        "rxvt-unicode",
        "linux",
        "tmux",
        "screen",
        "kitty",
        "alacritty",
        "foot",
        "vte",
        "putty",
    ];
    let Some(keys) = keys(&entries) else { return };
    let replies = recorded_replies();
    for key in keys {
        assert_survives(&ReplyFilter::new(), &key, &replies);
        assert_eq!(Driver::new(ReplyFilter::new()).feed(&key).held(), 0, "{key:?}");
    }
}

#[test]
fn sco_keys_need_focus_and_mouse_reports_turned_off() {
    let Some(keys) = keys(&["xterm-sco", "putty-sco", "scoansi", "cons25"]) else { return };
    let is_typed = |key: &&Vec<u8>| {
        at_every_split([key, &b"abc"[..]].concat(), &ReplyFilter::new()).kinds() == [Kind::Typed]
    };
    let colliding: Vec<_> = keys.iter().filter(|key| !is_typed(key)).collect();
    assert_eq!(colliding, [b"\x1b[I", b"\x1b[M", b"\x1b[O"]);

    let kinds = [Kind::FocusIn, Kind::FocusOut, Kind::Mouse];
    let filter =
        kinds.into_iter().fold(ReplyFilter::new(), |filter, kind| filter.with_kind(kind, false));
    for key in &keys {
        assert_survives(&filter, key, &[b"\x1b[0n".to_vec()]);
    }
}
