//! What a host can learn with no parsing.

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use ttysieve_reply_filter::Parameters;
use ttysieve_screen::{Notice, State};

use super::clipboard::field;
use super::{MAX_EVENT_TEXT_LEN, MAX_EVENTS, ViewerId};

/// Something that happened, from [`Hub::next_event`](super::Hub::next_event).
///
/// Its text has no control character, and at most [`MAX_EVENT_TEXT_LEN`] bytes.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A person typed, pasted, dropped or clicked. A run on one viewer is one event.
    Typed {
        /// Where.
        viewer: ViewerId,
    },
    /// A person pressed a [chord](super::Hub::with_chord).
    Chord {
        /// Where.
        viewer: ViewerId,
        /// Which chord, from 0.
        index: usize,
    },
    /// A viewer missed some output, and was drawn afresh.
    Skipped {
        /// Which.
        viewer: ViewerId,
        /// How many bytes it missed.
        len: u64,
    },
    /// The title changed.
    Title(String),
    /// The program's folder changed (OSC 7). This is its path.
    Folder(String),
    /// The progress bar changed (OSC 9;4).
    Progress {
        /// 0 for none, 1 for running, 2 for failed, 3 for unknown, and 4 for paused.
        state: u8,
        /// From 0 to 100.
        percent: u8,
    },
    /// The program reported a new status (OSC 7501).
    Status {
        /// Such as `idle`, `working`, `blocked`, `done` or `clear`.
        state: String,
        /// All that it said, as `key=value` with colons between.
        record: String,
    },
    /// The bell rang.
    Bell,
    /// The program raised a desktop notification (OSC 9, 99 or 777).
    Notification {
        /// Its title, which may be empty.
        title: String,
        /// Its text, which may be empty.
        body: String,
    },
    /// A command that the shell marks (OSC 133) ended, with its status if that was given.
    CommandEnd(Option<i32>),
    /// This many events were dropped, since more than [`MAX_EVENTS`] waited.
    Lost(u64),
}

impl Event {
    /// A `snake_case` name for logs and JSON.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Typed { .. } => "typed",
            Self::Chord { .. } => "chord",
            Self::Skipped { .. } => "skipped",
            Self::Title(_) => "title",
            Self::Folder(_) => "folder",
            Self::Progress { .. } => "progress",
            Self::Status { .. } => "status",
            Self::Bell => "bell",
            Self::Notification { .. } => "notification",
            Self::CommandEnd(_) => "command_end",
            Self::Lost(_) => "lost",
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Events {
    queue: VecDeque<Event>,
    lost: u64,
    /// What the host last heard of each.
    title: String,
    folder: String,
    progress: (u8, u8),
    status: Vec<u8>,
    /// The title and the body so far of one of kitty's notifications, which come in parts.
    notification: [Vec<u8>; 2],
}

impl Events {
    pub(super) fn next(&mut self) -> Option<Event> {
        match core::mem::take(&mut self.lost) {
            0 => self.queue.pop_front(),
            count => Some(Event::Lost(count)),
        }
    }

    pub(super) fn push(&mut self, event: Event) {
        if matches!(event, Event::Typed { .. } | Event::Bell) && self.queue.back() == Some(&event) {
            return;
        }
        if self.queue.len() >= MAX_EVENTS {
            // A noisy program must not push out a chord or a skip.
            let is_minor = |it: &Event| !matches!(it, Event::Chord { .. } | Event::Skipped { .. });
            self.queue.remove(self.queue.iter().position(is_minor).unwrap_or(0));
            self.lost += 1;
        }
        self.queue.push_back(event);
    }

    /// Adds what the screen noticed, where `state` is as of the end of `sequence`.
    pub(super) fn note(&mut self, notice: Notice, sequence: &[u8], state: &State) {
        let text = || Parameters::of(sequence).text();
        match notice {
            Notice::Bell => self.push(Event::Bell),
            Notice::CommandEnd(status) => self.push(Event::CommandEnd(status)),
            Notice::Notification => self.note_notification(sequence),
            // A prompt or a reset has ended the program's records.
            Notice::Status if Parameters::of(sequence).number(0) != Some(7501) => {
                self.status.clear();
                self.push(Event::Status { state: "clear".into(), record: "state=clear".into() });
            }
            Notice::Status if text() != self.status => {
                self.status = text().to_vec();
                let state = inert(field(sequence, "state").unwrap_or_default());
                self.push(Event::Status { state, record: inert(text()) });
            }
            _ => {}
        }
        // A reset changes these too, whatever it is noticed as.
        if renew(&mut self.title, state.title()) {
            self.push(Event::Title(inert(self.title.as_bytes())));
        }
        if renew(&mut self.folder, state.folder()) {
            self.push(Event::Folder(inert(state.folder_path().unwrap_or_default().as_bytes())));
        }
        let progress = state.progress().map_or((0, 0), |it| (it.state, it.percent));
        if core::mem::replace(&mut self.progress, progress) != progress {
            self.push(Event::Progress { state: progress.0, percent: progress.1 });
        }
    }

    fn note_notification(&mut self, sequence: &[u8]) {
        let parameters = Parameters::of(sequence);
        let mut fields = parameters.text().splitn(3, |&byte| byte == b';');
        let [title, body] = match parameters.number(0) {
            Some(9) => [String::new(), inert(parameters.text())],
            Some(777) if fields.next() == Some(b"notify") => {
                [fields.next(), fields.next()].map(|text| inert(text.unwrap_or_default()))
            }
            Some(99) => {
                let mut parts = parameters.text().splitn(2, |&byte| byte == b';');
                let payload = parts.nth(1).unwrap_or_default();
                let part = match field(sequence, "p") {
                    None | Some(b"title") => self.notification.first_mut(),
                    Some(b"body") => self.notification.last_mut(),
                    Some(_) => None,
                };
                if let Some(part) = part {
                    match field(sequence, "e") {
                        Some(b"1") => {
                            let digits = payload.split(|&byte| byte == b'=').next();
                            part.extend(
                                STANDARD_NO_PAD
                                    .decode(digits.unwrap_or_default())
                                    .unwrap_or_default(),
                            );
                        }
                        _ => part.extend_from_slice(payload),
                    }
                    part.truncate(MAX_EVENT_TEXT_LEN);
                }
                if field(sequence, "d") == Some(b"0") {
                    return;
                }
                core::mem::take(&mut self.notification).map(|text| inert(&text))
            }
            _ => return,
        };
        if !title.is_empty() || !body.is_empty() {
            self.push(Event::Notification { title, body });
        }
    }
}

/// Sets `known` to `latest`, and says whether that changed it.
fn renew(known: &mut String, latest: Option<&str>) -> bool {
    let has_changed = known != latest.unwrap_or_default();
    if has_changed {
        known.replace_range(.., latest.unwrap_or_default());
    }
    has_changed
}

fn inert(bytes: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(bytes).replace(char::is_control, " ");
    let len = (0..=text.len().min(MAX_EVENT_TEXT_LEN)).rfind(|&len| text.is_char_boundary(len));
    text.truncate(len.unwrap_or(0));
    text
}
