//! `attach_server` with blocking threads: one for each direction of each side.
//!
//! ```sh
//! cargo run --example attach_threads -- demo.sock bash
//! cargo run --example attach_client -- demo.sock
//! ```

mod session;

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Condvar, LazyLock, Mutex, mpsc};
use std::thread::spawn;
use std::time::{Duration, Instant};

use session::{Session, WRITE_LEN, Window};
use ttysieve_relay::{Access, DEFAULT_STALL_TIMEOUT, Error, Hub};

/// The hub, and whether the program has ended.
static STATE: LazyLock<Mutex<(Hub, bool)>> = LazyLock::new(Mutex::default);
static CHANGED: Condvar = Condvar::new();
static CLOCK: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Waits until `step` can do its work on the hub, and meanwhile keeps the hub's deadlines.
fn when<T>(mut step: impl FnMut(&mut Hub, &mut bool, Duration) -> Option<T>) -> T {
    let mut state = STATE.lock().unwrap();
    loop {
        let ((hub, has_ended), now) = (&mut *state, CLOCK.elapsed());
        let (done, wait) =
            (step(hub, has_ended, now), hub.deadline().map(|at| at.saturating_sub(now)));
        if done.is_some() || wait == Some(Duration::ZERO) {
            hub.expire(now);
            CHANGED.notify_all();
        }
        match done {
            Some(done) => return done,
            None => state = CHANGED.wait_timeout(state, wait.unwrap_or(Duration::MAX)).unwrap().0,
        }
    }
}

fn end() {
    when(|_, has_ended, _| {
        *has_ended = true;
        Some(())
    });
}

fn main() -> anyhow::Result<()> {
    let session = &*Box::leak(Box::new(Session::start()?));
    spawn(|| (&session.signals).read(&mut [0]).map(|_| end()));
    spawn(|| {
        let mut buffer = [0; 16 * 1024];
        while let Ok(len @ 1..) = (&session.pty).read(&mut buffer) {
            when(|hub, _, now| hub.wants_output().then(|| hub.output(&buffer[..len], now)));
        }
        end();
    });
    spawn(|| {
        let take = |hub: &mut Hub| Some(hub.for_program().to_vec()).filter(|it| !it.is_empty());
        let next = || when(|hub, _, _| take(hub).inspect(|bytes| hub.sent_to_program(bytes.len())));
        while (&session.pty).write_all(&next()).is_ok() {}
    });
    // Each viewer's writer holds a sender, and says whenever its viewer has taken more.
    let (sender, progress) = mpsc::sync_channel(1);
    let sender = &*Box::leak(Box::new(Mutex::new(Some(sender))));
    spawn(move || {
        for socket in session.listener.incoming().flatten() {
            sender.lock().unwrap().clone().map(|sender| spawn(move || serve(&socket, &sender)));
        }
    });

    let mut size = Window::default();
    when(|hub, &mut has_ended, _| {
        (session.follow_size(hub, &mut size).is_err() || has_ended).then_some(())
    });
    session.stop_listening();
    sender.lock().unwrap().take();
    while progress.recv_timeout(DEFAULT_STALL_TIMEOUT).is_ok() {}
    Ok(())
}

fn serve(mut socket: &UnixStream, progress: &mpsc::SyncSender<()>) {
    let id = when(|hub, _, now| Some(hub.join(Access::ReadWrite, now)));
    let has_gone = std::sync::OnceLock::new();
    std::thread::scope(|scope| {
        let (has_gone, mut keys) = (&has_gone, socket);
        scope.spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(len @ 1..) = keys.read(&mut buffer) {
                when(|hub, _, now| {
                    (hub.input(id, &buffer[..len], now) != Err(Error::InputFull)).then_some(())
                });
            }
            when(|_, _, _| has_gone.set(()).ok());
        });
        let mut is_last = false;
        while !is_last {
            let bytes = when(|hub, &mut has_ended, now| {
                is_last = has_ended || has_gone.get().is_some();
                if is_last {
                    return hub.leave(id, now).ok();
                }
                let bytes = hub.for_viewer(id).ok()?.chunks(WRITE_LEN).next()?.to_vec();
                hub.sent_to_viewer(id, bytes.len(), now).ok().map(|()| bytes)
            });
            for part in bytes.chunks(WRITE_LEN) {
                let _ = socket.write_all(part).map(|()| progress.try_send(()));
            }
        }
        let _ = socket.shutdown(Shutdown::Both);
    });
}
