use ttysieve_relay::{Answers, Filter, KeyKind, Keys, Kind, Modes, Size};
use ttysieve_reply_filter::{QueryKind, QueryScanner};

use crate::support::{ms, raw, rows, shown};

/// Each query in `output` that has a reply, with that reply.
fn replies(answers: &Answers, mut output: &[u8]) -> Vec<(Kind, Vec<u8>)> {
    let (mut scanner, mut modes, mut all) = (QueryScanner::new(), Modes::new(), Vec::new());
    while let Some(piece) = scanner.next(&mut output, ms(0)) {
        modes.feed(piece.source());
        let (QueryKind::Query(kind), mut reply) = (piece.kind(), Vec::new()) else { continue };
        assert_eq!(answers.answer(kind, piece.source(), &modes, &mut reply), !reply.is_empty());
        all.extend((!reply.is_empty()).then_some((kind, reply)));
    }
    all
}

#[track_caller]
fn check(answers: &Answers, output: &str, expected: &str) {
    let all = replies(answers, &raw(output)).into_iter().flat_map(|(_, reply)| reply);
    assert_eq!(shown(&all.collect::<Vec<u8>>()), expected);
}

#[test]
fn defaults_claim_nothing() {
    let answers = Answers::new();
    check(&answers, "␛[c␛[>c␛[5n␛[6n␛[18t", "␛[?6c␛[>0;0;0c␛[0n␛[1;1R␛[8;24;80t");
    check(&answers, "␛[?2026$p␛[?2048$p␛[?1070$p", "␛[?2026;0$y␛[?2048;0$y␛[?1070;0$y");
    check(&answers, "␛P$qm␛\\␛P+q524742␛\\", "␛P0$r␛\\␛P0+r␛\\");
    check(&answers, "␛]52;c;?\x07␛]11;?\x07␛[14t␛[21t␛[>q␛_Gi=1,a=q;AAAA␛\\␛[?1;1S\x05", "");
}

#[test]
fn reports_follow_the_modes() {
    let answers = Answers::new();
    check(&answers, "␛[?25$p␛[?25l␛[?25$p␛[4h␛[4$p", "␛[?25;1$y␛[?25;2$y␛[4;1$y");
    check(&answers, "␛[>5u␛[?u␛[?1049h␛[?u␛[?1049$p", "␛[?1049;1$y");
    check(&answers, "␛[>4;2m␛[?4m␛[?31337h␛[?31337$p", "␛[?31337;0$y");
    check(
        &answers,
        "␛]11;#08f\x07␛]11;?\x07␛]4;1;red\x07␛]4;1;?\x07",
        "␛]11;rgb:0000/8888/ffff\x07",
    );
}

#[test]
fn each_colour_is_set_by_itself() {
    let (mut answers, all) = (Answers::new(), "␛]10;?;?;?\x07␛]4;1;?;2;?\x07");
    answers.set_background([1; 3]);
    check(&answers, all, "␛]11;rgb:0101/0101/0101\x07");
    answers.set_foreground([2; 3]);
    answers.set_cursor_color([3; 3]);
    answers.set_palette_color(2, [4; 3]);
    let expected = [
        "10;rgb:0202/0202/0202",
        "11;rgb:0101/0101/0101",
        "12;rgb:0303/0303/0303",
        "4;2;rgb:0404/0404/0404",
    ];
    check(&answers, all, &expected.map(|reply| format!("␛]{reply}\x07")).concat());
}

#[test]
fn the_caller_sets_or_overrides_each() {
    let mut answers = Answers::new();
    answers.set_size(Size::new(100, 30));
    answers.set_cell_pixels(8, 16);
    answers.set_cursor(17, 67);
    answers.set_colors([0xff; 3], [1, 2, 3]);
    check(&answers, "␛[?6n␛[18t␛[14t␛[16t", "␛[?17;67R␛[8;30;100t␛[4;480;800t␛[6;16;8t");
    check(&answers, "␛]10;?;?\x07", "␛]10;rgb:ffff/ffff/ffff\x07␛]11;rgb:0101/0202/0303\x07");
    check(&answers, "␛]4;1;?;255;?␛\\", "␛]4;1;rgb:cdcd/0000/0000␛\\␛]4;255;rgb:eeee/eeee/eeee␛\\");
    answers.set_reply(Kind::PrimaryAttributes, Some(b"\x1b[?62;4c"));
    answers.set_reply(Kind::Status, Some(b""));
    check(&answers, "␛[c␛[5n", "␛[?62;4c");
    answers.set_reply(Kind::Status, None);
    check(&answers, "␛[5n", "␛[0n");
}

#[test]
fn each_recorded_query_gets_a_reply_of_its_own_kind_or_none() {
    let mut answers = Answers::new();
    answers.set_cell_pixels(8, 16);
    answers.set_colors([0xff; 3], [0; 3]);
    let mut checked = 0;
    for row in rows("terminals/replies.jsonl") {
        let query = hex::decode(row["query_hex"].as_str().unwrap()).unwrap();
        for (kind, reply) in replies(&answers, &query) {
            let (mut keys, mut rest) = (Keys::new(), &reply[..]);
            while let Some(piece) = keys.next(&mut rest, ms(0)) {
                assert_eq!(piece.kind(), KeyKind::Other(kind), "{}", shown(&reply));
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}
