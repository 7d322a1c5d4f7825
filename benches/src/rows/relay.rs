//! The rows and sizes for the relay crate.

use super::{Row, Size};

pub(super) const ROWS: &[Row] = &[];

pub(super) const SIZES: &[Size] = &[];
