//! Shows an edit as a diff. Edits are told by their keys, so that those of any CLI get one.

use super::Renderer;
use super::page::Style;
use crate::json::Value;
use crate::text::{Sink, Unescaper};

/// The unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;

impl Renderer {
    /// Shows the edits in `change`, and says whether there were any. It is a unified diff,
    /// an object with an old and a new text, or a list of such objects.
    pub(super) fn diff(&mut self, change: Value<'_>) -> bool {
        let start = self.page.out.len();
        self.page.indent += 2;
        if change.is_string() {
            self.patch(change);
        }
        self.edit(change);
        let [edits, changes] = change.pick(["edits", "changes"]);
        let files = changes.members().map(|(_, file)| file);
        change.elements().chain(edits.elements()).chain(files).for_each(|edit| self.edit(edit));
        self.page.indent -= 2;
        self.page.out.len() > start
    }

    fn edit(&mut self, edit: Value<'_>) {
        let first = |values: [Value<'_>; 4]| values.into_iter().position(Value::is_string);
        let old = edit.pick(["old_string", "old_str", "oldString", "oldText"]);
        let new = edit.pick(["new_string", "new_str", "newString", "newText"]);
        match first(old) {
            // With no old text it makes a file, which is no edit.
            Some(n) if old[n].has_text() && new[n].is_string() => self.compare(old[n], new[n]),
            _ => {
                let [unified, text, diff, patch] =
                    edit.pick(["unified_diff", "patchText", "diff", "patch"]);
                // For a new file, codex's `diff` is the file itself.
                let diff = if diff.string_onward().starts_with(b"@@") { diff } else { text };
                self.patch(unified.or(diff).or(patch.get("text")));
            }
        }
    }

    fn patch(&mut self, patch: Value<'_>) {
        let mut text = core::mem::take(&mut self.scratch);
        text.clear();
        Unescaper::default().fragment(patch, &mut text);
        for line in lines(&text) {
            self.diff_line(b"", line);
        }
        self.scratch = text;
    }

    /// Shows what lies between the lines that both texts start with and those they end with.
    fn compare(&mut self, old: Value<'_>, new: Value<'_>) {
        let mut both = core::mem::take(&mut self.scratch);
        both.clear();
        Unescaper::default().whole(old, &mut both);
        let old_len = both.len();
        Unescaper::default().whole(new, &mut both);
        let (old, new) = both.split_at(old_len);
        let (old_count, new_count) = (lines(old).count(), lines(new).count());
        let head = lines(old).zip(lines(new)).take_while(|(a, b)| a == b).count();
        let tail = lines(old).rev().zip(lines(new).rev()).take_while(|(a, b)| a == b).count();
        let tail = tail.min(old_count.min(new_count) - head);
        for (mark, text, range) in [
            (b" ", old, head.saturating_sub(CONTEXT)..head),
            (b"-", old, head..old_count - tail),
            (b"+", new, head..new_count - tail),
            (b" ", old, old_count - tail..old_count - tail + CONTEXT),
        ] {
            lines(text)
                .take(range.end)
                .skip(range.start)
                .for_each(|line| self.diff_line(mark, line));
        }
        self.scratch = both;
    }

    fn diff_line(&mut self, mark: &[u8], line: &[u8]) {
        let style = match mark.first().or(line.first()) {
            Some(b'-') => Style::RED,
            Some(b'+') => Style::GREEN,
            _ => Style::DIM,
        };
        self.page.styled(style, |out| [mark, line].iter().for_each(|part| out.put(part)));
        self.page.close();
    }
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}
