//! The terminal that an example runs in.

use std::io::Read;
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags};
use rustix::stdio::stdin;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
use signal_hook::consts::SIGWINCH;
use ttysieve_relay::Size;

/// Standard input, in raw mode until this is dropped.
pub(crate) struct Terminal {
    cooked: Termios,
    resizes: UnixStream,
}

impl Terminal {
    pub(crate) fn take() -> Result<Self> {
        let cooked = tcgetattr(stdin()).context("standard input must be a terminal")?;
        let (resizes, signals) = UnixStream::pair()?;
        resizes.set_nonblocking(true)?;
        signal_hook::low_level::pipe::register(SIGWINCH, signals)?;
        let mut raw = cooked.clone();
        raw.make_raw();
        tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self { cooked, resizes })
    }

    /// Ready when the size has changed since [`size`](Self::size) last gave it.
    pub(crate) fn resizes(&self) -> PollFd<'_> {
        PollFd::new(&self.resizes, PollFlags::IN)
    }

    /// Its cells, and their width and height in pixels.
    pub(crate) fn size(&self) -> Result<(Size, (u16, u16))> {
        while let Ok(1..) = (&self.resizes).read(&mut [0; 64]) {}
        let size = tcgetwinsize(stdin())?;
        Ok((Size::new(size.ws_col, size.ws_row), (size.ws_xpixel, size.ws_ypixel)))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.cooked);
    }
}
