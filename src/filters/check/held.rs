//! Looks for bytes that are held for good, or spoiled at a deadline, by stopping in the middle of things.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;

use super::finding::{Fault, Finding, common_start};
use super::{Checker, as_finding, first_finding};
use crate::filters::shared::sample::Sample;
use crate::filters::shared::session::Session;

/// An input up to this long is stopped after each of its bytes.
const MOST_STOPS: usize = 32;
/// Commands that wait take no processor, so several can be tried at once.
const JOBS: usize = 8;
/// How far into a sequence or a line to stop.
const DEPTHS: [usize; 3] = [1, 2, 8];
/// This fills any usual buffer exactly, which a filter may take to mean that more is coming.
const FULL_BUFFER: usize = 64 << 10;
/// Plain text, for after a pause.
const SEQUEL: &[u8] = b"zz\n";

/// Short inputs that end where a filter may be waiting for more, shortest first: the starts of
/// each sort of sequence, line and character in `input`, and its last bytes.
fn stops(input: &[u8]) -> Vec<&[u8]> {
    if input.len() <= MOST_STOPS {
        return (1..=input.len()).map(|len| &input[..len]).collect();
    }
    // For each sort: how often it comes, and an example.
    let mut sorts = BTreeMap::<_, (usize, &[u8])>::new();
    for (at, &byte) in input.iter().enumerate() {
        let starts_line = at == 0 || input[at - 1] == b'\n';
        let (sort, depths) = match byte {
            0x1b => ([byte, input.get(at + 1).copied().unwrap_or(0)], &DEPTHS[..]),
            b'{' if starts_line => ([byte, 0], &DEPTHS[..]),
            b'\r' => ([byte, 0], &DEPTHS[..1]),
            0xc2..=0xf4 => ([0xc2, 0], &DEPTHS[..1]),
            _ if starts_line => ([b'a', 0], &DEPTHS[..1]),
            _ => continue,
        };
        for stop in depths.iter().filter_map(|&depth| input.get(at..at + depth)) {
            let is_one_thing = !stop[1..].contains(&0x1b);
            if is_one_thing {
                sorts.entry((sort, stop.len())).or_insert((0, stop)).0 += 1;
            }
        }
    }
    let mut sorts: Vec<_> = sorts.into_values().collect();
    sorts.sort_by_key(|&(count, _)| Reverse(count));
    let mut stops: Vec<_> = sorts.into_iter().take(MOST_STOPS - 1).map(|(_, stop)| stop).collect();
    stops.push(&input[input.len() - MOST_STOPS..]);
    // Plain text comes first, since it shows a buffer for what it is.
    stops.sort_by_key(|stop| (stop.len(), stop[0].is_ascii_control(), *stop));
    stops.dedup();
    stops
}

impl Checker<'_> {
    pub(super) fn find_held(&self, sample: &Sample, patience: Duration) -> Result<Option<Finding>> {
        let mut stops = stops(&sample.bytes);
        let lines = b"Some plain text\n".repeat(FULL_BUFFER / 16);
        stops.extend(sample.is_made_up.then_some(&lines[..]));
        self.progress.begin("looking for held bytes", stops.len());
        // A banner or a closing line, which no input accounts for.
        let of_its_own = match self.feed(&[], &[])? {
            Ok((output, _)) => output,
            Err(finding) => return Ok(Some(finding)),
        };
        first_finding(&stops, JOBS, |&stop| {
            let found = as_finding(self.stop_at(stop, &of_its_own, patience), stop, &[])?;
            self.progress.advance(1);
            // A command may refuse plain text, if that is not the kind that it was promised.
            Ok(found.unwrap_or_else(|trouble| (stop != lines).then_some(trouble)))
        })
    }

    /// The output for `input`, which has ended before any deadline could pass.
    fn output_for(&self, input: &[u8]) -> Result<Vec<u8>> {
        let mut session = Session::start(self.subject)?;
        session.write(input)?;
        session.finish().map(|()| std::mem::take(&mut session.output))
    }

    fn stop_at(
        &self,
        stop: &[u8],
        of_its_own: &[u8],
        patience: Duration,
    ) -> Result<Option<Finding>> {
        let found = |fault| Ok(Some(Finding { fault, input: stop.to_vec(), splits: Vec::new() }));
        // Knowing what is due spares a sound filter the whole wait.
        let due = self.output_for(stop)?;
        if due.len() < stop.len()
            && stop.starts_with(&due)
            && self.output_for(&[stop, b"\n"].concat())?.starts_with(stop)
        {
            return found(Fault::Lost { held: stop[due.len()..].to_vec() });
        }
        let is_banner = due.starts_with(of_its_own) && !due.ends_with(of_its_own);
        let due_len = due.len().saturating_sub(if is_banner { 0 } else { of_its_own.len() });
        if due_len == 0 {
            return Ok(None);
        }
        // Stops until all that is due has come. Gives how much came in time, and all the output.
        let stall = |then: &[u8]| -> Result<(usize, Vec<u8>)> {
            let mut session = Session::start(self.subject)?;
            session.send(stop)?;
            session.await_output(due_len, patience)?;
            let in_time = session.output.len();
            session.write(then)?;
            session.finish().map(|()| (in_time, std::mem::take(&mut session.output)))
        };
        let (in_time, stalled) = stall(&[])?;
        if is_lost_or_repeated(stop, &due, &stalled) {
            return found(Fault::Stall { due, stalled });
        }
        if in_time < due_len && stalled.len() > in_time {
            return found(Fault::Held { held: stalled[in_time..].to_vec(), patience });
        }

        // Only where the stop and the sequel do not affect each other is it sure what must come.
        let input = [stop, SEQUEL].concat();
        let whole = self.output_for(&input).ok().filter(|_| stalled == due);
        let Some(due) = whole.filter(|whole| *whole == [&due, SEQUEL].concat()) else {
            return Ok(None);
        };
        let (_, stalled) = stall(SEQUEL)?;
        let is_sound = stalled == due;
        let fault = Fault::Stall { due, stalled };
        Ok((!is_sound).then(|| Finding { fault, input, splits: vec![stop.len()] }))
    }
}

/// Whether `stalled` is `due` without some bytes of `stop`, or with some of them twice. Any other
/// difference may be right, as a deadline and the end of the input need not mean the same.
fn is_lost_or_repeated(stop: &[u8], due: &[u8], stalled: &[u8]) -> bool {
    let (short, long) = if due.len() < stalled.len() { (due, stalled) } else { (stalled, due) };
    let (at, len) = (common_start(short, long), long.len() - short.len());
    let odd = &long[at..at + len];
    let is_of_stop = |bytes: &[u8]| {
        let period =
            (1..=len.min(stop.len())).find(|&n| odd.chunks(n).all(|part| *part == odd[..n]));
        period.is_some_and(|period| bytes.contains_str(&odd[..period]))
    };
    long[at + len..] == short[at..] && is_of_stop(stop) && is_of_stop(due)
}
