//! What peek's output draws in a terminal.

use alacritty_terminal::Term;
use alacritty_terminal::event::VoidListener;
use alacritty_terminal::term::Config;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::vte::ansi::Processor;
use ttysieve_peek::{Kind, Peek};
use ttysieve_testkit::Driver;

use crate::support::{assert_passes, file, reads, recording, recordings, show, show_with};

struct Screen {
    terminal: Term<VoidListener>,
    parser: Processor,
}

impl Screen {
    fn new() -> Self {
        let terminal = Term::new(Config::default(), &TermSize::new(100, 30), VoidListener);
        Self { terminal, parser: Processor::new() }
    }

    fn feed(&mut self, bytes: &[u8]) -> &mut Self {
        self.parser.advance(&mut self.terminal, bytes);
        self
    }

    fn rows(&self) -> Vec<String> {
        let cells: Vec<char> = self.terminal.grid().display_iter().map(|cell| cell.c).collect();
        cells.chunks(100).map(|row| String::from_iter(row).trim_end().to_owned()).collect()
    }
}

#[test]
fn each_read_of_a_tui_comes_out_at_once_and_draws_the_same_screen() {
    for name in recordings("/tui-") {
        let (mut raw, mut filtered) = (Screen::new(), Screen::new());
        let (mut driver, mut written, mut drew) = (Driver::new(Peek::new()), 0, false);
        for read in reads(&name) {
            let output = driver.feed(&read).transcript().output().split_off(written);
            written += output.len();
            assert_eq!(output, read, "{name}");
            assert_eq!(filtered.feed(&output).rows(), raw.feed(&read).rows(), "{name}");
            drew |= raw.rows().iter().any(|row| !row.is_empty());
        }
        assert!(drew, "{name} drew nothing");
        assert_eq!(assert_passes(file(&name)), [Kind::Plain]);
    }
}

#[test]
fn on_a_terminal_heartbeats_collapse_into_one_row() {
    for (name, last) in [
        ("claude/long-tool", "… Bash running for 1m00s"),
        ("claude/slow-model-partial", "… waiting, heartbeat 6"),
        ("claude/thinking", "… thinking, "),
    ] {
        let on_pty = String::from_utf8(recording(name)).unwrap().replace('\n', "\r\n");
        let shown = show_with(Peek::new().with_in_place(true).with_color(true), on_pty);
        let rows = Screen::new().feed(shown.as_bytes()).rows();
        let statuses: Vec<_> = rows.iter().filter(|row| row.contains('…')).collect();
        assert!(statuses.len() == 1 && statuses[0].starts_with(last), "{rows:#?}");
        assert!(
            !show(recording(name)).contains(['\r', '\x1b']),
            "{name} moves the cursor in a pipe"
        );
    }
}
