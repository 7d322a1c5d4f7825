//! The width rules, against what real tmux servers answered.

use std::time::Duration;

use ttysieve_softwrap::{Filter, Joiner, Matcher, Row, SeamKind, Unwrapper, WidthRule, Wrap};
use ttysieve_softwrap_laws as laws;

use crate::{join, pieces, records, texts};

/// The columns that `text` fills by the joiner, which the byte filter must share.
fn width(filter: &mut Unwrapper, rule: WidthRule, text: &str) -> usize {
    let row = format!("{text}|");
    let lines = join(Joiner::new(40).with_width_rule(rule), [Row::exact(&row, Wrap::Ends)]);
    let width = lines[0].as_line().position(text.len()).col;
    let mut line = Vec::new();
    let stream = format!("{text}|||||\x1b[{}G!\r\n", width + 2);
    filter.filter_into(stream.as_bytes(), Duration::ZERO, &mut line);
    assert_eq!(String::from_utf8(line).unwrap(), format!("{text}|!|||\n"), "by {rule}");
    width
}

#[test]
fn the_tmux_rules_give_the_widths_that_tmux_gave() {
    let mut compared = 0;
    for record in records("screens/tmux-widths.jsonl") {
        let rule = WidthRule::of_tmux(record["version"].as_str().unwrap());
        let mut filter = Unwrapper::new(40).with_width_rule(rule);
        let number = |value: &serde_json::Value| value.as_u64().unwrap() as u32;
        for run in record["code_points"].as_array().unwrap() {
            let (first, last) = (number(&run[0]), number(&run[1]));
            // The long runs are ideographs and syllables, of which the ends will do.
            for code in (first..=last).filter(|code| code - first < 200 || last - code < 200) {
                let text = format!("a{}", char::from_u32(code).unwrap());
                assert_eq!(
                    width(&mut filter, rule, &text) - 1,
                    number(&run[2]) as usize,
                    "{code:x}"
                );
                compared += 1;
            }
        }
        for (text, cells) in record["sequences"].as_object().unwrap() {
            assert_eq!(
                width(&mut filter, rule, text),
                number(cells) as usize,
                "{text:?} by {rule}"
            );
        }
    }
    assert!(compared > 50_000, "{compared}");
}

/// The byte filter measures common scripts in bulk, by their first bytes.
#[test]
fn the_byte_filter_and_the_joiner_agree_on_every_common_character() {
    for &rule in WidthRule::ALL {
        let mut filter = Unwrapper::new(40).with_width_rule(rule);
        let common = ('\u{a0}'..'\u{500}').chain('\u{2400}'..'\u{3200}');
        for c in common.chain(('\u{3200}'..'\u{d7a4}').step_by(31)) {
            // By the grapheme rule, some marks make a cluster wider than a cell can be.
            if rule != WidthRule::Grapheme || !('\u{302e}'..='\u{3030}').contains(&c) {
                width(&mut filter, rule, &format!("a{c}"));
            }
        }
    }
}

#[test]
fn a_move_to_a_column_lands_after_an_emoji_by_the_rule() {
    for (emoji, rule, expected) in [
        ("⚠\u{fe0f}", WidthRule::Tmux, "build 99%"),
        ("⚠\u{fe0f}", WidthRule::Grapheme, "build 99%"),
        ("⚠\u{fe0f}", WidthRule::OldTmux, "build 199%"),
        ("⚠\u{fe0f}", WidthRule::CodePoint, "build 199%"),
        ("⌚\u{fe0e}", WidthRule::Grapheme, "build 199%"),
        ("👩\u{200d}💻", WidthRule::Tmux, "build 99%"),
        ("👩\u{200d}💻", WidthRule::OldTmux, "build 99%"),
        ("👩\u{200d}💻", WidthRule::Grapheme, "build 99%"),
        ("👩\u{200d}💻", WidthRule::CodePoint, "buil99%0%"),
    ] {
        let filter = Unwrapper::new(40).with_width_rule(rule);
        let seen = pieces(&filter, format!("{emoji} build 10%\x1b[10G99%\r\n"));
        assert_eq!(laws::texts(&seen), [format!("{emoji} {expected}")], "by {rule}");
    }
}

#[test]
fn an_emoji_in_the_last_column_stays_in_its_row() {
    let seen = pieces(&Unwrapper::new(4).with_width_rule(WidthRule::Tmux), "abc⚠\u{fe0f}d\rx");
    assert_eq!(laws::texts(&seen), ["abc⚠\u{fe0f}x"]);
}

#[test]
fn a_row_that_tmux_finds_full_is_not_padded_unless_another_rule_is_chosen() {
    for row in ["abকা", "ab\u{ad}c", "கா\u{ad}c"] {
        let rows = [Row::trimmed(row, Wrap::Continues), Row::trimmed("xy", Wrap::Ends)];
        let whole = format!("{row}xy");
        for joiner in [Joiner::new(4), Joiner::new(4).with_width_rule(WidthRule::Tmux)] {
            assert_eq!(texts(&join(joiner, rows)), [&whole]);
        }
        let padded = join(Joiner::new(4).with_width_rule(WidthRule::CodePoint), rows);
        let line = padded[0].as_line();
        assert!(line.text().contains(" xy") && line.seams()[0].kind() == SeamKind::Ambiguous);
        assert!(Matcher::literal(&whole).find(line).is_some());
    }
}

#[test]
fn a_version_of_tmux_gives_its_rule() {
    for version in ["3.3a", "tmux 2.9", "3.3"] {
        assert_eq!(WidthRule::of_tmux(version), WidthRule::OldTmux);
    }
    for version in ["3.4", "tmux 3.6a\n", "next-3.7", "3.10", "master", "openbsd-7.4"] {
        assert_eq!(WidthRule::of_tmux(version), WidthRule::Tmux);
    }
}
