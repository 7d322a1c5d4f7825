//! Tells which matches in a snapshot the one before it did not have.
//!
//! Old text moves: a screen scrolls, and programs draw it again elsewhere. So each old match is
//! paired with one of the same text that has its place, or the same text beside it. What is left
//! over is new.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use ttysieve_softwrap::{LineBuf, Match, Snapshot};

use super::echo::squeeze;
use crate::Search;

/// How many characters on each side tell one match from another. With more, a spinner or a clock
/// would be among them more often.
const CONTEXT_LEN: usize = 4;

/// A match, and what surrounded it.
#[derive(Clone, Debug)]
pub(super) struct Sighting {
    pub(super) found: Match,
    /// The index of the line that it starts in.
    pub(super) line: usize,
    /// From the top of the viewport.
    pub(super) rows: RangeInclusive<i64>,
    /// It ends the cursor's line.
    pub(super) is_at_cursor: bool,
    before: String,
    after: String,
}

/// Every match in the `lines` of `snapshot`.
pub(super) fn sightings(search: &Search, snapshot: &Snapshot, lines: &[LineBuf]) -> Vec<Sighting> {
    let (mut search, mut all) = (search.clone(), Vec::new());
    let top = snapshot.scrollback().len();
    let cursor_row = snapshot.cursor().map(|cursor| top + usize::from(cursor.y));
    search.reset();
    for (last, line) in lines.iter().map(LineBuf::as_line).enumerate() {
        all.extend(search.push_all(line).into_iter().map(|found| {
            let (start, end) = (found.start().row, found.end().row);
            let first = lines.partition_point(|line| line.as_line().rows().end <= start);
            let above = lines[..first].iter().rev().take(CONTEXT_LEN).map(LineBuf::text);
            let below = lines[last + 1..].iter().take(CONTEXT_LEN).map(LineBuf::text);
            let before = [found.before()].into_iter().chain(above);
            let after = [found.after()].into_iter().chain(below);
            Sighting {
                line: first,
                rows: start as i64 - top as i64..=end as i64 - top as i64,
                is_at_cursor: found.after().is_empty()
                    && cursor_row.is_some_and(|row| line.rows().contains(&row)),
                before: before.flat_map(|text| squeeze(text).rev()).take(CONTEXT_LEN).collect(),
                after: after.flat_map(squeeze).take(CONTEXT_LEN).collect(),
                found,
            }
        }));
    }
    all
}

/// What two sightings must share to be paired, besides their text.
type Likeness<'a> = (Option<(i64, usize)>, &'a str);

/// One way to pair a sighting, given its row and column.
type LikenessOf = fn(&Sighting, (i64, usize)) -> Option<Likeness<'_>>;

/// The indices of those in `now` that `earlier` does not account for. Between the two, `scrolled`
/// rows went into history, if that is known.
pub(super) fn new_ones(
    earlier: &[Sighting],
    now: &[Sighting],
    scrolled: Option<usize>,
) -> Vec<usize> {
    let shift = scrolled.unwrap_or(0) as i64;
    // What was in history by then cannot have changed.
    let open = |all: &[Sighting], top: i64| -> Vec<usize> {
        (0..all.len()).filter(|&at| scrolled.is_none() || *all[at].rows.end() >= top).collect()
    };
    let (mut old, mut new) = (open(earlier, 0), open(now, -shift));
    let surest_first: [LikenessOf; 4] = [
        |it, place| Some((Some(place), &it.before)),
        |it, _| (!it.before.is_empty()).then_some((None, &it.before)),
        |it, _| (!it.after.is_empty()).then_some((None, &it.after)),
        |_, place| Some((Some(place), "")),
    ];
    for likeness in surest_first {
        let mut unpaired = BTreeMap::<_, VecDeque<usize>>::new();
        for at in old {
            let it = &earlier[at];
            let key = likeness(it, (it.rows.start() - shift, it.found.start().col));
            unpaired.entry((it.found.text(), key)).or_default().push_back(at);
        }
        new.retain(|&at| {
            let it = &now[at];
            let key = likeness(it, (*it.rows.start(), it.found.start().col));
            let alike = unpaired.get_mut(&(it.found.text(), key)).filter(|_| key.is_some());
            // A prompt that waits is not one that was typed at, even in its place after a clear.
            let fits = |&old: &usize| !it.is_at_cursor || earlier[old].found.after().is_empty();
            alike.and_then(|alike| alike.remove(alike.iter().position(fits)?)).is_none()
        });
        old = unpaired.into_values().flatten().collect();
        old.sort_unstable();
    }
    new.retain(|&at| {
        let is_at_top = now[at].before.chars().count() < CONTEXT_LEN;
        let mut origins = old.iter().take_while(|_| is_at_top);
        let origin = origins.position(|&old| has_scrolled_to_top(&earlier[old], &now[at]));
        origin.map(|index| old.remove(index)).is_none()
    });
    new
}

/// On a screen with no history, a match that went from the bottom to the top has lost the text
/// before it, and has more after it.
fn has_scrolled_to_top(old: &Sighting, new: &Sighting) -> bool {
    old.before.starts_with(&new.before)
        && new.after.starts_with(&old.after)
        && new.after != old.after
        && new.rows.start() < old.rows.start()
        && (old.found.text(), old.found.start().col) == (new.found.text(), new.found.start().col)
}
