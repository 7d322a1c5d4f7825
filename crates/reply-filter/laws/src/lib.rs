//! The laws of both filters, for the property tests and the fuzz targets.

mod patterns;
mod query_twin;
mod reply_twin;

use std::time::Duration;

use ttysieve_reply_filter::{
    Class, CursorReport, Filter, Kind, MAX_CARRY, MAX_QUERY_LEN, QueryKind, QueryScanner,
    ReplyFilter,
};
use ttysieve_testkit::{Chunking, Driver, Law, Laws, Legible};

use self::query_twin::QueryTwin;
use self::reply_twin::ReplyTwin;

/// A filter's settings, and what the program does meanwhile.
#[derive(Clone, Debug)]
pub struct Setup {
    eight_bit: bool,
    slow_link: bool,
    replies_in_paste: bool,
    cursor_report: CursorReport,
    output_replies: bool,
    ignored: Vec<Kind>,
    /// Asked before the first read, and again before every `ask_every`th.
    asked: Vec<Kind>,
    ask_every: usize,
}

impl Setup {
    /// Zeros are the defaults.
    pub fn new([flags, ignored, more_ignored, asked, more_asked, ask_every]: [u8; 6]) -> Self {
        // Kinds whose rows overlap with keys or with each other come up most.
        let usual = [
            Kind::CursorPosition,
            Kind::DecCursorPosition,
            Kind::PrimaryAttributes,
            Kind::DynamicColor,
            Kind::Title,
            Kind::FocusOut,
            Kind::Mouse,
            Kind::PasteEnd,
        ];
        let kind = |choice: u8| match choice {
            0..128 => None,
            128..192 => Some(usual[usize::from(choice) % usual.len()]),
            _ => Kind::from_number(u16::from(choice - 192)),
        };
        let readings = [CursorReport::KeyUnlessAsked, CursorReport::Key, CursorReport::Reply];
        Self {
            eight_bit: flags & 1 != 0,
            slow_link: flags & 2 != 0,
            replies_in_paste: flags & 4 != 0,
            output_replies: flags & 8 != 0,
            cursor_report: readings[usize::from(flags >> 4 & 3) % 3],
            ignored: match flags >> 6 {
                3 if ignored % 4 == 0 => {
                    Kind::all().filter(|&one| Some(one) != kind(more_ignored)).collect()
                }
                _ => [ignored, more_ignored].into_iter().filter_map(kind).collect(),
            },
            asked: [asked, more_asked].into_iter().filter_map(kind).collect(),
            ask_every: usize::from(ask_every % 8),
        }
    }

    fn filter(&self) -> ReplyFilter {
        let filter = ReplyFilter::new()
            .with_eight_bit(self.eight_bit)
            .with_slow_link(self.slow_link)
            .with_replies_in_paste(self.replies_in_paste)
            .with_cursor_report(self.cursor_report)
            .with_output(Class::Reply, self.output_replies);
        self.ignored.iter().fold(filter, |filter, &kind| filter.with_kind(kind, false))
    }

    fn asked_filter(&self) -> ReplyFilter {
        let mut filter = self.filter();
        self.asked.iter().for_each(|&kind| filter.expect(kind, Duration::ZERO));
        filter
    }
}

/// Checks the reply filter. `chunking` has no pauses, and `timed` may have.
pub fn check_replies(stream: &[u8], setup: &Setup, chunking: &Chunking, timed: &Chunking) {
    let laws = Laws::new().with_cap(MAX_CARRY - 1).with_details(true);
    laws.clone().with_chunking(timed.clone()).check(stream, || setup.filter());
    // A new stream has no open queries, so a reused filter differs from this one.
    let laws = laws.without(Law::ReuseAfterFinish).without(Law::ReuseAfterReset);
    laws.with_chunking(chunking.clone()).check(stream, || setup.asked_filter());

    // The twin holds a byte only while some row can still match it.
    let (mut driver, mut twin) = (Driver::new(setup.filter()), ReplyTwin::new(setup.clone()));
    for (n, (chunk, pause)) in timed.timed(stream).enumerate() {
        let now = driver.now();
        if n.checked_rem(setup.ask_every).unwrap_or(n) == 0 {
            for &kind in &setup.asked {
                driver.filter_mut().expect(kind, now);
                twin.ask(kind, now);
            }
        }
        driver.feed(chunk);
        twin.feed(chunk, now);
        assert_eq!(driver.held(), twin.held(), "held after {:?}", Legible(chunk));
        assert_eq!(driver.filter().deadline(), twin.deadline(), "after {:?}", Legible(chunk));
        twin.wait_until(driver.wait(pause).now());
    }
    assert_eq!(driver.finish(), twin.finish(), "the twin disagrees");
}

/// Checks the query scanner, likewise.
pub fn check_queries(stream: &[u8], chunking: &Chunking, timed: &Chunking) {
    let laws = Laws::new().with_cap(MAX_QUERY_LEN - 1);
    laws.clone().with_chunking(timed.clone()).check(stream, QueryScanner::new);
    let output = laws.with_chunking(chunking.clone()).check(stream, QueryScanner::new).output();
    let again = Driver::new(QueryScanner::new()).feed(output).finish();
    assert!(
        again.kinds().iter().all(|&kind| kind == QueryKind::Passed),
        "removal made a query: {again:?}"
    );

    let (mut driver, mut twin) = (Driver::new(QueryScanner::new()), QueryTwin::default());
    for (chunk, pause) in timed.timed(stream) {
        twin.feed(chunk, driver.feed(chunk).now());
        assert_eq!(driver.held(), twin.held(), "held after {:?}", Legible(chunk));
        assert_eq!(driver.filter().deadline(), twin.deadline(), "after {:?}", Legible(chunk));
        twin.wait_until(driver.wait(pause).now());
    }
    assert_eq!(driver.finish(), twin.finish(), "the twin disagrees");
}
