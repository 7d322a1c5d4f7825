//! The laws on closures, with a fault planted for each that applies to them.

use regex::bytes::Regex;
use ttysieve_testkit::{Law, Laws, check_laws};

const INPUT: &str = "ls\x1b[12;40R -l \x1b[A\x1b[7x\r";

type Stripper = Box<dyn FnMut(&[u8]) -> Vec<u8>>;

/// Removes cursor reports. It keeps back the end of a chunk that matches `keep`.
fn stripper(keep: &str, flushes: bool) -> impl FnMut() -> Stripper {
    let (report, keep) = (Regex::new(r"\x1b\[[0-9;]{1,9}R").unwrap(), Regex::new(keep).unwrap());
    move || {
        let (report, keep, mut held) = (report.clone(), keep.clone(), Vec::new());
        Box::new(move |chunk| {
            if chunk.is_empty() {
                return if flushes { std::mem::take(&mut held) } else { Vec::new() };
            }
            held.extend(chunk);
            let end = keep.find(&held).map_or(held.len(), |found| found.start());
            report.replace_all(held.drain(..end).as_slice(), b"").into_owned()
        })
    }
}

const SOUND: &str = r"\x1b(\[[0-9;]{0,9})?$";

#[test]
fn sound_closures_pass() {
    assert_eq!(check_laws(INPUT, stripper(SOUND, true)).output(), b"ls -l \x1b[A\x1b[7x\r");
    assert_eq!(check_laws("a\x1bb", || <[u8]>::to_ascii_uppercase).output(), b"A\x1bB");
}

#[test]
fn bytes_that_are_removed_for_good_do_not_count_as_held() {
    let strip_styles = || {
        let mut inside = false;
        move |chunk: &[u8]| {
            let mut keeps = |byte| {
                let was_inside = inside || byte == 0x1b;
                inside = was_inside && byte != b'm';
                !was_inside
            };
            chunk.iter().copied().filter(|&byte| keeps(byte)).collect::<Vec<_>>()
        }
    };
    assert_eq!(check_laws("\x1b[1mmake\x1b[0m\x1b[", strip_styles).output(), b"make");
}

#[test]
fn each_planted_fault_is_named_and_shrunk() {
    for (keep, flushes, law, len) in [
        ("$", true, Law::AnySplit, 4),
        (SOUND, false, Law::NothingLost, 2),
        (r"\x1b(\[[0-9;]{0,9}[A-Qa-z]?)?$", true, Law::NothingLate, 3),
        (r"[^\r]*$", true, Law::Bounded, 1),
        (r"\x1b(\[[0-9;]*)?$", true, Law::Bounded, 3),
    ] {
        let laws = Laws::new().with_cap(100);
        let violation = laws.try_check(INPUT, stripper(keep, flushes)).expect_err(keep);
        assert_eq!((violation.law(), violation.input().len()), (law, len), "{keep}: {violation}");
    }
}

#[test]
fn plain_text_must_come_out_and_at_once_unless_from_a_tap() {
    let lines = Laws::new().without(Law::Bounded).try_check("a\r", stripper(r"[^\r]*$", true));
    assert_eq!(lines.unwrap_err().law(), Law::NothingLate);
    let mute = || |_: &[u8]| "";
    assert_eq!(Laws::new().try_check(INPUT, mute).unwrap_err().law(), Law::NothingLost);
    Laws::new().with_tap(true).check(INPUT, mute);
}

#[test]
fn a_summary_at_the_end_is_not_held_text() {
    let sign = || |chunk: &[u8]| if chunk.is_empty() { b" done".to_vec() } else { chunk.to_vec() };
    assert_eq!(check_laws("a", sign).output(), b"a done");
}
