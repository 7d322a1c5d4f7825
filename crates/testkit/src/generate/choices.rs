//! Random choices, and the templates that they fill in.

use std::collections::HashMap;

const WORDS: &[&str] = &[
    "done", "the", "test", "build", "parser", "reads", "file", "value", "of", "main", "cache",
    "and", "request", "is", "missing", "config", "with", "server", "update", "to", "index",
    "check", "a", "module", "returns", "in", "buffer", "version", "retry", "café", "港口", "🙂",
];
/// The first words are ASCII.
const ASCII_WORDS: usize = WORDS.len() - 3;

/// A source of choices. Zeros give the simplest value, so that shrinking the
/// bytes behind it shrinks the value.
pub(crate) struct Choices<'a> {
    source: Box<dyn FnMut() -> u8 + 'a>,
    /// For each table, by its address, the rows that have not been picked in this round.
    unpicked: HashMap<usize, Vec<usize>>,
    /// Whether to make things that a strict reader refuses.
    pub(super) allows_invalid: bool,
}

impl<'a> Choices<'a> {
    pub(crate) fn new(source: impl FnMut() -> u8 + 'a) -> Self {
        Self { source: Box::new(source), unpicked: HashMap::new(), allows_invalid: true }
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        let low = usize::from((self.source)());
        if bound <= 256 { low % bound } else { (usize::from((self.source)()) << 8 | low) % bound }
    }

    pub(super) fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())]
    }

    /// Picks no row twice until it has picked them all, so that a short stream
    /// has every shape. `table` must be a `static`.
    pub(super) fn pick_unused<T>(&mut self, table: &'static [T]) -> &'static T {
        let mut rows = self.unpicked.remove(&table.as_ptr().addr()).unwrap_or_default();
        if rows.is_empty() {
            rows.extend(0..table.len());
        }
        let row = rows.swap_remove(self.below(rows.len()));
        self.unpicked.insert(table.as_ptr().addr(), rows);
        &table[row]
    }

    /// From 1 to `most` values, with `separator` between them.
    pub(super) fn list(
        &mut self,
        most: usize,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..=self.below(most)).map(|_| item(self)).collect::<Vec<_>>().join(separator)
    }

    pub(super) fn word(&mut self) -> String {
        self.pick(WORDS).to_owned()
    }

    /// Replaces each `%(one|of|these)`, and each `%` and letter as
    /// [`blank`](Self::blank) says.
    pub(super) fn fill(&mut self, template: &str) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('%') {
            filled.push_str(before);
            match after.strip_prefix('(').and_then(|after| after.split_once(')')) {
                Some((choices, after)) => {
                    let choice = self.pick(&choices.split('|').collect::<Vec<_>>());
                    filled.push_str(&self.fill(choice));
                    rest = after;
                }
                None => {
                    filled.push_str(&self.blank(after.as_bytes()[0]));
                    rest = &after[1..];
                }
            }
        }
        filled + rest
    }

    fn blank(&mut self, letter: u8) -> String {
        match letter {
            // A number: mostly small, sometimes of several digits, never 0.
            b'n' => (1 + self.below(100) * self.pick(&[1, 1, 1, 37])).to_string(),
            // A row, but not row 1, whose cursor reports can be F3.
            b'r' => (2 + self.below(49)).to_string(),
            b'c' => (1 + self.below(120)).to_string(),
            b'8' => self.below(256).to_string(),
            b'l' => self.list(16, ";", |choices| choices.below(53).to_string()),
            // Modifiers, as keys give them.
            b'm' => (2 + self.below(15)).to_string(),
            // A printable key, by its code and as itself.
            b'k' => (32 + self.below(95)).to_string(),
            b'a' => char::from(b' ' + self.below(95) as u8).to_string(),
            b'x' => format!("{:04x}", self.below(1 << 16)),
            b'b' => "QUFB".repeat(1 + self.below(40)),
            b'w' => self.pick(&WORDS[..ASCII_WORDS]).to_owned(),
            b't' => self.list(9, " ", Self::word),
            b'j' => super::event::string(self),
            // The end of an OSC string.
            b'e' => self.pick(&["\x1b\\", "\x07"]).to_owned(),
            _ => char::from(letter).to_string(),
        }
    }
}
