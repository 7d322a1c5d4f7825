//! The calls of a hub, in which the program is one more end beside the viewers.

use std::time::Duration;

use serde_json::{Value, json};
use ttysieve_relay::{Event, Hub};

use crate::{Error, Inner, Sieve, advance};

/// The viewer id that stands for a hub's program.
pub const PROGRAM: u64 = 0;

impl Sieve {
    /// The hub, for a call that takes no time.
    pub fn hub(&mut self) -> Result<&mut Hub, Error> {
        self.inner.hub()
    }

    /// The hub, for a call at `now`.
    pub fn hub_at(&mut self, now: Duration) -> Result<&mut Hub, Error> {
        let hub = self.inner.hub()?;
        advance(&mut self.latest, now)?;
        Ok(hub)
    }

    /// Removes a viewer from the hub, and gives its last bytes.
    pub fn leave(&mut self, viewer: u64, now: Duration) -> Result<&[u8], Error> {
        self.lent = self.hub_at(now)?.leave(viewer, now)?;
        Ok(&self.lent)
    }

    /// Gives the hub a chunk that was read from a viewer, or from the [`PROGRAM`].
    pub fn feed(&mut self, from: u64, chunk: &[u8], now: Duration) -> Result<(), Error> {
        match (self.hub_at(now)?, from) {
            (hub, PROGRAM) => hub.output(chunk, now),
            (hub, viewer) => hub.input(viewer, chunk, now)?,
        }
        Ok(())
    }

    /// Whether to go on reading from a viewer, or from the [`PROGRAM`].
    pub fn wants(&mut self, from: u64) -> Result<bool, Error> {
        match (self.hub()?, from) {
            (hub, PROGRAM) => Ok(hub.wants_output()),
            (hub, viewer) => Ok(hub.lag(viewer).map(|_| hub.wants_input())?),
        }
    }

    /// The hub's next bytes for a viewer, or for the [`PROGRAM`].
    pub fn pending(&mut self, to: u64) -> Result<&[u8], Error> {
        pending(self.hub()?, to)
    }

    /// Notes that the first `len` of the [`pending`](Self::pending) bytes are written.
    pub fn sent(&mut self, to: u64, len: usize, now: Duration) -> Result<(), Error> {
        if len > self.pending(to)?.len() {
            return Err(Error::BadValue);
        }
        sent(self.hub_at(now)?, to, len, now)
    }

    /// Gives up to `limit` pending bytes, and counts them as sent. They are all for a
    /// terminal of one size, which `size_for` gave before the call.
    pub fn take(&mut self, to: u64, limit: usize, now: Duration) -> Result<&[u8], Error> {
        let hub = self.hub_at(now)?;
        let (size, mut taken) = (hub.size_for(to), Vec::new());
        loop {
            let bytes = pending(hub, to)?;
            let len = bytes.len().min(limit - taken.len());
            taken.extend_from_slice(&bytes[..len]);
            sent(hub, to, len, now)?;
            if len == 0 || hub.size_for(to) != size {
                self.lent = taken;
                return Ok(&self.lent);
            }
        }
    }

    /// The hub's oldest event that has not been taken.
    pub fn next_event(&mut self) -> Result<Option<&Event>, Error> {
        self.event = self.hub()?.next_event();
        Ok(self.event.as_ref())
    }
}

impl Inner {
    fn hub(&mut self) -> Result<&mut Hub, Error> {
        match self {
            Self::Hub(hub) => Ok(hub),
            _ => Err(Error::WrongHandle),
        }
    }
}

fn pending(hub: &Hub, to: u64) -> Result<&[u8], Error> {
    Ok(if to == PROGRAM { hub.for_program() } else { hub.for_viewer(to)? })
}

fn sent(hub: &mut Hub, to: u64, len: usize, now: Duration) -> Result<(), Error> {
    match to {
        PROGRAM => hub.sent_to_program(len),
        viewer => hub.sent_to_viewer(viewer, len, now)?,
    }
    Ok(())
}

/// Takes all the events, as a JSON array.
pub(crate) fn events_json(hub: &mut Hub) -> String {
    Value::from_iter(std::iter::from_fn(|| hub.next_event()).map(event_json)).to_string()
}

fn event_json(event: Event) -> Value {
    let kind = event.name();
    match event {
        Event::Typed { viewer } => json!({ "kind": kind, "viewer": viewer }),
        Event::Chord { viewer, index } => json!({ "kind": kind, "viewer": viewer, "chord": index }),
        Event::Skipped { viewer, len } => json!({ "kind": kind, "viewer": viewer, "count": len }),
        Event::Title(text) | Event::Folder(text) => json!({ "kind": kind, "text": text }),
        Event::Progress { state, percent } => {
            json!({ "kind": kind, "state": progress_name(state), "percent": percent })
        }
        Event::Status { state, record } => json!({ "kind": kind, "state": state, "text": record }),
        Event::Notification { title, body } => {
            json!({ "kind": kind, "title": title, "text": body })
        }
        Event::CommandEnd(status) => json!({ "kind": kind, "status": status }),
        Event::Lost(count) => json!({ "kind": kind, "count": count }),
        _ => json!({ "kind": kind }),
    }
}

/// The name of a state of progress, from its number in OSC 9;4.
pub fn progress_name(state: u8) -> &'static str {
    ["none", "normal", "error", "indeterminate", "paused"]
        .get(usize::from(state))
        .unwrap_or(&"none")
}
