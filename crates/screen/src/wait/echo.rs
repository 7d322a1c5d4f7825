//! Tells the echo of typed text from the answer to it.
//!
//! The first echo is simply old by the time of the Enter. But shells and agents draw the line again
//! after that, and a shell that was busy echoes it a second time. Such a copy stands after a
//! prompt, and an answer that repeats the text, as `cat` does, has none.

use alloc::string::String;
use alloc::vec::Vec;

use ttysieve_softwrap::Match;

const PROMPT_SIGNS: [char; 8] = ['$', '#', '%', '>', '❯', '›', '»', '➜'];

/// So much of the typed text in one line is no coincidence.
const SURE_LEN: usize = 16;

/// All its text is [squeezed](squeeze).
#[derive(Clone, Debug, Default)]
pub(crate) struct Echo {
    /// The line that was typed on.
    prompt: String,
    /// The runs of text between control keys.
    typed: Vec<String>,
    is_typing: bool,
    awaits_enter: bool,
    /// The text itself has an Enter in it, which the program may already have answered.
    has_inner_enter: bool,
}

/// Leaves out what a program adds as it lays text out: white space, box drawing, and the backslash
/// with which python ends a full row.
pub(super) fn squeeze(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '\\' | '\u{2500}'..='\u{259f}'))
}

/// Whether squeezed text ends as prompts do. The dots are python's and IPython's second prompts.
fn is_like_prompt(text: &str) -> bool {
    let is_arrow = text.ends_with("=>") || text.ends_with("->");
    text.ends_with(PROMPT_SIGNS) && !is_arrow || matches!(text, "..." | "...:")
}

impl Echo {
    pub(super) fn new(prompt: &str, text: &str, awaits_enter: bool) -> Self {
        let runs = text.split(char::is_control).map(|run| squeeze(run).collect::<String>());
        let typed = runs.filter(|run| !run.is_empty()).collect();
        let (prompt, has_inner_enter) = (squeeze(prompt).collect(), text.contains('\r'));
        Self { prompt, typed, is_typing: true, awaits_enter, has_inner_enter }
    }

    pub(super) fn end_typing(&mut self) {
        (self.is_typing, self.awaits_enter) = (false, false);
    }

    /// Whether `found` is part of an echo or of its prompt. `above` has the lines before its own,
    /// nearest first, since a program may have broken the text over several.
    pub(crate) fn covers(&self, found: &Match, above: impl Iterator<Item = String>) -> bool {
        let Some(longest) = self.typed.iter().map(String::len).max() else { return false };
        let [before, text, after] = [found.before(), found.text(), found.after()]
            .map(|part| squeeze(part).collect::<String>());
        let line = [&*before, &text, &after].concat();
        if self.awaits_enter {
            // The line may also hold a suggestion, or only the end of the text.
            let is_typed = |part: &str| self.typed.iter().any(|it| it.contains(part));
            let is_inside = line.len() >= SURE_LEN && is_typed(&line)
                || !self.has_inner_enter && is_typed(&text);
            if is_inside || !self.prompt.is_empty() && line.starts_with(&self.prompt) {
                return true;
            }
        }
        let (mut start, mut end) = (before.len(), before.len() + text.len());
        let (mut first_len, mut shown) = (line.len(), line);
        let mut above = above.map(|line| squeeze(&line).collect::<String>());
        loop {
            let mut places = shown[..first_len].char_indices().map(|(at, _)| at);
            if places.any(|at| self.is_copy(&shown, at, start, end)) {
                return true;
            }
            match above.next() {
                Some(line) if end < longest && !line.is_empty() => {
                    (start, end, first_len) = (start + line.len(), end + line.len(), line.len());
                    shown.insert_str(0, &line);
                }
                _ => return false,
            }
        }
    }

    /// Whether an echo starts at `at`, in the first line of `shown`, and covers `start..end`.
    fn is_copy(&self, shown: &str, at: usize, start: usize, end: usize) -> bool {
        let (lead, rest) = shown.split_at(at);
        let is_prompt = !lead.is_empty() && lead == self.prompt || is_like_prompt(lead);
        let agrees = |typed: &String| {
            end <= at + typed.len() && (rest.starts_with(typed) || typed.starts_with(rest))
        };
        (is_prompt || self.is_typing && start >= at) && self.typed.iter().any(agrees)
    }
}
