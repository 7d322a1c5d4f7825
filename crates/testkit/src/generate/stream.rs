//! Whole streams, from a seed.

use std::collections::VecDeque;

use ttysieve_core::named;

use super::{Choices, event, key, output, query, reply};

named! {
    /// What a made-up stream holds. Its name is the one that `ttysieve generate` takes.
    StreamKind {
        /// A terminal's answers and reports, of every kind, and nothing else.
        Replies = "replies",
        /// Keys in every encoding, mouse reports, typed words and pastes.
        Keys = "keys",
        /// A program's queries, of every kind, and nothing else.
        Queries = "queries",
        /// What shells, compilers, progress bars and full-screen programs print.
        Output = "output",
        /// JSON lines: runs of agent CLIs, in every dialect.
        Events = "events",
        /// All of those, in about equal shares.
        Mixed = "mixed",
    }
}

impl StreamKind {
    /// The kinds that a mixed stream is made of.
    const UNMIXED: [Self; 5] =
        [Self::Replies, Self::Keys, Self::Queries, Self::Output, Self::Events];

    /// A last part that can be stretched to any length: its start, filler and end.
    fn closing(self) -> [&'static str; 3] {
        match self {
            Self::Replies => ["\x1b]l", ".", "\x1b\\"],
            Self::Queries => ["\x1b[6n", "\x05", ""],
            Self::Keys => ["", "a", "\r"],
            Self::Events => ["", ".", "\n"],
            Self::Output | Self::Mixed => ["", ".", "\r\n"],
        }
    }
}

/// Makes up a stream. The same settings give the same bytes on every platform.
///
/// Unless it is damaged, a stream is UTF-8 and ends between sequences. No shape comes again
/// until all have come, so 2 KiB of replies or queries hold every kind.
///
/// ```
/// use ttysieve_testkit::{Generator, StreamKind};
///
/// let stream = Generator::new(StreamKind::Replies, 7).to_vec(2048);
/// assert_eq!((stream.len(), stream[0]), (2048, 0x1b));
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    kind: StreamKind,
    seed: u64,
    damage: bool,
}

impl Generator {
    /// A generator of undamaged streams.
    pub fn new(kind: StreamKind, seed: u64) -> Self {
        Self { kind, seed, damage: false }
    }

    /// Cuts about one part in six short, or drops, changes or adds bytes in it.
    /// The stream then ends wherever its size runs out.
    #[must_use]
    pub fn with_damage(mut self, damage: bool) -> Self {
        self.damage = damage;
        self
    }

    /// A stream of exactly `len` bytes.
    pub fn to_vec(&self, len: usize) -> Vec<u8> {
        self.parts(len as u64).collect::<Vec<_>>().concat()
    }

    /// The same stream in parts, each a sequence, a key or a line or so.
    pub fn parts(&self, len: u64) -> impl Iterator<Item = Vec<u8>> + use<> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut choices = Choices::new(move || rng.u8(..));
        choices.allows_invalid = self.damage;
        let (mut parts, mut left, damage) = (Parts::new(self.kind), len, self.damage);
        let [start, filler, end] = self.kind.closing();
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let mut part = parts.next(&mut choices);
            let room = left.saturating_sub((start.len() + end.len()) as u64);
            if !damage && part.len() as u64 > room {
                part = [start, &filler.repeat(room as usize), end].concat().into();
            }
            part.truncate(usize::try_from(left).unwrap_or(usize::MAX));
            left -= part.len() as u64;
            Some(part)
        })
    }
}

/// The endless parts of a stream.
struct Parts {
    kind: StreamKind,
    /// The rest of a scene or a run.
    waiting: VecDeque<String>,
    /// The kinds in a mixed stream, with how many bytes each has had.
    shares: [(StreamKind, usize); StreamKind::UNMIXED.len()],
}

impl Parts {
    fn new(kind: StreamKind) -> Self {
        Self { kind, waiting: VecDeque::new(), shares: StreamKind::UNMIXED.map(|kind| (kind, 0)) }
    }

    fn next(&mut self, choices: &mut Choices<'_>) -> Vec<u8> {
        loop {
            match self.waiting.pop_front() {
                None => self.waiting = self.make(self.kind, choices).into(),
                Some(part) if part.is_empty() => {}
                Some(part) if choices.allows_invalid && choices.below(6) == 5 => {
                    return damaged(part.into(), choices);
                }
                Some(part) => return part.into(),
            }
        }
    }

    fn make(&mut self, kind: StreamKind, choices: &mut Choices<'_>) -> Vec<String> {
        match kind {
            StreamKind::Replies => vec![reply::make(choices)],
            StreamKind::Keys => vec![key::typing(choices)],
            StreamKind::Queries => vec![query::make(choices)],
            StreamKind::Output => output::scene(choices),
            StreamKind::Events => event::run(choices),
            StreamKind::Mixed => {
                let (first, count) = (choices.below(self.shares.len()), self.shares.len());
                // The kind that has had the least, and a random one of those that are close.
                let turns = (0..count).map(|turn| (first + turn) % count);
                let at = turns.min_by_key(|&at| self.shares[at].1 / 128).unwrap_or(first);
                let mut parts = self.make(self.shares[at].0, choices);
                if self.shares[at].0 == StreamKind::Events {
                    parts.insert(0, "\r\n".to_owned());
                }
                self.shares[at].1 += parts.iter().map(String::len).sum::<usize>();
                parts
            }
        }
    }
}

/// Never empty, so that a stream always grows.
fn damaged(mut part: Vec<u8>, choices: &mut Choices<'_>) -> Vec<u8> {
    let at = choices.below(part.len());
    match choices.below(6) {
        0 | 1 => part.truncate(at.max(1)),
        2 => drop(part.drain(..at)),
        3 => part[at] = choices.below(256) as u8,
        4 => part.insert(at, choices.pick(b"\x1b\x18\x07\n\r\0\x9b\x9c\xc3\xff\"\\")),
        _ => drop(part.splice(at..at, vec![part[at]; choices.pick(&[1, 40, 300])])),
    }
    part
}

pub(super) fn traffic(choices: &mut Choices<'_>) -> Vec<u8> {
    let mut stream = Vec::new();
    for _ in 0..choices.below(8) {
        let mut parts = Parts::new(choices.pick(&StreamKind::UNMIXED));
        if parts.kind == StreamKind::Events {
            stream.push(b'\n');
        }
        (0..=choices.below(6)).for_each(|_| stream.extend(parts.next(choices)));
    }
    stream
}
