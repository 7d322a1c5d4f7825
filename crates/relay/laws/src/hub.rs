//! The hub's first five laws, with simulated viewers on a fake clock.

mod program;
mod viewer;

use std::time::Duration;

use bstr::{BString, ByteSlice};
use ttysieve_relay::{Access, DEFAULT_INPUT_HOLD, Hub, MAX_ANSWER_DELAY, Size, Sizing};

use self::program::Program;
use self::viewer::Viewer;
use crate::modes::{entering, leaving};
use crate::script::Script;

const MAX_VIEWERS: usize = 4;
const BACKLOG_LEN: usize = 8 * 1024;
const FLOOD_LEN: usize = 18 * 1024;
const PAUSES: [u64; 6] = [1, 60, 300, 500, 1100, 6000];

struct World {
    hub: Hub,
    now: Duration,
    program: Program,
    viewers: Vec<Viewer>,
    gone: Vec<Viewer>,
}

/// Plays `data` as the acts of a program and of viewers that join, type, paste,
/// answer, stall and leave, each a few bytes at a time.
pub fn fuzz_hub(data: &[u8]) {
    let mut script = Script(data);
    let hub = script.hub(&[0, 300, 5000]);
    let (hub, vocabulary) = (hub.with_backlog_len(BACKLOG_LEN), script.vocabulary());
    let has_pauses = script.below(3) > 0;
    let (program, now) = (Program::default(), Duration::ZERO);
    let mut world = World { hub, now, program, viewers: Vec::new(), gone: Vec::new() };
    while !script.0.is_empty() {
        let World { hub, now, program, viewers, gone } = &mut world;
        let who = script.below(viewers.len().max(1));
        let has_room = viewers.len() < MAX_VIEWERS && gone.len() < 100;
        match (script.below(16), viewers.get_mut(who)) {
            (0, _) | (6.., None) if has_room => {
                let access =
                    if script.below(5) == 0 { Access::ReadOnly } else { Access::ReadWrite };
                viewers.push(Viewer::join(hub, access, *now));
            }
            (1, _) => program.say(script.pick(&vocabulary)),
            (2, _) => program.ask(script.below(3)),
            (3, _) => program.print(hub, script.pick(&[1, 2, 5, 9, usize::MAX]), *now),
            (4, _) if script.below(4) == 0 => {
                program.say(&"港 \x1b[1Cflood\r\n".repeat(FLOOD_LEN / 15));
                program.print(hub, FLOOD_LEN - script.below(20), *now);
            }
            (4, _) => program.print(hub, usize::MAX, *now),
            (5, _) if has_pauses => world.wait(Duration::from_millis(script.pick(&PAUSES))),
            (6 | 7, Some(viewer)) => viewer.press(script.below(3)),
            (8, Some(viewer)) => viewer.read(hub, script.pick(&[1, 4, 30, 5000]), *now),
            (9 | 10, Some(_)) => world.catch_up(who),
            (11..=14, Some(viewer)) => viewer.send(hub, script.pick(&[1, 2, 3, 7, 500]), *now),
            (15, Some(_)) => world.remove(who),
            _ => {}
        }
        world.program.read(&mut world.hub);
    }
    world.end();
}

impl World {
    /// Laws 4 and 5: whatever the others do, a viewer that reads is up to date.
    fn catch_up(&mut self, who: usize) {
        let viewer = &mut self.viewers[who];
        while !self.hub.for_viewer(viewer.id).expect("a viewer").is_empty() {
            let len = self.hub.for_viewer(viewer.id).expect("a viewer").len();
            assert!(len < BACKLOG_LEN + 64 * 1024 + self.program.longest_chunk, "{len} unsent");
            viewer.read(&mut self.hub, len, self.now);
        }
        // After a skip, blinking may be off by a command rather than from the start.
        let enter = |modes| BString::from(entering(modes).replace("\x1b[?12l", ""));
        assert_eq!(enter(&viewer.modes), enter(&self.program.modes));
    }

    /// Law 4: a leaving viewer's terminal ends as it began.
    fn remove(&mut self, who: usize) {
        let mut viewer = self.viewers.remove(who);
        viewer.leave(&mut self.hub, self.now);
        assert_eq!(leaving(&viewer.modes), "");
        self.gone.push(viewer);
    }

    /// Laws 1 and 3: no key and no reply waits past its deadline.
    fn wait(&mut self, pause: Duration) {
        for viewer in &mut self.viewers {
            viewer.finish_sequence(&mut self.hub, self.now);
        }
        let until = self.now + pause;
        while let Some(deadline) = self.hub.deadline().filter(|&deadline| deadline <= until) {
            self.now = self.now.max(deadline);
            self.hub.expire(self.now);
            assert!(self.hub.deadline().is_none_or(|next| next > self.now), "a busy loop");
        }
        self.now = until;
        self.program.read(&mut self.hub);
        let heard = self.program.heard();
        for viewer in self.viewers.iter().chain(&self.gone) {
            let due = viewer.typed.iter().filter(|(_, at)| *at + DEFAULT_INPUT_HOLD <= until);
            assert!(heard.keys_of(viewer.id).count() >= due.count(), "a key is late");
        }
        let patience = 2 * MAX_ANSWER_DELAY + DEFAULT_INPUT_HOLD;
        let due = self.program.asked_at.iter().filter(|&&at| at + patience <= until);
        assert!(heard.replies.len() >= due.count(), "a reply is late");
    }

    /// Laws 1 to 3, on all that the program has read.
    fn end(mut self) {
        self.program.print(&mut self.hub, usize::MAX, self.now);
        while !self.viewers.is_empty() {
            self.remove(0);
        }
        self.wait(2 * DEFAULT_INPUT_HOLD);
        assert_eq!(self.hub.deadline(), None);
        self.program.read(&mut self.hub);
        let (heard, input) = (self.program.heard(), self.program.input.as_bstr());
        assert!(!heard.ends_in_paste, "{input:?}");
        for viewer in &self.gone {
            assert!(heard.keys_of(viewer.id).eq(viewer.typed.iter().map(|key| key.0)), "{input:?}");
        }
        assert_eq!(heard.replies.len(), self.program.asked.len(), "{input:?}");
        for (serial, (reply, &form)) in heard.replies.iter().zip(&self.program.asked).enumerate() {
            let is_own = |told: usize| told == serial;
            assert!(reply.form == form && reply.serial.is_none_or(is_own), "{serial}: {input:?}");
        }
    }
}

/// Gives a hub `data` as raw output and input, with unknown viewers, wrong lengths
/// and a clock that also goes back. It must not panic or spin.
pub fn fuzz_hub_with_noise(data: &[u8]) {
    let mut script = Script(data);
    let sizing = script.pick(&[Sizing::Smallest, Sizing::Largest, Sizing::Latest]);
    let mut hub = script.hub(&[200]).with_sizing(sizing).with_backlog_len(0);
    hub =
        hub.with_fitted_viewers(script.below(2) == 0).with_chord("ctrl-b d".parse().expect("keys"));
    let mut ids = vec![0, hub.join(Access::ReadWrite, Duration::ZERO)];
    let mut latest = Duration::ZERO;
    while !script.0.is_empty() {
        let (id, len) = (script.pick(&ids), script.below(40));
        let now = match script.below(64) {
            0 => Duration::ZERO,
            1 if len == 0 => Duration::MAX,
            step => latest.saturating_add(Duration::from_millis(step as u64 * 10)),
        };
        let is_known = hub.for_viewer(id).is_ok();
        let outcome = match script.below(12) {
            10 => hub.away(id, now),
            11 => hub.resume(id, len as u64, now).or_else(|_| hub.resume(id, 0, now)),
            0 => hub.leave(id, now).map(drop),
            1 => hub.resize(id, Size::new(len as u16, script.below(3) as u16), now),
            2 => hub.sent_to_viewer(id, len * len, now),
            3..=5 => hub.input(id, script.take(len), now),
            act => {
                match act {
                    6 if ids.len() < 8 => {
                        let access =
                            if len % 4 == 0 { Access::ReadOnly } else { Access::ReadWrite };
                        ids.push(hub.join(access, now));
                    }
                    7 => hub.sent_to_program(len),
                    _ => hub.output(script.take(len), now),
                }
                hub.for_viewer(id).map(drop)
            }
        };
        assert_eq!(outcome.is_ok(), is_known);
        latest = latest.max(now);
        hub.expire(now);
        assert!(hub.deadline().is_none_or(|next| next > latest), "a busy loop");
        assert!(hub.size().cols > 0 && hub.size().rows > 0);
    }
}
