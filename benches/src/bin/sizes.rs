//! Prints the heap that things take. It is a program of its own because counting
//! allocations would slow the peers in the speed table.

use ttysieve_benches::rows::{HeapSize, sizes};

fn main() {
    println!("| Heap | KiB | Target |\n|---|--:|--:|");
    for &HeapSize { name, count, make, target } in sizes() {
        let heap = |count| {
            let mut kept = None;
            allocation_counter::measure(|| kept = Some(make(count))).bytes_current
        };
        let each = (heap(count) - heap(0)) as usize / count;
        let verdict = if target.is_some_and(|target| each > target) { ", missed" } else { "" };
        let target = target.map(|target| (target >> 10).to_string()).unwrap_or_default();
        println!("| {name} | {:.1} | {target}{verdict} |", each as f64 / 1024.0);
    }
}
