//! The targets for reply-filter.

#[path = "../../crates/reply-filter/tests/laws/mod.rs"]
mod laws;

use crate::{Case, Target};

pub(crate) const TARGETS: &[(&str, Target)] = &[("replies", replies), ("queries", queries)];

/// The reply filter keeps the laws, whatever its settings and open queries.
pub fn replies(data: &[u8]) {
    let case = Case::new(data);
    laws::check_replies(case.stream, &laws::Setup::new(case.options), &case.chunking, &case.timed);
}

/// The query scanner keeps the laws, and its output holds no query.
pub fn queries(data: &[u8]) {
    let case = Case::new(data);
    laws::check_queries(case.stream, &case.chunking, &case.timed);
}
