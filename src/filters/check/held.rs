//! Looks for bytes that are held for good, by stopping in the middle of things.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::finding::{Fault, Finding};
use super::{Checker, blame, first_finding};
use crate::filters::shared::session::Session;

/// An input up to this long is stopped after each of its bytes.
const MOST_STOPS: usize = 32;
/// Commands that wait take no processor, so several can be tried at once.
const JOBS: usize = 8;
/// How far into a sequence or a line to stop.
const DEPTHS: [usize; 3] = [1, 2, 8];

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
    pub(super) fn find_held(&self, input: &[u8], patience: Duration) -> Result<Option<Finding>> {
        let stops = stops(input);
        self.progress.begin("looking for held bytes", stops.len());
        // A banner or a closing line, which no input accounts for.
        let of_its_own = match self.feed(&[], &[])? {
            Ok((output, _)) => output,
            Err(finding) => return Ok(Some(finding)),
        };
        first_finding(&stops, JOBS, |&stop| {
            let fault = blame(self.stop_at(stop, &of_its_own, patience), stop, &[])?;
            self.progress.advance(1);
            let found = |fault| Finding { fault, input: stop.to_vec(), splits: Vec::new() };
            Ok(fault.map_or_else(Some, |fault| fault.map(found)))
        })
    }

    fn stop_at(&self, stop: &[u8], of_its_own: &[u8], patience: Duration) -> Result<Option<Fault>> {
        let output_for = |input: &[u8]| -> Result<Vec<u8>> {
            let mut session = Session::start(self.subject)?;
            session.send(input)?;
            session.finish().map(|()| std::mem::take(&mut session.output))
        };
        // Knowing what is due spares a sound filter the whole wait.
        let due = output_for(stop)?;
        if due.len() < stop.len()
            && stop.starts_with(&due)
            && output_for(&[stop, b"\n"].concat())?.starts_with(stop)
        {
            return Ok(Some(Fault::Lost { held: stop[due.len()..].to_vec() }));
        }
        let is_banner = due.starts_with(of_its_own) && !due.ends_with(of_its_own);
        let due_len = due.len().saturating_sub(if is_banner { 0 } else { of_its_own.len() });
        if due_len == 0 {
            return Ok(None);
        }
        let mut session = Session::start(self.subject)?;
        session.send(stop)?;
        let is_out = session.await_output(due_len, patience)?;
        let out_in_time = session.output.len();
        session.finish()?;
        let held = session.output.split_off(out_in_time);
        Ok((!is_out && !held.is_empty()).then_some(Fault::Held { held, patience }))
    }
}
