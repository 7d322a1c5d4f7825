use ttysieve_scan::{Csi, osc_len, style_len_after_esc};
use ttysieve_scan_laws::{Seen, check_against_vte, check_splits, read};

const WHOLE: &str = "\x1b[m|\x1b[38;2;10;200;30m|\x1b[4:3m|\x1b[12;40H|\x1b[?25l|\x1b[?1049h|\x1b(B|\
    \x1b[>4;2m|\x1b[6n|\x1b[?7$p|\x1b[2 q|\x1b7|\x1bM|\x1b]0;title\x07|\x1bP+q54\x1b\\|text|é港|\r\n| |12";
const PARTS: &str = "\x1b|\x1b[|\x1b[?|\x1b]|\x1bk|\x1b_|\x1b(|[|;|:|?|$|0|000000|99999999|m|n|h|\
    \x05|\x07|\x18|\x1a|\x7f|\n|;;;;;;;;;;;;;;;|123456;123456;123456;123456;123456;123456;123456;123456;";

fn streams() -> impl Iterator<Item = (Vec<u8>, usize)> {
    let [whole, parts] = [WHOLE, PARTS].map(|list| Vec::from_iter(list.split('|')));
    (0..1500).map(move |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (damage, mut stream) = (rng.choice([0, 5, 50, 100]).unwrap(), Vec::new());
        for _ in 0..rng.usize(..60) {
            let list = if rng.u8(..100) < damage { &parts } else { &whole };
            let part = rng.choice(list).unwrap();
            let is_long = part.len() <= 4 && rng.u8(..20) == 0;
            stream.extend(part.repeat(if is_long { rng.usize(..200) } else { 1 }).bytes());
        }
        let len = rng.choice([3, 40, 64, 65, 66, 130, 4096]).unwrap();
        (stream, len)
    })
}

#[test]
fn any_split_gives_the_same_tokens() {
    streams().for_each(|(stream, len)| check_splits(&stream, len));
}

#[test]
fn vte_finds_the_same_sequences() {
    streams().for_each(|(stream, _)| check_against_vte(&stream));
}

#[test]
fn short_numbers_are_those_of_a_full_parse() {
    for (len, choice) in (0..8).flat_map(|len| (0..5_usize.pow(len)).map(move |at| (len, at))) {
        let body: Vec<u8> = (0..len).map(|at| b"07;:?"[choice / 5_usize.pow(at) % 5]).collect();
        let bytes = [&body[..], b"H1;2;3;4"].concat();
        let mut numbers = body.split(|&byte| byte == b';');
        let is_short = numbers.clone().count() <= 2
            && numbers.all(|digits| digits.len() <= 3 && digits.iter().all(u8::is_ascii_digit));
        let params = Csi { body: &body, final_byte: b'H' }.parse().filter(|_| is_short);
        let expected = params.map(|params| [params.get(0), params.get(1)]);
        assert_eq!(Csi::short_numbers(bytes.first_chunk().unwrap(), body.len()), expected);
    }
}

#[test]
fn a_title_cannot_swallow_the_next_line() {
    for end in ["\x07", "\x1b\\", "\r\n", "\n"] {
        let stream = format!("\x1bktitle{end}x");
        let seen = read(stream.as_bytes(), 64);
        let text = seen.into_iter().filter(|(seen, _)| matches!(seen, Seen::Text(_)));
        assert_eq!(Vec::from_iter(text), [(Seen::Text(b'x'), stream.len())], "{end:?}");
    }
}

#[test]
fn a_sequence_is_read_where_it_lies() {
    let csi = Csi::at_start(b"\x1b[?1;2:3;;70000$pmore").unwrap();
    let params = csi.parse().unwrap();
    assert_eq!((params.marker, params.intermediate, csi.final_byte), (b'?', b'$', b'p'));
    assert_eq!([0, 1, 2, 3, 4].map(|index| params.get(index)), [1, 2, 0, u16::MAX, 0]);
    assert_eq!(Csi::at_start(b"\x1b[1\nm"), None);
    let lens = ["[1;4:3mx", "[m", "[>4m", "[1", "[K"].map(str::as_bytes);
    assert_eq!(lens.map(style_len_after_esc), [Some(7), Some(2), None, None, None]);
    let strings =
        ["\x1b]0;é\x07x", "\x1b]8;;\x1b\\", "\x1b]0\x1b[m", "\x1b]0\n\x07", "\x1b]0", "\x1bP\x07"];
    assert_eq!(
        strings.map(|text| osc_len(text.as_bytes())),
        [Some(7), Some(7), None, None, None, None]
    );
}
