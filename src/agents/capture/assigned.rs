//! Finds what plain text assigns to a secret-looking name.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::below;
use super::patterns::ascii;
use super::vocabulary::{
    could_be_a_word, could_be_the_secret_of, is_password_key, is_run_together_password,
    is_secret_header, is_secret_key, is_vague_secret, is_working_folder, looks_random,
};
use crate::agents::shared::json::words;

/// Only these names are worth a closer look.
pub(super) static NAME: LazyLock<Regex> = LazyLock::new(|| {
    ascii(
        r"(?i)\b(?:api|access|secret|signing|encryption|license|master) key\b|[\w-]*(?:token|secret|pass|pw|psk|key|auth|cookie|credential)[\w-]*",
    )
});

/// How far back the start of a name's line is looked for, and how far on the end of its value.
const REACH: usize = 4096;

/// What joins a name to its value.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Joint {
    Equals,
    Colon,
    /// `--name value`, `name is value`, `name,value` or `| name | value |`.
    Space,
    /// `"name", "value"`.
    Comma,
    /// `<name>value`.
    Element,
    None,
}

impl Joint {
    fn sign(self) -> u8 {
        match self {
            Self::Equals => b'=',
            Self::Colon => b':',
            _ => b' ',
        }
    }
}

enum Extent {
    Delimited(Range<usize>),
    Bare,
}

/// The first that fits is taken.
const JOINT_PATTERNS: [(Joint, &str); 8] = [
    // A declaration with a type.
    (Joint::Equals, r"(?:\??: *| )(?:&'static |&)?str(?:ing)? *= *"),
    (Joint::Equals, r"\??: *&?[a-z_.:]{1,40}(?:[\[<][^=\n]{0,40}[\]>])?(?: ?\| ?\w{1,20})?\?? = +"),
    // The name is itself a value, and the secret stands beside it.
    (Joint::Equals, r#"["']?[,\s]{1,40}["']?value["']?[ \t]*[:=][ \t]*"#),
    (Joint::Equals, r#"["'`]?(?:\]|\[\d*\])?[ \t]*(?:=>|(?::|\?\??|\|\|)?=)[ \t]*"#),
    (Joint::Colon, r#"["'`]?(?:\]|\*\*| is| for [^\s:]{1,60})?[ \t]*:(?:\*\*)?[ \t]*"#),
    (Joint::Comma, r#"["'],\s*"#),
    (Joint::Space, r"[ \t]+(?:(?:is|\|)[ \t]+)?|[,;]"),
    (Joint::Element, r">"),
];

static JOINTS: LazyLock<[(Joint, Regex); 8]> =
    LazyLock::new(|| JOINT_PATTERNS.map(|(joint, pattern)| (joint, anchored(pattern))));

static OPENING_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| anchored(r#"(?:[bfru]{1,2}|[\w.:]{0,40}\()?(?:"{3}|'{3}|["'`])"#));

/// Punctuation is part of a value, unless it plainly ends it or starts the next pair.
static BARE_VALUE_END: LazyLock<Regex> =
    LazyLock::new(|| ascii(r#"\s|\\*["'`](?:\W|\z)|[,;&]+(?:[\s"']|\z|[\w.-]{1,40}=)"#));

/// One word or string that ends its line. A path or a URL is where a secret is kept, or sent.
static SOLE_ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| anchored(r#"(?:"[^"\n]+"|'[^'\n]+'|[^\s/~:][^\s:]*);?[ \t\r]*(?:\s#|\n|\z)"#));

fn anchored(pattern: &str) -> Regex {
    ascii(&format!(r"(?i)\A(?:{pattern})"))
}

pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    // No stretch is read twice as a value of one kind, or twice as a collection.
    let (mut value_end, mut bare_end, mut collection_end) = (0, 0, 0);
    for name in NAME.find_iter(text) {
        if name.start() < value_end {
            continue;
        }
        let (joint, start) = joint_at(text, name.end()).unwrap_or((Joint::None, name.end()));
        let rest = &text[start..];
        let placed = |range: Range<usize>| start + range.start..start + range.end;
        if !is_secret_key(name.as_bytes()) {
            let word = first_word(rest);
            let is_assigned = matches!(joint, Joint::Equals | Joint::Colon);
            if is_assigned && is_vague_secret(name.as_bytes(), &rest[word.clone()]) {
                secrets.push(placed(word));
            }
            continue;
        }
        let before = &text[name.start().saturating_sub(REACH)..name.start()];
        let before = &before[before.rfind_byte(b'\n').map_or(0, |at| at + 1)..];
        if joint != Joint::Element
            && let Some(values) = below::values(before, name.as_bytes(), joint.sign(), rest)
        {
            secrets.extend(values.into_iter().map(placed));
            continue;
        }
        let is_spaced = joint == Joint::Space && text[name.end()].is_ascii_whitespace();
        let joint = match is_spaced && is_directive(before, name.as_bytes(), rest) {
            true => Joint::Equals,
            false => joint,
        };
        if joint.sign() != b' '
            && below::starts_line(before)
            && let Some(len) = setting_len(name.as_bytes(), rest)
        {
            secrets.push(placed(0..len));
        }
        if matches!(joint, Joint::Equals | Joint::Colon) && opens_collection(rest) {
            if start >= collection_end {
                collection_end = start + collection(rest, |it| secrets.push(placed(it)));
            }
            continue;
        }
        let (value, is_bare) = match value_in(&text[..name.start()], name.as_bytes(), joint, rest) {
            Some(Extent::Delimited(value)) => (value, false),
            Some(Extent::Bare) => {
                if start >= bare_end {
                    let end = BARE_VALUE_END.find(rest);
                    bare_end = start + end.map_or(rest.len(), |end| end.start());
                }
                (0..bare_end - start, true)
            }
            None => continue,
        };
        if is_secret(name.as_bytes(), joint, &rest[value.clone()], is_bare) {
            // A bare value may run into a name whose own value reaches further.
            value_end = if is_bare { value_end } else { start + value.end };
            secrets.push(placed(value));
        }
    }
    secrets.retain(|secret| !secret.is_empty());
    secrets
}

/// The joint that starts at `at`, and where it ends.
fn joint_at(text: &[u8], at: usize) -> Option<(Joint, usize)> {
    JOINTS.iter().find_map(|(joint, pattern)| Some((*joint, at + pattern.find(&text[at..])?.end())))
}

/// Where in `rest` the value stands.
fn value_in(before: &[u8], name: &[u8], joint: Joint, rest: &[u8]) -> Option<Extent> {
    match joint {
        Joint::Element if before.ends_with(b"<") => {
            return rest
                .find_byte(b'<')
                .filter(|&end| rest[end..].starts_with(b"</"))
                .map(|end| Extent::Delimited(0..end));
        }
        Joint::Element | Joint::None => return None,
        Joint::Space if !name.starts_with(b"--") => {
            return in_prose(name, rest).map(Extent::Delimited);
        }
        Joint::Space if rest.starts_with(b"-") => return None,
        _ => {}
    }
    if let Some(start) = OPENING_QUOTE.find(rest).map(|opening| opening.end()) {
        let quote = rest[start - 1];
        let marks = if rest[..start].ends_with(&[quote; 3]) { 3 } else { 1 };
        let len = string_len(&rest[start..], &rest[start - marks..start]);
        return Some(Extent::Delimited(start..start + len));
    }
    if let [b'[', items @ ..] = rest
        && let Some(len) = items[..items.len().min(REACH)].find_byteset(b"]\n")
        && items[len] == b']'
        && items[..len].contains(&b',')
    {
        return Some(Extent::Delimited(1..1 + len));
    }
    let is_operator = rest.starts_with(b"= ") || rest.starts_with(b"== ");
    let is_path = joint == Joint::Colon && rest.starts_with(b":");
    // An escaped quote is left to the search of the decoded text.
    if joint == Joint::Comma || is_operator || is_path || rest.starts_with(b"\\\"") {
        return None;
    }
    let scheme_len = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    if is_secret_header(name) && (joint == Joint::Colon || rest[scheme_len..].starts_with(b" ")) {
        let quote = before.last().copied().filter(|byte| b"\"'`".contains(byte));
        return Some(Extent::Delimited(0..quoted_len(rest, quote)));
    }
    Some(Extent::Bare)
}

/// Whether a secret's `name`, with only a space before `rest`, is a setting such as Redis's
/// `requirepass word`, and no word of a sentence.
fn is_directive(before: &[u8], name: &[u8], rest: &[u8]) -> bool {
    // Not `token expired`, `Password incorrect` or a test runner's `pass 12`.
    let is_no_prose = matches!(name, b"password" | b"passwd" | b"secret") || words(name).len() > 1;
    let rest = &rest[..rest.len().min(REACH)];
    is_run_together_password(name) && !rest.starts_with(b"-")
        || is_no_prose && below::starts_line(before) && SOLE_ARGUMENT.is_match(rest)
}

fn is_secret(name: &[u8], joint: Joint, value: &[u8], is_bare: bool) -> bool {
    match joint {
        _ if is_working_folder(name, value) => false,
        Joint::Comma => could_be_the_secret_of(name, value),
        _ if !is_bare => true,
        _ if is_reference(value) => false,
        // As test runners print it.
        Joint::Colon if name.eq_ignore_ascii_case(b"pass") => false,
        // A bare word is likelier prose: "unexpected token: identifier".
        Joint::Colon | Joint::Space => !could_be_a_word(value) || is_password_key(name),
        Joint::Equals | Joint::Element | Joint::None => true,
    }
}

/// The secret that follows its `name` with only a space between, as in a sentence, `.netrc` or SQL.
/// Mostly another word follows, so this must look like none.
fn in_prose(name: &[u8], rest: &[u8]) -> Option<Range<usize>> {
    if let [quote @ (b'\'' | b'"' | b'`'), inside @ ..] = rest {
        let len = quoted_len(&inside[..inside.len().min(REACH)], Some(*quote));
        let is_sql = name == b"PASSWORD" && *quote == b'\'';
        return (is_sql || looks_random(&inside[..len])).then_some(1..1 + len);
    }
    let word = rest[..rest.len().min(REACH)].split(|byte| byte.is_ascii_whitespace()).next()?;
    let word = word.trim_end_with(|c| ".,;:)\"'`".contains(c));
    // Test runners print `PASS name`.
    (looks_random(word) && !name.eq_ignore_ascii_case(b"pass")).then_some(0..word.len())
}

/// The word at the start of `text`, behind any quote.
fn first_word(text: &[u8]) -> Range<usize> {
    let start = usize::from(matches!(text.first(), Some(b'"' | b'\'')));
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte);
    start..start + text[start..].iter().take(REACH).take_while(is_inside).count()
}

/// The length of an unquoted value that has the rest of its line, as in a file of settings. There
/// a plain word is a secret too, and a password may have spaces.
fn setting_len(name: &[u8], rest: &[u8]) -> Option<usize> {
    let line = rest.lines().next()?;
    let value = line[..line.find(" #").unwrap_or(line.len())].trim_ascii_end();
    let is_more = value.find_byteset(b"=:\"'`([{").is_some()
        || value.contains_str(" -")
        || value.contains(&b' ') && !is_password_key(name);
    // Test runners print `PASS: name` and `pass: 12`.
    let is_tally = name == b"PASS" || name == b"pass" && (value.len() < 4 || value.contains(&b' '));
    let is_setting =
        !is_more && !is_tally && !is_reference(value) && !is_working_folder(name, value);
    (is_setting && !b",;".contains(value.last()?)).then_some(value.len())
}

/// `$NAME`, `${…}` or `$(…)`.
fn is_reference(value: &[u8]) -> bool {
    match value {
        [b'$', b'{' | b'(', ..] => true,
        [b'$', name @ ..] => name.iter().all(|byte| byte.is_ascii_uppercase() || *byte == b'_'),
        _ => false,
    }
}

/// The length of a string up to its `closing` marks. It goes on past the end of its line only if
/// those plainly close it, and do not open another.
fn string_len(text: &[u8], closing: &[u8]) -> usize {
    let len = quoted_len(text, Some(closing[0]));
    let is_last = |end: &usize| {
        let after = text.get(end + closing.len()).unwrap_or(&b'\n');
        closing.len() > 1 || *end == len || b"\r\n,;)".contains(after)
    };
    let end = text[len..text.len().min(len + REACH)].find(closing).map(|at| len + at);
    end.filter(is_last).unwrap_or(len)
}

/// The length of `text` up to an unescaped `quote`, or to the end of its line.
fn quoted_len(text: &[u8], quote: Option<u8>) -> usize {
    let mut is_escaped = false;
    let end = text.iter().position(|&byte| {
        let ends = matches!(byte, b'\r' | b'\n') || !is_escaped && Some(byte) == quote;
        is_escaped = !is_escaped && byte == b'\\';
        ends
    });
    end.unwrap_or(text.len())
}

/// Whether `text` starts a list or a map, and not a password that starts with a bracket.
fn opens_collection(text: &[u8]) -> bool {
    let [b'[' | b'{', inside @ ..] = text else { return false };
    let key_len = inside.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    inside[key_len..].starts_with(b":")
        || inside.first().is_none_or(|byte| b"\"'\\[]{} \t\r\n".contains(byte))
}

/// Reports each quoted value of the collection that starts `text`, and returns its length.
fn collection(text: &[u8], mut found: impl FnMut(Range<usize>)) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => break,
            b']' | b'}' => depth -= 1,
            b'\\' => at += 1,
            b'"' | b'\'' => {
                let inside = at..at + quoted_len(&text[at..], Some(byte));
                at = inside.end + 1;
                if text.get(at) != Some(&b':') {
                    found(inside);
                }
            }
            _ => {}
        }
    }
    at
}
