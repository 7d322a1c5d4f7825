//! When to type each part of a wait's text.

use alloc::string::String;
use core::mem::take;
use core::time::Duration;

use super::Echo;

/// A program whose cursor has rested this long after some text is at its prompt.
const PROMPT_TIME: Duration = Duration::from_millis(50);

/// One that shows no prompt may still be starting, until its screen has rested this long.
const NO_PROMPT_TIME: Duration = Duration::from_millis(500);

/// The echo is over once the cursor's line has rested this long. codex takes an Enter for part of
/// a paste if it comes much sooner.
const ECHO_TIME: Duration = Duration::from_millis(150);

/// A program that shows nothing of the text in this time has its echo off.
const NO_ECHO_TIME: Duration = Duration::from_millis(500);

/// Each step is taken after this long, even if nothing rests.
const LONGEST_STEP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Step {
    Prompt,
    Echo,
    Over,
}

#[derive(Clone, Debug)]
pub(super) struct Typing {
    step: Step,
    step_began: Duration,
    /// All but a final Enter.
    text: String,
    has_enter: bool,
    /// The cursor's line, and when it last changed.
    line: String,
    line_changed: Duration,
    pub(super) echo: Echo,
    /// What the host has yet to take.
    pub(super) keys: String,
    /// When the last key was typed.
    pub(super) typed_at: Duration,
}

impl Typing {
    pub(super) fn new(text: Option<&str>, now: Duration) -> Self {
        let step = if text.is_some() { Step::Prompt } else { Step::Over };
        let mut text = text.unwrap_or_default().replace("\r\n", "\r").replace('\n', "\r");
        let has_enter = text.ends_with('\r') && text.pop().is_some();
        let (line, echo, keys) = Default::default();
        let (step_began, line_changed, typed_at) = (now, now, now);
        Self { step, step_began, text, has_enter, line, line_changed, echo, keys, typed_at }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.step != Step::Prompt
    }

    pub(super) fn has_typed_all(&self) -> bool {
        self.step == Step::Over || self.step == Step::Echo && !self.has_enter
    }

    pub(super) fn is_over(&self) -> bool {
        self.step == Step::Over
    }

    /// Takes note of the cursor's line, as it has been since `since`.
    pub(super) fn show(&mut self, line: String, since: Duration) {
        if line != self.line {
            (self.line, self.line_changed) = (line, since);
        }
    }

    /// When the next step is due, on a screen that last changed at `changed`.
    pub(super) fn deadline(&self, changed: Duration) -> Option<Duration> {
        let rested = match self.step {
            Step::Prompt if self.line.is_empty() => changed + NO_PROMPT_TIME,
            Step::Prompt => self.line_changed + PROMPT_TIME,
            Step::Echo if self.line_changed >= self.step_began => self.line_changed + ECHO_TIME,
            // Ink draws the text away from the cursor, and a spinner beside it may never rest.
            Step::Echo if changed >= self.step_began => {
                (changed + ECHO_TIME).min(self.step_began + NO_ECHO_TIME)
            }
            Step::Echo => self.step_began + NO_ECHO_TIME,
            Step::Over => return None,
        };
        Some(rested.min(self.step_began + LONGEST_STEP))
    }

    pub(super) fn take_step(&mut self, now: Duration) {
        let before = self.keys.len();
        if self.step == Step::Prompt && !self.text.is_empty() {
            self.echo = Echo::new(&self.line, &self.text, self.has_enter);
            self.keys.push_str(&take(&mut self.text));
            self.step = Step::Echo;
        } else {
            self.echo.end_typing();
            self.keys.extend(self.has_enter.then_some('\r'));
            self.step = Step::Over;
        }
        self.step_began = now;
        if self.keys.len() > before {
            self.typed_at = now;
        }
    }
}
