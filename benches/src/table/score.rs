//! The figures of the speed table.

use std::time::Duration;

use ttysieve_benches::inputs::Input;
use ttysieve_benches::measure::race;
use ttysieve_benches::rows::{Benchmark, Target};

/// Our speed on one input, beside that of the fastest peer of one target.
pub(crate) struct Score {
    pub(crate) input: String,
    pub(crate) peer: &'static str,
    /// In MB/s.
    pub(crate) ours: f64,
    /// Our speed over the peer's.
    pub(crate) ratio: f64,
}

/// The scores of one target, on one input or more.
pub(crate) struct Scores {
    pub(crate) job: &'static str,
    pub(crate) target: &'static Target,
    pub(crate) each: Vec<Score>,
}

impl Scores {
    /// Races our job against all of the row's peers, and scores each target.
    pub(crate) fn of(row: &'static Benchmark, inputs: &[Input], budget: Duration) -> Vec<Self> {
        let empty = |target| Self { job: row.name, target, each: Vec::new() };
        let mut all: Vec<Self> = row.targets.iter().map(empty).collect();
        for input in inputs {
            let peers = row.targets.iter().flat_map(|target| target.peers).map(|&(_, setup)| setup);
            let mut jobs: Vec<_> =
                [row.ours].into_iter().chain(peers).map(|job| job(input)).collect();
            let times = race(&mut jobs, budget);
            let ours = input.bytes.len() as f64 / times[0].as_secs_f64() / 1e6;
            let mut their_times = times[1..].iter();
            for Self { target, each, .. } in &mut all {
                let fastest =
                    target.peers.iter().zip(&mut their_times).min_by_key(|&(_, time)| time);
                let (&(peer, _), time) = fastest.expect("a target has a peer");
                let ratio = time.div_duration_f64(times[0]);
                each.push(Score { input: input.kind.clone(), peer, ours, ratio });
            }
        }
        all
    }

    /// The geometric mean of a figure.
    pub(crate) fn mean_of(&self, figure: fn(&Score) -> f64) -> f64 {
        let logs = self.each.iter().map(|score| figure(score).ln());
        (logs.sum::<f64>() / self.each.len() as f64).exp()
    }

    pub(crate) fn mean(&self) -> f64 {
        self.mean_of(|score| score.ratio)
    }

    pub(crate) fn worst(&self) -> &Score {
        self.each.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio)).expect("a row has an input")
    }

    pub(crate) fn is_missed(&self) -> bool {
        self.worst().ratio < self.target.worst || self.target.mean > Some(self.mean())
    }

    /// The peers that were the fastest on some input.
    pub(crate) fn peers(&self) -> String {
        let names = self.target.peers.iter().map(|&(name, _)| name);
        let fastest = names.filter(|&name| self.each.iter().any(|score| score.peer == name));
        fastest.collect::<Vec<_>>().join(" or ")
    }

    /// The cells from Job to Target.
    pub(crate) fn cells(&self) -> String {
        let (job, peers, speed) = (self.job, self.peers(), self.mean_of(|score| score.ours));
        let (mean, Score { input, ratio, .. }) = (self.mean(), self.worst());
        let wanted = self.target.mean.map(|mean| format!("{mean}×, ")).unwrap_or_default();
        let verdict = if self.is_missed() { ", missed" } else { "" };
        let target = format!("{wanted}{}×{verdict}", self.target.worst);
        format!("| {job} | {peers} | {speed:.0} | {mean:.2}× | {ratio:.2}× ({input}) | {target} |")
    }
}
