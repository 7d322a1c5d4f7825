//! Attaches this terminal to an `attach_server`. Ctrl-B and then `d` detaches it,
//! and leaves the terminal as it was.
//!
//! ```sh
//! cargo run --example attach_client -- demo.sock
//! cargo run --example attach_client -- demo.sock 'ctrl-\'    # another detach key
//! ```

mod terminal;

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, read};
use rustix::stdio::stdin;
use terminal::Terminal;
use ttysieve_relay::{Filter, KeyKind, Keys, Kind, Modes, Part};

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let socket = args.next().context("usage: attach_client SOCKET [DETACH_KEYS]")?;
    // Esc need hardly wait here, since the hub joins a sequence that is cut after it.
    let keys = Keys::new().with_short_deadline(Duration::from_millis(2));
    let keys = keys.with_chord(args.next().as_deref().unwrap_or("ctrl-b d").parse()?);
    let server = UnixStream::connect(&socket).with_context(|| format!("cannot reach {socket}"))?;

    // The modes are followed here too, so they are undone even if the server dies.
    let (terminal, mut modes, mut last) = (Terminal::take()?, Modes::new(), Vec::new());
    let ending = attach(server, &terminal, keys, &mut modes);
    modes.leave(&mut last);
    io::stdout().write_all(&last)?;
    io::stdout().flush()?;
    drop(terminal);
    println!("\n[{}]", ending?);
    Ok(())
}

fn attach(
    mut server: UnixStream,
    terminal: &Terminal,
    mut keys: Keys,
    modes: &mut Modes,
) -> Result<&'static str> {
    let (clock, mut buffer, mut unsent) = (Instant::now(), [0; 16 * 1024], Vec::new());
    let (mut is_resized, mut is_mid_piece) = (true, false);
    // The keyboard is read even while the server takes nothing, to see the detach key.
    server.set_nonblocking(true)?;
    loop {
        // The size goes in among the keys, but never into a paste or a reply.
        if is_resized && !is_mid_piece {
            let (size, pixels) = terminal.size()?;
            size.report_with_pixels(pixels, &mut unsent);
            is_resized = false;
        }
        match server.write(&unsent) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // If the server has gone, the next read says so.
            sent => drop(unsent.drain(..sent.unwrap_or(unsent.len()))),
        }

        let keyboard = PollFd::from_borrowed_fd(stdin(), PollFlags::IN);
        let flags = if unsent.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
        let mut fds = [PollFd::new(&server, flags), keyboard, terminal.resizes()];
        let wait = keys.deadline().map(|at| at.saturating_sub(clock.elapsed()));
        let watched = &mut fds[..if is_resized { 2 } else { 3 }];
        match poll(watched, wait.map(Timespec::try_from).transpose()?.as_ref()) {
            Err(Errno::INTR) => continue,
            ready => ready?,
        };
        let [has_output, has_input, has_resized] =
            fds.map(|fd| !(fd.revents() - PollFlags::OUT).is_empty());
        is_resized |= has_resized;

        if has_output {
            let Ok(len @ 1..) = server.read(&mut buffer) else { return Ok("ended") };
            modes.feed(&buffer[..len]);
            io::stdout().write_all(&buffer[..len])?;
            io::stdout().flush()?;
        }
        let len = if has_input { read(stdin(), &mut buffer)? } else { 0 };
        anyhow::ensure!(len > 0 || !has_input, "the terminal has gone");
        let (mut input, now) = (&buffer[..len], clock.elapsed());
        while let Some(piece) =
            if has_input { keys.next(&mut input, now) } else { keys.expire(now) }
        {
            if piece.kind() == KeyKind::Chord {
                let _ = server.write_all(&unsent);
                return Ok("detached");
            }
            unsent.extend_from_slice(piece.output());
            is_mid_piece = matches!(piece.kind(), KeyKind::Other(Kind::PasteStart | Kind::Pasted))
                || matches!(piece.part(), Part::First | Part::Middle);
        }
    }
}
