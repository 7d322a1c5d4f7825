//! The rows for peek.

use super::Row;

pub(super) const ROWS: &[Row] = &[];
