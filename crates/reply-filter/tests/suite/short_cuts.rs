//! The paths that read a block at a time, against the one that reads bytes.

use ttysieve_reply_filter::ReplyFilter;
use ttysieve_testkit::{Chunking, Driver};

/// Whole and after another report, `body` meets the short cuts. Byte by byte it cannot.
#[track_caller]
fn assert_paths_agree(body: &[u8]) {
    let stream = [b"\x1b[9;9R\x1b[", body, &[b'.'; 80]].concat();
    let run = |len| Driver::new(ReplyFilter::new()).play(&stream, &Chunking::new([len])).finish();
    assert_eq!(run(usize::MAX), run(1));
}

#[test]
fn any_byte_at_any_place_in_a_reply() {
    for reply in [
        "1;2R",
        "1;16R",
        "170;670R",
        "?6c",
        "?62;c",
        "?64;1;2;6;9;15c",
        "200~",
        "M !!",
        "<0;10;5M",
        "A",
    ] {
        for (at, byte) in (0..reply.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte)))
        {
            let mut body = reply.as_bytes().to_vec();
            body[at] = byte;
            assert_paths_agree(&body);
        }
    }
}

#[test]
fn any_short_parameters_before_the_commonest_final_bytes() {
    for len in 0..=5 {
        for choice in 0..1_usize << (2 * len) {
            let parameters: Vec<u8> = (0..len).map(|at| b"1;:?"[choice >> (2 * at) & 3]).collect();
            for last in *b"RcMm" {
                assert_paths_agree(&[&parameters[..], &[last]].concat());
            }
        }
    }
}

#[test]
fn any_final_byte_after_parameters_of_any_length() {
    for parameters in [
        "3;1;1;128;128;1;0;0",
        "48;50;200;1000;2000",
        "0;1;38:2::10:20:30",
        "?64;1;2;6;9;15;16;17;18;21;22;28;32;42;52;123;456;789",
        ">1;22;333;4444;55555;666666;7777777",
    ] {
        for (len, last) in
            (0..=parameters.len()).flat_map(|len| (b'@'..=b'~').map(move |last| (len, last)))
        {
            assert_paths_agree(&[&parameters.as_bytes()[..len], &[last]].concat());
        }
    }
}
