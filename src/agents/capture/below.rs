//! Finds a value that stands below its name: in YAML, after a prompt, or in a wrapped statement.

use std::ops::Range;

use bstr::ByteSlice;

use super::vocabulary::{could_be_a_word, is_about_a_secret, is_password_key, is_tag_key};

/// No more lines than this belong to one name.
const MAX_LINES: usize = 200;
/// In code, the line below `if password:` is a statement.
const KEYWORDS: [&str; 7] = ["if ", "elif ", "while ", "for ", "class ", "def ", "with "];

/// Whether only indentation and decoration stand `before` a name on its line.
pub(super) fn starts_line(before: &[u8]) -> bool {
    let before = &before[gutter_len(before)..];
    before
        .strip_suffix(b"export ")
        .unwrap_or(before)
        .iter()
        .all(|byte| b" \t-+*#>\"'`".contains(byte))
}

/// The values in `rest`, if its first line has none. `rest` follows `before`, `name` and `joint`,
/// which is `:`, `=` or a space for neither.
pub(super) fn values(
    before: &[u8],
    name: &[u8],
    joint: u8,
    rest: &[u8],
) -> Option<Vec<Range<usize>>> {
    let marker_len = rest.iter().take(16).position(|&byte| byte == b'\n')?;
    let is_scalar = match rest[..marker_len].trim_ascii() {
        b"" | b"\\" | b"(" | b"**" => false,
        [b'|' | b'>', options @ ..] if options.iter().all(|byte| b"+-123456789".contains(byte)) => {
            true
        }
        _ => return None,
    };
    if KEYWORDS.iter().any(|word| before[indent(before)..].starts_with(word.as_bytes())) {
        return Some(Vec::new());
    }
    let mut end = marker_len + 1;
    let lines = rest[end..].lines_with_terminator().take(MAX_LINES).filter_map(|line| {
        let start = end;
        end += line.len();
        let content = start + indent(line)..start + line.trim_ascii_end().len();
        let is_content = !content.is_empty() && !rest[content.clone()].starts_with(b"```");
        is_content.then(|| (indent(line), content))
    });
    let mut lines = lines.peekable();
    // The dash of a list's item counts as indentation for the name behind it.
    let depth = indent(before) + if before.ends_with(b"- ") { 2 } else { 0 };
    let is_inside = |(indent, line): &(usize, Range<usize>)| {
        *indent > depth || *indent == depth && rest[line.clone()].starts_with(b"- ")
    };
    if joint == b':' && (is_scalar || starts_line(before)) && is_inside(lines.peek()?) {
        let block = lines.take_while(is_inside).map(|(_, line)| line);
        return Some(
            block
                .filter_map(|line| if is_scalar { Some(line) } else { entry(rest, line) })
                .collect(),
        );
    }
    let (_, line) = lines.next()?;
    let text = &rest[line.clone()];
    let word = &text[..text.find_byteset(b" \t").unwrap_or(text.len())];
    let is_sure = starts_line(before) && joint != b' ';
    let value = match word {
        _ if key_len(text, joint).is_some() || b"{[]})<#".contains(&word[0]) => None,
        _ if joint != b' ' && b"\"'`".contains(&word[0]) => Some(unquoted(rest, line)),
        _ if is_sure && is_password_key(name) => Some(line),
        // A name alone may be one of a list, or end a sentence.
        _ if joint == b' ' && !name.starts_with(b"--") => {
            let has_digit =
                word.iter().any(u8::is_ascii_digit) && word.iter().any(u8::is_ascii_lowercase);
            (starts_line(before) && word == text && has_digit).then_some(line)
        }
        [b'-', b'-', ..] => None,
        _ => {
            let is_alone = word == text && (is_sure || is_password_key(name));
            (is_alone || !could_be_a_word(word.trim_end_with(|c| ",.:;".contains(c))))
                .then(|| line.start..line.start + word.len())
        }
    };
    Some(Vec::from_iter(value))
}

/// The value in one `line` of a list or a map, unless it only describes the secret.
fn entry(text: &[u8], mut line: Range<usize>) -> Option<Range<usize>> {
    line.start += if text[line.clone()].starts_with(b"- ") { 2 } else { 0 };
    if let Some(len) = key_len(&text[line.clone()], b':') {
        let key = &text[line.start..line.start + len];
        if is_about_a_secret(key) || is_tag_key(key) {
            return None;
        }
        line.start = line.end - text[line.start + len + 1..line.end].trim_ascii_start().len();
    }
    let is_value =
        !line.is_empty() && !matches!(&text[line.clone()], b"{" | b"[" | [b'#', b' ', ..]);
    is_value.then(|| unquoted(text, line))
}

/// The length of the key, if `line` is another pair, such as `key: value` or `KEY=value`.
fn key_len(line: &[u8], joint: u8) -> Option<usize> {
    let len =
        line.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"_.-\"'".contains(byte))?;
    let is_pair = match &line[len..] {
        [b':'] | [b':', b' ', ..] | [b' ', b'=', ..] => true,
        [b'=', value @ ..] => {
            !line[..len].iter().any(u8::is_ascii_lowercase)
                || joint == b'=' && value.iter().any(|&byte| byte != b'=')
        }
        _ => false,
    };
    is_pair.then_some(len)
}

/// `value` without the quotes around it.
fn unquoted(text: &[u8], value: Range<usize>) -> Range<usize> {
    match &text[value.clone()] {
        [quote @ (b'"' | b'\'' | b'`'), inside @ ..] => {
            value.start + 1..value.start + 1 + inside.rfind_byte(*quote).unwrap_or(inside.len())
        }
        _ => value,
    }
}

/// Where the content of `line` starts.
fn indent(line: &[u8]) -> usize {
    line.len() - line[gutter_len(line)..].trim_ascii_start().len()
}

/// The length of the line number that `cat -n`, `grep -n` and agents' tools put before a line.
fn gutter_len(line: &[u8]) -> usize {
    let number = line.trim_ascii_start();
    let rest = &number[number.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    let content = ["\t", ":", "→"].iter().find_map(|end| rest.strip_prefix(end.as_bytes()));
    content.filter(|_| rest.len() < number.len()).map_or(0, |content| line.len() - content.len())
}
