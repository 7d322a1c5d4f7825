//! What must hold of any JSON that is read as a snapshot.

use serde_json::Value;
use ttysieve_softwrap::{LineBuf, Matcher, Snapshot};

use super::check_line;

/// Keys whose JSON may be tidied on the way through.
const TIDIED: [&str; 2] = ["soft_wrap", "scrollback"];

/// `value` with `3` and `3.0` made the same.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Object(keys) => keys.iter().map(|(key, value)| (key, as_floats(value))).collect(),
        other => other.clone(),
    }
}

/// Returns whether `json` was a snapshot.
pub fn check(json: &[u8], tail: usize) -> bool {
    let snapshot = match Snapshot::from_json(json) {
        Ok(snapshot) => snapshot,
        Err(error) => {
            assert!(!error.to_string().is_empty());
            return false;
        }
    };
    check_round_trip(json, &snapshot);
    let lines = snapshot.logical_lines();
    lines.iter().for_each(|line| check_line(line.as_line()));
    check_unwrapping(&snapshot, &lines);
    check_tail(&snapshot, &lines, tail);
    if let Some(line) = lines.last().filter(|line| line.text().len() < 200) {
        assert!(snapshot.find(&Matcher::literal(line.text())).is_some());
        assert!(snapshot.find(&Matcher::literal(line.text()).with_loose(true)).is_some());
    }
    true
}

fn check_round_trip(json: &[u8], snapshot: &Snapshot) {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    assert_eq!(
        Snapshot::from_json(snapshot.to_json().as_bytes()).unwrap().to_json(),
        snapshot.to_json()
    );
    // A carried value may be deeper, or a larger number, than a `Value` holds.
    let Ok(read) = serde_json::from_slice::<Value>(json) else { return };
    let written = serde_json::to_value(snapshot).unwrap();
    for (key, value) in read.as_object().unwrap() {
        let is_kept = written.get(key).map(as_floats) == Some(as_floats(value));
        assert!(is_kept || TIDIED.contains(&&key[..]), "`{key}` changed");
    }
    let again: Snapshot = serde_json::from_value(written.clone()).expect("our own JSON is read");
    assert!(again.all_rows().eq(snapshot.all_rows()));
    assert_eq!(serde_json::to_value(&again).unwrap(), written);
}

fn check_unwrapping(snapshot: &Snapshot, lines: &[LineBuf]) {
    let mut once = snapshot.clone();
    once.unwrap_lines();
    let rows = once.scrollback().chain(once.lines()).map(|row| row.trim_end_matches(' '));
    assert!(rows.eq(lines.iter().map(LineBuf::text)));
    assert_eq!(once.knows_wraps(), snapshot.knows_wraps());
    let mut twice = once.clone();
    twice.unwrap_lines();
    assert_eq!(twice, once, "unwrapping again changed something");
}

/// A window keeps the viewport, and every line but perhaps its first stays whole.
fn check_tail(snapshot: &Snapshot, lines: &[LineBuf], tail: usize) {
    let mut clipped = snapshot.clone();
    clipped.keep_tail(tail);
    assert!(clipped.lines().eq(snapshot.lines()));
    let dropped = clipped.scrollback().len() < snapshot.scrollback().len();
    assert_eq!(clipped.is_truncated(), dropped || snapshot.is_truncated());
    for (kept, whole) in clipped.logical_lines().iter().rev().zip(lines.iter().rev()) {
        let is_cut = kept.as_line().may_lack_start() && whole.text().ends_with(kept.text());
        assert!(kept.text() == whole.text() || is_cut, "{kept:?} is not {whole:?}");
    }
}
