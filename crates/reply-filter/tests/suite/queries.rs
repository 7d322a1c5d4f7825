//! Made-up program output, at every split.

use std::time::Duration;

use ttysieve_reply_filter::{Filter, Kind, MAX_QUERY_LEN, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_testkit::{Chunking, Driver, Legible, check_laws};

use crate::catalogue::{EXAMPLES, bytes};
use crate::support::{labels_by, ms, show};
use ttysieve_reply_filter_laws::check_queries;

#[track_caller]
fn assert_output(input: &str, output: &str) {
    assert_eq!(
        Legible(check_laws(bytes(input), QueryScanner::new).output()),
        Legible(bytes(output))
    );
}

#[test]
fn queries_go_and_all_else_stays() {
    assert_output("a^[1m^[6nb\x05^]11;?\x07^[c^[0m\r\n", "a^[1mb^[0m\r\n");
}

#[test]
fn what_only_sets_is_kept() {
    for kept in [
        "^]4;1;red;2;blue\x07",
        "^]10;white;black\x07",
        "^]52;c;aGk=\x07",
        "^]0;what?\x07",
        r"^]21;foreground=white;cursor^\",
        r"^_Ga=T;AAAA^\",
        r"^_Ga=T,i=0;AAAA^\",
        r"^_Ga=T,i=1,q=2;AAAA^\",
        r"^_Ga=d,d=i,i=1^\",
        r"^]99;i=1;p=?^\",
        r"^Pq#0~^\",
        "^[?1004h",
        "^[?2;3;100;100S",
        "^[8;24;80t",
        "^[22;0t",
        "^[>4;2m",
        "^[>1u",
        "^[u",
        "^[2 q",
        "^[!p",
        "^[?6c",
        "^[3S",
        // BEL does not end a DCS.
        "^P$qm\x07",
    ] {
        assert_output(kept, kept);
    }
}

#[test]
fn what_sets_and_asks_only_sets() {
    for (both, setting) in [
        ("^]4;1;?;2;red\x07", "^]4;2;red\x07"),
        (r"^]4;1;#fff;2;?;3;rgb:0/0/0;4;?^\", r"^]4;1;#fff;3;rgb:0/0/0^\"),
        ("^]5;0;red;1;?\u{9c}", "^]5;0;red\u{9c}"),
        ("^]10;?;black\x07", "^]11;black\x07"),
        ("^]10;white;?\x07", "^]10;white\x07"),
        ("^]10;white;?;red\x07", "^]10;white;;red\x07"),
        ("^]19;?;red\x07", ""),
        (r"^]21;foreground=white;foreground=?;cursor^\", r"^]21;foreground=white;cursor^\"),
        (r"^]666;vte.cwd?;vte.shell.precmd!^\", r"^]666;vte.shell.precmd!^\"),
        (r"^_Ga=T,i=1;AAAA^\", r"^_Ga=T,i=1,q=2;AAAA^\"),
        (r"^_Ga=p,q=1,I=7^\", r"^_Ga=p,q=1,I=7,q=2^\"),
    ] {
        assert_output(&format!("a{both}b"), &format!("a{setting}b"));
        check_queries(&bytes(both), &Chunking::new([1]), &Chunking::new([1000]));
    }
    let mixed = bytes("^]4;1;?;2;what?;3;?\x07");
    assert_eq!(QueryKind::of(&mixed).reply_count(&mixed), 2);
}

#[test]
fn a_query_after_a_link_that_lost_its_end_still_ends_it() {
    for gap in 0..70 {
        let links = format!(r"{}^]8;;a^\a^]8;;^\^]8;;b{}", ".".repeat(gap), "\x05".repeat(gap % 2));
        let seen = Driver::new(QueryScanner::new()).feed(bytes(&format!("{links}^[6nc"))).finish();
        assert_eq!(Legible(seen.output()), Legible(bytes(&format!("{links}\x18c"))));
    }
}

#[test]
fn removing_a_query_joins_nothing_around_it() {
    assert_output("^[^[6n6n", "^[\x186n");
    assert_output("^^[cZ", "^\x18Z");
    assert_output("^(^[6n^[6nB", "^(\x18B");
    assert_output("^]11;?^[6n\x07", "^]11;?\x18\x07");
    assert_output("^]0;title^[6ntext", "^]0;title\x18text");
    assert_output(r"^Ptmux;^^[c^\", "^Ptmux;^\x18^\\");
    assert_output("^[6\x05n", "^[6\x05n");
    assert_eq!(check_laws(b"\xc2\x1b[c\x9b6n", QueryScanner::new).output(), b"\xc2\x18\x9b6n");
}

#[test]
fn a_query_leaves_tmuxs_wrapper_whatever_ends_it() {
    let wrap = |inner: &str| format!(r"^Ptmux;{}^\", inner.replace('^', "^^"));
    for query in ["^[c", "^]11;?\x07", r"^]11;?^\", "^]11;?\u{9c}", r"^P+q544e^\", r"^_Ga=q;AA^\"] {
        assert_output(&format!("a{}b", wrap(query)), "a^Ptmux;^\x18^\\b");
        assert_output(&wrap(&wrap(query)), "^Ptmux;^^Ptmux;^^^\x18^^\\^\\");
        assert_output(&wrap(&format!("{query}^[1m{query}")), "^Ptmux;^\x18^^[1m^\x18^\\");
    }
    assert_output(&wrap("\x05"), "");
    // One terminator serves both, and the wrapper still needs it.
    assert_output(r"^Ptmux;^^]11;?^\text", "^Ptmux;^\x18^\\text");
    assert_output(&wrap(r"^_Ga=T,i=1;AAAA^\"), &wrap(r"^_Ga=T,i=1,q=2;AAAA^\"));
    assert_output(&wrap(r"^]4;1;?;2;red^\"), &wrap(r"^]4;2;red^\"));
}

#[test]
fn every_query_is_found_at_every_place_in_a_block() {
    let queries = EXAMPLES.iter().map(|example| example.1).filter(|query| !query.is_empty());
    for (query, gap) in
        queries.chain(["\x05"]).flat_map(|query| (0..70).map(move |gap| (query, gap)))
    {
        let (before, after) = (format!("^[?25l^[1m{}", ".".repeat(gap)), "^[m.".repeat(20));
        let seen = Driver::new(QueryScanner::new())
            .feed(bytes(&format!("{before}{query}{after}")))
            .finish();
        assert_eq!(Legible(seen.output()), Legible(bytes(&format!("{before}{after}"))));
    }
}

#[test]
fn a_query_for_the_whole_palette_fits() {
    let pairs: String = (0..256).map(|n| format!(";{n};?")).collect();
    let transcript = Driver::new(QueryScanner::new()).feed(format!("\x1b]4{pairs}\x07")).finish();
    assert_eq!(transcript.kinds(), [QueryKind::Query(Kind::PaletteColor)]);
}

#[test]
fn a_query_longer_than_the_cap_passes() {
    for len in MAX_QUERY_LEN - 1..=MAX_QUERY_LEN + 2 {
        for end in ["\\", "[6n"] {
            let input = format!("\x1bP+q{}\x1b{end}", "4".repeat(len - 6));
            let first = Driver::new(QueryScanner::new()).feed(&input).finish().kinds()[0];
            assert_eq!(first != QueryKind::Passed, end == "\\" && len <= MAX_QUERY_LEN, "{len}");
            check_queries(input.as_bytes(), &Chunking::new([1]), &Chunking::new([1000]));
        }
    }
}

#[test]
fn the_start_of_a_query_passes_at_its_deadline() {
    for (scanner, wait) in
        [(QueryScanner::new(), 1000), (QueryScanner::new().with_deadline(ms(20)), 20)]
    {
        let mut driver = Driver::new(scanner);
        assert_eq!(driver.wait(ms(5)).feed("a\x1b[6").wait(ms(wait - 1)).held(), 3);
        assert_eq!(driver.wait(ms(1)).held(), 0);
        assert_eq!(show(&driver.feed("n").finish()), "passed(a^[6n)");
    }
}

#[test]
fn reset_forgets_held_bytes_and_an_unfinished_sequence() {
    let mut driver = Driver::new(QueryScanner::new());
    assert_eq!(driver.feed("\x1b]0;\x1b[6").reset().feed("n\x1b[c").finish().output(), b"\x1b]0;n");
}

#[test]
fn a_colour_query_opens_one_query_for_each_colour() {
    let (mut scanner, mut filter) = (QueryScanner::new(), ReplyFilter::new());
    for chunk in b"?\x1b]10;?;?\x07\x1b[?u".chunks(1) {
        scanner.watch(chunk, Duration::ZERO, &mut filter);
    }
    assert_eq!(filter.deadline(), None);
    assert_eq!(
        labels_by(&filter, bytes("^[200~^]10;#0\x07^[?0u^]11;#1\x07^]12;#2\x07^[?0u")),
        r"paste_start(^[200~) dynamic_color(^]10;#0\x07) kitty_keyboard(^[?0u) dynamic_color(^]11;#1\x07) pasted(^]12;#2\x07^[?0u)"
    );
}
