//! The targets for softwrap.

use crate::Target;

pub(crate) const TARGETS: &[(&str, Target)] = &[];
