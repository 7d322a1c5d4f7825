//! A relay on one `poll` loop. It renders the program's events, forwards all
//! input at once, follows a resize, and at the end says how much a person typed.
//!
//! ```sh
//! cargo run --example poll_relay -- bash
//! ```

mod terminal;

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result};
use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, write};
use rustix::stdio::stdin;
use terminal::Terminal;
use ttysieve_core::adapter::Writer;
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{Class, Filter, PieceOf, QueryScanner, ReplyFilter};

fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    let program = args.next().context("usage: poll_relay CMD [ARG...]")?;
    let terminal = Terminal::take()?;
    let (pty, pts) = pty_process::blocking::open()?;
    resize(&pty, &terminal)?;
    let mut child = Command::new(program).args(args).spawn(pts)?;
    let typed = relay(pty, terminal)?;
    println!("a person typed {typed} bytes");
    child.wait()?;
    Ok(())
}

fn resize(pty: &Pty, terminal: &Terminal) -> Result<()> {
    let (size, (width, height)) = terminal.size()?;
    Ok(pty.resize(Size::new_with_pixel(size.rows, size.cols, width, height))?)
}

fn relay(pty: Pty, terminal: Terminal) -> Result<usize> {
    let clock = Instant::now();
    let mut screen = Writer::new(io::stdout(), Peek::new());
    let (mut queries, mut keys) = (QueryScanner::new(), ReplyFilter::new());
    let mut typed = 0;
    let mut count = |piece: PieceOf<'_, ReplyFilter>| {
        if piece.kind().class() == Class::Person {
            typed += piece.source().len();
        }
    };

    // A blocking write could deadlock with a program that is itself writing.
    ioctl_fionbio(&pty, true)?;
    let (mut buffer, mut unsent) = ([0; 16 * 1024], Vec::new());
    loop {
        let key_timeout = keys.deadline().map(|at| at.saturating_sub(clock.elapsed()));
        let timeout = screen.timeout().into_iter().chain(key_timeout).min();
        let onward = match unsent.is_empty() {
            true => PollFd::from_borrowed_fd(stdin(), PollFlags::IN),
            false => PollFd::new(&pty, PollFlags::OUT),
        };
        let mut fds = [PollFd::new(&pty, PollFlags::IN), onward, terminal.resizes()];
        match poll(&mut fds, timeout.map(Timespec::try_from).transpose()?.as_ref()) {
            Err(Errno::INTR) => continue,
            ready => ready?,
        };
        let [has_output, can_go_on, is_resized] = fds.map(|fd| !fd.revents().is_empty());
        let now = clock.elapsed();
        if is_resized {
            resize(&pty, &terminal)?;
        }

        // Deadlines pass only on a side that has nothing to read.
        if has_output {
            let len = match read(&pty, &mut buffer) {
                Ok(0) | Err(Errno::IO) => break,
                len => len?,
            };
            queries.watch(&buffer[..len], now, &mut keys);
            screen.write_all(&buffer[..len])?;
            screen.flush()?;
        } else {
            screen.expire(clock + now)?;
        }

        if !can_go_on {
            while let Some(piece) = keys.expire(now) {
                count(piece);
            }
        } else if unsent.is_empty() {
            let len @ 1.. = read(stdin(), &mut buffer)? else { break };
            let mut input = &buffer[..len];
            unsent.extend(input);
            while let Some(piece) = keys.next(&mut input, now) {
                count(piece);
            }
        } else if let Ok(len) = write(&pty, &unsent) {
            unsent.drain(..len);
        }
    }
    screen.finish()?;
    while let Some(piece) = keys.finish() {
        count(piece);
    }
    Ok(typed)
}
