//! The laws of peek as assertions, for the property tests and the fuzzers.

mod twin;

use std::time::Duration;

use serde_json::Value;
use ttysieve_peek::{DEFAULT_LINE_CAP, Dialect, Filter, Kind, MAX_DEPTH, Peek, Signal, Verbosity};
use ttysieve_testkit::{Chunking, Driver, Laws, Legible, Transcript};
use twin::{Stretch, Twin};

/// Every setting, from six bytes. Zeros give the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Settings(pub [u8; 6]);

impl Settings {
    fn cap(self) -> usize {
        if self.0[0] < 128 { DEFAULT_LINE_CAP } else { usize::from(self.0[0] - 128) * 2 }
    }

    fn is_fancy(self) -> bool {
        self.0[1] & 3 != 0
    }

    fn is_json(self) -> bool {
        self.0[1] & 12 == 12
    }

    fn peek(self) -> Peek {
        let levels = [Verbosity::Normal, Verbosity::Verbose, Verbosity::Quiet];
        let pinned = usize::from(self.0[3] % 40).checked_sub(1).and_then(|n| Dialect::ALL.get(n));
        Peek::new()
            .with_line_cap(self.cap())
            .with_color(self.0[1] & 1 != 0)
            .with_in_place(self.0[1] & 2 != 0)
            .with_verbosity(levels[usize::from(self.0[2] % 3)])
            .with_json(self.is_json())
            .with_dialect(pinned.copied())
    }

    /// Whether raw is switched before this read.
    fn switches_at(self, read: usize) -> bool {
        self.0[4] >= 128 && read.is_multiple_of(usize::from(self.0[4] - 127))
    }

    /// Whether a gap comes before this read.
    fn resets_at(self, read: usize) -> bool {
        self.0[5] >= 192 && read == usize::from(self.0[5] - 192)
    }
}

/// The laws of every filter, as they apply to peek.
pub fn laws() -> Laws {
    Laws::new().with_cap(DEFAULT_LINE_CAP).with_memory_after_reset(true).with_details(true)
}

/// Those laws hold, and what goes out is well formed.
pub fn check_any_split(stream: &[u8], settings: Settings, chunking: &Chunking) {
    let laws = laws().with_cap(settings.cap()).with_chunking(chunking.clone());
    check_output(&laws.check(stream, || settings.peek()), settings);
}

/// The simple twin: after every read and every
/// silence, both hold the same bytes until the same deadline.
pub fn check_against_twin(stream: &[u8], settings: Settings, chunking: &Chunking) {
    let (mut driver, mut twin) = (Driver::new(settings.peek()), Twin::new(settings.cap()));
    for (read, (chunk, pause)) in chunking.timed(stream).enumerate() {
        if settings.switches_at(read) {
            let raw = driver.filter().is_raw();
            driver.filter_mut().set_raw(!raw);
        }
        if settings.resets_at(read) {
            driver.reset();
            twin.reset();
        }
        driver.feed(chunk);
        twin.feed(chunk, driver.now());
        assert_eq!((driver.held(), driver.filter().deadline()), (twin.held.len(), twin.deadline));
        twin.expire(driver.wait(pause).now());
        assert_eq!(driver.held(), twin.held.len());
    }
    let transcript = driver.finish();
    check_output(&transcript, settings);
    let stretches = transcript.items().iter().filter_map(|item| match item.kind {
        Kind::Plain => Some(Stretch::Plain(item.source.clone())),
        Kind::LineEnd | Kind::Summary => None,
        _ => Some(Stretch::JsonLine(item.source.clone())),
    });
    assert_eq!(stretches.collect::<Vec<_>>(), twin.finish());
}

/// Passed bytes are unchanged, rendered ones are inert, and they never share a line.
fn check_output(transcript: &Transcript<Kind>, settings: Settings) {
    if settings.is_json() {
        return check_records(&transcript.output());
    }
    let mut is_open = false;
    for item in transcript.items() {
        let is_raw = settings.0[4] >= 128 && item.output == item.source;
        if matches!(item.kind, Kind::Plain | Kind::Json) || is_raw {
            assert_eq!(Legible(&item.output), Legible(&item.source));
            assert!(!is_open, "{item:?} follows an open line");
            continue;
        }
        let mut text = String::from_utf8(item.output.clone()).expect("rendered text is UTF-8");
        is_open = text.chars().last().map_or(is_open, |last| last != '\n');
        if settings.is_fancy() {
            for ours in
                ["\r\x1b[K", "\x1b[0m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m", "\x1b[36m"]
            {
                text = text.replace(ours, "");
            }
        }
        text.split('\n').for_each(|line| assert_inert(line.trim_end_matches('\r')));
        assert!(!text.ends_with('\r'), "{item:?} ends in a bare CR");
    }
    assert!(!is_open, "the stream ends on an open line");
}

/// Each line is an inert JSON object, and only the last is the summary.
fn check_records(output: &[u8]) {
    let text = std::str::from_utf8(output).expect("records are UTF-8");
    assert_inert(text);
    assert!(text.ends_with('\n'), "{text:?} ends on an open line");
    for (from_end, line) in text.lines().rev().enumerate() {
        let record = serde_json::from_str::<Value>(line).map_err(|error| error.to_string());
        // A tool's input may hold such a number, or nest as deeply as its event may.
        let is_beyond_serde =
            |error: &String| error.starts_with("number out") || error.starts_with("recursion");
        if !record.as_ref().is_err_and(is_beyond_serde) {
            let record = record.unwrap_or_else(|error| panic!("{line}: {error}"));
            assert_eq!(
                record["event"].as_str().expect("a name") == "summary",
                from_end == 0,
                "{line}"
            );
        }
    }
}

fn is_live(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
        || "\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}".contains(c)
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(!text.contains(is_live), "{text:?} is live");
}

/// Everything that a caller can read of a piece is inert and consistent.
pub fn check_details(mut stream: &[u8], settings: Settings) {
    let mut peek = settings.peek();
    while let Some(piece) = peek.next(&mut stream, Duration::ZERO) {
        let (event, reason) = (piece.detail().event(), piece.detail().reason());
        assert_eq!(event.is_some(), piece.kind() == Kind::Event);
        assert_eq!(reason.is_some(), piece.kind() == Kind::Json);
        let line = event.map(|event| event.summary().to_string());
        if let Some(line) = line.or(reason.map(|reason| reason.to_string())) {
            assert!((1..160).contains(&line.len()) && !line.contains(['\n', '\t']), "{line:?}");
            assert_inert(&line);
        }
        let Some(event) = event else { continue };
        assert_eq!(event.outcome().is_some(), event.signal() == Signal::End);
        let texts =
            event.items().flat_map(|item| [item.id(), item.name(), item.text(), item.note()]);
        for text in texts.chain([event.new_session(), event.parent()]).flatten() {
            assert_inert(&text.to_string());
        }
        event
            .items()
            .filter_map(|item| item.input())
            .for_each(|json| assert_inert(&json.to_string()));
    }
}

fn first_kind(line: &[u8]) -> Kind {
    Driver::new(Peek::new().with_decoding(false)).feed(line).finish().kinds()[0]
}

/// The text of a codex answer whose other keys hold `beside`.
fn answer(beside: &[u8], string: &[u8]) -> String {
    let parts: [&[u8]; 7] = [
        br#"{"a":"#,
        beside,
        br#","type":"item.completed","item":{"b":["#,
        beside,
        br#"],"type" : "agent_message", "text":"#,
        string,
        b"}}\n",
    ];
    let (line, mut peek) = (parts.concat(), Peek::new());
    let piece = peek.next(&mut &line[..], Duration::ZERO).unwrap();
    let event = piece.detail().event().unwrap_or_else(|| panic!("no event: {piece:?}"));
    event.items().filter_map(|item| item.text()).map(|text| text.to_string()).collect()
}

/// What peek should make of a text.
fn stand_ins(text: &str) -> String {
    let stand_in = |c| match c {
        _ if !is_live(c) => c,
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap(),
        '\x7f' => '␡',
        _ => '\u{fffd}',
    };
    text.replace("\r\n", "\n").chars().map(stand_in).collect()
}

/// serde_json's complaints about lines that we accept on purpose.
const WE_ACCEPT: [&str; 4] = [
    "invalid unicode code point",
    "lone leading surrogate",
    "unexpected end of hex escape",
    "number out of range",
];

/// We accept the lines that serde_json does, step over the same values, and read
/// the same strings.
pub fn check_against_serde(stream: &[u8]) {
    for body in stream.split(|&byte| byte == b'\n') {
        if body.starts_with(b"{") {
            let ours = first_kind(&[body, b"\n"].concat()) == Kind::Json;
            let theirs = serde_json::from_slice::<Value>(body).map_err(|error| error.to_string());
            let is_intended = |error: &String| WE_ACCEPT.iter().any(|what| error.starts_with(what));
            assert!(
                ours == theirs.is_ok() || theirs.as_ref().is_err_and(is_intended),
                "{:?}: {theirs:?}",
                Legible(body)
            );
            let is_shallow = body.iter().filter(|b| b"{[".contains(b)).count() < MAX_DEPTH - 3;
            if ours && is_shallow {
                assert_eq!(answer(body, br#""found""#), "found");
            }
        }
        let string = [b"\"", body, b"\""].concat();
        if let Ok(text) = serde_json::from_str::<String>(&String::from_utf8_lossy(&string)) {
            assert_eq!(answer(b"0", &string), stand_ins(&text));
        }
    }
}

/// Puts `string`, the inside of a JSON string, wherever a dialect shows text; as
/// deltas, it is cut at `cut`.
pub fn events_quoting(string: &[u8], cut: usize) -> Vec<u8> {
    let (front, back) = string.split_at(cut.min(string.len()));
    let mut stream = Vec::new();
    for &byte in include_bytes!("templates.jsonl") {
        stream.extend(match byte {
            b'%' => string,
            b'<' => front,
            b'>' => back,
            _ => std::slice::from_ref(&byte),
        });
    }
    stream
}
