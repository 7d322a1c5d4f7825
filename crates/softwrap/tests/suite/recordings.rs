//! Both joiners on what real programs and emulators produced.

use serde_json::Value;
use ttysieve_softwrap::{Joiner, Kind, Matcher, RowFilter, Snapshot, Unwrapper, WidthRule};
use ttysieve_testkit::check_filter;

use crate::laws::{self, emulator};
use crate::{fixture, pieces, texts};

fn records(name: &str) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&fixture(name)).into_iter().map(Result::unwrap).collect()
}

fn strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn cols(record: &Value) -> u16 {
    record["cols"].as_u64().unwrap().try_into().unwrap()
}

fn snapshot(screen: &Value) -> Snapshot {
    let mut json = screen.clone();
    (json["schema_version"], json["pane"]) = (3.into(), 0.into());
    serde_json::from_value(json).unwrap()
}

fn logical(screen: &Value) -> Vec<String> {
    emulator::shown(strings(&screen["logical"]).iter().map(|line| line.trim_end_matches(' ')))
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
                assert_eq!(emulator::shown(texts(&lines)), logical(&screen), "{name:?}");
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
fn untrimmed_tmux_rows_with_flags_join_as_tmux_joins_them() {
    let captures = records("screens/tmux-captures.jsonl");
    let flagged: Vec<_> =
        captures.iter().filter(|record| record["capture"].get("-p -F -N -T").is_some()).collect();
    assert!(flagged.len() > 20);
    for record in flagged {
        let capture = |flags: &str| record["capture"][flags].as_str().unwrap();
        let filter =
            RowFilter::new(Joiner::new(cols(record))).with_tmux_flags().with_trimmed_rows(false);
        let joined =
            String::from_utf8(check_filter(capture("-p -F -N -T"), || filter.clone()).output())
                .unwrap();
        let expected: Vec<_> =
            capture("-p -J").lines().map(|line| line.trim_end_matches(' ')).collect();
        assert_eq!(joined.lines().collect::<Vec<_>>(), expected, "{}", record["name"]);
    }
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
fn coloured_program_output_matches_the_emulator() {
    let programs = records("programs/index.jsonl");
    assert!(!programs.is_empty());
    for record in programs {
        let stream = fixture(&format!("programs/{}", record["file"].as_str().unwrap()));
        let mut screen = emulator::screen(cols(&record), 24);
        emulator::play(&mut screen, &stream);
        let transcript = check_filter(&stream, || Unwrapper::new(cols(&record)));
        assert!(transcript.kinds().iter().all(|&kind| kind == Kind::Line));
        let lines = String::from_utf8(transcript.output()).unwrap();
        assert_eq!(emulator::shown(lines.lines()), emulator::lines(&screen), "{}", record["file"]);
    }
}
