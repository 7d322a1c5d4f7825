//! The program and the socket of an example server.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Once};

use anyhow::{Context, Result};
use pty_process::blocking::{Command, Pty};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use ttysieve_relay::{Hub, Size};

/// A socket makes room a whole write at a time, so small writes show that a slow
/// viewer is still reading.
pub(crate) const WRITE_LEN: usize = 4096;

/// The cells and the pixels that the program has.
pub(crate) type Window = (Size, (u16, u16));

pub(crate) struct Session {
    pub(crate) pty: Pty,
    pub(crate) listener: UnixListener,
    /// Gives a byte when the server is told to end.
    pub(crate) signals: UnixStream,
    path: OsString,
    removal: Once,
}

impl Session {
    /// Runs the command line's program, and listens on its socket.
    pub(crate) fn start() -> Result<Self> {
        let mut args = std::env::args_os().skip(1);
        let (path, program) = args.next().zip(args.next()).context("usage: SOCKET CMD [ARG...]")?;
        let (signals, raised) = UnixStream::pair()?;
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            match is_ignored(signal) {
                // With no handler the program would ignore it too, and so be deaf to Ctrl-C.
                true => signal_hook::flag::register(signal, Arc::default())?,
                false => signal_hook::low_level::pipe::register(signal, raised.try_clone()?)?,
            };
        }
        let (pty, pts) = pty_process::blocking::open()?;
        resize(&pty, Window::default())?;
        let _child = Command::new(program).args(args).spawn(pts)?;

        let listener = UnixListener::bind(&path).context("cannot listen")?;
        let session = Self { pty, listener, signals, path, removal: Once::new() };
        std::fs::set_permissions(&session.path, PermissionsExt::from_mode(0o600))?;
        Ok(session)
    }

    /// Gives the program the hub's size, if that differs from the `last` one.
    pub(crate) fn follow_size(&self, hub: &Hub, last: &mut Window) -> Result<()> {
        let window = (hub.size(), hub.pixels());
        if std::mem::replace(last, window) == window { Ok(()) } else { resize(&self.pty, window) }
    }

    /// Removes the socket, once, since another server may then take its name.
    pub(crate) fn stop_listening(&self) {
        self.removal.call_once(|| drop(std::fs::remove_file(&self.path)));
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop_listening();
    }
}

fn resize(pty: &Pty, (size, (width, height)): Window) -> Result<()> {
    Ok(pty.resize(pty_process::Size::new_with_pixel(size.rows, size.cols, width, height))?)
}

/// Under `nohup`, a hang-up must not end the server.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u64::from_str_radix(digits.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
