//! A late viewer sees what an early one sees.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use ttysieve_recordings::Recording;
use ttysieve_screen::{Emulator, Size, WidthRule};
use ttysieve_screen_laws::{
    Judge, Session, Step, check_restoring, check_with_judge, fuzz_screen, run,
};
use ttysieve_testkit::strategy::seeded;

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn holds_on_made_up_sessions(data in vec(any::<u8>(), 0..120)) {
        fuzz_screen(&data);
    }
}

/// The first `len` bytes of a recording, with its resizes, cut for a late viewer.
fn session(recording: &Recording, cut: usize, len: usize) -> Session {
    let steps = |range: Range<usize>| {
        let (mut steps, mut start) = (Vec::new(), range.start);
        for &(at, cols, rows) in recording.resizes.iter().filter(|(at, ..)| range.contains(at)) {
            steps.push(Step::Output(recording.bytes[start..at].into()));
            steps.push(Step::Resize(Size::new(cols, rows).unwrap()));
            start = at;
        }
        steps.push(Step::Output(recording.bytes[start..range.end].into()));
        steps
    };
    let size = Size::new(recording.cols, recording.rows).unwrap();
    let rule = WidthRule::CodePoint;
    Session { size, depth: 300, rule, before: steps(0..cut), after: steps(cut..len) }
}

#[test]
fn holds_on_recordings() {
    for recording in Recording::all() {
        let len = recording.bytes.len().min(60_000);
        for cut in [len / 3, len * 5 / 7] {
            check_restoring(&Session { depth: 20, ..session(&recording, cut, len) });
        }
    }
}

#[test]
fn holds_on_programs_that_were_resized() {
    for recording in Recording::resized() {
        let len = recording.bytes.len();
        assert!(recording.resizes.len() >= 3);
        for (index, &(at, ..)) in recording.resizes.iter().enumerate() {
            let next = recording.resizes.get(index + 1).map_or(len, |next| next.0);
            for cut in [at + 1, at.midpoint(next).max(at + 1)] {
                check_restoring(&session(&recording, cut, len));
                check_with_judge(&session(&recording, cut, next.max(cut)));
            }
        }
    }
}

#[test]
fn a_resized_program_ends_with_the_rows_that_another_terminal_has() {
    // The judge takes the padding before zsh's prompt for part of its line, and wraps that too.
    for recording in Recording::resized().into_iter().filter(|it| it.name != "resized-zsh") {
        let Session { size, after: steps, .. } = session(&recording, 0, recording.bytes.len());
        let (mut judge, mut screen) = (Judge::new(size), Emulator::new(size).with_history(1000));
        judge.run(&steps);
        run(&mut screen, &steps, usize::MAX);
        let text = |row| screen.text(row).trim_end().to_owned();
        let ours = (-(screen.history_len() as i64)..screen.size().rows().into()).map(text);
        let theirs = judge.history().into_iter().chain(judge.rows());
        // Which rows stay in view differs, so the blank ones at either end do not count.
        let [ours, theirs] = [Vec::from_iter(ours), Vec::from_iter(theirs)].map(|it| it.join("\n"));
        assert!(ours.contains("quick brown"), "{}", recording.name);
        assert_eq!(ours.trim(), theirs.trim(), "{}", recording.name);
    }
}
