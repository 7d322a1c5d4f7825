use std::time::Duration;

use ttysieve_bindings::{ANSWERS_QUERY, Access, Error, FROM_PERSON, IS_REPLY, Sieve, Step};

const NOW: Duration = Duration::ZERO;

#[test]
fn a_chunk_that_passes_is_not_copied() {
    let chunk = b"\x1b[Aplain\x1b[K\r\n";
    for name in ["peek", "replies", "queries"] {
        let mut sieve = Sieve::open(name).unwrap();
        let batch = sieve.step(Step::Next(chunk, NOW), true).unwrap();
        assert!(std::ptr::eq(batch.output, chunk) && std::ptr::eq(batch.source, chunk), "{name}");
    }
}

#[test]
fn flags_tell_a_person_from_an_answer_and_a_report() {
    let mut sieve = Sieve::open("replies").unwrap();
    sieve.note_output(b"\x1b[5n", NOW).unwrap();
    let batch = sieve.step(Step::Next(b"a\x1b[0n\x1b[0n\x1b[200~", NOW), true).unwrap();
    let flags = Vec::from_iter(batch.pieces.iter().map(|piece| piece.flags));
    assert_eq!(flags, [FROM_PERSON, IS_REPLY | ANSWERS_QUERY, IS_REPLY, 0]);
}

#[test]
fn a_prompt_is_among_the_unfinished_lines() {
    let mut sieve = Sieve::open("unwrap").unwrap();
    assert_eq!(sieve.step(Step::Next(b"Password:", NOW), false).unwrap().output, b"");
    assert_eq!(sieve.get("unfinished").unwrap(), b"Password:\n");
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut sieve = Sieve::open("replies").unwrap();
    sieve.set("short_deadline_ms", "7").unwrap();
    assert_eq!(sieve.set("short_deadline_ms", "-1"), Err(Error::BadValue));
    sieve.step(Step::Next(b"\x1b", Duration::from_millis(5)), false).unwrap();
    assert_eq!(sieve.set("short_deadline_ms", "9"), Err(Error::TooLate));
    assert_eq!(sieve.step(Step::Next(b"[0n", NOW), false).err(), Some(Error::TimeWentBack));
    assert_eq!(sieve.hub_at(Duration::MAX).err(), Some(Error::WrongHandle));
    let deadline = Duration::from_millis(12);
    assert_eq!(sieve.deadline(), Some(deadline));
    assert_eq!(sieve.step(Step::Expire(deadline), false).unwrap().output, b"\x1b");
}

/// The manual's table has the handle, the key, an example, and whether it may change mid-stream.
#[test]
fn every_setting_in_the_manual_takes_its_example_and_survives_extremes() {
    let manual = include_str!("../../../README.md");
    let rows = manual
        .lines()
        .map(|row| Vec::from_iter(row.split('|').map(|cell| cell.trim_matches([' ', '`']))));
    let rows = Vec::from_iter(rows.filter(|row| matches!(row.get(4), Some(&("yes" | "no")))));
    assert!(rows.len() > 25);
    for row in rows {
        let (name, key, example, is_live) = (row[1], row[2], row[3], row[4] == "yes");
        for value in [example, "0", "65535", "4294967295", "18446744073709551615"] {
            let mut sieve = Sieve::open(name).unwrap();
            let outcome = sieve.set(key, value);
            assert!(
                outcome.is_ok() || value != example && outcome == Err(Error::BadValue),
                "{row:?}"
            );
            let chunk = b"{\"type\":\"turn.started\"}\n\x1b[6n\x1b";
            match sieve.hub_at(NOW) {
                Ok(hub) => {
                    hub.output(chunk, NOW);
                    hub.join(Access::ReadWrite, NOW);
                }
                Err(_) => drop(sieve.step(Step::Next(chunk, NOW), true).unwrap()),
            }
            assert_eq!(sieve.set(key, example).is_ok(), is_live, "{row:?}");
        }
    }
}
