//! Follows a PEM private key from line to line.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::patterns::ascii;

/// The group is the end marker, which a mention or a key cut short lacks.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    ascii(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:(-----END [A-Z ]*-----)|\z)")
});

/// A key's lines are this long or longer, all but the last.
const FULL_LINE_LEN: usize = 60;
/// No word of prose is this long.
const LONG_RUN_LEN: usize = 40;
/// A run this long that mixes digits and both cases is no word either.
const MIXED_RUN_LEN: usize = 8;
const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

/// The private keys in `text`.
pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for groups in PRIVATE_KEY.captures_iter(text) {
        let Some(all) = groups.get(0) else { continue };
        if groups.get(1).is_some() {
            found.push(all.range());
            continue;
        }
        let (mut key, mut at) = (PrivateKey::default(), all.start());
        for line in all.as_bytes().split_str("\n") {
            if (key.continues(line) || line.contains_str("-----BEGIN ")) && !line.is_empty() {
                found.push(at..at + line.len());
            }
            at += line.len() + 1;
        }
    }
    found
}

/// It takes lines only while they look like a key's, since the marker may be a mere mention.
#[derive(Debug, Default)]
pub(super) struct PrivateKey {
    is_open: bool,
    /// The marker had its line to itself.
    is_certain: bool,
    follows_full_line: bool,
}

impl PrivateKey {
    /// Takes the next line, and says whether it continues a key.
    pub(super) fn continues(&mut self, line: &[u8]) -> bool {
        let is_inside = self.is_open && self.could_hold(line);
        self.is_open = is_inside && !line.contains_str("-----END ");
        self.follows_full_line = is_inside && runs(line).any(|run| run.len() >= FULL_LINE_LEN);
        if let Some((before, marker)) = line.rsplit_once_str("-----BEGIN ")
            && let Some((_, after)) = marker.split_once_str("PRIVATE KEY")
        {
            self.is_open = !after.contains_str("-----END ");
            self.is_certain = !before.iter().chain(after).any(u8::is_ascii_lowercase);
        }
        is_inside
    }

    fn could_hold(&self, line: &[u8]) -> bool {
        let is_encoded = |run: &[u8]| {
            let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
            run.len() >= LONG_RUN_LEN
                || run.len() >= MIXED_RUN_LEN && classes.iter().all(|is| run.iter().any(is))
        };
        let words = runs(line).filter(|run| run.iter().any(u8::is_ascii_alphabetic)).count();
        self.follows_full_line
            || words <= usize::from(self.is_certain)
            || runs(line).any(is_encoded)
            || line.contains_str("-----END ")
            || HEADERS.iter().any(|header| line.contains_str(header))
    }
}

/// The stretches of `line` that could be base64.
fn runs(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte))
}
