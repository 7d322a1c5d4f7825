//! A program that numbers its queries, and reads its input strictly.

use std::time::Duration;

use bstr::ByteSlice;
use ttysieve_relay::{Hub, Modes, ViewerId};

use super::viewer::Press;

#[derive(Default)]
pub(super) struct Program {
    unprinted: Vec<u8>,
    /// How much of that lies before the end of each unprinted query.
    query_ends: Vec<usize>,
    pub(super) longest_chunk: usize,
    pub(super) modes: Modes,
    /// The final byte of the reply that each query asks for.
    pub(super) asked: Vec<char>,
    pub(super) asked_at: Vec<Duration>,
    pub(super) input: Vec<u8>,
}

pub(super) struct Reply {
    pub(super) form: char,
    /// The query that it names. A default reply may name none.
    pub(super) serial: Option<usize>,
}

#[derive(Default)]
pub(super) struct Heard {
    keys: Vec<Press>,
    pub(super) replies: Vec<Reply>,
    pub(super) ends_in_paste: bool,
}

/// Added to a query's number, to keep it from any mode and any default.
const FIRST_TAG: usize = 10_000;

impl Program {
    pub(super) fn say(&mut self, output: &str) {
        self.unprinted.extend_from_slice(output.as_bytes());
    }

    /// A viewer's reply repeats the number in the query.
    pub(super) fn ask(&mut self, which: usize) {
        let tag = FIRST_TAG + self.asked.len();
        let (query, form) = match which {
            0 => (format!("\x1b[6;{tag}n"), 'R'),
            1 => (format!("\x1b[0;{tag}c"), 'c'),
            _ => (format!("\x1b[?{tag}$p"), 'y'),
        };
        self.say(&query);
        self.asked.push(form);
        self.query_ends.push(self.unprinted.len());
    }

    pub(super) fn print(&mut self, hub: &mut Hub, most: usize, now: Duration) {
        let chunk: Vec<u8> = self.unprinted.drain(..most.min(self.unprinted.len())).collect();
        hub.output(&chunk, now);
        self.modes.feed(&chunk);
        self.longest_chunk = self.longest_chunk.max(chunk.len());
        self.query_ends.retain_mut(|end| {
            *end = end.saturating_sub(chunk.len());
            self.asked_at.extend((*end == 0).then_some(now));
            *end > 0
        });
    }

    pub(super) fn read(&mut self, hub: &mut Hub) {
        self.input.extend_from_slice(hub.for_program());
        hub.sent_to_program(hub.for_program().len());
    }

    /// Law 2: the input is whole units, and a paste holds one viewer's text alone.
    pub(super) fn heard(&self) -> Heard {
        let input = self.input.as_bstr();
        let mut rest = input.to_str().unwrap_or_else(|_| panic!("a broken character: {input:?}"));
        let (mut heard, mut paster) = (Heard::default(), None);
        while let Some(first) = rest.chars().next() {
            let Some(sequence) = rest.strip_prefix("\x1b[") else {
                let press = Press { code: first.into(), is_pasted: heard.ends_in_paste };
                assert!(first > '\x7f', "part of a sequence: {input:?}");
                if press.is_pasted {
                    assert_eq!(*paster.get_or_insert(press.viewer()), press.viewer(), "{input:?}");
                }
                heard.keys.push(press);
                rest = &rest[first.len_utf8()..];
                continue;
            };
            let len = sequence.find(|next| !matches!(next, ' '..='?')).unwrap_or(0);
            let mut numbers = sequence[..len].split(['?', ';', '$']).flat_map(str::parse::<usize>);
            match (sequence[len..].chars().next(), numbers.next(), heard.ends_in_paste) {
                (Some('~'), Some(200), false) => (heard.ends_in_paste, paster) = (true, None),
                (Some('~'), Some(201), true) => heard.ends_in_paste = false,
                (Some('u'), Some(code), false) => {
                    heard.keys.push(Press { code: code as u32, is_pasted: false });
                }
                (Some(form @ ('R' | 'c' | 'y')), Some(tag), false) => {
                    heard.replies.push(Reply { form, serial: tag.checked_sub(FIRST_TAG) });
                }
                // This completes an early ESC whose sequence was not passed on.
                (Some('n'), Some(0), false) => {}
                _ => panic!("a broken or misplaced sequence: {input:?}"),
            }
            rest = &sequence[len + 1..];
        }
        heard
    }
}

impl Heard {
    pub(super) fn keys_of(&self, id: ViewerId) -> impl Iterator<Item = Press> {
        self.keys.iter().copied().filter(move |press| press.viewer() == id)
    }
}
