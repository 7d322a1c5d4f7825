//! The targets for reply-filter.

use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] = &[];
