//! Prints the heap that things take. It is a program of its own because counting
//! allocations would slow the peers in the speed table.

use ttysieve_benches::rows::{Size, sizes};

fn main() {
    println!("| Heap | Bytes | Target |\n|---|--:|--:|");
    for &Size { name, count, make, target } in sizes() {
        let heap = |count| {
            let mut kept = None;
            allocation_counter::measure(|| kept = Some(make(count))).bytes_current
        };
        let each = (heap(count) - heap(0)) / count as i64;
        let verdict = if each >= target as i64 { " missed" } else { "" };
        println!("| {name} | {each} | under {target}{verdict} |");
    }
}
