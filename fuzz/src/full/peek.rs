//! The targets for peek.

use std::time::Duration;

use ttysieve_peek::progress::{State, Watchdog};
use ttysieve_peek::{Filter, Peek};
use ttysieve_peek_laws::{self as laws, Settings};

use super::Case;
use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] =
    &[("peek", peek), ("peek_json", peek_json), ("peek_inert", peek_inert), ("watchdog", watchdog)];

/// A longer string only makes every template slower.
const LONGEST_STRING: usize = 200;

/// The laws, on any stream with any settings, splits and silences.
fn peek(data: &[u8]) {
    let case = Case::new(data);
    let settings = Settings(case.options);
    laws::check_any_split(case.stream, settings, &case.chunking);
    laws::check_against_twin(case.stream, settings, &case.timed);
    laws::check_details(case.stream, settings);
}

/// Our JSON scanning against serde_json's, line by line.
fn peek_json(data: &[u8]) {
    laws::check_against_serde(data);
}

/// No string, wherever an event holds it and however deltas cut it, comes out live.
fn peek_inert(data: &[u8]) {
    let case = Case::new(data);
    // The first choice is the line cap elsewhere, which would only let the events pass.
    let [cut, rest @ ..] = case.options;
    let settings = Settings([0, rest[0], rest[1], rest[2], 0, 0]);
    let string = &case.stream[..case.stream.len().min(LONGEST_STRING)];
    let stream = laws::events_quoting(string, cut.into());
    laws::check_any_split(&stream, settings, &Default::default());
    laws::check_details(&stream, settings);
}

/// The idle limit passes one window after the last progress, and the final state
/// depends on no split and agrees with peek's own idea of an open turn.
fn watchdog(data: &[u8]) {
    let case = Case::new(data);
    let window = Duration::from_millis(1 + 10 * u64::from(case.options[0]));
    let watch = |reads: &mut dyn Iterator<Item = (&[u8], Duration)>| {
        let (mut now, mut progress) = (Duration::ZERO, Duration::ZERO);
        let (mut peek, mut dog) = (Peek::new(), Watchdog::new(now).with_idle(window));
        for (mut chunk, pause) in reads.filter(|(chunk, _)| !chunk.is_empty()) {
            let mut has_progressed = dog.note_output(now);
            while let Some(piece) = peek.next(&mut chunk, now) {
                has_progressed |= dog.note(&piece, now);
            }
            progress = if has_progressed { now } else { progress };
            assert_eq!((dog.last_life(), dog.deadline()), (Some(now), Some(progress + window)));
            now += pause;
            assert_eq!(dog.exceeded(now).is_some(), now >= progress + window);
        }
        while let Some(piece) = peek.finish() {
            dog.note(&piece, now);
        }
        let state = dog.finish();
        assert_eq!(state == State::EndedWithoutResult, peek.is_mid_turn());
        state
    };
    let whole = watch(&mut [(case.stream, Duration::ZERO)].into_iter());
    assert_eq!(watch(&mut case.timed.timed(case.stream)), whole);
}
