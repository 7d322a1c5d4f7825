use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use ttysieve_reply_filter::{Class, Filter, Kind, Label, MAX_CARRY, Part, ReplyFilter};
use ttysieve_testkit::{Driver, Laws, Legible, Transcript, check_splits};

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A path from the root of the repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The rows of a JSON Lines file under `fixtures/`.
pub(crate) fn rows(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository("fixtures").join(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(crate) fn unhex(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

/// Each item as `kind(bytes)`, with `^` for ESC, and `…` after one that is cut off.
pub(crate) fn show<K: Label>(transcript: &Transcript<K>) -> String {
    let items = transcript.items().iter().map(|item| {
        let bytes =
            item.source.escape_ascii().to_string().replace(r"\x1b", "^").replace(r"\\", r"\");
        format!("{}({bytes}){}", item.kind.name(), if item.part == Part::CutOff { "…" } else { "" })
    });
    items.collect::<Vec<_>>().join(" ")
}

/// What `filter` makes of `input`, at every split.
#[track_caller]
pub(crate) fn labels_by(filter: &ReplyFilter, input: impl AsRef<[u8]>) -> String {
    show(&at_every_split(input, filter))
}

#[track_caller]
pub(crate) fn labels(input: impl AsRef<[u8]>) -> String {
    show(&Laws::new().with_cap(MAX_CARRY - 1).check(input, ReplyFilter::new))
}

/// `filter`, with a query open since time zero for each of `kinds`.
pub(crate) fn asked(mut filter: ReplyFilter, kinds: &[Kind]) -> ReplyFilter {
    kinds.iter().for_each(|&kind| filter.expect(kind, Duration::ZERO));
    filter
}

/// Every recorded 7-bit reply that needs no open query, each once.
pub(crate) fn recorded_replies() -> Vec<Vec<u8>> {
    let mut replies: Vec<_> =
        rows("terminals/replies.jsonl").iter().map(|row| unhex(&row["hex"])).collect();
    replies.retain(|reply| reply[0] == 0x1b && !matches!(&reply[..], b"\x1b[1;2R" | b"\x1b[1;5R"));
    replies.sort();
    replies.dedup();
    replies
}

/// Checks that `key` is all that comes out of itself, at every split, and of
/// itself on both sides of each reply.
#[track_caller]
pub(crate) fn assert_survives(filter: &ReplyFilter, key: &[u8], replies: &[Vec<u8>]) {
    let alone = at_every_split(key, filter);
    assert!(alone.kinds().iter().all(|kind| kind.class() != Class::Reply), "{alone:?}");
    let mut filter = filter.clone();
    for reply in replies {
        let mut output = Vec::new();
        filter.filter_into(&[key, reply, key].concat(), Duration::ZERO, &mut output);
        filter.finish_into(&mut output);
        assert_eq!(Legible(output), Legible(key.repeat(2)), "around {:?}", Legible(reply));
    }
}

/// What copies of `filter` make of `input`, which must be the same at every split.
#[track_caller]
pub(crate) fn at_every_split<F: Filter + Clone>(
    input: impl AsRef<[u8]>,
    filter: &F,
) -> Transcript<F::Kind> {
    check_splits(input, |chunks| {
        let mut driver = Driver::new(filter.clone());
        chunks.iter().for_each(|chunk| _ = driver.feed(chunk));
        driver.finish()
    })
}
