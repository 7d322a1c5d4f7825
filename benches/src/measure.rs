//! Timing that stays fair on a busy machine.

use std::hint::black_box;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::rows::Job;

/// A sample repeats its job for at least this long, to dwarf the clock's cost.
const SAMPLE: Duration = Duration::from_millis(2);
const FEWEST_ROUNDS: usize = 3;

/// This thread's CPU time, which stands still while other programs run.
pub fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// The time of one pass of each job. The jobs take turns for about `budget` in
/// all, and each keeps its best sample, since noise only ever adds time.
pub fn race(jobs: &mut [Job<'_>], budget: Duration) -> Vec<Duration> {
    let passes: Vec<u32> = jobs
        .iter_mut()
        .map(|job| SAMPLE.div_duration_f64(sample(job, 1)).clamp(1.0, 1e5).ceil() as u32)
        .collect();
    let mut best = vec![Duration::MAX; jobs.len()];
    let end = cpu_time() + budget;
    for round in 0.. {
        if round >= FEWEST_ROUNDS && cpu_time() >= end {
            break;
        }
        for ((job, &passes), best) in jobs.iter_mut().zip(&passes).zip(&mut best) {
            *best = sample(job, passes).min(*best);
        }
    }
    best
}

fn sample(job: &mut Job<'_>, passes: u32) -> Duration {
    let start = cpu_time();
    for _ in 0..passes {
        black_box(job());
    }
    ((cpu_time() - start) / passes).max(Duration::from_nanos(1))
}
