use ttysieve_relay::Modes;
use ttysieve_relay_laws::check_modes;
use ttysieve_testkit::check_splits;

use crate::support::{raw, recordings, shown};

#[track_caller]
fn check(output: &str, enter: &str, leave: &str) {
    let found = check_splits(raw(output), |chunks| {
        let (mut modes, mut enter, mut leave) = (Modes::new(), Vec::new(), Vec::new());
        chunks.iter().for_each(|chunk| modes.feed(chunk));
        modes.enter(&mut enter);
        modes.leave(&mut leave);
        [shown(&enter), shown(&leave)]
    });
    assert_eq!(found, [enter, leave]);
}

#[test]
fn recordings_agree_with_alacritty_wherever_they_stop() {
    for (_, output) in recordings() {
        for len in [40, 300, 2_001, 9_973] {
            check_modes(&output[..len]);
        }
    }
}

#[test]
fn a_tidy_program_leaves_nothing_to_do() {
    check("␛[?1049h␛[?25l␛[1m␛[0m␛[?25h␛[?1049l␛[>4;2m␛[>4;m", "", "");
    check("␛(0q␛(B␛[4h␛[4l␛[?6h␛[?6l␛=␛>\x0e\x0f␛[5 q␛[ q", "", "");
    check("␛[?1000;1002;1006h␛[?1006;1000;1002l␛]8;;x\x07␛]8;;␛\\", "", "");
    check("␛(0␛[?25l␛[>1u␛c=", "", "");
    check("␛[4h␛[?25l␛[1m␛[2;9r␛=␛[!p", "", "");
    check("[?1049h ␛[?2004$p ␛[?u ␛[?4m ␛[?3h ␛[?2l ␛P␛\\", "", "");
}

#[test]
fn each_screen_has_its_own_keyboard_stack() {
    check("␛[>1u␛[?1049h␛[>3u␛[>5u", "␛[>1u␛[?1049h␛[>3u␛[>5u", "␛[<2u␛[?1049l␛[<1u");
    check("␛[>1u␛[?1049h␛[<u␛[?1049l", "␛[>1u", "␛[<1u");
    check("␛[?1049h␛[>1u␛[?1049l", "␛[?1049h␛[>1u␛[?1049l", "␛[?1049h␛[<1u␛[?1049l");
}

#[test]
fn keyboard_flags_can_be_set_without_a_push() {
    check("␛[=5u␛[=2;2u␛[=4;3u", "␛[=3;1u", "␛[=0;1u");
    check("␛[=1u␛[>2u␛[=8;2u", "␛[=1;1u␛[>10u", "␛[<1u␛[=0;1u");
    check("␛[=1u␛[>2u␛[<u", "␛[=1;1u", "␛[=0;1u");
    check("␛[=1u␛[>2u␛[<2u", "", "");
    check(&"␛[>1u".repeat(40), &"␛[>1u".repeat(32), "␛[<40u");
}

#[test]
fn modes_that_alacritty_lacks_are_followed_too() {
    check("␛[>4;2m␛ G", "␛[>4;2m␛ G", "␛[>4m␛ F");
    check("␛[?7727h␛[?1007l␛[?1034h", "␛[?7727h␛[?1007l␛[?1034h", "␛[?7727l");
    check("␛[?69h␛[5;9s", "␛[?69h␛7␛[5;9s␛8", "␛[?69l");
    check("␛[?47h␛[5;53m␛n", "␛[?47h␛[0;53;5m␛n", "␛[0m\x0f␛[?47l");
    check("␛[?1h␛[?1s␛[?1l␛[?1r", "␛[?1h␛[?1s␛[?1l␛[?1h", "␛[?1l");
    check("␛]8;id=1;https://example.org␛\\", "", "␛]8;;␛\\");
}

#[test]
fn leaving_ends_an_unfinished_sequence() {
    check("␛[?25l␛]0;tit", "␛[?25l", "\x18␛[?25h");
}

#[test]
fn unknown_modes_do_not_crowd_out_known_ones() {
    let mut modes = Modes::new();
    modes.feed(b"\x1b[?2004h\x1b[?1002h\x1b[?1003h");
    (3000..4000).for_each(|number| modes.feed(format!("\x1b[?{number}h").as_bytes()));
    let found = [2004, 1002, 1003, 3000, 3999].map(|number| modes.private_mode(number));
    assert_eq!(found, [Some(true), Some(false), Some(true), None, Some(true)]);
    modes.reset();
    assert_eq!(modes.private_mode(2004), Some(false));
}
