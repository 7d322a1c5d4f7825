//! A slow, obvious framer: recursive descent, from the line's start every time.

use std::time::Duration;

use ttysieve_peek::MAX_DEPTH;

/// Why parsing stopped.
#[derive(Debug, PartialEq)]
pub(crate) enum Stop {
    OutOfBytes,
    Impossible,
}

struct Parser<'a> {
    rest: &'a [u8],
    has_key: bool,
}

impl Parser<'_> {
    fn peek(&self) -> Result<u8, Stop> {
        self.rest.first().copied().ok_or(Stop::OutOfBytes)
    }

    fn accept(&mut self, any_of: &[u8]) -> Result<bool, Stop> {
        let found = any_of.contains(&self.peek()?);
        self.rest = &self.rest[usize::from(found)..];
        Ok(found)
    }

    fn expect(&mut self, any_of: &[u8]) -> Result<(), Stop> {
        self.accept(any_of)?.then_some(()).ok_or(Stop::Impossible)
    }

    fn blanks(&mut self) -> Result<(), Stop> {
        while self.accept(b" \t\r")? {}
        Ok(())
    }

    fn digits(&mut self) -> Result<(), Stop> {
        self.expect(b"0123456789")?;
        while self.accept(b"0123456789")? {}
        Ok(())
    }

    fn number(&mut self) -> Result<(), Stop> {
        self.accept(b"-")?;
        if !self.accept(b"0")? {
            self.digits()?;
        }
        if self.accept(b".")? {
            self.digits()?;
        }
        if self.accept(b"eE")? {
            self.accept(b"+-")?;
            self.digits()?;
        }
        Ok(())
    }

    fn string(&mut self) -> Result<(), Stop> {
        self.expect(b"\"")?;
        loop {
            let byte = self.peek()?;
            self.rest = &self.rest[1..];
            match byte {
                b'"' => return Ok(()),
                0..0x20 => return Err(Stop::Impossible),
                b'\\' if self.accept(b"u")? => {
                    (0..4).try_for_each(|_| self.expect(b"0123456789abcdefABCDEF"))?;
                }
                b'\\' => self.expect(b"\"\\/bfnrt")?,
                _ => {}
            }
        }
    }

    fn container(&mut self, closer: u8, depth: usize) -> Result<(), Stop> {
        if depth > MAX_DEPTH {
            return Err(Stop::Impossible);
        }
        self.expect(b"{[")?;
        self.blanks()?;
        if self.accept(&[closer])? {
            return Ok(());
        }
        loop {
            if closer == b'}' {
                self.string()?;
                self.blanks()?;
                self.expect(b":")?;
                self.has_key = true;
                self.blanks()?;
            }
            self.value(depth)?;
            self.blanks()?;
            if self.accept(&[closer])? {
                return Ok(());
            }
            self.expect(b",")?;
            self.blanks()?;
        }
    }

    fn value(&mut self, depth: usize) -> Result<(), Stop> {
        let word = match self.peek()? {
            b'{' => return self.container(b'}', depth + 1),
            b'[' => return self.container(b']', depth + 1),
            b'"' => return self.string(),
            b't' => "true",
            b'f' => "false",
            b'n' => "null",
            _ => return self.number(),
        };
        word.bytes().try_for_each(|byte| self.expect(&[byte]))
    }
}

/// Parses a line that starts with `{`, up to its LF. Also says if it has a key and colon.
fn parse(line: &[u8]) -> (Result<(), Stop>, bool) {
    let mut parser = Parser { rest: line, has_key: false };
    let result = parser.value(0).and_then(|()| parser.blanks()).and_then(|()| parser.expect(b"\n"));
    (result, parser.has_key)
}

/// Whether `bytes` are any number of whole window titles.
fn is_titles(bytes: &[u8]) -> bool {
    let [0x1b, b']', b'0'..=b'2', b';', rest @ ..] = bytes else { return bytes.is_empty() };
    match &rest[rest.iter().take_while(|&&byte| byte >= b' ').count()..] {
        [0x07, rest @ ..] | [0x1b, b'\\', rest @ ..] => is_titles(rest),
        _ => false,
    }
}

/// A stretch of the stream.
#[derive(Debug, PartialEq)]
pub(crate) enum Stretch {
    Plain(Vec<u8>),
    JsonLine(Vec<u8>),
}

pub(crate) struct Twin {
    cap: usize,
    /// What has passed of this line. After a gap it is no title.
    lead: Vec<u8>,
    pub(crate) held: Vec<u8>,
    pub(crate) deadline: Option<Duration>,
    stretches: Vec<Stretch>,
}

impl Twin {
    pub(crate) fn new(cap: usize) -> Self {
        Self { cap, lead: Vec::new(), held: Vec::new(), deadline: None, stretches: Vec::new() }
    }

    pub(crate) fn feed(&mut self, chunk: &[u8], now: Duration) {
        for part in chunk.split_inclusive(|&byte| matches!(byte, b'\n' | 0x07 | b'\\')) {
            self.held.extend(part);
            if self.held[0] != b'{' || self.lead.len() > 1024 || !is_titles(&self.lead) {
                self.release(false);
                continue;
            }
            match parse(&self.held) {
                (Ok(()), _) => self.release(self.held.len() <= self.cap),
                (Err(Stop::OutOfBytes), has_key) if self.held.len() < self.cap => {
                    self.deadline =
                        Some(now + Duration::from_millis(if has_key { 1000 } else { 50 }));
                }
                _ => self.release(false),
            }
        }
    }

    pub(crate) fn expire(&mut self, now: Duration) {
        if self.deadline.is_some_and(|deadline| deadline <= now) {
            self.release(false);
        }
    }

    pub(crate) fn reset(&mut self) {
        (self.held, self.deadline, self.lead) = (Vec::new(), None, b"gap".to_vec());
    }

    pub(crate) fn finish(mut self) -> Vec<Stretch> {
        if !self.held.is_empty() {
            self.release(parse(&[&self.held, &b"\n"[..]].concat()).0.is_ok());
        }
        self.stretches
    }

    fn release(&mut self, is_json: bool) {
        let bytes = std::mem::take(&mut self.held);
        self.deadline = None;
        self.lead.extend(&bytes);
        if bytes.ends_with(b"\n") {
            self.lead.clear();
        }
        match self.stretches.last_mut() {
            _ if is_json => self.stretches.push(Stretch::JsonLine(bytes)),
            Some(Stretch::Plain(run)) => run.extend(bytes),
            _ => self.stretches.push(Stretch::Plain(bytes)),
        }
    }
}
