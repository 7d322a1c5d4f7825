//! A late viewer sees what an early one sees.

use proptest::collection::vec;
use proptest::prelude::*;
use ttysieve_recordings::Recording;
use ttysieve_screen::Size;
use ttysieve_screen_laws::{Session, Step, check_restoring, fuzz_screen};
use ttysieve_testkit::strategy::seeded;

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn holds_on_made_up_sessions(data in vec(any::<u8>(), 0..120)) {
        fuzz_screen(&data);
    }
}

#[test]
fn holds_on_recordings() {
    for recording in Recording::all() {
        let size = Size::new(recording.cols, recording.rows).unwrap();
        let bytes = &recording.bytes[..recording.bytes.len().min(60_000)];
        for cut in [bytes.len() / 3, bytes.len() * 5 / 7] {
            let [before, after] =
                [&bytes[..cut], &bytes[cut..]].map(|it| vec![Step::Output(it.into())]);
            check_restoring(&Session { size, depth: 20, before, after });
        }
    }
}
