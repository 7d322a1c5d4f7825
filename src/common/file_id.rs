//! Tells whether two names or descriptors lead to one file.

use std::os::fd::AsFd;

use rustix::fs::{Stat, fstat};

/// Whether both lead to one file, pipe or terminal.
pub(crate) fn is_same(a: impl AsFd, b: impl AsFd) -> bool {
    matches!((fstat(a), fstat(b)), (Ok(a), Ok(b)) if describe_one(&a, &b))
}

/// Whether both are about one file.
pub(crate) fn describe_one(a: &Stat, b: &Stat) -> bool {
    (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino)
}
