//! The coalescer behind a filter, on a fake clock.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use ttysieve_reply_filter::{Coalescer, Filter, Kind, ReplyFilter};
use ttysieve_testkit::strategy::seeded;

use crate::support::ms;

/// A record's time, `input_count` and `span_ms`.
type Entry = (u64, u64, u64);

/// Plays timed reads through a relay's loop, which ends at `end`.
fn journal_by(
    mut filter: ReplyFilter,
    mut coalescer: Coalescer,
    reads: &[(u64, &str)],
    end: u64,
) -> Vec<Entry> {
    let mut records = Vec::new();
    for &(at, read) in reads.iter().chain(&[(end, "")]) {
        while let Some(wake) = filter
            .deadline()
            .into_iter()
            .chain(coalescer.deadline())
            .min()
            .filter(|&wake| wake <= ms(at))
        {
            while let Some(piece) = filter.expire(wake) {
                coalescer.note(piece.kind());
            }
            records.push((wake.as_millis() as u64, coalescer.poll(wake)));
            assert!(![filter.deadline(), coalescer.deadline()].contains(&Some(wake)), "still due");
        }
        let mut read = read.as_bytes();
        while let Some(piece) = filter.next(&mut read, ms(at)) {
            coalescer.note(piece.kind());
        }
        records.push((at, coalescer.poll(ms(at))));
    }
    while let Some(piece) = filter.finish() {
        coalescer.note(piece.kind());
    }
    records.push((end, coalescer.finish(ms(end))));
    assert_eq!(coalescer.deadline(), None);
    records
        .into_iter()
        .filter_map(|(at, record)| Some((at, record?.input_count, record?.span_ms)))
        .collect()
}

fn journal(reads: &[(u64, &str)], end: u64) -> Vec<Entry> {
    journal_by(ReplyFilter::new(), Coalescer::new(), reads, end)
}

#[test]
fn a_burst_is_one_record_a_quiet_second_after_its_last_input() {
    let reads = [(100, "l"), (300, "s\x1b[0n -l"), (1299, "\x1b[<0;1;1M"), (2299, "\r")];
    assert_eq!(journal(&reads, 9000), [(2299, 3, 2199), (3299, 1, 1000)]);
}

#[test]
fn replies_and_paste_markers_count_for_nothing_and_prolong_nothing() {
    assert_eq!(
        journal(&[(0, "\x1b[17;"), (10, "67R\x1b[I"), (20, "\x1b[200~\x1b[201~")], 9000),
        []
    );
    assert_eq!(journal(&[(0, "a"), (900, "\x1b[0n")], 9000), [(1000, 1, 1000)]);
}

#[test]
fn an_escape_counts_when_it_is_released() {
    assert_eq!(journal(&[(0, "\x1b")], 9000), [(1050, 1, 1000)]);
    assert_eq!(journal(&[(0, "a"), (10, "\x1b")], 20), [(20, 2, 20)]);
}

#[test]
fn input_that_never_pauses_still_yields_records() {
    let reads: Vec<_> = (0..120).map(|n| (n * 100, "a")).collect();
    assert_eq!(journal(&reads, 11_950), [(5000, 50, 5000), (10_000, 50, 5000), (11_950, 20, 1950)]);
    let brief = Coalescer::new().with_max_span(ms(250));
    assert_eq!(
        journal_by(ReplyFilter::new(), brief, &reads[..4], 300),
        [(250, 3, 250), (300, 1, 0)]
    );
}

#[test]
fn the_window_is_the_filters_long_deadline() {
    let filter = ReplyFilter::new().with_long_deadline(ms(200));
    let coalescer = Coalescer::for_filter(&filter);
    assert_eq!(
        journal_by(filter, coalescer, &[(0, "a"), (300, "b")], 9000),
        [(200, 1, 200), (500, 1, 200)]
    );
}

#[test]
fn a_missed_wake_up_still_parts_two_bursts_and_dates_the_first() {
    let mut coalescer = Coalescer::new();
    let mut press = |now| {
        coalescer.note(Kind::Typed);
        coalescer.poll(now).map(|record| (record.input_count, record.span_ms))
    };
    assert_eq!(
        [press(ms(0)), press(ms(7000)), press(Duration::MAX)],
        [None, Some((1, 7000)), Some((1, u64::MAX))]
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_input_is_in_the_one_record_that_spans_it(gaps in vec(1..1500u64, 1..40)) {
        let reads: Vec<_> = (1..=gaps.len()).map(|n| (gaps[..n].iter().sum(), "a")).collect();
        let mut times = reads.iter().map(|&(at, _)| at);
        for (end, count, span) in journal(&reads, 100_000) {
            let burst: Vec<u64> = times.by_ref().take(count as usize).collect();
            prop_assert_eq!(end - span, burst[0]);
            prop_assert_eq!(end, (burst[burst.len() - 1] + 1000).min(burst[0] + 5000));
        }
        prop_assert_eq!(times.next(), None);
    }
}

#[cfg(feature = "serde")]
#[test]
fn stored_records_read_back_and_missing_keys_have_defaults() {
    use ttysieve_reply_filter::InputRecord;

    let stored = include_str!("../input-records.jsonl").lines();
    let records: Vec<InputRecord> =
        stored.map(|line| serde_json::from_str(line).unwrap()).collect();
    let numbers: Vec<_> =
        records.iter().map(|record| (record.input_count, record.span_ms)).collect();
    assert_eq!(numbers, [(12, 3400), (1, 0), (3, 0), (1, 0)]);
    assert_eq!(serde_json::to_string(&records[0]).unwrap(), r#"{"input_count":12,"span_ms":3400}"#);
}
