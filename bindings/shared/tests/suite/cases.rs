//! Writes `bindings/cases.txt` from the Rust libraries, with no binding in between.

use std::path::Path;
use std::time::Duration;

use ttysieve_peek::{Peek, Verbosity};
use ttysieve_relay::{Access, Hub, Size, Sizing};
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

    /// Both ends are drained, the program first.
    fn expect(&mut self, hub: &mut Hub, viewers: &[u64], now: Duration) {
        self.line(format!("expect 0 {}", word(hub.for_program())));
        hub.sent_to_program(hub.for_program().len());
        for &id in viewers {
            let mut all = Vec::new();
            while let bytes @ [_, ..] = hub.for_viewer(id).unwrap() {
                all.extend(bytes);
                hub.sent_to_viewer(id, bytes.len(), now).unwrap();
            }
            self.line(format!("expect {id} {}", word(&all)));
        }
    }

    fn hub(&mut self) {
        self.line("case two_viewers hub").line("set sizing largest").line("set cursor 3,4");
        let (mut hub, mut now) = (Hub::new().with_sizing(Sizing::Largest), Duration::ZERO);
        hub.answers_mut().set_cursor(3, 4);
        let typist = hub.join(Access::ReadWrite, now);
        hub.resize(typist, Size::new(100, 30), now).unwrap();
        self.line(format!("join {typist} read_write")).line(format!("resize {typist} 100 30"));
        self.line(format!("size {} {}", hub.size().cols, hub.size().rows));

        let output = b"\x1b[?1049h\x1b[?2004hready\x07\x1b[c\x1b[6n\x1b[1m";
        hub.output(output, now);
        self.line(format!("output {}", word(output))).expect(&mut hub, &[typist], now);
        let watcher = hub.join(Access::ReadOnly, now);
        self.line(format!("join {watcher} read_only")).expect(&mut hub, &[watcher], now);
        for (id, input) in [(typist, &b"a\x1b[?62;4c\x1b[Ab"[..]), (watcher, b"ignored")] {
            hub.input(id, input, now).unwrap();
            self.line(format!("type {id} {}", word(input)));
        }
        self.expect(&mut hub, &[typist, watcher], now);

        now = hub.deadline().unwrap();
        hub.expire(now);
        self.line(format!("deadline {}", now.as_micros())).expect(&mut hub, &[], now);
        for id in [typist, watcher] {
            self.line(format!("leave {id} {}", word(&hub.leave(id, now).unwrap())));
        }
    }
}

fn cases() -> String {
    let mut cases = Cases(Vec::new());
    cases.line("# Written by the Rust tests. README.md, beside it, gives the format.");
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
    cases.hub();
    cases.0.join("\n") + "\n"
}

#[test]
fn the_file_of_cases_is_what_the_libraries_give() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases.txt");
    if std::env::var_os("TTYSIEVE_UPDATE").is_some() {
        std::fs::write(&path, cases()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == cases();
    assert!(is_current, "bindings/cases.txt is stale: run this test with TTYSIEVE_UPDATE=1");
}
