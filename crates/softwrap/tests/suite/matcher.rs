//! The matcher, by example.

use ttysieve_softwrap::{Joiner, Match, Matcher, Position, Unwrapper};

use crate::{join, trimmed_rows};
use ttysieve_softwrap_laws::feed;

fn search(joiner: Joiner, rows: &str, mut matcher: Matcher) -> Option<Match> {
    join(joiner, trimmed_rows(rows)).iter().find_map(|line| matcher.push(line.as_line()))
}

fn start(found: Option<Match>) -> Option<(usize, usize)> {
    found.map(|found| (found.start().row, found.start().col))
}

/// Where `text` is found, on which a literal and a regex must agree.
#[track_caller]
fn find(cols: u16, rows: &str, text: &str, loose: bool) -> Option<(usize, usize)> {
    let [literal, regex] =
        [Matcher::literal(text), Matcher::regex(&text.replace('$', "\\$")).unwrap()]
            .map(|matcher| start(search(Joiner::new(cols), rows, matcher.with_loose(loose))));
    assert_eq!(literal, regex, "{text:?} in {rows:?}");
    literal
}

fn regex(pattern: &str) -> Matcher {
    Matcher::regex(pattern).unwrap()
}

#[test]
fn a_match_straddles_wraps() {
    let found =
        search(Joiner::new(12), "$\nstatus: push| refused.", Matcher::literal("push refused"))
            .unwrap();
    assert_eq!((found.line(), found.range()), ("status: push refused.", 8..20));
    assert_eq!(
        (found.start(), found.end()),
        (Position { row: 1, col: 8 }, Position { row: 2, col: 8 })
    );
    let hash = "id 0123456789abc|def0123456789abc|def";
    assert_eq!(start(search(Joiner::new(16), hash, regex("^id [0-9a-f]{32}$"))), Some((0, 0)));
}

#[test]
fn real_lines_are_never_joined() {
    for text in ["abcdefg", "abcde fg", "abcde\nfg"] {
        assert_eq!(find(5, "abcde\nfg", text, false), None);
    }
    assert_eq!(start(search(Joiner::new(5), "abcde\nfg", regex(r"e\s*f"))), None);
}

#[test]
fn only_an_ambiguous_seam_has_an_optional_space() {
    for (text, expected) in
        [("d港", Some((0, 3))), ("d 港", Some((0, 3))), ("d  港", None), (" 港", Some((1, 0)))]
    {
        let at = find(5, "abcd|港", text, false);
        assert_eq!(at, expected, "{text:?}");
    }
    assert_eq!(find(5, "abcd|港", " ", false), Some((1, 0)));
    assert_eq!(find(5, "abc|港", "c港", false), None);
    assert_eq!(find(5, "abc|港", "c  港", false), Some((0, 2)));
    assert_eq!(find(5, "abcd|e", "de", false), None);
    assert_eq!(find(5, "abcde|f", "e f", false), None);
    assert_eq!(find(3, "一|二|三|四|五|六|七|八|九", "三 四五 六 七八 九", false), Some((2, 0)));
}

#[test]
fn the_first_match_wins_even_if_it_needs_the_space() {
    assert_eq!(find(5, "abcd|港 d|港d 港", "d 港", false), Some((0, 3)));
}

#[test]
fn a_row_of_disputed_width_does_not_hide_a_match() {
    // tmux gives the mechanic two cells, and the joiner four.
    assert_eq!(find(6, "👩\u{200d}🔧 is|here", "is here", false), Some((0, 5)));
    // tmux gives the warning sign two, and the joiner one.
    assert_eq!(find(6, "⚠\u{fe0f} moo|red", "moored", false), Some((0, 2)));
}

#[test]
fn a_loose_match_crosses_a_programs_own_breaks() {
    let rows = "x\nno tools are\n\n   ready yet\nhttps://exa\nmple.com";
    assert_eq!(find(20, rows, "are ready", false), None);
    assert_eq!(find(20, rows, "are ready", true), Some((1, 9)));
    assert_eq!(find(20, rows, "are ready yet https://example.com", true), Some((1, 9)));
    assert_eq!(find(20, rows, "toolsare", true), None);
    assert_eq!(find(8, "are|ready", "are ready", true), Some((0, 0)));

    let found =
        search(Joiner::new(20), rows, Matcher::literal("are \n ready").with_loose(true)).unwrap();
    assert_eq!(
        (found.line(), found.range(), found.end()),
        ("no tools are", 9..12, Position { row: 3, col: 8 })
    );
}

#[test]
fn a_loose_match_is_reported_once() {
    for mut matcher in
        [Matcher::literal("a b"), regex("a b")].map(|matcher| matcher.with_loose(true))
    {
        let lines = join(Joiner::new(9), trimmed_rows("a\nb\n\nc\na\nb"));
        let found: Vec<_> = lines.iter().map(|line| start(matcher.push(line.as_line()))).collect();
        assert_eq!(found, [None, Some((0, 0)), None, None, None, Some((4, 0))]);
        matcher.push(lines[0].as_line());
        assert!(matcher.find(lines[1].as_line()).is_some());
        matcher.reset();
        assert!(matcher.find(lines[1].as_line()).is_none());
    }
}

#[test]
fn a_loose_regex_does_not_take_the_middle_of_a_line_for_its_start() {
    let rows = format!("b{}\nc", "a".repeat(600));
    let find = |pattern| search(Joiner::new(700), &rows, regex(pattern).with_loose(true));
    assert!(find("^a+ c").is_none() && find("a{500} c").is_some());
}

#[test]
fn a_match_straddles_a_break_at_the_cap() {
    for matcher in [Matcher::literal("cdefghijk"), regex("c.*k")] {
        let joiner = Joiner::new(5).with_line_cap(4);
        assert_eq!(start(search(joiner.clone(), "abcde|fghij|kl", matcher.clone())), Some((0, 2)));
        assert_eq!(start(search(joiner, "abcde|fghij\nkl", matcher)), None);
    }
}

#[test]
fn a_prompt_is_found_with_its_trimmed_space() {
    assert_eq!(find(9, "hi\nann$", "$ ", false), Some((1, 3)));
    assert_eq!(find(9, "hi\nann$x", "$ ", false), None);
    assert_eq!(find(9, "your\nname:", "your name: ", true), Some((0, 0)));
    assert_eq!(find(9, "\n\n", " ", false), None);
    assert_eq!(start(search(Joiner::new(9), "ready", regex("ready."))), None);
}

#[test]
fn the_byte_filters_unfinished_line_is_searched() {
    let mut filter = Unwrapper::new(6);
    feed(&mut filter, b"one\r\nPass\x1b[1mword: ", &mut Vec::new());
    let prompt = filter.unfinished().next().unwrap();
    for matcher in [Matcher::literal("word: "), regex(r"word:\s$"), regex("word:$")] {
        assert_eq!(start(matcher.find(prompt)), Some((1, 4)));
    }
    assert!(Matcher::literal("word:  ").find(prompt).is_none());
}

#[test]
fn a_bad_regex_says_what_is_wrong() {
    assert!(Matcher::regex("(tide").unwrap_err().to_string().contains("unclosed group"));
}

#[test]
fn text_that_looks_the_same_matches() {
    for (row, text) in [
        ("❯\u{a0}run it", "❯ run it"),
        ("❯ run it", "❯\u{a0}run it"),
        ("10:30\u{202f}PM", "10:30 PM"),
        ("cafe\u{301}!", "café!"),
        ("café!", "cafe\u{301}!"),
        ("e\u{302}\u{323}", "ệ"),
        ("\u{1112}\u{1161}\u{11ab}", "한"),
        ("か\u{3099}", "が"),
        ("⚠\u{fe0f} low", "⚠ low"),
        ("⚠ low", "⚠\u{fe0f} low"),
        ("a\u{200b}b\u{2011}c\u{200e}", "ab-c"),
    ] {
        for loose in [false, true] {
            assert_eq!(find(20, &format!("e\u{301}\u{a0}{row} x"), text, loose), Some((0, 2)));
        }
        let found = search(Joiner::new(20), &format!("{row} x"), Matcher::literal(text)).unwrap();
        assert_eq!((found.text(), found.after()), (row, " x"));
    }
    assert_eq!(find(9, "café", "cafe", false), None);
    assert_eq!(find(5, "e\u{301}cafe\u{301}|\u{a0}noir", "café noir", false), Some((0, 1)));
    assert_eq!(find(9, "cafe\u{301}\n  noir", "café noir", true), Some((0, 0)));
    assert_eq!(find(9, "❯\u{a0}", "❯ ", false), Some((0, 0)));
    assert!(search(Joiner::new(9), "a\u{a0}b", regex(r"a\xa0b")).is_some());
    assert_eq!(find(9, "ab", "\u{200b}", false), None);
    for (row, pattern, is_found) in [
        ("❯\u{a0}", "^❯ $", true),
        ("⚠ 3", "⚠\u{fe0f} \\d", true),
        ("ab", "⚠\u{fe0f}?", false),
        ("ab", "e\u{301}*", false),
        ("m", "[a\u{2011}z]", false),
    ] {
        assert_eq!(search(Joiner::new(9), row, regex(pattern)).is_some(), is_found, "{pattern}");
    }
}

#[test]
fn the_first_match_of_several_patterns_wins() {
    let matcher = Matcher::literal("fail").or(regex(r"\d+ ok")).or(Matcher::literal("12"));
    for (rows, expected) in
        [("x\n12 ok, fail", (1, "12 ok")), ("fail 3 ok", (0, "fail")), ("12\nfail", (2, "12"))]
    {
        let found = search(Joiner::new(20), rows, matcher.clone()).unwrap();
        assert_eq!((found.pattern(), found.text()), expected);
    }
}

#[test]
fn a_match_has_its_whole_text() {
    for (pattern, text) in [
        ("key-[a-z0-9]+-END", "key-abc123-END"),
        ("END.*safe", "END then keep it safe"),
        ("safe: ", "safe: "),
    ] {
        let rows = "a key-abc\n  123-END then\nkeep it safe:";
        let found = search(Joiner::new(20), rows, regex(pattern).with_loose(true)).unwrap();
        assert_eq!(found.text(), text);
    }
}

#[test]
fn every_match_of_a_line_is_given_once() {
    let lines = join(Joiner::new(5), trimmed_rows("aaa a|a $"));
    for loose in [false, true] {
        for matcher in [Matcher::literal("aa").or(Matcher::literal("$ ")), regex(r"aa|\$ ")] {
            let all = matcher.with_loose(loose).push_all(lines[0].as_line());
            let all: Vec<_> = all.iter().map(|found| (found.range().start, found.text())).collect();
            assert_eq!(all, [(0, "aa"), (4, "aa"), (7, "$ ")]);
        }
    }
}
