//! Finds private things in plain, decoded text.

use std::net::IpAddr;
use std::ops::Range;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use memchr::memmem;
use regex::bytes::Regex;

use super::assigned::Assignments;
use super::identity::Identity;
use super::pem::PrivateKey;
use super::vocabulary::{could_be_a_word, is_common};
use crate::agents::shared::json::Decoded;

/// What was found. Where finds overlap, the earliest of these names them all.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Private {
    /// The value of the secret with this index in the [`Identity`].
    Variable(usize),
    Secret,
    Email,
    Home,
    Host,
    User,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Find {
    pub(super) range: Range<usize>,
    pub(super) what: Private,
    /// It stands as a JSON number, so a number must replace it.
    pub(super) is_number: bool,
}

impl Find {
    pub(super) fn new(range: Range<usize>, what: Private) -> Self {
        Self { range, what, is_number: false }
    }

    /// The same find, in a text that has `offset` more bytes before it.
    pub(super) fn moved(self, offset: usize) -> Self {
        Self { range: offset + self.range.start..offset + self.range.end, ..self }
    }
}

/// Where a text stands, which decides how sure a find must be.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Place {
    Text,
    /// A format's own word: a key, or a tag such as the value of `type`. A name
    /// counts only if it is all of it, and no common word.
    Word,
}

/// Well-known formats of keys. A prefix that could end a word must start one.
const KEY_FORMATS: [&str; 3] = [
    r"(?:\b|_)((?:sk|xai|pypi|xapp|tvly|pplx)-[\w-]{12,}|(?:npm|hf|gsk|[sr]k_test)_[A-Za-z0-9]{16,})",
    r"sk-ant-[\w-]{4,}|(?:sk-proj|glpat|xox[a-z])-[\w-]{12,}|(?:gh[pousr]|[sr]k_live|whsec)_[A-Za-z0-9]{16,}",
    r"github_pat_\w{20,}|(?:AKIA|ASIA)[A-Z0-9]{16,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
];

/// What may be an IP address, with the dots and letters around it that would show it not to be.
const ADDRESS: &str = r"(?:\w/)?[\w.]*\d\.\d+\.\d+\.\d[\w.]*|\w*(?::[[:xdigit:]]*){2,}\w*";

/// Where a pattern has a group, only the group is private.
const PATTERNS: [(Private, &str); 16] = [
    // The short options of programs that are known to take a password.
    (Private::Secret, r#"\b(?:mysql\w*|mariadb)(?: [^\s|;&]+){0,12}? -p["']?([^\s"']+)"#),
    (
        Private::Secret,
        r#"\b(?:sshpass|(?:docker|podman|helm registry|az|oc) login|mongo(?:sh)?)(?: [^\s|;&]+){0,12}? -p ?["']?([^\s"']+)"#,
    ),
    (
        Private::Secret,
        r#"\b(?:curl(?: [^\s|;&]+){0,24}? (?:-u|--user) ?["']?[^\s:]*:|redis-cli(?: [^\s|;&]+){0,12}? -a ["']?)([^\s"']+)"#,
    ),
    (Private::Secret, r#"\becho (?:-n )?["']?([^\s"'$]+)["']? *\|[^\n|]*--password-stdin"#),
    (Private::Secret, r"(?i)\bidentified (?:with \w+ )?by '([^'\n]+)'"),
    // Tools name a folder after a path.
    (Private::Home, r"/(-(?:home|Users)-[A-Za-z0-9_]+)"),
    (Private::Secret, r"hooks\.slack\.com/services/([\w/]{16,})"),
    (Private::Secret, r"(?i)\bbearer +([\w.~+/-]{16,}=*|[a-z._-]{3,}\d[\w.~+/-]*=*)"),
    (Private::Secret, r#"://([^\s/:@"'\\]*:[^\s/"'\\]+)@"#),
    // A token in the place of the user, and a password with a slash, which no port has.
    (Private::Secret, r#"://([^\s/:@?#"'\\]+)@"#),
    (Private::Secret, r#"://([\w.-]*:\d*[A-Za-z+][^\s@"'\\]*)@"#),
    (Private::Email, r"(?u:[\w.%+-]+@[\w-]+(?:\.[\w-]+)*\.\p{Alphabetic}{2,})"),
    // Not `src/home/page`: the path starts here, or after an option or a mount point.
    (
        Private::Home,
        r"(?:\A|[^\w.~-])(?:-[A-Za-z]+|\.\.)?((?:/(?:mnt|media))?(?:/[\w-]+)?/home/(?u:[\w-]+(?:\.[\w-]+)*))",
    ),
    (
        Private::Home,
        r"(?:/Users/|(?i:\b[a-z]:\\+users\\+)|(?:\b[A-Za-z]:|/mnt/[a-z])/users/)(?u:[\w-]+(?:[.'][\w-]+)*)",
    ),
    // A name with spaces: its words have capitals, or a backslash shows where it ends.
    (
        Private::Home,
        r"(?:/|\b[A-Za-z]:\\+)(?i:users)[\\/]+[A-Z\x80-\xff][\w\x80-\xff.'-]*(?: [A-Z\xc3-\xd4][\w\x80-\xff.'-]*[\w\x80-\xff])+",
    ),
    (Private::Home, r"(?i)(\b[a-z]:\\+users\\+[\w\x80-\xff.'-]+(?: [\w\x80-\xff.'-]+){1,3})\\"),
];

/// The group is the end marker, which a mention or a key cut short lacks.
const PRIVATE_KEY: &str =
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:(-----END [A-Z ]*-----)|\z)";

/// What stands before a common word when it is somebody's name.
const BEFORE_A_NAME: &str = r#"(?i)(?:[@~]|\d\(|\bas |\b(?:user|login|host) |(?:user|name|owner|login|host)["']?[:=] *["']?)\z"#;

/// A shorter name would turn up by chance in ids and in base64.
const MIN_JOINED_LEN: usize = 5;

pub(super) struct Finder {
    identity: Identity,
    names: Vec<Name>,
    patterns: Vec<(Private, Regex)>,
    key_formats: Vec<Regex>,
    address: Regex,
    assignments: Assignments,
    private_key: Regex,
    before_a_name: Regex,
}

/// A text that is private only as a whole word.
struct Name {
    pattern: Regex,
    what: Private,
    is_common: bool,
}

impl Finder {
    pub(super) fn new(identity: Identity) -> Result<Self> {
        let ascii = |pattern: &str| Regex::new(&format!("(?-u){pattern}"));
        let users = identity.users.iter().map(|name| (name, Private::User));
        let hosts = identity.hosts.iter().map(|name| (name, Private::Host));
        let secrets = identity.secrets.iter().enumerate();
        let words = secrets.filter(|(_, (_, value))| could_be_a_word(value));
        let words = words.map(|(index, (_, value))| (value, Private::Variable(index)));
        let names = users.chain(hosts).chain(words).map(|(name, what)| {
            let pattern = Regex::new(&format!("(?i){}", regex::escape(&name.to_str_lossy())));
            // The regex's own error would quote the name.
            let pattern = pattern.ok().context("a user or host name is too long to search for")?;
            Ok(Name { pattern, what, is_common: is_common(name) })
        });
        let patterns = PATTERNS.iter().map(|&(what, pattern)| Ok((what, ascii(pattern)?)));
        Ok(Self {
            names: names.collect::<Result<_>>()?,
            patterns: patterns.collect::<Result<_>>()?,
            key_formats: KEY_FORMATS.into_iter().map(ascii).collect::<Result<_, _>>()?,
            address: ascii(ADDRESS)?,
            assignments: Assignments::new()?,
            private_key: ascii(PRIVATE_KEY)?,
            before_a_name: ascii(BEFORE_A_NAME)?,
            identity,
        })
    }

    /// The name of the variable behind [`Private::Variable`].
    pub(super) fn variable(&self, index: usize) -> &str {
        &self.identity.secrets[index].0
    }

    /// The secret whose value is exactly `text`.
    pub(super) fn variable_holding(&self, text: &[u8]) -> Option<Private> {
        self.identity.secrets.iter().position(|(_, value)| value == text).map(Private::Variable)
    }

    /// Everything private in `text`. Finds may overlap.
    pub(super) fn find(&self, text: &[u8], place: Place) -> Vec<Find> {
        let mut finds = Vec::new();
        self.find_secret_values(text, &mut finds);
        self.find_homes(text, &mut finds);
        self.find_names(text, place, &mut finds);
        self.find_private_keys(text, &mut finds);
        let assigned = self.assignments.find(text).into_iter();
        finds.extend(assigned.map(|range| Find::new(range, Private::Secret)));
        self.find_addresses(text, &mut finds);
        let keys = self.key_formats.iter().map(|pattern| (Private::Secret, pattern));
        for (what, pattern) in
            self.patterns.iter().map(|(what, pattern)| (*what, pattern)).chain(keys)
        {
            finds.extend(matches(pattern, text).map(|range| Find::new(range, what)));
        }
        finds
    }

    /// Finds the known secrets and keys that a program has wrapped over several lines.
    pub(super) fn find_wrapped(&self, text: &[u8], finds: &mut Vec<Find>) {
        let joined = Decoded::new(text, *b"\r\n", |rest| {
            Some((rest.len() - rest.trim_ascii_start().len(), None))
        });
        if !joined.is_changed() {
            return;
        }
        let mut found = Vec::new();
        self.find_secret_values(joined.text(), &mut found);
        let keys = self.key_formats.iter().flat_map(|pattern| matches(pattern, joined.text()));
        found.extend(keys.map(|range| Find::new(range, Private::Secret)));
        for Find { range, what, .. } in found {
            let origin = joined.origin(range);
            let mut at = origin.start;
            for row in text[origin.clone()].split(|byte| b"\r\n".contains(byte)) {
                let start = at + row.len() - row.trim_ascii_start().len();
                // A key has no fixed length, and may merely be followed by a word on the next line.
                if what == Private::Secret && at > origin.start && is_plain_word(row.trim_ascii()) {
                    break;
                }
                at += row.len();
                finds.extend((start < at).then(|| Find::new(start..at, what)));
                at += 1;
            }
        }
    }

    fn find_addresses(&self, text: &[u8], finds: &mut Vec<Find>) {
        for found in self.address.find_iter(text) {
            let address = found.as_bytes().trim_end_with(|c| c == '.');
            let is_private = match address.to_str().ok().and_then(|text| text.parse().ok()) {
                Some(IpAddr::V4(v4)) => !v4.is_loopback() && !matches!(v4.octets()[0], 0 | 255),
                // Not `a::b` in code: a public or local address starts with four digits.
                Some(IpAddr::V6(v6)) => matches!(v6.segments()[0], 0x2000..0x4000 | 0xfc00..0xfec0),
                None => false,
            };
            let range = found.start()..found.start() + address.len();
            finds.extend(is_private.then(|| Find::new(range, Private::Host)));
        }
    }

    pub(super) fn find_secret_values(&self, text: &[u8], finds: &mut Vec<Find>) {
        for (index, (_, value)) in self.identity.secrets.iter().enumerate() {
            if value.len() <= text.len() && !could_be_a_word(value) {
                let ranges = memmem::find_iter(text, value).map(|at| at..at + value.len());
                finds.extend(ranges.map(|range| Find::new(range, Private::Variable(index))));
            }
        }
    }

    fn find_homes(&self, text: &[u8], finds: &mut Vec<Find>) {
        for home in self.identity.homes.iter().filter(|home| home.len() <= text.len()) {
            // `/root` is no home in `src/root`; a longer path is one wherever it stands.
            let is_deep = home[1..].contains(&b'/');
            for at in memmem::find_iter(text, home) {
                if (is_deep || starts_word(text, at)) && ends_word(text, at + home.len()) {
                    finds.push(Find::new(at..at + home.len(), Private::Home));
                }
            }
            // Tools name a folder after a path, as in `projects/-home-ann-app`.
            let dashed = home.iter().map(|&b| if b.is_ascii_alphanumeric() { b } else { b'-' });
            let dashed: Vec<u8> = dashed.collect();
            for at in memmem::find_iter(text, &dashed) {
                if text[..at].ends_with(b"/") && ends_word(text, at + dashed.len()) {
                    finds.push(Find::new(at..at + dashed.len(), Private::Home));
                }
            }
        }
    }

    fn find_names(&self, text: &[u8], place: Place, finds: &mut Vec<Find>) {
        for name in &self.names {
            let counts = |range: &Range<usize>| match place {
                Place::Word => !name.is_common && range.len() == text.len(),
                Place::Text => {
                    let is_word = starts_word(text, range.start) && ends_word(text, range.end);
                    // As in `marisol2` and `devMarisol`.
                    let is_joined = range.len() >= MIN_JOINED_LEN
                        && name.what >= Private::Host
                        && [range.start, range.end].iter().all(|&at| parts_words(text, at));
                    if name.is_common {
                        is_word && self.reads_as_a_name(text, range)
                    } else {
                        is_word || is_joined
                    }
                }
            };
            let ranges = name.pattern.find_iter(text).map(|found| found.range()).filter(counts);
            finds.extend(ranges.map(|range| Find::new(range, name.what)));
        }
    }

    /// Alone on its line, beside `@`, after `USER=`, or twice over as in `ls -l`.
    fn reads_as_a_name(&self, text: &[u8], range: &Range<usize>) -> bool {
        const REACH: usize = 24;
        let name = &text[range.clone()];
        let before = &text[range.start.saturating_sub(REACH)..range.start];
        let after = &text[range.end..text.len().min(range.end + REACH)];
        let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b'\r' | b'\n'));
        let is_doubled = before.ends_with(b" ") && before.trim_ascii_end().ends_with(name)
            || after.starts_with(b" ") && after.trim_ascii_start().starts_with(name);
        is_edge(before.last()) && is_edge(after.first())
            || after.starts_with(b"@")
            || is_doubled && name.len() > 1
            || self.before_a_name.is_match(before)
    }

    fn find_private_keys(&self, text: &[u8], finds: &mut Vec<Find>) {
        for groups in self.private_key.captures_iter(text) {
            let Some(all) = groups.get(0) else { continue };
            if groups.get(1).is_some() {
                finds.push(Find::new(all.range(), Private::Secret));
                continue;
            }
            let (mut key, mut at) = (PrivateKey::default(), all.start());
            for line in all.as_bytes().split_str("\n") {
                if (key.continues(line) || line.contains_str("-----BEGIN ")) && !line.is_empty() {
                    finds.push(Find::new(at..at + line.len(), Private::Secret));
                }
                at += line.len() + 1;
            }
        }
    }
}

/// The private stretch of each match.
fn matches(pattern: &Regex, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let all = pattern.is_match(text).then(|| pattern.captures_iter(text)).into_iter().flatten();
    all.filter_map(|groups| Some(groups.get(1).or(groups.get(0))?.range()))
}

/// Such as `Done`, `total` or `LANG`.
fn is_plain_word(text: &[u8]) -> bool {
    let is_all = |text: &[u8], is: fn(&u8) -> bool| {
        text.iter().all(|byte| is(byte) || b"_-.".contains(byte))
    };
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && (is_all(&text[1..], u8::is_ascii_lowercase) || is_all(text, u8::is_ascii_uppercase))
}

/// Whether a word ends before `at`, if only by a capital or a digit beside a letter.
fn parts_words(text: &[u8], at: usize) -> bool {
    let (Some(last), Some(next)) = (text[..at].last(), text.get(at)) else { return true };
    last.is_ascii_lowercase() && next.is_ascii_uppercase()
        || !(last.is_ascii_alphabetic() && next.is_ascii_alphabetic()
            || last.is_ascii_digit() && next.is_ascii_digit())
}

fn starts_word(text: &[u8], at: usize) -> bool {
    !text[..at].last().is_some_and(u8::is_ascii_alphanumeric)
}

fn ends_word(text: &[u8], at: usize) -> bool {
    !text.get(at).is_some_and(u8::is_ascii_alphanumeric)
}
