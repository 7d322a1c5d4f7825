//! One line of the speed table.

use std::fmt;
use std::time::Duration;

use ttysieve_benches::measure::race;
use ttysieve_benches::rows::Row;

/// Our speed and that of the fastest peer for one target, in MB/s.
pub(crate) struct Score {
    pub(crate) row: &'static str,
    pub(crate) peer: &'static str,
    pub(crate) target: f64,
    ours: f64,
    theirs: f64,
}

/// Races our job against all of the row's peers, and scores each target.
pub(crate) fn scores(row: &Row, input: &[u8], chunk: usize, budget: Duration) -> Vec<Score> {
    let peers = row.targets.iter().flat_map(|target| target.peers).map(|&(_, setup)| setup);
    let mut jobs: Vec<_> =
        [row.ours].into_iter().chain(peers).map(|job| job(input, chunk)).collect();
    let times = race(&mut jobs, budget);
    let mut speeds = times.iter().map(|time| input.len() as f64 / time.as_secs_f64() / 1e6);
    let ours = speeds.next().unwrap_or_default();
    let score = |target: &ttysieve_benches::rows::Target| {
        let fastest = target.peers.iter().zip(&mut speeds).max_by(|a, b| a.1.total_cmp(&b.1));
        let (&(peer, _), theirs) = fastest?;
        Some(Score { row: row.name, peer, target: target.ratio, ours, theirs })
    };
    row.targets.iter().filter_map(score).collect()
}

impl Score {
    pub(crate) fn ratio(&self) -> f64 {
        self.ours / self.theirs
    }

    pub(crate) fn brief(&self) -> String {
        format!("{:.0} ({:.2}×)", self.ours, self.ratio())
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { row, peer, target, ours, theirs } = self;
        let ratio = self.ratio();
        let verdict = if ratio < *target { " missed" } else { "" };
        write!(f, "| {row} | {ours:.0} | {peer} | {theirs:.0} | {ratio:.2}× | {target}×{verdict} |")
    }
}
