//! Carries on the output of children that outlive the run.
//!
//! They write to a pipe or a PTY of ours, and would die at their next write once we are gone. So
//! this program is started again, under another name, to copy that output until they close it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{SIGHUP, SIGTTOU};
use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::stdio::{dup2_stdout, stderr, stdin, stdout};

use super::stdio::{READ_LEN, file_type};
use crate::common::blocking::Blocking;
use crate::common::{exit, poll};

const NAME: &str = "ttysieve-forwarder";

/// The reader of a pipe waits for its end, as `$(ttysieve run …)` does. A daemon may keep it
/// waiting this much longer.
const PIPE_TIME: Duration = Duration::from_secs(5);

/// After that, a child may write this much more, to nobody, before it meets a broken pipe.
const DROPPED_LEN: usize = 1024 * 1024;

/// Starts to copy `from` to `to`, or to nowhere. A pipe is kept open for at most `time_left`.
pub(super) fn start(
    from: OwnedFd,
    to: Option<BorrowedFd<'_>>,
    time_left: Duration,
) -> io::Result<()> {
    let events = poll::one(&from, PollFlags::IN, Duration::ZERO)?;
    if !events.is_empty() && !events.contains(PollFlags::IN) {
        // It has ended, with nothing unread.
        return Ok(());
    }
    let is_pipe = |fd| matches!(file_type(fd), Some(FileType::Fifo | FileType::Socket));
    Command::new(std::env::current_exe()?)
        .arg0(NAME)
        .args(to.is_some_and(is_pipe).then(|| PIPE_TIME.min(time_left).as_millis().to_string()))
        .stdin(from)
        .stdout(
            to.map(|to| to.try_clone_to_owned()).transpose()?.map_or(Stdio::null(), Stdio::from),
        )
        .stderr(if is_pipe(stderr()) { Stdio::null() } else { Stdio::inherit() })
        .current_dir("/")
        .process_group(0)
        .spawn()
        .map(drop)
}

/// Does the copying, if this process was started for that.
pub(crate) fn forward_if_asked() -> Option<ExitCode> {
    let mut args = std::env::args_os();
    args.next().filter(|name| name == NAME)?;
    let millis = args.next().and_then(|millis| millis.to_str()?.parse().ok());
    // It ends with an error when a PTY closes or the reader goes, and the children then meet
    // what they would have met without us.
    let _ = forward(millis.map_or(Duration::MAX, Duration::from_millis));
    Some(ExitCode::SUCCESS)
}

fn forward(time: Duration) -> io::Result<()> {
    (SIGHUP | SIGTTOU).thread_set_mask()?;
    let (start, mut buffer) = (Instant::now(), vec![0; READ_LEN]);
    let read = |buffer: &mut [u8], timeout| Blocking::within(stdin(), timeout).read(buffer);
    while let Some(left) = time.checked_sub(start.elapsed()) {
        match read(&mut buffer, left) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => break,
            len => Blocking::new(stdout()).write_all(&buffer[..len?])?,
        }
    }
    dup2_stdout(File::create("/dev/null")?)?;
    let mut dropped = 0;
    while let len @ 1.. = read(&mut buffer, Duration::MAX)? {
        if dropped == 0 {
            exit::say("dropping the output of a child that outlived its run; send it to a file");
        }
        dropped += len;
        if dropped > DROPPED_LEN {
            break;
        }
    }
    Ok(())
}
