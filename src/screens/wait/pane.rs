//! Waits on a tmux pane, by looking at it again and again.
//!
//! tmux does not say how many rows scrolled since the last look: a full history
//! shrinks in steps, and a program can clear it. So each look reaches back until
//! it meets the rows that the last one ended on. Rows that repeat can fool that,
//! so a pane that has had output is also read whole now and then.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use ttysieve_screen::{Found, Search};

use super::{Clock, Ending, Outcome};
use crate::common::exit;
use crate::screens::shared::tmux::{Failure, Look, Pane, Row};

/// The pause between looks, and the shorter one while the pane is scrolling.
const PAUSE: Duration = Duration::from_millis(50);
const SHORT_PAUSE: Duration = Duration::from_millis(5);

/// How many rows of history mark where a look ended.
const MARK_LEN: usize = 32;

/// The least history that a look takes.
const MIN_DEPTH: usize = 4 * MARK_LEN;

/// Whole reads are this many times further apart than they are long.
const SWEEP_SPACING: u32 = 20;

/// How long past the deadline the last look may take.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn wait(
    target: &str,
    socket: Option<&Path>,
    search: Search,
    clock: Clock,
) -> Result<Outcome> {
    let mut poller = None;
    let ending = Pane::find(target, socket, clock.deadline().map(|deadline| deadline + GRACE))
        .and_then(|pane| poller.insert(Poller::new(pane, search)).run(clock));
    let ending = match ending {
        Err(late @ Failure::Late) => {
            exit::say(late);
            Ending::TimedOut
        }
        Err(Failure::Refused(words)) if poller.is_some() => {
            Ending::Ended(format!("the pane closed ({words})"))
        }
        ending => ending.with_context(|| format!("cannot read the pane {target}"))?,
    };
    if poller.is_some_and(|poller| poller.lost_rows) && !matches!(ending, Ending::Found(_)) {
        exit::say("rows may have run through the history unseen; raise tmux's history-limit");
    }
    Ok(clock.stop(ending))
}

struct Poller {
    pane: Pane,
    search: Search,
    /// How many rows of history the next look takes.
    depth: usize,
    last: Option<Mark>,
    /// When the last whole read began, in seconds since 1970.
    swept: u64,
    next_sweep: Instant,
    lost_rows: bool,
}

impl Poller {
    fn new(pane: Pane, search: Search) -> Self {
        let (search, next_sweep) = (search.with_width_rule(pane.width_rule), Instant::now());
        Self { pane, search, depth: MIN_DEPTH, last: None, swept: 0, next_sweep, lost_rows: false }
    }

    fn run(&mut self, clock: Clock) -> Result<Ending, Failure> {
        loop {
            let is_last = clock.is_over_by(Duration::ZERO);
            let start = Instant::now();
            let (mut look, scrolled) = self.look_back_to_mark()?;
            let mut found = self.find(&look, clock);
            let is_due = is_last || look.is_dead || Instant::now() >= self.next_sweep;
            if found.is_none() && is_due && !is_whole(&look) && look.activity >= self.swept {
                look = self.look(usize::MAX)?;
                found = self.find(&look, clock);
            }
            if is_whole(&look) {
                self.next_sweep = Instant::now() + SWEEP_SPACING * start.elapsed();
            }
            match found {
                Some(found) => return Ok(Ending::Found(found)),
                None if look.is_dead => return Ok(Ending::Ended("the pane is dead".to_owned())),
                None if is_last => return Ok(Ending::TimedOut),
                None => self.last = Some(Mark::of(&look)),
            }
            let pause = if scrolled > 0 { SHORT_PAUSE } else { PAUSE };
            let left = clock.deadline().map(|at| at.saturating_duration_since(Instant::now()));
            sleep(left.map_or(pause, |left| left.min(pause)));
        }
    }

    /// Takes a look that overlaps the last, and estimates the rows that scrolled between.
    fn look_back_to_mark(&mut self) -> Result<(Look, usize), Failure> {
        let mut look = self.look(self.depth)?;
        let Some(mark) = self.last.take() else { return Ok((look, 0)) };
        let scrolled = loop {
            match mark.rows_after(&look) {
                Some(scrolled) => break scrolled,
                None if is_whole(&look) => {
                    self.lost_rows |= mark.has_left(&look);
                    break look.history_size.abs_diff(mark.history_size).max(1);
                }
                None => {
                    let grown = look.history_size.saturating_sub(mark.history_size);
                    look = self.look(grown + 8 * look.screen.history.len())?;
                }
            }
        };
        self.depth = MIN_DEPTH + 2 * scrolled;
        Ok((look, scrolled))
    }

    fn look(&mut self, depth: usize) -> Result<Look, Failure> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let look = self.pane.look(depth)?;
        if is_whole(&look) {
            // tmux reads its clock once in a turn of its loop, so it can lag ours.
            self.swept = now.as_secs().saturating_sub(1);
        }
        Ok(look)
    }

    fn find(&mut self, look: &Look, clock: Clock) -> Option<Found> {
        let screen = &look.screen;
        let rows = screen.history.iter().chain(&screen.viewport);
        // The first line of a partial look may lack its start, and `^` would match there.
        let skipped = match is_whole(look) {
            true => 0,
            false => rows.clone().take_while(|row| row.wraps).count() + 1,
        };
        let top = skipped as i64 - screen.history.len() as i64;
        let in_time = || !clock.is_over_by(GRACE);
        let rows = rows.skip(skipped).take_while(|_| in_time()).map(Row::exact);
        self.search.in_rows(rows, top, screen.cols).filter(|_| in_time())
    }
}

fn is_whole(look: &Look) -> bool {
    look.screen.history.len() == look.history_size
}

/// Where a look's history ended.
struct Mark {
    rows: Vec<String>,
    history_size: usize,
    cols: u16,
}

impl Mark {
    fn of(look: &Look) -> Self {
        let history = &look.screen.history;
        let last = &history[history.len().saturating_sub(MARK_LEN)..];
        let rows = last.iter().map(|row| row.text.clone()).collect();
        Self { rows, history_size: look.history_size, cols: look.screen.cols }
    }

    /// How many rows of history follow the mark in `look`, if it holds the mark
    /// and the start of the line that the mark ends in.
    fn rows_after(&self, look: &Look) -> Option<usize> {
        let history = &look.screen.history;
        if self.rows.is_empty() {
            return history.is_empty().then_some(0);
        }
        let is_mark = |rows: &[Row]| rows.iter().map(|row| &row.text).eq(&self.rows);
        let grown = look.history_size.saturating_sub(self.history_size);
        let before = &history[..history.len().checked_sub(grown)?];
        let end = before.windows(self.rows.len()).rposition(is_mark)? + self.rows.len();
        let has_start = is_whole(look) || history[..end].iter().any(|row| !row.wraps);
        has_start.then_some(history.len() - end)
    }

    /// Whether a mark that `look` lacks was pushed out, and not cleared or reflowed.
    fn has_left(&self, look: &Look) -> bool {
        look.screen.cols == self.cols
            && look.history_size >= look.history_limit - look.history_limit / 10
    }
}
