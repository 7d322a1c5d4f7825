//! Carries on the output of children that outlive the run.
//!
//! They write to a pipe or a PTY of ours, and would die at their next write once we are gone. So
//! this program is started again, under another name, to copy that output until they close it.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{SIGHUP, SIGTTOU};
use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::stdio::{stdin, stdout};

use super::stdio::{READ_LEN, file_type};
use super::tap::LateOutput;
use crate::common::blocking::Blocking;
use crate::common::poll;

const NAME: &str = "ttysieve-forwarder";

/// Starts to copy `from` as `late` says.
pub(super) fn start(from: OwnedFd, late: LateOutput) -> io::Result<()> {
    let events = poll::one(&from, PollFlags::IN, Duration::ZERO)?;
    if !events.is_empty() && !events.contains(PollFlags::IN) {
        // It has ended, with nothing unread.
        return Ok(());
    }
    let mut forwarder = Command::new(std::env::current_exe()?);
    forwarder.arg0(NAME).stdin(from).stdout(Stdio::null()).stderr(Stdio::null());
    if let Some(to) = late.to.map(|stream| stream.ours()) {
        forwarder.stdout(to.try_clone_to_owned()?);
        // Nobody waits for the end of a file or a terminal, so those need no limit.
        if matches!(file_type(to), Some(FileType::Fifo | FileType::Socket)) {
            forwarder.args([late.max, late.idle].map(|limit| limit.as_millis().to_string()));
        }
    }
    forwarder.current_dir("/").process_group(0).spawn().map(drop)
}

/// Does the copying, if this process was started for that.
pub(crate) fn forward_if_asked() -> Option<ExitCode> {
    let mut args = std::env::args_os();
    args.next().filter(|name| name == NAME)?;
    let mut limit = || {
        let millis = args.next().and_then(|millis| millis.to_str()?.parse().ok());
        millis.map_or(Duration::MAX, Duration::from_millis)
    };
    // It ends with an error when a PTY closes, the reader goes or `idle` passes. The children then
    // meet a closed output, as they would without us once their reader had gone.
    let _ = forward(limit(), limit());
    Some(ExitCode::SUCCESS)
}

fn forward(max: Duration, idle: Duration) -> io::Result<()> {
    (SIGHUP | SIGTTOU).thread_set_mask()?;
    let (start, mut buffer) = (Instant::now(), vec![0; READ_LEN]);
    while let Some(left) = max.checked_sub(start.elapsed())
        && let len @ 1.. = Blocking::within(stdin(), left.min(idle)).read(&mut buffer)?
    {
        Blocking::new(stdout()).write_all(&buffer[..len])?;
    }
    Ok(())
}
