//! Follows the requests that wait for a person.
//!
//! The answer goes to the agent's input, so its output seldom shows it. What does show is that
//! the call in question runs or ends, or that the agent that asked speaks again.

use crate::json::Document;
use crate::model::{Decoded, Wait};
use crate::{ItemKind, Signal};

/// Of more open requests than this, only the latest are followed.
const OPEN: usize = 16;

/// Fingerprints, with 0 for what is not known. The main agent is 0 too.
#[derive(Clone, Copy, Debug)]
struct Request {
    id: u64,
    call: u64,
    agent: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Requests {
    open: [Option<Request>; OPEN],
    is_any_open: bool,
}

impl Requests {
    /// Follows an event, and says whether a request is open after it.
    #[inline]
    pub(super) fn follow(&mut self, event: &Decoded, line: &Document<'_>, signal: Signal) -> bool {
        if self.is_any_open || matches!(event.wait, Wait::Asks { .. }) {
            self.update(event, line, signal);
            self.is_any_open = self.open.iter().any(Option::is_some);
        }
        self.is_any_open
    }

    #[cold]
    fn update(&mut self, event: &Decoded, line: &Document<'_>, signal: Signal) {
        use ItemKind::*;
        let agent = event.parent.id_in(line);
        match event.wait {
            Wait::Asks { request: id, call } => {
                let free = self.open.iter().position(Option::is_none).unwrap_or(OPEN - 1);
                self.open[..=free].rotate_right(1);
                return self.open[0] = Some(Request { id, call, agent });
            }
            Wait::Answered(id) => self.answer(id),
            Wait::Over => _ = self.close(|open| open.agent == agent),
            Wait::Nothing => {}
        }
        if event.success.is_some() {
            self.close(|open| signal == Signal::End || open.agent == agent);
        }
        let mut goes_on = signal == Signal::Progress && !event.is_background;
        for entry in &event.entries {
            match entry.kind {
                Answer | AnswerDelta | Thinking | ThinkingDelta => {
                    self.close(|open| open.agent == agent);
                }
                ToolResult | ToolFailure => {
                    self.answer(entry.id.id_in(line));
                    goes_on = true;
                }
                _ => {}
            }
        }
        // Other calls may go on beside one that waits, so they tell only if no call was named.
        self.close(|open| goes_on && open.agent == agent && open.call == 0);
    }

    fn answer(&mut self, id: u64) {
        if self.close(|open| id != 0 && (open.id == id || open.call == id)) {
            // A report that the agent waits was about that request.
            self.close(|open| open.id == 0 && open.call == 0);
        }
    }

    /// Says whether it closed any.
    fn close(&mut self, is_over: impl Fn(&Request) -> bool) -> bool {
        self.open.iter_mut().filter_map(|slot| slot.take_if(|open| is_over(open))).count() > 0
    }
}
