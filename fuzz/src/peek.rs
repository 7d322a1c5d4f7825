//! The targets for peek.

use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] = &[];
