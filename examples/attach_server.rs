//! Shares one program among several viewers on a Unix socket.
//!
//! Everyone can type, but only the oldest viewer's terminal answers the program's
//! queries. A late viewer gets the history without them, so it answers none.
//!
//! ```sh
//! cargo run --example attach_server -- demo.sock bash
//! socat -,rawer UNIX-CONNECT:demo.sock    # in each viewer's terminal
//! ```

use std::collections::VecDeque;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::BytesMut;
use pty_process::{Command, OwnedReadPty, Size};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use ttysieve_core::adapter::{AsyncReader, BytesFilter, BytesPiece};
use ttysieve_reply_filter::{Class, QueryKind, QueryScanner, ReplyFilter};

const HISTORY_LEN: usize = 64 * 1024;
/// A viewer that takes nothing for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(5);

/// A piece of the program's output, and whether this viewer answers queries.
type Shown = (BytesPiece<QueryKind>, bool);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1);
    let (socket, program) = args.next().zip(args.next()).context("usage: SOCKET CMD [ARG...]")?;
    let (pty, pts) = pty_process::open()?;
    pty.resize(Size::new(24, 80))?;
    let _child = Command::new(program).args(args).spawn(pts)?;
    let listener = UnixListener::bind(&socket).context("cannot listen")?;
    std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600))?;

    let (output, mut input) = pty.into_split();
    let (to_program, mut keys) = channel::<BytesMut>(16);
    tokio::spawn(async move {
        while let Some(keys) = keys.recv().await
            && input.write_all(&keys).await.is_ok()
        {}
    });
    let served = serve(listener, output, to_program).await;
    std::fs::remove_file(socket)?;
    served
}

async fn serve(
    listener: UnixListener,
    mut program: OwnedReadPty,
    to_program: Sender<BytesMut>,
) -> Result<()> {
    let clock = Instant::now();
    // Viewers are sent whole pieces, so none joins in the middle of a query.
    let mut scanner = BytesFilter::new(QueryScanner::new());
    let (mut room, mut tasks, mut buffer) = (Room::default(), JoinSet::new(), BytesMut::new());
    loop {
        buffer.reserve(4096);
        let deadline = scanner.deadline();
        tokio::select! {
            // Output first: a deadline may pass only when there is none.
            biased;
            read = program.read_buf(&mut buffer) => {
                let Ok(1..) = read else { break };
                let mut chunk = buffer.split().freeze();
                while let Some(piece) = scanner.next(&mut chunk, clock.elapsed()) {
                    room.show(piece).await;
                }
            }
            () = sleep_until(clock + deadline.unwrap_or_default()), if deadline.is_some() => {
                while let Some(piece) = scanner.expire(clock.elapsed()) {
                    room.show(piece).await;
                }
            }
            accepted = listener.accept() => {
                let (viewer, shown) = channel(64);
                room.viewers.push(viewer);
                let history = room.history.iter().copied().collect();
                tasks.spawn(attend(accepted?.0, history, shown, to_program.clone()));
            }
            Some(_left) = tasks.join_next() => {}
        }
    }
    while let Some(piece) = scanner.finish() {
        room.show(piece).await;
    }
    drop(room);
    let _ = timeout(PATIENCE, tasks.join_all()).await;
    Ok(())
}

#[derive(Default)]
struct Room {
    /// Oldest first.
    viewers: Vec<Sender<Shown>>,
    history: VecDeque<u8>,
}

impl Room {
    async fn show(&mut self, piece: BytesPiece<QueryKind>) {
        self.history.extend(piece.output());
        self.history.drain(..self.history.len().saturating_sub(HISTORY_LEN));
        for viewer in std::mem::take(&mut self.viewers) {
            let answers = self.viewers.is_empty();
            if viewer.send_timeout((piece.clone(), answers), PATIENCE).await.is_ok() {
                self.viewers.push(viewer);
            }
        }
    }
}

/// Serves one viewer, until it or the program is gone.
async fn attend(
    socket: UnixStream,
    history: Vec<u8>,
    mut shown: Receiver<Shown>,
    to_program: Sender<BytesMut>,
) -> Result<()> {
    let clock = Instant::now();
    let mut viewer = AsyncReader::new(socket, ReplyFilter::new()).with_origin(clock);
    viewer.get_mut().write_all(&history).await?;
    let mut keys = BytesMut::with_capacity(4096);
    loop {
        tokio::select! {
            read = viewer.read_buf(&mut keys), if keys.is_empty() => {
                if read? == 0 {
                    return Ok(());
                }
            }
            // A branch of its own, so that output flows while the program is not reading.
            slot = to_program.reserve(), if !keys.is_empty() => slot?.send(keys.split()),
            next = shown.recv() => {
                let Some((piece, answers)) = next else { return Ok(()) };
                viewer.filter_mut().set_output(Class::Reply, answers);
                if let QueryKind::Query(reply) = piece.kind() {
                    viewer.filter_mut().expect(reply, clock.elapsed());
                }
                viewer.get_mut().write_all(piece.source()).await?;
            }
        }
    }
}
