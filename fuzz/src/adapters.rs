//! The targets for adapters.

use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] = &[];
