//! Keys on any input.

use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_relay::{Action, Filter, Key, KeyCode, KeyKind, Keys, MAX_KEY_LEN, PieceOf};
use ttysieve_reply_filter::{Class, Kind, MAX_CARRY, ReplyFilter};
use ttysieve_testkit::{Chunking, Laws};

use crate::script::Script;

/// Checks the laws of every filter, and that a chord takes only its own keys.
pub fn fuzz_keys(data: &[u8]) {
    let mut script = Script(data);
    let chunking = Chunking::new([1 + script.below(9), 1 + script.below(70)]);
    let input = script.0;
    let laws = Laws::new().with_cap(MAX_KEY_LEN + MAX_CARRY).with_details(true);
    let plain = laws.with_chunking(chunking).check(input, Keys::new);
    assert_eq!(plain.output().as_bstr(), input.as_bstr());

    // The twin: the keys in a list, with each Ctrl-B and `d` in a row taken out.
    let [prefix, last] = ["ctrl-b", "d"].map(|name| name.parse::<Key>().expect("a key"));
    let (mut expected, mut chords) = (Vec::<(Key, Vec<u8>)>::new(), 0);
    let mut has_prefix = false;
    each_piece(Keys::new(), input, |piece| match (piece.kind(), piece.detail()) {
        (_, Some(key)) if is_bystander(key) => {}
        (_, Some(key)) if has_prefix && key.is(last) => {
            expected.pop();
            (chords, has_prefix) = (chords + 1, false);
        }
        (_, Some(key)) => {
            expected.push((key, piece.source().to_vec()));
            has_prefix = key.is(prefix);
        }
        (KeyKind::Other(kind), _) => has_prefix &= is_report(kind),
        (kind, None) => panic!("{kind:?} with no chord to find"),
    });

    let (mut found, mut found_chords, mut source) = (Vec::new(), 0, Vec::new());
    let mut bystanders = 0;
    each_piece(Keys::new().with_chord("ctrl-b d".parse().expect("a chord")), input, |piece| {
        source.extend_from_slice(piece.source());
        found_chords += usize::from(piece.kind() == KeyKind::Chord);
        match piece.detail() {
            Some(key) if is_bystander(key) => bystanders += 1,
            key => found.extend(key.map(|key| (key, piece.output().to_vec()))),
        }
    });
    assert_eq!(source.as_bstr(), input.as_bstr());
    // With that many releases, a chord may rightly be given up.
    if bystanders < 16 && input.find_iter(":3").count() + input.find_iter("_").count() < 16 {
        assert_eq!((found, found_chords), (expected, chords), "{:?}", input.as_bstr());
    }

    // Replies and pastes are exactly what the reply filter says.
    let (mut filter, mut kept) = (ReplyFilter::new(), Vec::new());
    filter.filter_into(input, Duration::ZERO, &mut kept);
    filter.finish_into(&mut kept);
    let is_reply = |kind| matches!(kind, KeyKind::Other(kind) if kind.class() == Class::Reply);
    let mut ours = Vec::new();
    each_piece(Keys::new(), input, |piece| {
        ours.extend_from_slice(if is_reply(piece.kind()) { &[] } else { piece.source() });
    });
    assert_eq!(ours.as_bstr(), kept.as_bstr());
}

fn is_bystander(key: Key) -> bool {
    key.action() == Action::Release || key.code() == KeyCode::Modifier
}

fn is_report(kind: Kind) -> bool {
    kind == Kind::Mouse || kind.class() == Class::Reply
}

fn each_piece(mut keys: Keys, mut input: &[u8], mut visit: impl FnMut(PieceOf<'_, Keys>)) {
    while let Some(piece) = keys.next(&mut input, Duration::ZERO) {
        visit(piece);
    }
    while let Some(piece) = keys.finish() {
        visit(piece);
    }
}
