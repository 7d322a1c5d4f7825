use proptest::collection::vec;
use proptest::prelude::*;
use ttysieve_relay_laws::{
    check_mode_splits, fuzz_history, fuzz_hub, fuzz_hub_with_noise, fuzz_keys, fuzz_modes,
    fuzz_sharing,
};
use ttysieve_testkit::strategy::{seeded, soup};

#[rustfmt::skip]
const OUTPUT: &[&[u8]] = &[
    b"\x1b", b"\x1b[", b"\x1b[?", b"\x1b]", b"\x1bP", b"\x1b_G", b"\x1b\\", b"\x07", b"\x05", b"\x18",
    b"6", b"n", b"c", b"1049", b"1000", b"h", b"l", b"s", b"r", b"m", b"u", b">", b";", b"?", b"$p",
    b"52;c;", b"11;", b"0;", b"8;;", b"q", b"i=1", b"\r\n", b"\x0e", b"\xe6\xb8", b"\xaf", b"text",
    b"\x1b]52;c;", b"\x1b]5522;type=read", b"\x1b[?2026h", b"\x1b[6n", b"\x1b[?1004;2048h", b"\x1b]4;1;?\x07",
];

#[rustfmt::skip]
const INPUT: &[&[u8]] = &[
    b"\x1b", b"\x1b[", b"\x1bO", b"\x02", b"d", b"\x02d", b"\x1b[98;5u", b"\x1b[98;5:3u", b"\x1b[57442u",
    b"1;5", b"A", b"~", b"$", b"\x1b[200~", b"\x1b[201~", b"\x1b[?62c", b"\x1b[5;5R", b"\x1b]11;rgb:",
    b"\x07", b"\x1b[I", b"\x1b[<0;1;1M", b"\xe6\xb8", b"\xaf", b"\x1b[48;9;9;0;0t",
];

#[rustfmt::skip]
const LOOKS: &[&[u8]] = &[
    b"\x1b[", b"m\x1b[", b"m\x1b[", b"m\x1b[1;3", b"m\x1b[38;5;", b"m\x1b[48;2;1;2;", b"38;2;", b";", b":",
    b"0", b"1", b"2", b"4", b"7", b"9", b"22", b"300", b"m", b"m\x1b(0", b"m\x1b(B", b"m\x1b)0",
    b"\x1b G", b"m\x1b[?25l", b"m\x1b7", b"m\x1b8", b"m\x1b[?1049h", b"m\x1b[?1049l", b"m\x1b]0;",
    b"\x1b(%5", b"\x07", b"m\x1b[!p", b"m\x1b[2r", b"\x1b L", b"\x0e", b"\x0f", b";;;;;;;;;;;;;;;", b"m\x1b[1;31;4;42;9m\x1b[4:3m\x1b[53m",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn modes(choices in vec(any::<u8>(), 0..40), output in soup(OUTPUT, 40)) {
        fuzz_modes(&choices);
        fuzz_modes(&output.0);
    }

    #[test]
    fn pen_and_character_sets(output in soup(LOOKS, 120)) {
        check_mode_splits(&output.0);
    }

    #[test]
    fn history(choices in vec(any::<u8>(), 0..80), output in soup(OUTPUT, 40), len: u8) {
        fuzz_history(&choices);
        fuzz_history(&[&[len], &output.0[..]].concat());
    }

    #[test]
    fn keys(input in soup(INPUT, 30)) {
        fuzz_keys(&input.0);
    }

    #[test]
    fn hub(script in vec(any::<u8>(), 0..600)) {
        fuzz_hub(&script);
    }

    #[test]
    fn sharing(script in vec(any::<u8>(), 0..400)) {
        fuzz_sharing(&script);
    }

    #[test]
    fn hub_with_noise(parts in vec(prop_oneof![soup(OUTPUT, 12), soup(INPUT, 12)], 0..30)) {
        fuzz_hub_with_noise(&parts.into_iter().flat_map(|part| part.0).collect::<Vec<u8>>());
    }
}
