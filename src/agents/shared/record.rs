//! The lines in which a recording wraps what a program printed.

use super::json::{self, Decoded, Token};

/// The longest line of a recording. An event at peek's cap fits, even in hex.
pub(crate) const MAX_LINE_LEN: usize = 64 << 20;
/// Files that were joined have this mark at the start of each.
pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";
/// The newest two-way form. A record without `version` is of version 1.
pub(crate) const VERSION: &str = "1";

/// A line that wraps output, as opposed to being it.
pub(crate) enum Record<'a> {
    /// `{"dir":"in","line":"…"}`, as `capture` writes it.
    Printed(Decoded<'a>),
    /// The same with `"out"`.
    Sent,
    /// `{"t":seconds,"hex":"…"}`, for one read of a PTY.
    Chunk(Vec<u8>),
    /// A two-way record of this version.
    Later(&'a [u8]),
    /// What is wrong with it.
    Bad(&'static str),
}

impl<'a> Record<'a> {
    pub(crate) fn parse(line: &'a [u8]) -> Option<Self> {
        let line = line.strip_prefix(BOM).unwrap_or(line);
        if !json::is_document(line) {
            return None;
        }
        let members: Vec<_> = json::members(line).collect();
        let get = |name: &str| members.iter().find(|(key, _)| *key == name.as_bytes());
        let string = |name| match get(name)? {
            (_, Token::String(inside)) => Some(&line[inside.clone()]),
            _ => None,
        };
        if get("type").is_some() {
            return None;
        }
        if get("t").is_some() && get("hex").is_some() {
            let bytes = string("hex").and_then(|hex| hex::decode(hex).ok());
            return Some(bytes.map_or(Self::Bad("has a `hex` that is not hex"), Self::Chunk));
        }
        get("dir").and(get("line"))?;
        Some(match (get("version"), string("dir"), string("line")) {
            (Some((_, Token::Number(at) | Token::String(at))), ..)
                if line[at.clone()] != *VERSION.as_bytes() =>
            {
                Self::Later(&line[at.clone()])
            }
            (_, Some(b"in"), Some(text)) => Self::Printed(Decoded::string(text)),
            (_, Some(b"out"), Some(_)) => Self::Sent,
            (_, _, Some(_)) => Self::Bad("has a `dir` that is neither \"in\" nor \"out\""),
            (_, _, None) => Self::Bad("has a `line` that is not a string"),
        })
    }
}
