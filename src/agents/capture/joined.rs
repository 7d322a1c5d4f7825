//! Finds what is spread over several lines: a text that is streamed in deltas, or plain output.
//!
//! No format is known here. The strings that stand at one place in successive events are joined,
//! the result is searched as any text is, and each find is mapped back to the lines it came from.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use bstr::ByteSlice;
use serde::de::IgnoredAny;

use super::encoded;
use super::find::{Find, Private, merged};
use super::redact::Redactor;
use super::table::Table;
use super::vocabulary::{is_label_key, names_a_stream};
use crate::agents::shared::json::{self, Decoded, Token};

/// How much text on each side of a join is searched with it.
const REACH: usize = 4096;
/// An event with more strings than this is no delta, and only its first are joined.
const MAX_STRINGS: usize = 256;
/// Past this many texts, those that have not grown lately are forgotten.
const MAX_TEXTS: usize = 4096;
/// A string that starts with the whole of a last one this long repeats it, and is no delta.
const MIN_REPEAT_LEN: usize = 16;

/// Which text a string belongs to. The numbers are hashes.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
enum TextKey {
    PlainLines,
    /// The strings under one path of keys.
    Deltas(u64),
    /// Those of them whose events also agree in ids and tags, since streams may take turns.
    DeltasOf(u64, u64),
    /// Strings that each give all of the text so far.
    Copies(u64),
    /// What the strings under one path stand for, where each is base64 by itself.
    Base64(u64),
    /// The first list of bytes on each line, or the second, and so on.
    ByteLists(usize),
}

/// How a part's text is written in its line.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Spelling {
    Plain,
    String,
    Base64,
    ByteList,
}

/// A stretch of a line, and its place in a joined text.
#[derive(Clone)]
struct Part {
    line: usize,
    in_line: Range<usize>,
    in_text: Range<usize>,
    spelling: Spelling,
    /// Its event says that it is a delta.
    is_marked: bool,
}

/// The end of a joined text. All offsets count from the start of the whole.
#[derive(Default)]
struct JoinedText {
    start: usize,
    bytes: Vec<u8>,
    parts: VecDeque<Part>,
    has_grown: bool,
    /// What the last search found.
    known: Vec<Range<usize>>,
    /// It sees all of the text, since a header may lie any way back.
    table: Table,
}

/// What a search found in one part.
pub(super) struct Hit(Part, Vec<Find>);

/// The joined texts of one direction.
#[derive(Default)]
pub(super) struct Joined {
    open: HashMap<TextKey, JoinedText>,
    /// Those that will not grow again, until the next search.
    closed: Vec<JoinedText>,
    /// The cells of tables, until the next search.
    cells: Vec<Hit>,
}

impl Joined {
    /// Takes the line with this number.
    pub(super) fn add(&mut self, number: usize, line: &[u8]) {
        let part = |in_line, spelling, is_marked| Part {
            line: number,
            in_line,
            in_text: 0..0,
            spelling,
            is_marked,
        };
        // An event may stand behind a prefix, such as `data: `.
        let at = line.find_byteset(b"{[").filter(|&at| json::is_document(&line[at..]));
        let at = at.or_else(|| line.find_byte(b'{').filter(|&at| json::is_document(&line[at..])));
        if at != Some(0) {
            self.append(
                TextKey::PlainLines,
                &[line, b"\n"].concat(),
                part(0..line.len(), Spelling::Plain, true),
            );
        }
        let Some(at) = at else { return };
        for (index, (inside, bytes)) in encoded::byte_lists(line).take(MAX_STRINGS).enumerate() {
            self.append(TextKey::ByteLists(index), &bytes, part(inside, Spelling::ByteList, true));
        }
        let has_base64 = line.contains_str("ase64");
        let (strings, stream) = strings_of(&line[at..]);
        let is_marked = ["delta", "Delta", "chunk"].iter().any(|mark| line.contains_str(mark));
        for (path, inside) in strings {
            let part = part(at + inside.start..at + inside.end, Spelling::String, is_marked);
            let value = Decoded::string(&line[part.in_line.clone()]);
            if has_base64 && let Some(bytes) = encoded::base64(value.text()) {
                let part = Part { spelling: Spelling::Base64, ..part.clone() };
                self.append(TextKey::Base64(path), &bytes, part);
            }
            if !self.copy(path, value.text(), part.clone()) {
                self.append(TextKey::Deltas(path), value.text(), part.clone());
                self.append(TextKey::DeltasOf(path, stream), value.text(), part);
            }
        }
    }

    fn append(&mut self, text_key: TextKey, value: &[u8], part: Part) {
        let text = self.open.entry(text_key).or_default();
        if part.is_marked {
            let cells = text.table.secret_cells(value, false).into_iter();
            let finds: Vec<_> = cells.map(|cell| Find::new(cell, Private::Secret)).collect();
            self.cells.extend((!finds.is_empty()).then(|| Hit(part.clone(), finds)));
        }
        // The middle of a long value has been searched with its line.
        let head = if value.len() > 2 * REACH { &value[..REACH] } else { value };
        text.grow(head, Part { in_text: text.end()..text.end() + head.len(), ..part.clone() });
        if head.len() < value.len() {
            self.restart(text_key, value, part);
        }
    }

    /// Takes a string that may repeat the last one and add to it, and returns whether it surely does.
    fn copy(&mut self, path: u64, value: &[u8], part: Part) -> bool {
        let text = self.open.entry(TextKey::Copies(path)).or_default();
        let old_len = text.end();
        let added = value.get(text.start..).and_then(|end| end.strip_prefix(&text.bytes[..]));
        match added.filter(|_| old_len > 0) {
            Some(added) => {
                text.grow(added, Part { in_text: 0..value.len(), is_marked: true, ..part })
            }
            None => self.restart(TextKey::Copies(path), value, Part { is_marked: true, ..part }),
        }
        old_len >= MIN_REPEAT_LEN && added.is_some_and(|added| !added.is_empty())
    }

    /// Begins a new text with `value`.
    fn restart(&mut self, text_key: TextKey, value: &[u8], part: Part) {
        let start = value.len().saturating_sub(REACH);
        let parts = [Part { in_text: 0..value.len(), ..part }].into();
        let mut old = self.open.remove(&text_key).unwrap_or_default();
        let (bytes, table) = (value[start..].to_vec(), std::mem::take(&mut old.table));
        self.open
            .insert(text_key, JoinedText { start, bytes, parts, table, ..JoinedText::default() });
        self.closed.extend(old.has_grown.then_some(old));
    }

    /// What the lines since the last call have brought to light.
    pub(super) fn search(&mut self, redactor: &Redactor) -> Vec<Hit> {
        let texts = self.open.values_mut().chain(&mut self.closed).filter(|text| text.has_grown);
        let hits =
            texts.flat_map(|text| text.search(redactor)).chain(self.cells.drain(..)).collect();
        self.closed.clear();
        if self.open.len() > MAX_TEXTS {
            let last_line = |text: &JoinedText| text.parts.back().map_or(0, |part| part.line);
            let mut lines: Vec<_> = self.open.values().map(last_line).collect();
            let (_, &mut oldest, _) = lines.select_nth_unstable(self.open.len() - MAX_TEXTS / 2);
            self.open.retain(|_, text| last_line(text) >= oldest);
        }
        hits
    }
}

impl JoinedText {
    fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    fn grow(&mut self, bytes: &[u8], part: Part) {
        self.has_grown |= !self.parts.is_empty() && !bytes.is_empty();
        self.bytes.extend_from_slice(bytes);
        self.parts.push_back(part);
        // Only copies that add nothing can be so many.
        if !self.has_grown && self.parts.len() > 2 * REACH {
            self.parts.pop_front();
        }
    }

    fn search(&mut self, redactor: &Redactor) -> Vec<Hit> {
        let mut finds = self.finds(redactor);
        let known = std::mem::replace(
            &mut self.known,
            finds.iter().map(|find| find.range.clone()).collect(),
        );
        finds.retain(|find| !known.contains(&find.range) && !self.is_run_on(find, redactor));
        let hits = self.parts.iter().filter_map(|part| {
            let Range { start, end } = part.in_text;
            let later = &finds[finds.partition_point(|find| find.range.end <= start)..];
            let inside = later.iter().take_while(|find| find.range.start < end).map(|find| {
                let range = find.range.start.max(start) - start..find.range.end.min(end) - start;
                Find { range, ..find.clone() }
            });
            Some(Hit(part.clone(), inside.collect())).filter(|hit| !hit.1.is_empty())
        });
        let hits = hits.collect();
        let dropped = self.bytes.len().saturating_sub(REACH);
        self.bytes.drain(..dropped);
        (self.start, self.has_grown) = (self.start + dropped, false);
        self.parts.retain(|part| part.in_text.end > self.start);
        self.known.retain(|range| range.end > self.start);
        hits
    }

    /// Everything private in the text, in order.
    fn finds(&self, redactor: &Redactor) -> Vec<Find> {
        let search = |range: Range<usize>| {
            let finds =
                redactor.text(&self.bytes[range.start - self.start..range.end - self.start]);
            finds.into_iter().map(move |find| find.moved(range.start))
        };
        // Where the text was cut off, `task-1` may read as `sk-1`.
        let is_sure = |find: &Find| self.start == 0 || find.range.start > self.start;
        let mut finds: Vec<_> = search(self.start..self.end()).filter(is_sure).collect();
        // JSON that came in parts, such as a tool's arguments, is also searched by its structure.
        let mut searched = self.start;
        for part in &self.parts {
            let at = part.in_text.start;
            if at >= searched
                && let Some(len) = document_len(&self.bytes[at - self.start..])
            {
                searched = at + len;
                finds.extend(search(at..searched));
            }
        }
        merged(finds)
    }

    /// Whether `find` is only a whole address or name, with the first word of the next message.
    fn is_run_on(&self, find: &Find, redactor: &Redactor) -> bool {
        let first = self.parts.partition_point(|part| part.in_text.end <= find.range.start);
        self.parts.get(first).is_some_and(|part| {
            let head = find.range.start - self.start..part.in_text.end - self.start;
            !part.is_marked
                && find.what > Private::Secret
                && part.in_text.end < find.range.end
                && redactor
                    .text(&self.bytes[head.clone()])
                    .iter()
                    .any(|it| it.range.len() == head.len())
        })
    }
}

impl Hit {
    pub(super) fn line(&self) -> usize {
        self.0.line
    }

    /// The finds, as stretches of the hit's `line`.
    pub(super) fn finds_in(self, line: &[u8]) -> Vec<Find> {
        let Self(part, finds) = self;
        let raw = &line[part.in_line.clone()];
        let decoded = Decoded::string(raw);
        let placed = finds.into_iter().map(|find| {
            let (range, is_number) = match part.spelling {
                Spelling::String => (decoded.origin(find.range), find.is_number),
                // The newline is no part of the line.
                Spelling::Plain => {
                    (find.range.start..find.range.end.min(raw.len()), find.is_number)
                }
                Spelling::Base64 => (0..raw.len(), false),
                Spelling::ByteList => (0..raw.len(), true),
            };
            Find { range, is_number, ..find }.moved(part.in_line.start)
        });
        placed.filter(|find| !find.range.is_empty()).collect()
    }
}

/// The length of the JSON object or array that `text` starts with.
fn document_len(text: &[u8]) -> Option<usize> {
    text.trim_ascii_start().first().filter(|first| b"{[".contains(first))?;
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

/// The strings of an event that may be text, each with a hash of its path, and a hash of what
/// tells the event's stream from others.
fn strings_of(event: &[u8]) -> (Vec<(u64, Range<usize>)>, u64) {
    let (mut strings, mut stream) = (Vec::new(), DefaultHasher::new());
    // The path to the open object or array, the key in force, and the values so far under it.
    let (mut place, mut outer) = ((0, &event[..0], 0_usize), Vec::new());
    for token in json::tokens(event) {
        let mut path = DefaultHasher::new();
        place.hash(&mut path);
        let (key, path) = (place.1, path.finish());
        place.2 += 1;
        match token {
            Token::Object | Token::Array => {
                outer.push(std::mem::replace(&mut place, (path, key, 0)))
            }
            Token::Close => place = outer.pop().unwrap_or(place),
            Token::Key(inside) => place = (place.0, &event[inside], 0),
            Token::String(value) | Token::Number(value) if names_a_stream(key) => {
                event[value].hash(&mut stream)
            }
            Token::String(inside) if !inside.is_empty() && !is_label_key(key) => {
                strings.push((path, inside))
            }
            _ => {}
        }
        if strings.len() == MAX_STRINGS {
            break;
        }
    }
    (strings, stream.finish())
}
