//! `ttysieve queries`.

use std::cell::Cell;

use crate::support::{Live, recorded, stdout, ttysieve};
use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{self, Config};
use alacritty_terminal::vte::ansi::Processor;
use serde_json::{Value, json};

struct Answers<'a>(&'a Cell<usize>);

impl EventListener for Answers<'_> {
    fn send_event(&self, event: Event) {
        use Event::{ClipboardLoad, ColorRequest, PtyWrite, TextAreaSizeRequest};
        if matches!(
            event,
            PtyWrite(_) | ColorRequest(..) | ClipboardLoad(..) | TextAreaSizeRequest(_)
        ) {
            self.0.set(self.0.get() + 1);
        }
    }
}

/// What a new viewer shows for `history`, and how many answers it sends.
fn replay(history: &[u8]) -> (Vec<term::cell::Cell>, usize) {
    let answers = Cell::new(0);
    let config =
        Config { kitty_keyboard: true, osc52: term::Osc52::CopyPaste, ..Config::default() };
    let mut viewer = Term::new(config, &TermSize::new(120, 40), Answers(&answers));
    <Processor>::new().advance(&mut viewer, history);
    (viewer.grid().display_iter().map(|cell| cell.cell.clone()).collect(), answers.get())
}

#[track_caller]
fn assert_replays_in_silence(history: &[u8]) {
    let (screen, answers) = replay(history);
    assert!(answers > 0, "the history asks nothing");
    let whole = ttysieve(&["queries"], history).stdout;
    let (filtered_screen, answers) = replay(&whole);
    assert_eq!(answers, 0);
    assert!(filtered_screen == screen, "the screen changed");
    assert!(ttysieve(&["queries", "--chunk", "1"], history).stdout == whole);
}

#[test]
fn a_replayed_tui_shows_the_same_screen_and_starts_no_storm() {
    for name in [
        "claude/2.1.358/tui-trust-dialog",
        "claude/2.1.358/tui-session-osc7501",
        "codex/0.177.3/tui-startup",
    ] {
        assert_replays_in_silence(&recorded(&format!("pty/{name}.chunks.jsonl"), "hex").concat());
    }
}

#[test]
fn no_recorded_query_is_left_to_answer() {
    assert_replays_in_silence(&recorded("terminals/replies.jsonl", "query_hex").concat());
}

#[test]
fn a_query_inside_another_sequence_still_cuts_it_short() {
    assert_replays_in_silence(b"\x1b[\x1b[6n6n \x1b\x1b[cZ \x1b]0;title\x1b[6ntext \x1b[3\x1b[c1m");
}

#[test]
fn explain_says_what_each_query_asks_for() {
    let lines = stdout(&ttysieve(&["queries", "--explain"], "a\x1b[6n"));
    let keys = |line| {
        let piece: Value = serde_json::from_str(line).unwrap();
        json!([piece["kind"], piece["asks"], piece["output"]])
    };
    assert_eq!(
        lines.lines().map(keys).collect::<Vec<_>>(),
        [json!(["passed", null, "a"]), json!(["query", "cursor_position", ""])]
    );
}

#[test]
fn on_a_pipe_half_a_query_comes_out_while_the_input_is_open() {
    let mut live = Live::start(&["queries"]);
    live.send("a\x1b[cb\x1b[6");
    live.expect("ab\x1b[6");
    assert_eq!(live.finish(), (Some(0), b"ab\x1b[6".to_vec()));
}

#[test]
fn a_query_goes_and_the_setting_beside_it_stays() {
    let mixed = "a\x1b]4;1;?;2;red\x07b";
    for chunk in ["1", "4K"] {
        let output = ttysieve(&["queries", "--chunk", chunk], mixed);
        assert_eq!(stdout(&output), "a\x1b]4;2;red\x07b");
    }
}
