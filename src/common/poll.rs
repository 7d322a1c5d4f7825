//! Waits on descriptors.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// macOS refuses a timeout of 25 days or more.
const LONGEST_POLL: Duration = Duration::from_secs(3600);

/// Waits until one of `interests` is ready, or `timeout` has passed; `Duration::MAX` never does.
/// Returns the events of each, which are empty if it is not ready.
pub(crate) fn any<const N: usize>(
    interests: [Option<(BorrowedFd<'_>, PollFlags)>; N],
    timeout: Duration,
) -> io::Result<[Option<PollFlags>; N]> {
    let asked = interests.iter().flatten();
    let mut fds: Vec<_> = asked.map(|&(fd, events)| PollFd::from_borrowed_fd(fd, events)).collect();
    let (start, mut left) = (Instant::now(), timeout);
    loop {
        match poll(&mut fds, Timespec::try_from(left.min(LONGEST_POLL)).ok().as_ref()) {
            Ok(0) if left > LONGEST_POLL => {}
            Ok(_) => break,
            Err(Errno::INTR) => {}
            Err(errno) => return Err(errno.into()),
        }
        left = timeout.saturating_sub(start.elapsed());
    }
    let mut found = fds.iter().map(PollFd::revents);
    Ok(interests.map(|interest| interest.and_then(|_| found.next())))
}

/// Whether one of the results of [`any`] says that its descriptor is ready, or has ended.
pub(crate) fn is_ready(events: Option<PollFlags>) -> bool {
    events.is_some_and(|events| !events.is_empty())
}

/// [`any`], for one descriptor.
pub(crate) fn one(fd: impl AsFd, events: PollFlags, timeout: Duration) -> io::Result<PollFlags> {
    let [found] = any([Some((fd.as_fd(), events))], timeout)?;
    Ok(found.unwrap_or(PollFlags::empty()))
}

/// The timeout that ends at `deadline`, or never.
pub(crate) fn time_until(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))
}
