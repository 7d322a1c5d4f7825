//! Tells from a copy of the input when a person typed.

use std::time::Duration;

use ttysieve_reply_filter::{Coalescer, Filter, InputRecord, QueryScanner, ReplyFilter};

#[derive(Debug)]
pub(super) struct Typing {
    queries: QueryScanner,
    filter: ReplyFilter,
    coalescer: Coalescer,
}

impl Typing {
    pub(super) fn new() -> Self {
        let filter = ReplyFilter::new();
        Self { queries: QueryScanner::new(), coalescer: Coalescer::for_filter(&filter), filter }
    }

    /// Notes the queries in the command's output.
    pub(super) fn output(&mut self, bytes: &[u8], now: Duration) {
        self.queries.watch(bytes, now, &mut self.filter);
    }

    pub(super) fn input(&mut self, mut bytes: &[u8], now: Duration) -> Option<InputRecord> {
        while let Some(piece) = self.filter.next(&mut bytes, now) {
            self.coalescer.note(piece.kind());
        }
        self.coalescer.poll(now)
    }

    pub(super) fn deadline(&self) -> Option<Duration> {
        self.filter.deadline().into_iter().chain(self.coalescer.deadline()).min()
    }

    pub(super) fn expire(&mut self, now: Duration) -> Option<InputRecord> {
        while let Some(piece) = self.filter.expire(now) {
            self.coalescer.note(piece.kind());
        }
        self.coalescer.poll(now)
    }

    pub(super) fn finish(&mut self, now: Duration) -> Option<InputRecord> {
        while let Some(piece) = self.filter.finish() {
            self.coalescer.note(piece.kind());
        }
        self.coalescer.finish(now)
    }
}
