//! Waits on a tmux pane, by looking at it again and again.
//!
//! tmux does not say how many rows scrolled since the last look: a full history
//! shrinks in steps, and a program can clear it. So each look reaches back until
//! it meets the rows that the last one ended on. Rows that repeat can fool that,
//! so a pane that has had output is also read whole now and then.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use ttysieve_screen::{Look, Snapshot, SnapshotWait, Unmet, Wait};

use super::report::{Report, Stop};
use super::{Args, Clock};
use crate::common::exit;
use crate::screens::shared::tmux::{Capture, CapturedRow, Pane, TmuxError};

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
    args: &Args,
    wait: Wait,
    clock: Clock,
) -> Result<Report> {
    ensure!(args.status.is_empty(), "--status cannot be seen in tmux, which drops OSC 7501");
    let is_new_only = !args.until.is_empty() && (args.new || args.send.is_some());
    let mut poller = Poller {
        wait: wait.on_snapshots(clock.now()),
        clock,
        is_new_only,
        depth: MIN_DEPTH,
        last: None,
        covered: None,
        swept: 0,
        // Old history matters to no other wait.
        next_sweep: (!args.until.is_empty() && !is_new_only).then(Instant::now),
        lost_rows: false,
    };
    let stop = Pane::find(target, socket, clock.deadline().map(|deadline| deadline + GRACE))
        .and_then(|pane| poller.run(&pane.with_cells(args.stable.is_some())));
    let stop = match stop {
        Err(late @ TmuxError::Late) => {
            exit::say(late);
            Stop::Decided
        }
        Err(TmuxError::Refused(words)) if poller.last.is_some() => {
            Stop::Ended(format!("the pane closed ({words})"))
        }
        stop => stop.with_context(|| format!("cannot wait on the pane {target}"))?,
    };
    let Poller { wait, last, lost_rows, .. } = poller;
    if wait.unmet().any(|unmet| unmet == Unmet::Until) {
        if lost_rows {
            exit::say("rows may have run through the history unseen; raise tmux's history-limit");
        }
        if is_new_only {
            exit::say("a look at tmux cannot see text that is rewritten in place");
        }
    }
    Ok(Report {
        screen: last.as_ref().map(|last| last.snapshot(usize::MAX)),
        exit_status: last.and_then(|last| last.exit_status),
        ..Report::new(stop, wait.outcome(), wait.unmet(), clock.now())
    })
}

struct Poller {
    wait: SnapshotWait,
    clock: Clock,
    is_new_only: bool,
    /// How many rows of history the next look takes.
    depth: usize,
    last: Option<Capture>,
    /// The main screen, under the alternate one.
    covered: Option<Snapshot>,
    /// When the last whole read began, in seconds since 1970.
    swept: u64,
    next_sweep: Option<Instant>,
    lost_rows: bool,
}

impl Poller {
    fn run(&mut self, pane: &Pane) -> Result<Stop, TmuxError> {
        loop {
            let (is_last, start) = (self.clock.is_over_by(Duration::ZERO), Instant::now());
            let mut last = self.look(pane, self.depth)?;
            let is_due = |at: Instant| is_last || last.is_dead || at <= start;
            if self.wait.outcome().is_none()
                && self.next_sweep.is_some_and(is_due)
                && !last.is_whole
                && last.activity >= self.swept
            {
                last = self.look(pane, usize::MAX)?;
            }
            if last.is_whole {
                let next = Instant::now() + SWEEP_SPACING * start.elapsed();
                self.next_sweep = self.next_sweep.and(Some(next));
            }
            if last.is_dead {
                if self.last.as_ref().is_some_and(|capture| capture.exit_status.is_none()) {
                    pane.reap()?;
                    self.look(pane, self.depth)?;
                }
                self.wait.finish();
                return Ok(Stop::Ended("the pane is dead".to_owned()));
            }
            let keys = self.wait.take_keys();
            if !keys.is_empty() {
                pane.type_keys(&keys)?;
            }
            if is_last && self.wait.outcome().is_none() && self.wait.deadline().is_some() {
                // A match at the cursor is owed its second look.
                sleep(Wait::PAUSE);
                self.look(pane, self.depth)?;
            }
            if is_last || self.wait.outcome().is_some() {
                return Ok(Stop::Decided);
            }
            let pause = if last.has_scrolled || !keys.is_empty() { SHORT_PAUSE } else { PAUSE };
            sleep(self.clock.left(self.wait.deadline()).min(pause));
        }
    }

    /// Takes a look of at least this depth, and shows it to the wait.
    fn look(&mut self, pane: &Pane, depth: usize) -> Result<Facts, TmuxError> {
        let (capture, scrolled) = self.reach_back(pane, depth)?;
        self.depth = MIN_DEPTH + 2 * scrolled.unwrap_or(0);
        self.covered = match self.covered.take() {
            _ if !(self.is_new_only && capture.is_alternate) => None,
            None => Some(pane.covered(&capture)?),
            known => known,
        };
        // The first line of a partial look may lack its start, and `^` would match there.
        let first_line = capture.history.iter().take_while(|row| row.wraps).count() + 1;
        let snapshot = capture.snapshot(if capture.is_whole() { 0 } else { first_line });
        let mut look = Look::from(&snapshot);
        (look.scrolled, look.covered, look.is_repeatable) = (scrolled, self.covered.as_ref(), true);
        self.wait.see(look, self.clock.now());
        let Capture { is_dead, activity, .. } = capture;
        let (is_whole, has_scrolled) = (capture.is_whole(), scrolled != Some(0));
        self.last = Some(capture);
        Ok(Facts { is_whole, is_dead, has_scrolled, activity })
    }

    /// Captures the pane back to the last look, and counts the rows that scrolled since, unless
    /// those that it ended on are gone.
    fn reach_back(
        &mut self,
        pane: &Pane,
        mut depth: usize,
    ) -> Result<(Capture, Option<usize>), TmuxError> {
        loop {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let capture = pane.look(depth)?;
            if capture.is_whole() {
                // tmux reads its clock once in a turn of its loop, so it can lag ours.
                self.swept = now.as_secs().saturating_sub(1);
            }
            let Some(last) = &self.last else { return Ok((capture, Some(0))) };
            let scrolled = rows_since(last, &capture);
            if scrolled.is_some() || capture.is_whole() {
                // Unless they were cleared or wrapped anew, they were pushed out.
                self.lost_rows |=
                    scrolled.is_none() && capture.is_full() && capture.cols() == last.cols();
                return Ok((capture, scrolled));
            }
            depth =
                capture.history_size.saturating_sub(last.history_size) + 8 * capture.history.len();
        }
    }
}

/// What a look tells of when to take the next.
struct Facts {
    is_whole: bool,
    is_dead: bool,
    has_scrolled: bool,
    activity: u64,
}

/// How many rows of history in `now` follow those that `last` ended on, if it holds them and the
/// start of the line that they end in.
fn rows_since(last: &Capture, now: &Capture) -> Option<usize> {
    // Of a short history, the older half may have been dropped since.
    let mark_len = MARK_LEN.min(now.history_limit.div_ceil(2));
    let (mark, history) =
        (&last.history[last.history.len().saturating_sub(mark_len)..], &now.history);
    if mark.is_empty() || history.is_empty() {
        return now.is_whole().then_some(history.len());
    }
    let is_mark = |rows: &[CapturedRow]| rows.iter().zip(mark).all(|(a, b)| a.text == b.text);
    // This is the fewest that can have scrolled, and the only sign of it if all rows are alike.
    let dropped = if now.is_full() { now.dropped_at_once() } else { 0 };
    let grown = (now.history_size.checked_sub(last.history_size))
        .unwrap_or_else(|| (now.history_size + dropped).saturating_sub(last.history_size));
    let before = &history[..history.len().checked_sub(grown)?];
    let end = before.windows(mark.len()).rposition(is_mark)? + mark.len();
    let has_start = now.is_whole() || history[..end].iter().any(|row| !row.wraps);
    has_start.then_some(history.len() - end)
}
