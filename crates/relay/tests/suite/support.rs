use std::path::{Path, PathBuf};
use std::time::Duration;

use ttysieve_relay::{Access, Event, Hub, ViewerId};

pub(crate) fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

pub(crate) fn rows(name: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(fixture(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The text with `␛` for ESC.
pub(crate) fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\x1b', "␛")
}

/// The recordings of real programs' output, with their names.
pub(crate) fn recordings() -> Vec<(PathBuf, Vec<u8>)> {
    let files = std::fs::read_dir(fixture("output")).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "bin"));
    let all: Vec<_> = files.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect();
    assert!(all.len() >= 8);
    all
}

/// The bytes of a text that has `␛` for ESC.
pub(crate) fn raw(text: &str) -> Vec<u8> {
    text.replace('␛', "\x1b").into_bytes()
}

/// A hub on a fake clock.
pub(crate) struct Room {
    pub(crate) hub: Hub,
    pub(crate) now: Duration,
}

impl Room {
    pub(crate) fn with<const N: usize>(hub: Hub) -> (Self, [ViewerId; N]) {
        let mut room = Self { hub, now: ms(0) };
        let ids = [(); N].map(|()| room.join());
        (room, ids)
    }

    pub(crate) fn new<const N: usize>() -> (Self, [ViewerId; N]) {
        Self::with(Hub::new())
    }

    pub(crate) fn join(&mut self) -> ViewerId {
        self.hub.join(Access::ReadWrite, self.now)
    }

    pub(crate) fn watch(&mut self) -> ViewerId {
        self.hub.join(Access::ReadOnly, self.now)
    }

    pub(crate) fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.hub.next_event()).collect()
    }

    pub(crate) fn leave(&mut self, id: ViewerId) -> String {
        shown(&self.hub.leave(id, self.now).unwrap())
    }

    /// The program prints, and `readers` are sent all that they are due.
    pub(crate) fn print(&mut self, output: &str, readers: &[ViewerId]) -> &mut Self {
        self.hub.output(&raw(output), self.now);
        readers.iter().for_each(|&id| drop(self.read(id)));
        self
    }

    pub(crate) fn read(&mut self, id: ViewerId) -> String {
        shown(&self.take(id, usize::MAX))
    }

    pub(crate) fn take(&mut self, id: ViewerId, most: usize) -> Vec<u8> {
        let mut seen = Vec::new();
        while seen.len() < most && !self.hub.for_viewer(id).unwrap().is_empty() {
            let bytes = self.hub.for_viewer(id).unwrap();
            let bytes = &bytes[..bytes.len().min(most - seen.len())];
            seen.extend_from_slice(bytes);
            self.hub.sent_to_viewer(id, bytes.len(), self.now).unwrap();
        }
        seen
    }

    pub(crate) fn send(&mut self, id: ViewerId, input: &str) -> &mut Self {
        self.hub.input(id, &raw(input), self.now).unwrap();
        self
    }

    /// Wakes the hub only when it asks.
    pub(crate) fn wait(&mut self, millis: u64) -> &mut Self {
        self.now += ms(millis);
        while let Some(deadline) = self.hub.deadline().filter(|&at| at <= self.now) {
            self.hub.expire(deadline);
        }
        self
    }

    /// What the program has been given since the last call.
    pub(crate) fn heard(&mut self) -> String {
        let input = shown(self.hub.for_program());
        self.hub.sent_to_program(usize::MAX);
        input
    }
}
