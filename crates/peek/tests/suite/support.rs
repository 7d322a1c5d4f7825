//! What peek's tests share.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use ttysieve_peek::{Cause, Event, Filter, Kind, Outcome, Peek, Signal, Summary, Verbosity};
pub(crate) use ttysieve_peek_laws::laws;
use ttysieve_testkit::Chunking;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

fn json_rows(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(path(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// How each recording was made.
pub(crate) fn index() -> Vec<Value> {
    json_rows("index.jsonl")
}

/// The files under `fixtures/` whose names contain `part`.
pub(crate) fn recordings(part: &str) -> Vec<String> {
    let rows = index();
    let names = rows.iter().map(|row| row["file"].as_str().unwrap().to_owned());
    let names: Vec<_> = names.filter(|name| name.contains(part)).collect();
    assert!(!names.is_empty(), "no recording has {part} in its name");
    names
}

/// The reads of a PTY recording.
pub(crate) fn reads(name: &str) -> Vec<Vec<u8>> {
    let unhex = |digits| hex::decode(digits).unwrap();
    json_rows(name).iter().filter_map(|row| row["hex"].as_str()).map(unhex).collect()
}

/// The bytes of a file under `fixtures/`, as the program wrote them.
pub(crate) fn file(name: &str) -> Vec<u8> {
    if name.ends_with(".chunks.jsonl") {
        return reads(name).concat();
    }
    let bytes = std::fs::read(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    if !name.ends_with(".gz") {
        return bytes;
    }
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap();
    plain
}

/// The recording `cli/scenario` of the CLI's latest version, or `cli/version/scenario`.
pub(crate) fn recording(name: &str) -> Vec<u8> {
    let (cli, scenario) = name.split_once('/').unwrap();
    if scenario.contains('/') {
        return file(&format!("{name}.jsonl"));
    }
    let version = cli.parse::<ttysieve_peek::Dialect>().unwrap().versions().last().unwrap();
    file(&format!("{cli}/{version}/{scenario}.jsonl"))
}

/// Made-up lines, each with an LF.
pub(crate) fn lines(lines: &[&str]) -> Vec<u8> {
    lines.iter().flat_map(|line| [line.as_bytes(), b"\n"]).collect::<Vec<_>>().concat()
}

/// The output of `peek`, which must keep the laws.
#[track_caller]
pub(crate) fn show_with(peek: Peek, input: impl AsRef<[u8]>) -> String {
    // The time for every split grows with the square of the length.
    let is_long = input.as_ref().len() > 2000;
    let laws = if is_long { laws().with_chunking(Chunking::new([1, 1, 61, 700])) } else { laws() };
    String::from_utf8(laws.check(input, || peek.clone()).output()).unwrap()
}

#[track_caller]
pub(crate) fn show(input: impl AsRef<[u8]>) -> String {
    show_with(Peek::new(), input)
}

#[track_caller]
pub(crate) fn show_at(verbosity: Verbosity, input: impl AsRef<[u8]>) -> String {
    show_with(Peek::new().with_verbosity(verbosity), input)
}

/// What a recording shows after its header line.
#[track_caller]
pub(crate) fn body(name: &str) -> String {
    let shown = show(recording(name));
    let (header, body) = shown.split_once('\n').unwrap();
    assert!(header.starts_with("── "), "{header}");
    body.to_owned()
}

/// Asserts that `input` comes out as it went in, and is no event.
#[track_caller]
pub(crate) fn assert_passes(input: impl AsRef<[u8]>) -> Vec<Kind> {
    let transcript = laws().check(&input, Peek::new);
    assert!(transcript.output() == input.as_ref(), "{transcript:?}");
    assert!(!transcript.kinds().contains(&Kind::Event), "{transcript:?}");
    transcript.kinds()
}

/// What `read` makes of each event.
pub(crate) fn events<T>(input: impl AsRef<[u8]>, mut read: impl FnMut(Event<'_>) -> T) -> Vec<T> {
    let (mut peek, mut input, mut all) = (Peek::new(), input.as_ref(), Vec::new());
    while let Some(piece) = peek.next(&mut input, Duration::ZERO) {
        all.extend(piece.detail().event().map(&mut read));
    }
    all
}

pub(crate) fn summary(input: impl AsRef<[u8]>) -> Summary {
    let mut peek = Peek::new().with_summary(true).with_raw(true);
    peek.filter_into(input.as_ref(), Duration::ZERO, &mut Vec::new());
    peek.finish_into(&mut Vec::new());
    peek.summary().unwrap().clone()
}

pub(crate) fn signals(input: impl AsRef<[u8]>) -> Vec<Signal> {
    events(input, |event| event.signal())
}

/// The success of each end.
pub(crate) fn outcomes(input: impl AsRef<[u8]>) -> Vec<bool> {
    events(input, |event| event.outcome().map(|outcome| outcome == Outcome::Success))
        .into_iter()
        .flatten()
        .collect()
}

/// The cause and the words for each JSON line that passed.
pub(crate) fn reasons(mut peek: Peek, input: impl AsRef<[u8]>) -> Vec<(Cause, String)> {
    let (mut input, mut all) = (input.as_ref(), Vec::new());
    while let Some(piece) = peek.next(&mut input, Duration::ZERO) {
        all.extend(piece.detail().reason().map(|reason| (reason.cause(), reason.to_string())));
    }
    all
}
