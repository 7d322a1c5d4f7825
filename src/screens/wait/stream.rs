//! Waits on a file or a pipe.

use std::io::{self, ErrorKind};
use std::time::Duration;

use anyhow::{Result, ensure};
use ttysieve_screen::Wait;

use super::live::LiveScreen;
use super::report::{Report, Stop};
use super::{Args, Clock};
use crate::common::exit;
use crate::common::input::Input;
use crate::screens::shared::documents::Documents;
use crate::screens::shared::raw::Raw;
use crate::screens::shared::source::Screens;

pub(super) fn wait(args: &Args, wait: Wait, clock: Clock) -> Result<Report> {
    ensure!(args.send.is_none(), "--send cannot type into a file or a pipe; use --tmux or -- CMD");
    let report = args.source.open(clock.deadline()).and_then(|stream| match stream {
        Screens::Snapshots(documents) => in_snapshots(documents, args, wait.clone(), clock),
        Screens::Raw(raw) => in_raw(raw, args, wait.clone(), clock),
    });
    match report {
        // The time was up before there was a screen.
        Err(error) if is_timeout(&error) => {
            let unmet = wait.on_snapshots(Duration::ZERO).unmet();
            Ok(Report::new(Stop::Decided, None, unmet, clock.now()))
        }
        report => report,
    }
}

fn in_snapshots(mut documents: Documents, args: &Args, wait: Wait, clock: Clock) -> Result<Report> {
    refuse_stable(documents.input(), args)?;
    let is_live = documents.input().is_live();
    // No time passes in a file, however long it takes to read.
    let now = || if is_live { clock.now() } else { Duration::ZERO };
    let (mut wait, mut screen, mut any_lacks_wraps) = (wait.on_snapshots(now()), None, false);
    let stop = loop {
        if wait.outcome().is_some() {
            break Stop::Decided;
        }
        let due = wait.deadline().filter(|_| is_live && !clock.is_over_by(Duration::ZERO));
        if due.is_some() && !documents.is_ready_within(clock.left(due))? {
            wait.expire(now());
            continue;
        }
        let snapshot = match documents.next() {
            Ok(Some(snapshot)) => screen.insert(snapshot),
            Ok(None) => {
                wait.finish();
                break Stop::Ended(format!("{} ended", documents.input().name()));
            }
            Err(error) if is_timeout(&error) => break Stop::Decided,
            Err(error) => return Err(error),
        };
        if !snapshot.knows_wraps() && !std::mem::replace(&mut any_lacks_wraps, true) {
            exit::say("wraps are unknown (no `soft_wrap`), so rows are matched as painted");
        }
        wait.see(&*snapshot, now());
    };
    let lacks_wraps = match (wait.outcome(), &screen) {
        (Some(_), Some(snapshot)) => !snapshot.knows_wraps(),
        _ => any_lacks_wraps,
    };
    let report = Report::new(stop, wait.outcome(), wait.unmet(), clock.now());
    Ok(Report { screen, lacks_wraps, ..report })
}

fn in_raw(mut raw: Raw<'_>, args: &Args, wait: Wait, clock: Clock) -> Result<Report> {
    refuse_stable(raw.input(), args)?;
    let (is_live, name) = (raw.input().is_live(), raw.input().name().to_owned());
    ensure!(is_live || !args.new, "--new needs output that is still to come, and {name} is a file");
    let mut live = LiveScreen::new(raw.emulator()?, wait, clock);
    let stop = loop {
        if live.wait.outcome().is_some() || live.is_cut_short {
            break Stop::Decided;
        }
        if is_live {
            // At the timeout, what has come still gets its pause.
            let is_over = clock.is_over_by(Duration::ZERO);
            let left = if is_over { Wait::PAUSE } else { clock.left(live.wait.deadline()) };
            if !raw.is_ready_within(left)? {
                live.wait.expire(&mut live.screen, clock.now());
                if is_over {
                    break Stop::Decided;
                }
                continue;
            }
        }
        match raw.read(&mut live.screen) {
            Ok(Some(bytes)) if is_live => live.feed(&bytes),
            // No time passes in a file, however long it takes to read.
            Ok(Some(bytes)) => live.wait.feed(&mut live.screen, &bytes, Duration::ZERO),
            Ok(None) => break Stop::Ended(format!("{name} ended")),
            Err(error) if is_timeout(&error) => break Stop::Decided,
            Err(error) => return Err(error),
        }
    };
    Ok(live.report(stop))
}

fn refuse_stable(input: &Input, args: &Args) -> Result<()> {
    let (is_possible, name) = (input.is_live() || args.stable.is_none(), input.name());
    ensure!(is_possible, "--stable needs output that comes over time, and {name} is a file");
    Ok(())
}

fn is_timeout(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::TimedOut)
}
