//! Both joiners against alacritty_terminal.

use alacritty_terminal::term::test::TermSize;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use ttysieve_softwrap::{Joiner, Kind, Matcher, Row, SeamKind, Unwrapper};
use ttysieve_softwrap_laws::{self as laws, common_laws, emulator};
use ttysieve_testkit::Chunking;
use ttysieve_testkit::strategy::{seeded, soup};

use crate::properties::{LINE_TOKENS, WORDS};
use crate::recordings::cols;
use crate::{fixture, join, records, texts};

/// The emulator misplaces its cursor when it reflows wide characters.
const NARROW_WORDS: &[&str] = &["a", "tide", " ", "   ", "e\u{301}", "https://example.com/a"];

fn text() -> impl Strategy<Value = Vec<String>> {
    let line = vec(select(WORDS), 0..25).prop_map(|words| words.concat().trim_end().to_owned());
    vec(line, 1..4)
}

fn width() -> impl Strategy<Value = u16> {
    prop_oneof![3 => 2..14u16, 1 => 14..133u16]
}

fn painted(lines: &[String], cols: u16) -> Vec<(String, bool)> {
    let mut screen = emulator::screen(cols, 3);
    emulator::play(&mut screen, lines.join("\r\n").as_bytes());
    emulator::rows(&screen)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn exact_rows_give_back_what_was_written(lines in text(), cols in width()) {
        let rows = painted(&lines, cols);
        let joined = join(Joiner::new(cols), rows.iter().map(|(text, wraps)| Row::exact(text, (*wraps).into())));
        prop_assert_eq!(laws::shown(texts(&joined)), laws::shown(lines));
    }

    /// Trimming loses only the space at an ambiguous seam, and the matcher allows for that.
    #[test]
    fn trimmed_rows_give_back_what_was_written(lines in text(), cols in width(), cut: (usize, usize)) {
        let rows = painted(&lines, cols);
        let rows = rows.iter().map(|(text, wraps)| Row::trimmed(text.trim_end(), (*wraps).into()));
        for (written, joined) in lines.iter().zip(join(Joiner::new(cols), rows)) {
            let (line, mut restored) = (joined.as_line(), joined.text().to_owned());
            let mut added = 0;
            for seam in line.seams().iter().filter(|seam| seam.kind() == SeamKind::Ambiguous) {
                if written[seam.offset() + added..].starts_with(' ') {
                    restored.insert(seam.offset() + added, ' ');
                    added += 1;
                }
            }
            prop_assert_eq!(&restored, written);

            let chars: Vec<char> = written.chars().collect();
            let part: String = chars[cut.0 % (chars.len() + 1)..].iter().take(1 + cut.1 % 6).collect();
            prop_assert!(Matcher::literal(written).find(line).is_some());
            prop_assert!(Matcher::literal(&part).find(line).is_some(), "{part:?} in {line:?}");
            prop_assert!(Matcher::regex(&part).unwrap().find(line).is_some(), "/{part}/ in {line:?}");
        }
    }

    #[test]
    fn the_byte_filter_gives_back_what_was_written_in_the_emulators_rows(lines in text(), cols in width()) {
        let (mut filter, mut seen) = (Unwrapper::new(cols), Vec::new());
        laws::feed(&mut filter, (lines.join("\r\n") + "\r\n").as_bytes(), &mut seen);
        prop_assert_eq!(laws::texts(&seen), lines.clone());
        let rows = painted(&lines, cols);
        for line in seen.iter().filter_map(|(_, line)| line.as_ref()) {
            for seam in line.as_line().seams() {
                let at = line.as_line().position(seam.offset());
                let row = rows[at.row].0.trim_end();
                prop_assert!(at.col == 0 && line.text()[seam.offset()..].starts_with(row));
            }
        }
    }

    /// After each resize a CR overwrites the start of the row, which shows where
    /// the cursor went.
    #[test]
    fn the_byte_filter_follows_the_emulator_across_resizes(
        steps in vec((vec(select(NARROW_WORDS), 1..8), 3..30u16, any::<bool>()), 1..5), cols in 3..30u16,
    ) {
        let (mut screen, mut filter, mut seen) = (emulator::screen(cols, 80), Unwrapper::new(cols), Vec::new());
        let mut write = |screen: &mut emulator::Screen, filter: &mut Unwrapper, text: &str| {
            emulator::play(screen, text.as_bytes());
            laws::feed(filter, text.as_bytes(), &mut seen);
        };
        for (words, cols, ends_line) in steps {
            write(&mut screen, &mut filter, &(words.concat() + "."));
            screen.resize(TermSize::new(cols.into(), 80));
            filter.set_cols(cols);
            write(&mut screen, &mut filter, "!");
            // Now and then the emulator's reflow parts its cursor from the text.
            prop_assume!(emulator::lines(&screen).last().is_some_and(|line| line.ends_with(".!")));
            write(&mut screen, &mut filter, if ends_line { "\r##\r\n" } else { "" });
        }
        laws::finish(&mut filter, &mut seen);
        prop_assert_eq!(laws::shown(laws::texts(&seen)), emulator::lines(&screen));
    }

    #[test]
    fn a_resized_line_is_as_if_written_at_the_new_width(lines in text(), before in 1..20u16, after in width()) {
        let (mut filter, mut seen) = (Unwrapper::new(before), Vec::new());
        laws::feed(&mut filter, lines[0].as_bytes(), &mut seen);
        filter.set_cols(after);
        laws::feed(&mut filter, b"!\r##\r\n", &mut seen);
        let stream = format!("{}!\r##\r\n", lines[0]);
        prop_assert!(emulator::check(stream.as_bytes(), after));
        prop_assert_eq!(seen, crate::pieces(&Unwrapper::new(after), stream));
    }
}

#[test]
fn the_byte_filter_agrees_with_the_emulator_on_what_it_claims() {
    let config = seeded(1000);
    let (cases, mut runner) = (config.cases, TestRunner::new(config));
    let strategy = (soup(LINE_TOKENS, 25), 2..14u16);
    let compared = std::cell::Cell::new(0);
    let result = runner.run(&strategy, |(stream, cols)| {
        compared.set(compared.get() + u32::from(emulator::check(&stream.0, cols)));
        Ok(())
    });
    result.unwrap();
    assert!(compared.get() > cases / 2, "only {} of {cases} streams were compared", compared.get());
}

#[test]
fn coloured_program_output_matches_the_emulator() {
    let programs = records("programs/index.jsonl");
    assert!(!programs.is_empty());
    for record in programs {
        let stream = fixture(&format!("programs/{}", record["file"].as_str().unwrap()));
        let mut screen = emulator::screen(cols(&record), 24);
        emulator::play(&mut screen, &stream);
        let transcript = common_laws()
            .with_chunking(Chunking::new([7, 1, 130]))
            .check(&stream, || Unwrapper::new(cols(&record)));
        assert!(transcript.kinds().iter().all(|&kind| kind == Kind::Line));
        let lines = String::from_utf8(transcript.output()).unwrap();
        assert_eq!(laws::shown(lines.lines()), emulator::lines(&screen), "{}", record["file"]);
    }
}
