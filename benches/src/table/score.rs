//! The lines of the speed table.

use std::fmt;
use std::time::Duration;

use ttysieve_benches::inputs::Input;
use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Row, Target};

/// Our speed and that of the fastest peer for one target on one input, in MB/s.
#[derive(Clone, Copy)]
pub(crate) struct Score<'a> {
    pub(crate) row: &'static str,
    pub(crate) input: &'a Input,
    pub(crate) peer: &'static str,
    pub(crate) target: f64,
    ours: f64,
    theirs: f64,
}

/// Races our job against all of the row's peers, and scores each target.
pub(crate) fn scores<'a>(
    row: &Row,
    input: &'a Input,
    chunk: usize,
    budget: Duration,
) -> Vec<Score<'a>> {
    let peers = row.targets.iter().flat_map(|target| target.peers).map(|&(_, setup)| setup);
    let mut jobs: Vec<_> =
        [row.ours].into_iter().chain(peers).map(|job| job(&input.bytes, chunk)).collect();
    let times = race(&mut jobs, budget);
    let mut speeds = times.iter().map(|time| input.bytes.len() as f64 / time.as_secs_f64() / 1e6);
    let ours = speeds.next().unwrap_or_default();
    let score = |target: &Target| {
        let fastest = target.peers.iter().zip(&mut speeds).max_by(|a, b| a.1.total_cmp(&b.1));
        let (&(peer, _), theirs) = fastest?;
        Some(Score { row: row.name, input, peer, target: target.ratio, ours, theirs })
    };
    row.targets.iter().filter_map(score).collect()
}

impl Score<'_> {
    pub(crate) fn ratio(&self) -> f64 {
        self.ours / self.theirs
    }

    pub(crate) fn brief(&self) -> String {
        format!("{:.0} ({:.2}×)", self.ours, self.ratio())
    }
}

/// The inputs on which one target's ratio is lowest and highest.
#[derive(Clone, Copy)]
pub(crate) struct Spread<'a> {
    pub(crate) worst: Score<'a>,
    pub(crate) best: Score<'a>,
}

impl<'a> Spread<'a> {
    pub(crate) const HEADER: &'static str = "| Peer | Worst input | MB/s | Peer MB/s | Ratio | Target \
        | Best input | MB/s (ratio) |\n|---|---|---|--:|--:|--:|--:|---|--:|";

    pub(crate) fn of(scores: impl Iterator<Item = Score<'a>> + Clone) -> Option<Self> {
        let by_ratio = |a: &Score<'_>, b: &Score<'_>| a.ratio().total_cmp(&b.ratio());
        Some(Self { worst: scores.clone().min_by(by_ratio)?, best: scores.max_by(by_ratio)? })
    }
}

impl fmt::Display for Spread<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Score { row, input, peer, target, ours, theirs } = self.worst;
        let (kind, ratio) = (&input.kind, self.worst.ratio());
        let verdict = if ratio < target { " missed" } else { "" };
        write!(f, "| {row} | {peer} | {kind} | {ours:.0} | {theirs:.0} | {ratio:.2}× ")?;
        write!(f, "| {target}×{verdict} |")?;
        if std::ptr::eq(input, self.best.input) {
            return write!(f, " | |");
        }
        write!(f, " {} | {} |", self.best.input.kind, self.best.brief())
    }
}
