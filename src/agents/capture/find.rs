//! A stretch of text that is to be replaced.

use std::ops::Range;

/// What was found. Where finds overlap, the earliest of these names them all.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Private {
    /// Rows of a dump, whatever they hold.
    Dump,
    /// The value of the secret with this index in the `Identity`.
    Variable(usize),
    Secret,
    Email,
    Home,
    Host,
    User,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Find {
    pub(super) range: Range<usize>,
    pub(super) what: Private,
    /// It stands as a JSON number, so a number must replace it.
    pub(super) is_number: bool,
}

impl Find {
    pub(super) fn new(range: Range<usize>, what: Private) -> Self {
        Self { range, what, is_number: false }
    }

    /// The same find, in a text that has `offset` more bytes before it.
    pub(super) fn moved(self, offset: usize) -> Self {
        Self { range: offset + self.range.start..offset + self.range.end, ..self }
    }
}

/// In order, with each group of overlapping finds made one.
pub(super) fn merged(mut finds: Vec<Find>) -> Vec<Find> {
    finds.sort_by_key(|find| find.range.start);
    finds.dedup_by(|next, group| {
        let overlaps = next.range.start < group.range.end;
        if overlaps {
            group.range.end = group.range.end.max(next.range.end);
            group.what = group.what.min(next.what);
        }
        overlaps
    });
    finds
}

/// `line` with a placeholder for each of `finds`, which are in order.
pub(super) fn replace(line: &[u8], finds: &[Find]) -> Vec<u8> {
    let (mut redacted, mut copied) = (Vec::with_capacity(line.len()), 0);
    for find in finds {
        redacted.extend_from_slice(&line[copied..find.range.start]);
        redacted.extend_from_slice(placeholder(find).as_bytes());
        copied = find.range.end;
    }
    redacted.extend_from_slice(&line[copied..]);
    redacted
}

fn placeholder(find: &Find) -> &'static str {
    match find.what {
        _ if find.is_number => "0",
        Private::Variable(_) | Private::Secret => "<redacted-secret>",
        Private::Dump => "<redacted-dump>",
        Private::Email => "<redacted-email>",
        Private::Home => "<redacted-home>",
        Private::Host => "<redacted-host>",
        Private::User => "<redacted-user>",
    }
}
