use ttysieve_scan::utf8::{Decoder, Step, decode, unfinished_len};

/// The bytes on each side of every bound in UTF-8's table.
const EDGES: [u8; 20] = [
    b'a', 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0,
    0xf1, 0xf4, 0xf5, 0xff,
];

#[test]
fn both_decoders_agree_with_the_standard_library() {
    for number in 0..EDGES.len().pow(4) {
        let bytes = [0, 1, 2, 3].map(|at| EDGES[number / EDGES.len().pow(at) % EDGES.len()]);
        let first = bytes.utf8_chunks().next().unwrap().valid().chars().next();
        assert_eq!(decode(&bytes), first.map(|c| (c, c.len_utf8())));

        let (mut decoder, mut follower, mut text) = (Decoder::new(), Decoder::new(), String::new());
        for byte in bytes {
            let was_inside = !decoder.is_idle();
            let mut step = decoder.push(byte);
            assert_eq!(follower.follow(byte), was_inside && step != Step::Interrupted);
            if step == Step::Interrupted {
                text.push(char::REPLACEMENT_CHARACTER);
                step = decoder.push(byte);
            }
            match step {
                Step::Char(c) => text.push(c),
                Step::Pending => {}
                _ => text.push(char::REPLACEMENT_CHARACTER),
            }
        }
        assert_eq!(unfinished_len(&bytes), decoder.pending().len());
        text.extend((!decoder.is_idle()).then_some(char::REPLACEMENT_CHARACTER));
        assert_eq!(text, String::from_utf8_lossy(&bytes));
    }
}
