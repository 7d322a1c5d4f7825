//! The catalogue as the `regex` crate reads it, with none of our automaton.

use std::sync::LazyLock;

use regex::bytes::RegexSet;
use ttysieve_reply_filter::catalogue::{QUERIES, REPLIES, Rule, Then};

pub(super) static REPLY_ROWS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(REPLIES));
pub(super) static QUERY_ROWS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(QUERIES));

/// Stands for "and then some byte". No pattern holds it.
const MORE: u8 = 0xff;

pub(super) struct Patterns {
    rows: &'static [Rule],
    whole: RegexSet,
    unfinished: RegexSet,
}

impl Patterns {
    fn new(rows: &'static [Rule]) -> Self {
        let spell = |row: &Rule| {
            let terminator = match (row.then, row.opener) {
                (Then::Terminator, b']') => r"(\x07|\xc2?\x9c|\x1b+\\)",
                (Then::Terminator, _) => r"(\xc2?\x9c|\x1b+\\)",
                _ => "",
            };
            format!(r"\x1b\x{:02x}{}{terminator}", row.opener, row.pattern)
        };
        // Any atom may be where the bytes give out, and the rest then match nothing.
        let atom = regex::Regex::new(r"\\x..|\\.|\[[^\]]*\]|[^()|?*+]").unwrap();
        let loosen = |row| atom.replace_all(&spell(row), r"(?:$0|\xff\z|\z)").into_owned();
        let anchor = |pattern: String| format!(r"(?-u)\A{pattern}\z");
        Self {
            rows,
            whole: RegexSet::new(rows.iter().map(spell).map(anchor)).unwrap(),
            unfinished: RegexSet::new(rows.iter().map(loosen).map(anchor)).unwrap(),
        }
    }

    /// The first row that is exactly `bytes`.
    pub(super) fn matching(&self, bytes: &[u8]) -> Option<Rule> {
        let mut rows = self.whole.matches(bytes).into_iter().map(|at| self.rows[at]);
        rows.find(|row| row.then != Then::RestOfKey)
    }

    /// The rows that more bytes after `bytes` could match.
    pub(super) fn continuing(&self, bytes: &[u8]) -> Vec<Rule> {
        let matches = self.unfinished.matches(&[bytes, &[MORE]].concat());
        matches.iter().map(|at| self.rows[at]).collect()
    }
}
