//! Rules out, in one pass, the lines in which no match can end.
//!
//! The search across gaps goes back over earlier lines, and a regex does so many
//! times. A prefilter reads each line once and keeps its place. It takes all white
//! space at a break to be optional, so it may admit a line in vain, but it never
//! holds back a match.

#[cfg(feature = "regex")]
mod states;

use alloc::boxed::Box;

use crate::Line;

#[derive(Clone, Debug)]
pub(super) enum Prefilter {
    /// It admits every line.
    Open,
    Literal(Box<Prefixes>),
    #[cfg(feature = "regex")]
    Regex(Box<states::States>),
}

impl Prefilter {
    pub(super) fn literal(text: &str) -> Self {
        let mut prefixes = Prefixes { places: [0; 256], whole: 0, matched: 0 };
        let shown = text.chars().filter(|c| !c.is_whitespace());
        let skipped = shown.clone().count().saturating_sub(u64::BITS as usize);
        for (place, c) in shown.skip(skipped).enumerate() {
            prefixes.whole = 1 << place;
            prefixes.places[usize::from(c as u8)] |= prefixes.whole;
        }
        if prefixes.whole == 0 { Self::Open } else { Self::Literal(Box::new(prefixes)) }
    }

    #[cfg(feature = "regex")]
    pub(super) fn regex(pattern: &str) -> Self {
        states::States::new(pattern).map_or(Self::Open, |states| Self::Regex(Box::new(states)))
    }

    /// Reads the next line, and returns whether a match may end in it.
    pub(super) fn admits(&mut self, line: Line<'_>) -> bool {
        match self {
            Self::Open => true,
            Self::Literal(prefixes) => prefixes.admits(line.text()),
            #[cfg(feature = "regex")]
            Self::Regex(states) => states.admits(line),
        }
    }

    /// Forgets the lines that it has read.
    pub(super) fn reset(&mut self) {
        match self {
            Self::Open => {}
            Self::Literal(prefixes) => prefixes.matched = 0,
            #[cfg(feature = "regex")]
            Self::Regex(states) => states.reset(),
        }
    }
}

/// Follows the last 64 characters of a literal, white space aside, with a bit for
/// each. It knows a character by its low byte.
#[derive(Clone, Debug)]
pub(super) struct Prefixes {
    /// Where each character stands among them.
    places: [u64; 256],
    whole: u64,
    /// Bit `n` says that the text ends in the first `n + 1` of them.
    matched: u64,
}

impl Prefixes {
    fn admits(&mut self, text: &str) -> bool {
        // The literal may end in spaces, which follow a break at the cap.
        let (mut matched, mut seen) = (self.matched, self.matched);
        for c in text.chars() {
            let next = ((matched << 1) | 1) & self.places[usize::from(c as u8)];
            matched = if c.is_whitespace() { matched } else { next };
            seen |= matched;
        }
        self.matched = matched;
        seen & self.whole != 0
    }
}
