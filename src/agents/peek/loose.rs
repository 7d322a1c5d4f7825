//! `--loose`: puts each event on a line of its own, where peek finds it.
//!
//! An event may stand behind any prefix, may be indented over many lines that each have that
//! prefix, and may be an element of an array. The prefix and the array's punctuation are
//! dropped with it. Lines that hold no event stay as they are.

use std::io;
use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_peek::{DEFAULT_LINE_CAP, Dialect, Filter, Kind, Peek};

use super::lines::Rewrite;
use crate::agents::shared::json;

/// How many of a line's braces are tried as the start of its events.
const TRIES: usize = 8;

pub(super) struct Loose {
    /// Sees the same events as the filter that renders them, and so judges as that will.
    judge: Peek,
    /// The lines of `open`, or a line that only opens an array.
    held: Vec<u8>,
    open: Option<Indented>,
    /// Whether the last line ended an event, so that a `]` may close its array.
    follows_event: bool,
    /// How many objects it has judged, and how many were events that were not alone on one line.
    pub(super) judged: u64,
    pub(super) moved: u64,
}

/// An object that goes on over further lines.
struct Indented {
    object: Object,
    /// The words of each line's prefix. Their number holds where a timestamp's width varies.
    prefix_words: usize,
}

impl Loose {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        let judge = Peek::new().with_dialect(dialect).with_raw(true);
        Self { judge, held: Vec::new(), open: None, follows_event: false, judged: 0, moved: 0 }
    }

    fn is_event(&mut self, object: &[u8]) -> bool {
        let mut is_event = false;
        for mut input in [object, b"\n"] {
            while let Some(piece) = self.judge.next(&mut input, Duration::ZERO) {
                is_event |= piece.kind() == Kind::Event;
            }
        }
        self.judged += 1;
        is_event
    }

    /// Writes the objects that end on `line`, or else the lines that they came from. If the
    /// line opens a further object, that is held.
    fn settle(&mut self, tail: Tail, line: &[u8], prefix_words: usize, out: &mut Vec<u8>) {
        let events = tail.objects.iter().filter(|object| self.is_event(object)).count();
        self.follows_event = events > 0;
        if events > 0 {
            let is_in_place = self.open.is_none()
                && tail.objects.len() == 1
                && line.starts_with(b"{")
                && line.trim_ascii_end().ends_with(b"}");
            self.moved += u64::from(!is_in_place);
            let ending: &[u8] = if line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
            tail.objects.iter().for_each(|object| out.extend([object, ending].concat()));
            self.held.clear();
        }
        let opening = line.rfind_byte(b'{').filter(|_| tail.opens && !tail.objects.is_empty());
        let (settled, rest) = line.split_at(opening.unwrap_or(line.len()));
        if events == 0 {
            self.held.extend_from_slice(settled);
        }
        if !tail.objects.is_empty() {
            out.append(&mut self.held);
        }
        self.held.extend_from_slice(rest);
        let object = Object { json: b"{".to_vec(), depth: 1 };
        self.open = tail.opens.then_some(Indented { object, prefix_words });
    }

    /// Adds a line to the open object, and says whether it belongs there.
    fn go_on(&mut self, line: &[u8], out: &mut Vec<u8>) -> bool {
        let Some(Indented { object, prefix_words }) = &mut self.open else { return false };
        let body = (0..*prefix_words).fold(line, |rest, _| {
            let word = rest.trim_ascii_start();
            &word[word.iter().position(u8::is_ascii_whitespace).unwrap_or(word.len())..]
        });
        let prefix_words = *prefix_words;
        let len = object.json.len();
        match object.push(body) {
            Some(_)
                if object.depth > 0
                    && line.ends_with(b"\n")
                    && self.held.len() < DEFAULT_LINE_CAP =>
            {
                self.held.extend_from_slice(line);
            }
            Some(rest) if object.depth == 0 => {
                let Some(mut tail) = Tail::parse(rest) else { return false };
                tail.objects.insert(0, std::mem::take(&mut object.json));
                self.settle(tail, line, prefix_words, out);
            }
            _ => {
                object.json.truncate(len);
                return false;
            }
        }
        true
    }
}

impl Rewrite for Loose {
    fn line(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        if self.go_on(line, out) {
            return Ok(());
        }
        if let Some(Indented { object, .. }) = &self.open {
            if self.moved > 0 && !line.ends_with(b"\n") {
                // The input ends in an indented event, which peek notices only on one line.
                self.held.clone_from(&object.json);
                self.held.extend_from_slice(line.trim_ascii_start());
                self.flush(out);
                return Ok(());
            }
            self.flush(out);
        }
        let found = find_tail(line);
        if let Ok((start, tail)) = found {
            let prefix = line[..start].trim_end_with(|c| c.is_whitespace() || c == '[');
            self.settle(tail, line, prefix.fields_with(|c| c.is_ascii_whitespace()).count(), out);
            return Ok(());
        }
        self.flush(out);
        // Where events have prefixes, one that is cut off loses its own, so that peek notices.
        let cut_at = found.err().flatten().filter(|_| self.moved > 0 && !line.ends_with(b"\n"));
        let line = &line[cut_at.unwrap_or(0)..];
        let last_word = line.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next();
        match (last_word, std::mem::take(&mut self.follows_event)) {
            (Some(b"["), _) => self.held.extend_from_slice(line),
            (Some(b"]" | b","), true) => {}
            _ => out.extend_from_slice(line),
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.held);
        self.open = None;
    }
}

/// The first place from which a line has nothing but objects. If there is none, the error is
/// where an object starts that does not end.
fn find_tail(line: &[u8]) -> Result<(usize, Tail), Option<usize>> {
    let mut from = 0;
    for _ in 0..TRIES {
        let start = from + line[from..].find_byte(b'{').ok_or(None)?;
        if let Some(tail) = Tail::parse(&line[start..]) {
            return Ok((start, tail));
        }
        // What is inside some JSON is no event of its own, even if that JSON is cut off.
        let is_json = line[start + 1..].trim_ascii_start().starts_with(b"\"");
        let mut object = Object::default();
        from = match object.push(&line[start..]) {
            Some(rest) if object.depth == 0 => line.len() - rest.len(),
            _ if is_json => return Err(Some(start)),
            _ => start + 1,
        };
    }
    Err(None)
}

/// The end of a line that has only objects and an array's punctuation.
#[derive(Default)]
struct Tail {
    objects: Vec<Vec<u8>>,
    /// It ends with the `{` of a further one.
    opens: bool,
}

impl Tail {
    fn parse(mut rest: &[u8]) -> Option<Self> {
        let mut tail = Self::default();
        loop {
            rest = rest.trim_start_with(|c| c.is_ascii_whitespace() || "[],".contains(c));
            tail.opens = rest.trim_ascii_end() == b"{";
            if rest.is_empty() || tail.opens {
                return Some(tail);
            }
            let mut object = Object::default();
            rest = object.push(rest).filter(|_| rest.starts_with(b"{") && object.depth == 0)?;
            tail.objects.push(object.json);
        }
    }
}

/// An object without the blanks at the edges of its lines. Only its brackets and quotes are
/// followed, since peek checks the rest.
#[derive(Default)]
struct Object {
    json: Vec<u8>,
    depth: usize,
}

impl Object {
    /// Takes a line up to the object's end, and returns the rest. `None` means that the line
    /// is no part of an object.
    fn push<'a>(&mut self, line: &'a [u8]) -> Option<&'a [u8]> {
        let line = line.trim_ascii_start();
        // An object that stands where none can is the next one: this one was cut off.
        let awaits_value = matches!(
            (self.json.last(), self.depth),
            (None | Some(b'[' | b':'), _) | (Some(b','), 2..)
        );
        if line.starts_with(b"{") && !awaits_value {
            return None;
        }
        let Some(end) = json::close(line, &mut self.depth).ok()? else {
            self.json.extend_from_slice(line.trim_ascii_end());
            return Some(&[]);
        };
        self.json.extend_from_slice(&line[..end]);
        self.depth = 0;
        Some(&line[end..])
    }
}
