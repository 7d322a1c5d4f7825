//! The target for the adapters.

use ttysieve_core::Filter;
use ttysieve_core_laws as laws;
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};

use super::Case;
use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] = &[("adapters", adapters)];

/// Each adapter gives what the bare filter gives, through short writes, errors
/// and cancelled reads.
fn adapters(data: &[u8]) {
    let case = Case::new(data);
    match case.options[0] % 3 {
        0 => check(ReplyFilter::new, &case),
        1 => check(Peek::new, &case),
        _ => check(QueryScanner::new, &case),
    }
}

fn check<F: Filter>(make: fn() -> F, case: &Case<'_>) {
    let faults = &case.options[1..];
    match case.options[0] / 3 % 4 {
        0 => laws::writer(make, case.stream, &case.timed, faults),
        1 => laws::async_reader(make, case.stream, &case.timed, faults),
        2 => laws::reader(make, case.stream, &case.timed, faults),
        _ => laws::bytes(make, case.stream, &case.timed),
    }
}
