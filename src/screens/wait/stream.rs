//! Waits on a file or a pipe.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use ttysieve_screen::{Search, WidthRule};

use super::live::Live;
use super::{Clock, Ending, Outcome};
use crate::common::exit;
use crate::common::input::Input;
use crate::screens::shared::documents::Documents;
use crate::screens::shared::reader::{READ_LEN, Reader};
use crate::screens::shared::source::SourceArgs;

pub(super) fn wait_in_snapshots(
    file: Option<&Path>,
    width_rule: Option<WidthRule>,
    search: &Search,
    clock: Clock,
) -> Result<Outcome> {
    let Some(reader) = open(file, clock)? else { return Ok(clock.stop(Ending::TimedOut)) };
    let mut documents = Documents::new(reader, width_rule);
    let mut any_lacks_wraps = false;
    let ending = loop {
        let snapshot = match documents.next() {
            Ok(Some(snapshot)) => snapshot,
            Ok(None) => break Ending::Ended(format!("{} ended", documents.name())),
            Err(error) if error.downcast_ref().is_some_and(is_timeout) => break Ending::TimedOut,
            Err(error) => return Err(error),
        };
        let lacks_wraps = !snapshot.knows_wraps();
        if lacks_wraps && !std::mem::replace(&mut any_lacks_wraps, true) {
            exit::say("wraps are unknown (no `soft_wrap`), so rows are matched as painted");
        }
        if let Some(found) = search.in_snapshot(&snapshot) {
            return Ok(Outcome { lacks_wraps, ..clock.stop(Ending::Found(found)) });
        }
    };
    Ok(Outcome { lacks_wraps: any_lacks_wraps, ..clock.stop(ending) })
}

pub(super) fn wait_in_raw(
    file: Option<&Path>,
    source: &SourceArgs,
    search: Search,
    clock: Clock,
) -> Result<Outcome> {
    let Some(mut reader) = open(file, clock)? else { return Ok(clock.stop(Ending::TimedOut)) };
    let timeout = clock.timeout.filter(|_| reader.input().is_live());
    let emulator = source.emulator(reader.input_mut())?.with_search(search);
    let mut live = Live::new(emulator, Clock { timeout, ..clock });
    let mut buffer = vec![0; READ_LEN];
    loop {
        let ending = if is_time_to_look(&live, reader.input())? {
            live.look()
        } else {
            match reader.read(&mut buffer) {
                Ok(0) => Some(live.end(Ending::Ended(format!("{} ended", reader.input().name())))),
                Ok(len) => {
                    live.emulator.resize(source.raw_size(reader.input_mut())?);
                    live.feed(&buffer[..len])
                }
                Err(error) if is_timeout(&error) => Some(live.end(Ending::TimedOut)),
                Err(error) => return Err(error.into()),
            }
        };
        if let Some(ending) = ending {
            return Ok(clock.stop(ending));
        }
    }
}

/// `None` if the time is up first.
fn open(file: Option<&Path>, clock: Clock) -> Result<Option<Reader>> {
    match Reader::open(file, clock.deadline()) {
        Err(error) if error.downcast_ref().is_some_and(is_timeout) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Waits out a short pause in the input. A file has none.
fn is_time_to_look(live: &Live, input: &Input) -> io::Result<bool> {
    let now = Instant::now();
    match live.pause_ends().zip(live.look_is_due()).filter(|_| input.is_live()) {
        Some((pause_ends, due)) => {
            Ok(now >= due || !input.is_ready_within(pause_ends.saturating_duration_since(now))?)
        }
        None => Ok(false),
    }
}

fn is_timeout(error: &io::Error) -> bool {
    error.kind() == ErrorKind::TimedOut
}
