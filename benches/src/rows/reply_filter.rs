//! The rows for reply-filter.

use super::Row;

pub(super) const ROWS: &[Row] = &[];
