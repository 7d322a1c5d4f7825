//! What `check` has found, for people and as JSON.

use std::fmt;
use std::time::Duration;

use serde_json::{Value, json};
use ttysieve_testkit::Legible;

use crate::filters::shared::subject::Trouble;

/// The most bytes of one value that are shown to people.
const SHOWN_LEN: usize = 200;
/// The most splits that are listed for people.
const SHOWN_SPLITS: usize = 10;

pub(super) enum Fault {
    Split {
        whole: Vec<u8>,
        split: Vec<u8>,
    },
    Unrepeatable {
        first: Vec<u8>,
        second: Vec<u8>,
    },
    Held {
        held: Vec<u8>,
        patience: Duration,
    },
    Lost {
        held: Vec<u8>,
    },
    /// What comes out at a deadline, or after it, is not what was held.
    Stall {
        due: Vec<u8>,
        stalled: Vec<u8>,
    },
    Trouble(Trouble),
}

/// A fault, and the reads that bring it about.
pub(super) struct Finding {
    pub(super) fault: Fault,
    pub(super) input: Vec<u8>,
    /// The offsets at which one read ended and the next began.
    pub(super) splits: Vec<usize>,
}

impl Fault {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Split { .. } => "split",
            Self::Unrepeatable { .. } => "unrepeatable",
            Self::Held { .. } => "held",
            Self::Lost { .. } => "lost",
            Self::Stall { .. } => "stall",
            Self::Trouble(Trouble::Failed { .. }) => "failed",
            Self::Trouble(Trouble::EarlyExit) => "early_exit",
            Self::Trouble(Trouble::NotReading { .. }) => "not_reading",
            Self::Trouble(Trouble::NoExit { .. }) => "no_exit",
            Self::Trouble(Trouble::EndlessOutput) => "endless_output",
        }
    }

    fn message(&self) -> String {
        match self {
            Self::Split { .. } => "the output depends on where a read ends".to_owned(),
            Self::Unrepeatable { .. } => {
                "the same reads give different output, so splits cannot be compared".to_owned()
            }
            Self::Held { patience, .. } => format!(
                "bytes are held for good: they stayed in for {patience:?}, until the input ended. \
                 Flush after each read, and give held bytes a deadline"
            ),
            Self::Lost { .. } => "bytes are held for good: they come out if more follows, and are \
                                  lost if the input ends"
                .to_owned(),
            Self::Stall { .. } => "bytes are lost or repeated when the input pauses. At the \
                                   deadline, write what is held and then forget it"
                .to_owned(),
            Self::Trouble(trouble) => trouble.to_string(),
        }
    }

    /// The bytes that show the fault: a label for people, a JSON key, and the bytes.
    fn evidence(&self) -> Vec<(&'static str, &'static str, &[u8])> {
        match self {
            Self::Split { whole, split } => {
                vec![
                    ("output, whole", "whole_output", whole),
                    ("output, split", "split_output", split),
                ]
            }
            Self::Unrepeatable { first, second } => {
                vec![("one output", "first_output", first), ("another", "second_output", second)]
            }
            Self::Held { held, .. } | Self::Lost { held } => vec![("held", "held", held)],
            Self::Stall { due, stalled } => {
                vec![("no pause", "whole_output", due), ("with a pause", "split_output", stalled)]
            }
            Self::Trouble(_) => Vec::new(),
        }
    }
}

impl Finding {
    pub(super) fn to_json(&self) -> Value {
        let fault = &self.fault;
        let mut keys =
            json!({"fault": fault.name(), "message": fault.message(), "splits": self.splits});
        for (_, key, bytes) in fault.evidence().into_iter().chain([("", "input", &self.input[..])])
        {
            keys[key] = String::from_utf8_lossy(bytes).into();
            keys[format!("{key}_hex")] = hex::encode(bytes).into();
        }
        keys
    }
}

/// How many bytes at their starts are the same.
pub(super) fn common_start(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

/// At most [`SHOWN_LEN`] of `bytes`, around the offset `at`.
fn excerpt(bytes: &[u8], at: usize) -> String {
    let start = at.saturating_sub(SHOWN_LEN / 2).min(bytes.len().saturating_sub(SHOWN_LEN));
    let end = bytes.len().min(start + SHOWN_LEN);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{:?}{}", dots(start > 0), Legible(&bytes[start..end]), dots(end < bytes.len()))
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.fault.name(), self.fault.message().replace('\n', "\n    "))?;
        let mut row =
            |label: &str, value: String| writeln!(f, "  {:15}{value}", format!("{label}:"));
        let first_split = self.splits.first().copied().unwrap_or(0);
        match self.fault {
            Fault::Trouble(Trouble::NotReading { read, .. }) => {
                row("input", excerpt(&self.input, read as usize))?;
            }
            _ => row("input", excerpt(&self.input, first_split))?,
        }
        if let [at] = self.splits[..] {
            let (before, after) = self.input.split_at(at);
            row(
                "split",
                format!("at byte {at}, into {} and {}", excerpt(before, at), excerpt(after, 0)),
            )?;
        } else if !self.splits.is_empty() {
            let shown: Vec<_> =
                self.splits.iter().take(SHOWN_SPLITS).map(usize::to_string).collect();
            let more = if self.splits.len() > SHOWN_SPLITS { ", …" } else { "" };
            row("split", format!("at bytes {}{more}", shown.join(", ")))?;
        }
        let evidence = self.fault.evidence();
        let same = match evidence[..] {
            [(.., one), (.., other)] => common_start(one, other),
            _ => 0,
        };
        evidence.into_iter().try_for_each(|(label, _, bytes)| row(label, excerpt(bytes, same)))
    }
}
