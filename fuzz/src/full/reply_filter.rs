//! The targets for reply-filter.

use std::time::Duration;

use ttysieve_reply_filter::{Coalescer, Kind};
use ttysieve_reply_filter_laws as laws;

use super::Case;
use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] =
    &[("replies", replies), ("queries", queries), ("coalescer", coalescer)];

/// The reply filter keeps the laws, whatever its settings and open queries.
fn replies(data: &[u8]) {
    let case = Case::new(data);
    laws::check_replies(case.stream, &laws::Setup::new(case.options), &case.chunking, &case.timed);
}

/// The query scanner keeps the laws, and its output holds no query.
fn queries(data: &[u8]) {
    let case = Case::new(data);
    laws::check_queries(case.stream, &case.chunking, &case.timed);
}

/// Each byte is a read of a key or a reply, after a wait. The records are the bursts
/// that a plain walk over the keys' times finds.
fn coalescer(data: &[u8]) {
    let [window, longest, reads @ ..] = data else { return };
    let (window, longest) = (1 + u64::from(*window), 1 + 4 * u64::from(*longest));
    let millis = Duration::from_millis;
    let mut coalescer = Coalescer::new().with_window(millis(window)).with_max_span(millis(longest));
    let (mut now, mut keys, mut records) = (0, Vec::new(), Vec::new());
    for read in reads {
        now += u64::from(read / 2);
        if let Some(due) = coalescer.deadline().filter(|&due| due <= millis(now)) {
            records.push(coalescer.poll(due).expect("a record is due at the deadline"));
        }
        let is_key = read % 2 == 0;
        coalescer.note(if is_key { Kind::Typed } else { Kind::Status });
        keys.extend(is_key.then_some(now));
        assert_eq!(coalescer.poll(millis(now)), None);
    }
    records.extend(coalescer.deadline().and_then(|due| coalescer.poll(due)));

    let mut rest = &keys[..];
    for record in records {
        let end = |last: u64| (last + window).min(rest[0] + longest);
        let len = 1 + rest.windows(2).take_while(|pair| pair[1] < end(pair[0])).count();
        assert_eq!(
            (record.input_count, record.span_ms),
            (len as u64, end(rest[len - 1]) - rest[0])
        );
        rest = &rest[len..];
    }
    assert!(rest.is_empty(), "keys are in no record");
}
