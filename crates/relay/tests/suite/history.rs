use ttysieve_relay::History;
use ttysieve_relay_laws::check_history;
use ttysieve_testkit::check_splits;

use crate::support::{raw, recordings, rows, shown};

#[track_caller]
fn replay(len: usize, output: impl AsRef<[u8]>) -> String {
    check_splits(output, |chunks| {
        let (mut history, mut replay) = (History::new(len), Vec::new());
        chunks.iter().for_each(|chunk| history.feed(chunk));
        history.replay(&mut replay);
        shown(&replay)
    })
}

#[track_caller]
fn check(output: &str, expected: &str) {
    assert_eq!(replay(4096, raw(output)), expected);
}

#[test]
fn recordings_replay_into_the_same_modes() {
    for (_, output) in recordings() {
        for (len, joined) in [(700, 5_003), (4096, 12_345)] {
            check_history(len, &output[..joined], &output[joined..joined + 300]);
        }
    }
}

#[test]
fn no_recorded_query_is_replayed() {
    let queries = rows("terminals/replies.jsonl").into_iter().map(|row| row["query_hex"].clone());
    let all: Vec<u8> = queries.flat_map(|it| hex::decode(it.as_str().unwrap()).unwrap()).collect();
    check_history(100_000, &all, b"");
}

#[test]
fn side_effects_are_left_out() {
    let effects = "\x07|\x05|␛Z|␛[6n|␛[>c|␛[?u|␛[14t|␛[8;50;100t|␛[5i|␛]52;c;eA==\x07|␛]52;c;?␛\\|\
        ␛]5522;type=write␛\\|␛]9;done\x07|␛]99;;done␛\\|␛]777;notify;a;b\x07|␛]4;1;?;2;red\x07|\
        ␛]1337;RequestAttention=yes\x07|␛]1337;File=name=eA==:eA==\x07|␛P@kitty-cmd{}␛\\|␛P+q544e␛\\";
    for effect in effects.split('|') {
        check(&format!("a{effect}b"), "ab");
    }
    check("a␛]1\x140;?\x07b", "ab");
    check("a␛Ptmux;␛␛]52;c;eA==\x07␛\\b", "a␛\x18␛\\b");
}

#[test]
fn what_draws_is_kept() {
    let drawing = "␛]0;title\x07␛]8;;https://example.org/?q␛\\x␛]8;;␛\\␛]133;A\x07␛]11;red\x07\
        ␛P0;1q#0~~␛\\␛]1337;File=inline=1:eA==\x07␛_Ga=T;eA==␛\\␛[22;0t␛[2 q␛[2S␛[>4;2m";
    check(drawing, drawing);
    check("␛_Ga=T,i=7;eA==␛\\␛_Ga=p,i=7␛\\", "␛_Ga=T,i=7,q=2;eA==␛\\␛_Ga=p,i=7,q=2␛\\");
}

#[test]
fn an_image_in_parts_is_kept_whole_or_not_at_all() {
    let image =
        |parts| format!("␛_Ga=T,m=1;AAAA␛\\{}␛_Gm=0;AAAA␛\\", "␛_Gm=1;AAAA␛\\".repeat(parts));
    check(&format!("a{}b", image(3)), &format!("a{}b", image(3)));
    check(&format!("a{}b", image(400)), "ab");
    check("a␛_Ga=T,m=1;AAAA␛\\␛_Gm", "a␛_Ga=T,m=1;AAAA␛\\␛_Gm");
}

#[test]
fn what_is_left_does_not_join_into_something_new() {
    check("␛[␛[c6n", "␛[\x186n");
    check("␛[6\r\n\x07n␛[3\x071m", "\r\n␛[31m");
    assert_eq!(replay(99, b"\xc2\x07\x9b"), "\u{fffd}\x18\u{fffd}");
}

#[test]
fn an_unfinished_end_can_be_continued() {
    check("a␛[?10", "a␛[?10");
    check("a␛]11;?", "a␛]11;?");
    check("a␛]11;?␛", "a␛]11;?␛");
    check_history(4096, b"a\x1b]11;?\x1b", b"\\");
    check("a␛]52;c;c2Vj", "a␛]9999;");
}

#[test]
fn it_keeps_nearly_its_length_and_no_more() {
    for len in [0, 3, 100, 5000, 300_000] {
        let (mut history, mut replay) = (History::new(len), Vec::new());
        history.feed("0123456789".repeat(100_000).as_bytes());
        history.replay(&mut replay);
        assert!((len / 8 * 7..=len).contains(&replay.len()), "{len}: {}", replay.len());
    }
}

#[test]
fn a_huge_string_costs_no_text_and_no_memory() {
    for opener in ["␛]52;c;", "␛]0;", "␛Pq"] {
        let (mut history, mut replay) = (History::new(8192), Vec::new());
        let memory = allocation_counter::measure(|| {
            history.feed(&raw(&format!("before{opener}")));
            (0..500).for_each(|_| history.feed(&[b'A'; 4000]));
            history.feed(b"\x1b\\after");
        });
        history.replay(&mut replay);
        assert_eq!(shown(&replay), "beforeafter");
        assert!(memory.bytes_max < 64 * 1024, "{memory:?}");
    }
}
