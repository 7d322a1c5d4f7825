//! Where to end the reads. A plan is the rising offsets at which one run is split.
//!
//! A process for each split would take minutes in Node or Python. So the input is laid out in
//! windows of 64 bytes, and run number `k` splits each window at its `k`th byte. After 64 runs
//! every offset has been a split, with its neighbours uncut.

pub(super) const WINDOW: usize = 64;
/// Runs that cut sequences in three. That tries every way for one of up to 9 bytes.
const THREE_PART_RUNS: usize = 32;
/// About how many sequences each of those runs cuts.
const THREE_PART_SEQUENCES: usize = 128;
/// A longer sequence is cut within this many bytes of its start.
const SEQUENCE_REACH: usize = 24;
/// Steady reads of these lengths bring a line or a string in many parts.
const SHORT_READS: [usize; 2] = [3, 7];
/// Reads that exactly fill a buffer of a usual size. Together they fit the default input.
const BUFFER_LENS: [usize; 6] = [256, 512, 1024, 2048, 4096, 8192];

/// Each of `offsets` among uncut neighbours, then all at once, and then sequences in three parts,
/// short reads and full ones.
pub(super) fn plans(input: &[u8], offsets: &[usize]) -> Vec<Vec<usize>> {
    let every = |step, first| offsets.iter().copied().skip(first).step_by(step).collect();
    let mut plans: Vec<_> = (0..WINDOW.min(offsets.len())).map(|k| every(WINDOW, k)).collect();
    plans.push(offsets.to_vec());
    let sequences = offsets.iter().map(|&at| (at - 1, sequence_len(&input[at - 1..])));
    let sequences: Vec<_> = sequences.filter(|&(_, len)| len >= 3).collect();
    let step = sequences.len().div_ceil(THREE_PART_SEQUENCES).max(1);
    plans.extend((0..THREE_PART_RUNS).map(|run| {
        let chosen = sequences.iter().skip(run % step).step_by(step);
        let mut plan = Vec::from_iter(chosen.flat_map(|&(at, len)| {
            let ways = (2..len).flat_map(|second| (1..second).map(move |first| [first, second]));
            // Its offset varies the choice, so that a common sequence is cut in every way.
            let way = ways.cycle().nth(run / step + at % (len * len));
            way.into_iter().flatten().map(move |cut| at + cut)
        }));
        plan.sort_unstable();
        plan.dedup();
        plan
    }));
    plans.extend(SHORT_READS.iter().filter(|_| offsets.len() > WINDOW).map(|&len| every(len, 0)));
    let ends = (1..=BUFFER_LENS.len()).map(|reads| BUFFER_LENS[..reads].iter().sum());
    plans.push(ends.filter(|&end| end < input.len()).collect());
    let mut seen = std::collections::HashSet::new();
    plans.retain(|plan| !plan.is_empty() && seen.insert(plan.clone()));
    plans
}

/// The length of the escape sequence or character that `text` starts with, roughly.
fn sequence_len(text: &[u8]) -> usize {
    let text = &text[..text.len().min(SEQUENCE_REACH)];
    match text {
        [0x1b, b'[', rest @ ..] => {
            rest.iter().position(|byte| *byte >= b'@').map_or(text.len(), |last| last + 3)
        }
        [0x1b, b']' | b'P' | b'_', ..] => text.len(),
        [0x1b, ..] => text.len().min(3),
        _ => bstr::decode_utf8(text).1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(input: &[u8], most: usize) -> Vec<usize> {
        ttysieve_testkit::split_offsets(input, most, WINDOW)
    }

    #[test]
    fn a_sequence_is_cut_in_three_in_every_way() {
        let input = b"ab\x1b[?62;4ccd";
        let plans = plans(input, &offsets(input, 99));
        for (first, second) in (4..10).flat_map(|second| (3..second).map(move |at| (at, second))) {
            assert!(plans.contains(&vec![first, second]), "{first} {second}");
        }
    }

    #[test]
    fn some_reads_exactly_fill_a_buffer() {
        let input = [b'x'; 16 << 10];
        let plans = plans(&input, &offsets(&input, 99));
        let lens = || plans.iter().flat_map(|plan| plan.windows(2).map(|ends| ends[1] - ends[0]));
        assert!([1024, 4096, 8192].iter().all(|&full| lens().any(|len| len == full)));
    }

    #[test]
    fn a_long_input_is_split_at_its_sequences_from_start_to_end() {
        let input = format!("{}\x1b[0m", "x".repeat(996)).repeat(100);
        let offsets = offsets(input.as_bytes(), 10 * WINDOW);
        assert_eq!(offsets.iter().filter(|&&at| at % 1000 == 997).count(), 10);
        assert!(offsets.len() == 10 * WINDOW && offsets[offsets.len() - 1] > 90_000);
    }

    #[test]
    fn offsets_rise_and_lie_inside_the_input() {
        for (len, most) in (1..300).flat_map(|len| [1, 63, 64, 65, 130].map(|most| (len, most))) {
            let offsets = offsets(&b"ab\x1b".repeat(100)[..len], most);
            assert!(
                offsets.is_sorted_by(|a, b| a < b) && offsets.iter().all(|&at| 0 < at && at < len)
            );
            assert!((1.min(len - 1)..=most).contains(&offsets.len()), "{len} {most}");
        }
    }
}
