//! The checker passes the real filters of this family.

use ttysieve_peek::{DEFAULT_LINE_CAP, Peek};
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_testkit::{Laws, check_laws};

#[test]
fn the_reply_filter_and_the_query_scanner_pass_with_the_defaults() {
    let input = "a\x1b[?62;4c\x1b[1;5A\x1b[6n\x1b]11;rgb:00/00/00\x1b\\\x1b[200~x\x1b[201~\x1b";
    assert!(check_laws(input, ReplyFilter::new).kinds().len() > 5);
    assert_eq!(check_laws(input, QueryScanner::new).kinds().len(), 3);
}

#[test]
fn peek_passes_with_its_cap() {
    let input = "a\n{\"type\":\"thread.started\",\"thread_id\":\"s\"}\n{\"b\":[1,x\n{\"c\":1}\n{";
    let laws = Laws::new().with_cap(DEFAULT_LINE_CAP).with_memory_after_reset(true);
    assert_eq!(laws.check(input, Peek::new).kinds().len(), 5);
}

#[test]
fn peeks_summary_is_not_held_text() {
    let laws = Laws::new().with_cap(DEFAULT_LINE_CAP).with_memory_after_reset(true);
    let input = "{\"type\":\"thread.started\",\"thread_id\":\"s\"}\n";
    let kinds = laws.check(input, || Peek::new().with_json(true)).kinds();
    assert_eq!(kinds.last(), Some(&ttysieve_peek::Kind::Summary));
}
