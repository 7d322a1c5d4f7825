//! Writes `bindings/cases.txt` from the Rust libraries, with no binding in between. Every
//! binding's tests run it in chunks of every size. The agents' events in it are recordings,
//! and the rest is made up.
//!
//! A line is words with a space between them. Bytes are in hex, and `-` stands for none. The
//! time is 0 until a `deadline` line moves it. Viewer 0 is the program.
//!
//! | Line | Means |
//! |---|---|
//! | `case NAME KIND` | Open a new handle of that kind |
//! | `set KEY VALUE` | Make a setting, whose value is the rest of the line |
//! | `note BYTES`, `input BYTES` | Note the program's output, or feed these and finish |
//! | `item NUMBER NAME PART SOURCE OUTPUT` | The next piece, once runs and fragments are merged |
//! | `presses LIST` | The keys' names, with `^` for a release, and the chords' numbers |
//! | `get KEY BYTES` | The value of that name |
//! | `paint BYTES`, `fit COLS ROWS` | Feed a screen, or resize it |
//! | `state LIST` | Its size, its cursor, three modes and the keyboard's flags |
//! | `cell ROW INDEX LIST` | All about one cell |
//! | `find FLAGS PATTERN PLACE`, `watch FLAGS PATTERN`, `found PLACE` | A search, and its match |
//! | `join ID ACCESS`, `away ID`, `resume ID COUNT`, `leave ID BYTES` | A viewer comes or goes |
//! | `resize ID COLS ROWS`, `pixels ID COLS ROWS WIDTH HEIGHT` | A viewer is resized |
//! | `output BYTES`, `type ID BYTES` | The program prints, or a viewer types |
//! | `expect ID BYTES`, `take ID LIMIT SIZE BYTES` | All that is pending, or some with its size |
//! | `size COLS ROWS`, `flow ID LAG,WANTS` | The program's size, or a viewer's lag and the pace |
//! | `events LIST` | The hub's events, as C has them |
//! | `deadline MICROSECONDS` | The deadline is this. Move the time there, and expire |

mod hub;
mod screen;

use std::path::Path;
use std::time::Duration;

use ttysieve_bindings::{KIND_CHORD, KIND_HELD, KIND_KEY};
use ttysieve_peek::{Peek, Verbosity};
use ttysieve_relay::{Chord, KeyKind, Keys};
use ttysieve_reply_filter::{Class, Filter, Label, QueryKind, QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;
use ttysieve_testkit::Driver;

const KEYS: &[u8] = "ls\x1b[?62;4c\x1b[A\x1b[1;2R\x1b[1;2Ré港\x1b[I\x1b[<0;3;4M\x1b[200~a\x1b[0nb\
    \x1b[201~\x1b]11;rgb:1111/2222/3333\x07\x1bP>|a terminal with a long name (1.2.3)\x1b\\\0\x1b["
    .as_bytes();
const OUTPUT: &[u8] =
    b"\x1b[1mready\x1b[m\x1b[6n\r\n\x1b]11;?\x1b\\\x1b[3\x1b[c\xff\0\x1b[?25l\x1b[?";
const WRAPPED: &[u8] =
    "$ echo abc \rdefg\r\n\x1b[31m港港港港港港\x1b[m\r\nup\x1b[9A\x1b[Hx\r\n$ half".as_bytes();

fn word(bytes: &[u8]) -> String {
    if bytes.is_empty() { "-".into() } else { hex::encode(bytes) }
}

fn recording(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
}

struct Cases(Vec<String>);

impl Cases {
    fn line(&mut self, line: impl Into<String>) -> &mut Self {
        self.0.push(line.into());
        self
    }

    fn feed<F: Filter>(
        &mut self,
        filter: F,
        input: &[u8],
        label: fn(F::Kind) -> (u16, &'static str),
    ) {
        self.line(format!("input {}", word(input)));
        let mut driver = Driver::new(filter);
        driver.feed(input);
        for item in driver.finish().items() {
            let ((number, name), part) = (label(item.kind), item.part.name());
            let (source, output) = (word(&item.source), word(&item.output));
            self.line(format!("item {number} {name} {part} {source} {output}"));
        }
    }

    fn peek(&mut self, peek: Peek, input: &[u8]) {
        let mut peek = peek.with_summary(true);
        self.feed(&mut peek, input, |kind| (kind.number(), kind.name()));
        self.line(format!("get summary {}", word(peek.summary().unwrap().to_json().as_bytes())));
    }

    fn replies(&mut self, filter: ReplyFilter) {
        self.feed(filter, KEYS, |kind| (kind.number(), kind.name()));
    }

    fn keys(&mut self) {
        self.line("case chords keys").line("set chord ctrl-a x 2000ms").line("set chord ctrl-b d");
        let chord = |keys: &str| keys.parse::<Chord>().unwrap();
        let keys = Keys::new().with_chord(chord("ctrl-a x")).with_chord(chord("ctrl-b d"));
        let input =
            b"l\x1b[1;5A\x1b[0n\x1b[98;5ud\x02y\x1b[97;1:3u\x01x\x1b[200~\x02d\x1b[201~\x1b";
        self.feed(keys, input, |kind| match kind {
            KeyKind::Other(kind) => (kind.number(), kind.name()),
            KeyKind::Held => (KIND_HELD, kind.name()),
            KeyKind::Chord => (KIND_CHORD, kind.name()),
            _ => (KIND_KEY, kind.name()),
        });
        self.line("presses l,ctrl-up,1,ctrl-b,y,a^,0,esc,");
    }
}

fn cases() -> String {
    let mut cases = Cases(Vec::new());
    cases.line("# Written by shared/tests/suite/cases.rs, which gives the format.");
    let events = recording("codex/0.177.3/tools.jsonl");
    let mixed =
        [&b"plain \xff\n"[..], &recording("gemini/0.72.0/error-401.jsonl"), b"{\"ty"].concat();
    cases.line("case rendered peek").peek(Peek::new(), &events);
    cases.line("case events peek").line("set json true").peek(Peek::new().with_json(true), &events);
    cases.line("case failure peek").line("set color true").line("set verbosity verbose");
    cases.peek(Peek::new().with_color(true).with_verbosity(Verbosity::Verbose), &mixed);

    cases.line("case keys replies").replies(ReplyFilter::new());
    let mut asked = ReplyFilter::new().with_output(Class::Reply, true);
    QueryScanner::new().watch(OUTPUT, Duration::ZERO, &mut asked);
    cases.line("case asked replies").line("set forward_replies true");
    cases.line(format!("note {}", word(OUTPUT))).replies(asked);

    cases.line("case output queries").feed(QueryScanner::new(), OUTPUT, |kind| match kind {
        QueryKind::Query(reply) => (reply.number(), reply.name()),
        _ => (0, kind.name()),
    });
    cases.line("case wrapped unwrap").line("set cols 10");
    cases.feed(Unwrapper::new(10), WRAPPED, |kind| (kind.number(), kind.name()));
    cases.keys();
    cases.screen();
    cases.two_viewers();
    cases.colors_and_events();
    cases.dropped_link();
    cases.0.join("\n") + "\n"
}

#[test]
fn the_file_of_cases_is_what_the_libraries_give() {
    crate::assert_current("cases.txt", &cases());
}
