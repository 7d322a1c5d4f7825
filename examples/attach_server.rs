//! Shares one program among any number of viewers on a Unix socket.
//!
//! The hub decides what each side is sent, so all that is left here is I/O.
//!
//! ```sh
//! cargo run --example attach_server -- demo.sock bash
//! cargo run --example attach_client -- demo.sock    # in each viewer's terminal
//! socat -,rawer UNIX-CONNECT:demo.sock              # or with no client at all
//! ```

mod session;

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use session::{Session, WRITE_LEN};
use ttysieve_relay::{Access, DEFAULT_STALL_TIMEOUT, Event, Hub, ViewerId};

/// How long a late viewer's picture waits for the viewer to say its size.
const SIZE_WAIT: Duration = Duration::from_millis(50);
/// How often to try again when there is no descriptor for a new viewer.
const RETRY: Duration = Duration::from_millis(100);

fn main() -> Result<()> {
    let session = Session::start()?;
    let (listener, mut pty, mut signals) = (&session.listener, &session.pty, &session.signals);
    listener.set_nonblocking(true)?;
    signals.set_nonblocking(true)?;
    ioctl_fionbio(pty, true)?;
    let (mut hub, clock, mut buffer) = (Hub::new(), Instant::now(), vec![0; 64 * 1024]);
    // Each has the time before which it is sent nothing.
    let mut viewers: Vec<(UnixStream, ViewerId, Duration)> = Vec::new();
    // Each has its last bytes, and the time when we give up unless it takes more.
    let mut leaving: Vec<(UnixStream, Vec<u8>, Duration)> = Vec::new();
    let (mut is_running, mut size) = (true, (hub.size(), hub.pixels()));
    loop {
        let now = clock.elapsed();
        // Left unread, the program waits for the quickest viewer.
        let printed = match (is_running && hub.wants_output()).then(|| pty.read(&mut buffer)) {
            Some(Ok(len @ 1..)) => Some(len),
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => Some(0),
            ended => ended.is_none().then_some(0),
        };
        if printed.is_none() || signals.read(&mut [0; 16]).is_ok() {
            is_running = false;
            session.stop_listening();
        }
        let retry = loop {
            match listener.accept() {
                Ok((socket, _)) => {
                    socket.set_nonblocking(true)?;
                    let id = hub.join(Access::ReadWrite, now);
                    viewers.push((
                        socket,
                        id,
                        if hub.lag(id)? > 0 { now + SIZE_WAIT } else { now },
                    ));
                }
                Err(error) => break (error.kind() != ErrorKind::WouldBlock).then(|| now + RETRY),
            }
        };
        if let Some(len @ 1..) = printed {
            hub.output(&buffer[..len], now);
        }
        for (mut socket, id, mut start) in std::mem::take(&mut viewers) {
            let is_attached = match hub.wants_input().then(|| socket.read(&mut buffer)) {
                Some(Ok(len)) => {
                    start = now;
                    len > 0 && hub.input(id, &buffer[..len], now).is_ok()
                }
                Some(Err(error)) => error.kind() == ErrorKind::WouldBlock,
                None => true,
            };
            if is_attached && is_running {
                let unsent = if start <= now { hub.for_viewer(id)? } else { &[] };
                hub.sent_to_viewer(id, send(&socket, unsent), now)?;
                viewers.push((socket, id, start));
            } else {
                leaving.push((socket, hub.leave(id, now)?, now + DEFAULT_STALL_TIMEOUT));
            }
        }
        leaving.retain_mut(|(socket, last, until)| {
            if last.drain(..send(&*socket, last)).len() > 0 {
                *until = now + DEFAULT_STALL_TIMEOUT;
            }
            !last.is_empty() && now < *until
        });
        if !is_running && leaving.is_empty() {
            return Ok(());
        }
        hub.expire(now);
        session.follow_size(&hub, &mut size)?;
        hub.sent_to_program(send(pty, hub.for_program()));
        while let Some(event) = hub.next_event() {
            if let Event::Skipped { viewer, len } = event {
                let _ = writeln!(
                    std::io::stderr(),
                    "viewer {viewer} fell behind, and missed {len} bytes"
                );
            }
        }

        let flags = |reads: bool, unsent: &[u8]| {
            let reads = if reads { PollFlags::IN } else { PollFlags::empty() };
            Some(if unsent.is_empty() { reads } else { reads | PollFlags::OUT })
                .filter(|flags| !flags.is_empty())
        };
        let mut fds = vec![PollFd::new(signals, PollFlags::IN)];
        fds.extend(flags(retry.is_none(), &[]).map(|flags| PollFd::new(listener, flags)));
        let program = flags(is_running && hub.wants_output(), hub.for_program());
        fds.extend(program.map(|flags| PollFd::new(pty, flags)));
        let mut wakes = vec![hub.deadline(), retry];
        for &(ref socket, id, start) in &viewers {
            let unsent = if start <= now { hub.for_viewer(id)? } else { &[] };
            fds.extend(flags(hub.wants_input(), unsent).map(|flags| PollFd::new(socket, flags)));
            wakes.push((start > now).then_some(start));
        }
        for (socket, _, until) in &leaving {
            fds.push(PollFd::new(socket, PollFlags::OUT));
            wakes.push(Some(*until));
        }
        let wait = wakes.into_iter().flatten().min().map(|at| at.saturating_sub(clock.elapsed()));
        match poll(&mut fds, wait.map(Timespec::try_from).transpose()?.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// How many of `bytes` are dealt with. A closed end takes them all, and is
/// noticed once everything that it sent has been read.
fn send(mut to: impl Write, bytes: &[u8]) -> usize {
    let mut sent = 0;
    while sent < bytes.len() {
        match to.write(&bytes[sent..bytes.len().min(sent + WRITE_LEN)]) {
            Ok(len) => sent += len,
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(_) => return bytes.len(),
        }
    }
    sent
}
