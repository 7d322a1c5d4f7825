//! A program's arguments, as a dialect reads them to tell whether it will stream.

pub(super) struct Args<'a> {
    pub(super) words: &'a [&'a str],
    /// Standard error counts as output, as on a PTY.
    pub(super) sees_stderr: bool,
}

impl Args<'_> {
    /// Whether one of `flags` is given, with or without `=VALUE`.
    pub(super) fn has(&self, flags: &[&str]) -> bool {
        let flag = |word: &'_ &str| flags.contains(&word.split('=').next().unwrap_or_default());
        self.words.iter().any(flag)
    }

    /// The value of the last of `flags`, given as `FLAG VALUE` or `FLAG=VALUE`.
    pub(super) fn value(&self, flags: &[&str]) -> Option<&str> {
        self.words.iter().enumerate().rev().find_map(|(at, word)| match word.split_once('=') {
            Some((flag, value)) => flags.contains(&flag).then_some(value),
            None => self.words.get(at + 1).copied().filter(|_| flags.contains(word)),
        })
    }

    /// The warning for most CLIs' `json` format, if one of `flags` chooses it.
    pub(super) fn json_format(&self, flags: &[&str]) -> Option<&'static str> {
        (self.value(flags) == Some("json")).then_some("--output-format json")
    }
}
