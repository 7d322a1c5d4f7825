//! Tells on standard error how far a long run has got.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::common::exit;

/// A run that ends sooner says nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const TERMINAL_PERIOD: Duration = Duration::from_millis(200);
const LOG_PERIOD: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Progress(Mutex<Step>);

#[derive(Default)]
struct Step {
    name: String,
    done: usize,
    /// 0 if it is not known.
    total: usize,
}

impl Progress {
    /// Runs `work`, and meanwhile redraws one line on a terminal, or adds lines to a log.
    pub(crate) fn show<T>(work: impl FnOnce(&Self) -> T) -> T {
        let progress = &Self::default();
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let (in_place, mut wait) = (io::stderr().is_terminal(), QUIET_START);
                while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    if in_place {
                        let _ = write!(io::stderr(), "\r\x1b[Kttysieve: {}", progress.line());
                    } else {
                        exit::say(progress.line());
                    }
                    wait = if in_place { TERMINAL_PERIOD } else { LOG_PERIOD };
                }
                if wait == TERMINAL_PERIOD {
                    let _ = write!(io::stderr(), "\r\x1b[K");
                }
            });
            let _running = running;
            work(progress)
        })
    }

    /// Begins a step of `total` parts. `name` must be our own words, since it is printed as it is.
    pub(crate) fn begin(&self, name: &str, total: usize) {
        *self.step() = Step { name: name.to_owned(), done: 0, total };
    }

    pub(crate) fn advance(&self, parts: usize) {
        self.step().done += parts;
    }

    fn line(&self) -> String {
        let Step { name, done, total } = &*self.step();
        match (100 * done).checked_div(*total) {
            Some(percent) => format!("{name}: {}%", percent.min(100)),
            None => name.clone(),
        }
    }

    fn step(&self) -> MutexGuard<'_, Step> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
