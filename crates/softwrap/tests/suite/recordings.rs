//! Both joiners on what real programs and emulators produced.

use serde_json::Value;
use ttysieve_softwrap::{Kind, Matcher, Snapshot, Unwrapper, WidthRule};
use ttysieve_testkit::Chunking;

use crate::{fixture, pieces, records, texts};
use ttysieve_softwrap_laws as laws;

fn strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

pub(crate) fn cols(record: &Value) -> u16 {
    record["cols"].as_u64().unwrap().try_into().unwrap()
}

fn snapshot(screen: &Value) -> Snapshot {
    let mut json = screen.clone();
    (json["schema_version"], json["pane"]) = (3.into(), 0.into());
    serde_json::from_value(json).unwrap()
}

fn logical(screen: &Value) -> Vec<String> {
    laws::shown(strings(&screen["logical"]).iter().map(|line| line.trim_end_matches(' ')))
}

#[test]
fn each_screen_is_restored_by_every_method_that_can() {
    let mut restored = 0;
    for screen in records("screens/screens.jsonl") {
        for (method, rule) in
            [("pad-char", WidthRule::CodePoint), ("pad-grapheme", WidthRule::Grapheme)]
        {
            if strings(&screen["exact_with"]).contains(&method) {
                let lines = snapshot(&screen).with_width_rule(rule).logical_lines();
                let name = (&screen["name"], &screen["source"], method);
                assert_eq!(laws::shown(texts(&lines)), logical(&screen), "{name:?}");
                restored += 1;
            }
        }
    }
    assert_eq!(restored, 86);
}

/// Even where no method restores the line, as with emoji or a space before a
/// wide character. Tabs, other white space and redraws are lost for good, and
/// tmux 3.6a dropped an emoji at the margin.
#[test]
fn each_written_line_is_found_on_its_screen() {
    let mut searched = 0;
    for screen in records("screens/screens.jsonl") {
        let name = screen["name"].as_str().unwrap();
        let is_lost = matches!(screen["group"].as_str(), Some("tabs" | "redraw"))
            || name.starts_with("unicode-spaces")
            || name == "emoji-vs16-20" && screen["source"] == "tmux-3.6a";
        let emulators = strings(&screen["same_in"]).into_iter().chain(screen["source"].as_str());
        if is_lost
            || !emulators.into_iter().any(|name| name.starts_with("tmux") || name == "alacritty")
        {
            continue;
        }
        for line in logical(&screen) {
            let found = snapshot(&screen).find(&Matcher::literal(&line));
            assert!(found.is_some(), "{line:?} in {name} from {}", screen["source"]);
            searched += 1;
        }
    }
    assert!(searched > 200, "{searched}");
}

#[test]
fn shells_pagers_and_multiplexers_give_whole_lines() {
    let mut whole = 0;
    for record in records("screens/streams/index.jsonl") {
        let file = record["file"].as_str().unwrap();
        let seen =
            pieces(&Unwrapper::new(cols(&record)), fixture(&format!("screens/streams/{file}")));
        if strings(&record["whole_in"]).contains(&"line-model") {
            for line in strings(&record["should_contain"]) {
                assert!(laws::texts(&seen).contains(&line), "{file} gave {seen:?}");
            }
            whole += 1;
        }
        if ["bash", "zsh", "cat"].iter().any(|program| file.starts_with(program)) {
            assert!(seen.iter().all(|(kind, _)| *kind == Kind::Line), "{file} gave {seen:?}");
        }
    }
    assert_eq!(whole, 13);
}

#[test]
fn the_prompt_after_output_with_no_newline_is_a_line_of_its_own() {
    for (shell, mark) in
        [("zsh", "#"), ("fish-3", "⏎"), ("fish-4", "⏎"), ("yash", "$"), ("elvish", "⏎")]
    {
        let seen = pieces(&Unwrapper::new(40), fixture(&format!("screens/prompts/{shell}.bin")));
        let lines = laws::texts(&seen);
        let marked = ["abc".to_owned(), format!("{:045}", 2), format!("{:039}", 3)];
        // Output that fills its row has its mark in the next, under the prompt.
        let whole = ["def".to_owned(), format!("{:040}", 1)];
        for output in marked.map(|output| output + mark).into_iter().chain(whole) {
            let at = lines.iter().position(|&line| line == output);
            let prompt = at.map(|at| lines[at + 1]);
            assert!(prompt.is_some_and(|line| line.starts_with('$')), "{output} in {lines:#?}");
        }
    }
}

#[test]
fn full_screen_and_multibyte_output_obeys_the_laws() {
    for name in ["vim", "htop-in-tmux", "lolcat", "cmatrix", "git-log", "man-ja", "man-ru"] {
        let stream = fixture(&format!("output/{name}.bin"));
        let settings =
            laws::bytes::Settings { cols: 120, strict_line_feed: false, cap: 99, resize: 47 };
        laws::bytes::check(&stream[..12_000], settings, &Chunking::new([1, 700, 61]));
    }
}

#[test]
fn an_overstruck_manual_reads_as_the_styled_one_does() {
    let [styled, struck] = ["man-ru", "man-ru-overstruck"]
        .map(|name| pieces(&Unwrapper::new(120), fixture(&format!("output/{name}.bin"))));
    assert!(styled.len() > 500);
    assert_eq!(struck, styled);
}
