//! One run of the command under test, fed through a pipe that is watched from both ends.
//!
//! We keep a copy of the pipe's reading end, and ask the kernel how much is still in it. The next
//! part is written only once the answer is zero, so no read can return bytes of two parts.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::PollFlags;
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::process::{Pid, Signal, kill_process_group};

use super::subject::{Subject, Trouble, is_interrupted};
use crate::common::poll;

/// What an empty pipe takes in one write, on Linux and on macOS.
const PIPE_LEN: usize = 16 << 10;
/// The most that Linux lets a user ask for.
#[cfg(target_os = "linux")]
const LONGEST_PIPE: usize = 1 << 20;
/// Output beyond this, and 64 times the input, is taken to be endless.
const OUTPUT_ALLOWANCE: u64 = 16 << 20;
/// How much of the end of standard error is kept.
const STDERR_LEN: usize = 600;
/// Nothing wakes us when the command reads, so we look again at least this often.
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// A wait that is younger than this does not sleep at all.
const SPIN: Duration = Duration::from_micros(100);

/// Its methods fail with a [`Trouble`] when the fault is the command's.
pub(crate) struct Session {
    child: Child,
    stdin: Option<PipeWriter>,
    unread: PipeReader,
    /// Standard output and standard error, until each ends.
    outputs: [Option<OwnedFd>; 2],
    timeout: Duration,
    /// What has come out, unless the caller has cleared it.
    pub(crate) output: Vec<u8>,
    stderr: Vec<u8>,
    sent: u64,
    received: u64,
    last_seen_unread: Option<Instant>,
    /// The command has waited no longer than this between two parts.
    pub(crate) longest_pause: Duration,
}

impl Session {
    pub(crate) fn start(subject: &Subject) -> Result<Self> {
        // macOS marks a new pipe close-on-exec in a second step, so another thread's child
        // could inherit it and keep it open.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let _alone = SPAWNING.lock();
        let (unread, stdin) = io::pipe()?;
        ioctl_fionbio(&stdin, true)?;
        let mut child = Command::new(&subject.words[0])
            .args(&subject.words[1..])
            .stdin(unread.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot run {}", subject.words[0].display()))?;
        Ok(Self {
            outputs: [child.stdout.take().map(Into::into), child.stderr.take().map(Into::into)],
            child,
            stdin: Some(stdin),
            unread,
            timeout: subject.timeout,
            output: Vec::new(),
            stderr: Vec::new(),
            sent: 0,
            received: 0,
            last_seen_unread: None,
            longest_pause: Duration::ZERO,
        })
    }

    /// Writes `part`, and waits until the command has read it. A part that may not fit in the
    /// pipe goes in several, so that it is cut in the same places each time.
    pub(crate) fn send(&mut self, part: &[u8]) -> Result<()> {
        for piece in part.chunks(self.room_for(part.len())) {
            let mut seen = Instant::now();
            self.write(piece)?;
            let pause = self.last_seen_unread.map(|then| then.elapsed());
            self.longest_pause = self.longest_pause.max(pause.unwrap_or_default());
            let (mut since, mut left) = (Instant::now(), piece.len() as u64);
            loop {
                let now = Instant::now();
                match ioctl_fionread(&self.unread)? {
                    0 => break,
                    less if less < left => (since, left) = (now, less),
                    _ => {}
                }
                seen = now;
                self.await_reading(since, false)?;
            }
            self.last_seen_unread = Some(seen);
        }
        Ok(())
    }

    /// How much the empty pipe takes in one write, once it has been enlarged for `len` bytes.
    fn room_for(&self, len: usize) -> usize {
        #[cfg(target_os = "linux")]
        if len > PIPE_LEN {
            use rustix::pipe::{fcntl_getpipe_size, fcntl_setpipe_size};
            let _ = fcntl_setpipe_size(&self.unread, LONGEST_PIPE);
            return fcntl_getpipe_size(&self.unread).unwrap_or(PIPE_LEN);
        }
        len.clamp(1, PIPE_LEN)
    }

    /// Writes `bytes` as fast as the pipe takes them.
    pub(crate) fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        let mut since = Instant::now();
        while let Some(stdin) = self.stdin.as_ref().filter(|_| !bytes.is_empty()) {
            match rustix::io::write(stdin, bytes) {
                Ok(len) => {
                    (bytes, since) = (&bytes[len..], Instant::now());
                    self.sent += len as u64;
                }
                Err(Errno::AGAIN | Errno::INTR) => self.await_reading(since, true)?,
                Err(errno) => return Err(errno).context("cannot write to the command"),
            }
        }
        Ok(())
    }

    /// Whether [`output`](Self::output) reaches `len` bytes within `patience`.
    pub(crate) fn await_output(&mut self, len: usize, patience: Duration) -> Result<bool> {
        let start = Instant::now();
        loop {
            // The clock is read before the pipe, so that a stall on our side is not blamed on the command.
            let left = patience.saturating_sub(start.elapsed());
            if self.output.len() < len {
                self.collect(left.min(10 * LONGEST_SLEEP), false)?;
            }
            if self.output.len() >= len || left.is_zero() {
                return Ok(self.output.len() >= len);
            }
        }
    }

    /// Ends the input, and waits for the rest of the output and for a clean exit.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.stdin = None;
        let (mut since, mut left) = (Instant::now(), u64::MAX);
        while !self.has_ended()? {
            let unread = ioctl_fionread(&self.unread)?;
            if unread < left {
                (since, left) = (Instant::now(), unread);
            }
            if since.elapsed() > self.timeout {
                bail!(Trouble::NoExit { timeout: self.timeout });
            }
            self.collect(LONGEST_SLEEP, false)?;
        }
        Ok(())
    }

    /// One short step of a wait that began at `since`.
    fn await_reading(&mut self, since: Instant, for_room: bool) -> Result<()> {
        let waited = since.elapsed();
        if waited > self.timeout {
            let read = self.sent - ioctl_fionread(&self.unread)?;
            bail!(Trouble::NotReading { read, timeout: self.timeout });
        }
        // With input still unread, an exit is an error.
        self.has_ended()?;
        if for_room {
            return self.collect(LONGEST_SLEEP, true);
        }
        if waited < SPIN {
            std::thread::yield_now();
            return self.collect(Duration::ZERO, false);
        }
        self.collect(LONGEST_SLEEP.min(waited / 4), false)
    }

    /// Whether the output has ended and the command has exited, as a filter should.
    fn has_ended(&mut self) -> Result<bool> {
        if self.outputs[0].is_some() {
            return Ok(false);
        }
        let Some(status) = self.child.try_wait()? else { return Ok(false) };
        if !status.success() {
            self.collect(Duration::ZERO, false)?;
            let stderr = String::from_utf8_lossy(&self.stderr).trim().to_owned();
            bail!(Trouble::Failed { status, stderr });
        }
        if ioctl_fionread(&self.unread)? > 0 {
            bail!(Trouble::EarlyExit);
        }
        Ok(true)
    }

    /// Waits up to `sleep` for output, or for room in the pipe, and takes what output there is.
    fn collect(&mut self, sleep: Duration, for_room: bool) -> Result<()> {
        ensure!(!is_interrupted(), "interrupted");
        let [stdout, stderr] =
            self.outputs.each_ref().map(|fd| Some((fd.as_ref()?.as_fd(), PollFlags::IN)));
        let room = self.stdin.as_ref().filter(|_| for_room).map(|fd| (fd.as_fd(), PollFlags::OUT));
        let ready =
            poll::any([stdout, stderr, room], sleep).context("cannot wait for the command")?;
        let sinks = self.outputs.iter_mut().zip([&mut self.output, &mut self.stderr]);
        for ((pipe, sink), events) in sinks.zip(ready) {
            let Some(fd) = pipe.as_ref().filter(|_| poll::is_ready(events)) else { continue };
            sink.reserve(4 * PIPE_LEN);
            match rustix::io::read(fd, rustix::buffer::spare_capacity(sink)) {
                Ok(0) => *pipe = None,
                Ok(len) => self.received += len as u64,
                Err(Errno::INTR) => {}
                Err(errno) => return Err(errno).context("cannot read from the command"),
            }
        }
        self.stderr.drain(..self.stderr.len().saturating_sub(STDERR_LEN));
        if self.received > OUTPUT_ALLOWANCE + 64 * self.sent {
            bail!(Trouble::EndlessOutput);
        }
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Once the command has been reaped and its output is closed, its id may be another's.
        if self.outputs[0].is_some() || !matches!(self.child.try_wait(), Ok(Some(_))) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
