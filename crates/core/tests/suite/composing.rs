//! Filters that are borrowed, boxed, chosen at run time or chained.

use std::time::Duration;

use ttysieve_core::adapter::{AnyFilter, Chain};
use ttysieve_core::{Filter, Label};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_testkit::{Driver, Item, Legible, check_laws};

const STREAM: &[u8] =
    b"ls\x1b[17;67R\x1b[6n\n{\"type\":\"thread.sta\x1b[5nrted\",\"thread_id\":\"t\"}\n\x1b[";

fn output(mut filter: impl Filter, stream: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    filter.filter_into(stream, Duration::ZERO, &mut out);
    filter.finish_into(&mut out);
    out
}

#[test]
fn a_borrowed_filter_shares_its_state() {
    let mut filter = ReplyFilter::new();
    filter.filter_into(b"\x1b[0", Duration::ZERO, &mut Vec::<u8>::new());
    assert_eq!(output(&mut filter, b"nx"), b"x");
    assert_eq!(filter.deadline(), None);
}

#[test]
fn a_boxed_filter_keeps_its_labels_and_the_laws() {
    fn names<K: Label>(items: &[Item<K>]) -> Vec<&'static str> {
        items.iter().map(|item| item.kind.name()).collect()
    }
    let bare = check_laws(STREAM, ReplyFilter::new);
    assert_eq!(check_laws(STREAM, || Box::new(ReplyFilter::new())).items(), bare.items());
    let any = check_laws(STREAM, || AnyFilter::new(ReplyFilter::new()));
    assert_eq!((any.output(), names(any.items())), (bare.output(), names(bare.items())));
}

#[test]
fn a_chain_gives_what_its_filters_give_in_turn() {
    let expected = output(Peek::new(), &output(QueryScanner::new(), STREAM));
    assert!(!expected.contains(&b'{'), "the event is whole only once the query is out");
    for len in 1..=STREAM.len() {
        let mut driver = Driver::new(Chain::new(QueryScanner::new(), Peek::new()));
        STREAM.chunks(len).for_each(|chunk| _ = driver.feed(chunk));
        let transcript = driver.finish();
        assert_eq!(Legible(&transcript.output()[..]), Legible(&expected[..]));
        assert_eq!(transcript.source(), STREAM);
    }
}

#[test]
fn a_byte_that_both_filters_hold_comes_out_after_both_deadlines() {
    let (mut chain, mut out) = (Chain::new(ReplyFilter::new(), ReplyFilter::new()), Vec::new());
    chain.filter_into(b"\x1b", Duration::ZERO, &mut out);
    let first = chain.deadline().unwrap();
    chain.expire_into(first, &mut out);
    assert_eq!((out.len(), chain.deadline()), (0, Some(2 * first)));
    chain.expire_into(2 * first, &mut out);
    assert_eq!((&out[..], chain.deadline()), (&b"\x1b"[..], None));
}
