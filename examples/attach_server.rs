//! Shares one program among any number of viewers on a Unix socket.
//!
//! The hub decides what each side is sent, so all that is left here is I/O.
//!
//! ```sh
//! cargo run --example attach_server -- demo.sock bash
//! cargo run --example attach_client -- demo.sock    # in each viewer's terminal
//! socat -,rawer UNIX-CONNECT:demo.sock              # or with no client at all
//! ```

use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use ttysieve_relay::{Access, Hub, Size, ViewerId};

/// How long viewers have to take their last bytes.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often to try again when there is no descriptor for a new viewer.
const RETRY: Duration = Duration::from_millis(100);

fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    let (socket, program) = args.next().zip(args.next()).context("usage: SOCKET CMD [ARG...]")?;
    let (pty, pts) = pty_process::blocking::open()?;
    resize(&pty, Size::default())?;
    let _child = Command::new(program).args(args).spawn(pts)?;
    let listener = UnixListener::bind(&socket).context("cannot listen")?;
    std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600))?;
    let served = serve(&listener, &pty);
    std::fs::remove_file(socket)?;
    served
}

fn resize(pty: &Pty, size: Size) -> Result<()> {
    Ok(pty.resize(pty_process::Size::new(size.rows, size.cols))?)
}

fn serve(listener: &UnixListener, mut pty: &Pty) -> Result<()> {
    listener.set_nonblocking(true)?;
    ioctl_fionbio(pty, true)?;
    let (mut hub, clock, mut buffer) = (Hub::new(), Instant::now(), vec![0; 64 * 1024]);
    let mut viewers: Vec<(UnixStream, ViewerId)> = Vec::new();
    // Each has its last bytes, and the time when we give up on it.
    let mut leaving: Vec<(UnixStream, Vec<u8>, Duration)> = Vec::new();
    let (mut is_running, mut size) = (true, hub.size());
    loop {
        let now = clock.elapsed();
        let retry = loop {
            match listener.accept() {
                Ok((socket, _)) => {
                    socket.set_nonblocking(true)?;
                    viewers.push((socket, hub.join(Access::ReadWrite, now)));
                }
                Err(error) => break (error.kind() != ErrorKind::WouldBlock).then(|| now + RETRY),
            }
        };
        match pty.read(&mut buffer) {
            Ok(len @ 1..) => hub.output(&buffer[..len], now),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => is_running = false,
        }
        for (mut socket, id) in std::mem::take(&mut viewers) {
            let is_attached = match hub.wants_input().then(|| socket.read(&mut buffer)) {
                Some(Ok(len)) => len > 0 && hub.input(id, &buffer[..len], now).is_ok(),
                Some(Err(error)) => error.kind() == ErrorKind::WouldBlock,
                None => true,
            };
            if is_attached && is_running {
                hub.sent_to_viewer(id, send(&socket, hub.for_viewer(id)?), now)?;
                viewers.push((socket, id));
            } else {
                leaving.push((socket, hub.leave(id, now)?, now + PATIENCE));
            }
        }
        leaving.retain_mut(|(socket, last, until)| {
            last.drain(..send(&*socket, last));
            !last.is_empty() && now < *until
        });
        if !is_running && leaving.is_empty() {
            return Ok(());
        }
        hub.expire(now);
        if std::mem::replace(&mut size, hub.size()) != size {
            resize(pty, size)?;
        }
        hub.sent_to_program(send(pty, hub.for_program()));

        let flags = |reads: bool, unsent: &[u8]| {
            let reads = if reads { PollFlags::IN } else { PollFlags::empty() };
            Some(if unsent.is_empty() { reads } else { reads | PollFlags::OUT })
                .filter(|flags| !flags.is_empty())
        };
        let mut fds = Vec::new();
        fds.extend(flags(retry.is_none(), &[]).map(|flags| PollFd::new(listener, flags)));
        fds.extend(flags(is_running, hub.for_program()).map(|flags| PollFd::new(pty, flags)));
        for (socket, id) in &viewers {
            let flags = flags(hub.wants_input(), hub.for_viewer(*id)?);
            fds.extend(flags.map(|flags| PollFd::new(socket, flags)));
        }
        fds.extend(leaving.iter().map(|(socket, ..)| PollFd::new(socket, PollFlags::OUT)));
        let wakes = [hub.deadline(), retry, leaving.first().map(|&(.., until)| until)];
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
    match to.write(bytes) {
        Ok(len) => len,
        Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
        Err(_) => bytes.len(),
    }
}
