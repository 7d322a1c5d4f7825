//! The rows of the speed table under criterion, for statistics and baselines.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use ttysieve_benches::rows;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(20)
        .configure_from_args();
    for row in rows::all() {
        for input in (row.inputs)() {
            let mut group = criterion.benchmark_group(format!("{}/{}", row.name, input.kind));
            group.throughput(Throughput::Bytes(input.bytes.len() as u64));
            let peers = row.targets.iter().flat_map(|target| target.peers).copied();
            for (name, setup) in [("ttysieve", row.ours)].into_iter().chain(peers) {
                let mut job = setup(&input);
                group.bench_function(name, |bencher| bencher.iter(&mut job));
            }
            group.finish();
        }
    }
    criterion.final_summary();
}
