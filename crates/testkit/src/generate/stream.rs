//! Whole streams, from a seed.

use std::collections::VecDeque;

use super::{Dice, event, key, output, query, reply};

/// What a made-up stream holds.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum StreamKind {
    /// A terminal's answers and reports, of every kind, and nothing else.
    Replies,
    /// Keys in every encoding, mouse reports, typed words and pastes.
    Keys,
    /// A program's queries, of every kind, and nothing else.
    Queries,
    /// What shells, compilers, progress bars and full-screen programs print.
    Output,
    /// JSON lines: runs of agent CLIs, in every dialect.
    Events,
    /// All of those, in about equal shares.
    Mixed,
}

impl StreamKind {
    /// Every kind that this release knows.
    pub const ALL: &[Self] =
        &[Self::Replies, Self::Keys, Self::Queries, Self::Output, Self::Events, Self::Mixed];

    /// The name that `ttysieve generate` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Replies => "replies",
            Self::Keys => "keys",
            Self::Queries => "queries",
            Self::Output => "output",
            Self::Events => "events",
            Self::Mixed => "mixed",
        }
    }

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
/// Unless it is damaged, a stream is UTF-8 and ends between sequences. Shapes are
/// dealt like cards, so 2 KiB of replies or queries hold every kind.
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
        let mut dice = Dice::new(move || rng.u8(..));
        dice.is_wild = self.damage;
        let (mut parts, mut left, damage) = (Parts::new(self.kind), len, self.damage);
        let [start, filler, end] = self.kind.closing();
        std::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let mut part = parts.next(&mut dice);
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
    shares: Vec<(StreamKind, usize)>,
}

impl Parts {
    fn new(kind: StreamKind) -> Self {
        let pure = StreamKind::ALL.iter().filter(|&&kind| kind != StreamKind::Mixed);
        Self { kind, waiting: VecDeque::new(), shares: pure.map(|&kind| (kind, 0)).collect() }
    }

    fn next(&mut self, dice: &mut Dice<'_>) -> Vec<u8> {
        loop {
            match self.waiting.pop_front() {
                None => self.waiting = self.roll(self.kind, dice).into(),
                Some(part) if part.is_empty() => {}
                Some(part) if dice.is_wild && dice.below(6) == 5 => {
                    return damaged(part.into(), dice);
                }
                Some(part) => return part.into(),
            }
        }
    }

    fn roll(&mut self, kind: StreamKind, dice: &mut Dice<'_>) -> Vec<String> {
        match kind {
            StreamKind::Replies => vec![reply::roll(dice)],
            StreamKind::Keys => vec![key::typing(dice)],
            StreamKind::Queries => vec![query::roll(dice)],
            StreamKind::Output => output::scene(dice),
            StreamKind::Events => event::run(dice),
            StreamKind::Mixed => {
                let (first, count) = (dice.below(self.shares.len()), self.shares.len());
                let turns = (0..count).map(|turn| (first + turn) % count);
                let at = turns.min_by_key(|&at| self.shares[at].1 / 128).unwrap_or(first);
                let mut parts = self.roll(self.shares[at].0, dice);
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
fn damaged(mut part: Vec<u8>, dice: &mut Dice<'_>) -> Vec<u8> {
    let at = dice.below(part.len());
    match dice.below(6) {
        0 | 1 => part.truncate(at.max(1)),
        2 => drop(part.drain(..at)),
        3 => part[at] = dice.below(256) as u8,
        4 => part.insert(at, dice.pick(b"\x1b\x18\x07\n\r\0\x9b\x9c\xc3\xff\"\\")),
        _ => drop(part.splice(at..at, vec![part[at]; dice.pick(&[1, 40, 300])])),
    }
    part
}

pub(super) fn traffic(dice: &mut Dice<'_>) -> Vec<u8> {
    let kinds = &StreamKind::ALL[..StreamKind::ALL.len() - 1];
    let mut stream = Vec::new();
    for _ in 0..dice.below(8) {
        let mut parts = Parts::new(dice.pick(kinds));
        if parts.kind == StreamKind::Events {
            stream.push(b'\n');
        }
        (0..=dice.below(6)).for_each(|_| stream.extend(parts.next(dice)));
    }
    stream
}
