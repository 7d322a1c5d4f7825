//! The rows for softwrap.

use super::Row;

pub(super) const ROWS: &[Row] = &[];
