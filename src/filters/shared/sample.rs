//! A made-up stream or a file, to feed to a command.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttysieve_testkit::{Generator, StreamKind};

use crate::common::input::Input;
use crate::common::saved::Side;
use crate::common::size;

/// The longest made-up stream that is kept in memory.
const LONGEST_INPUT: u64 = 1 << 30;

#[derive(Debug, clap::Args)]
pub(crate) struct Recipe {
    /// Which of the possible streams to make up
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Cut short or damage about one part in six of the made-up stream
    #[arg(long)]
    damage: bool,
}

impl Recipe {
    pub(crate) fn generator(&self, kind: StreamKind) -> Generator {
        Generator::new(kind, self.seed).with_damage(self.damage)
    }
}

pub(crate) fn kind_parser() -> impl TypedValueParser<Value = StreamKind> {
    let kinds = || StreamKind::ALL.iter().copied();
    PossibleValuesParser::new(kinds().map(StreamKind::name))
        .try_map(move |name| kinds().find(|kind| kind.name() == name).ok_or("no such kind"))
}

/// The arguments that choose what to feed to a command.
#[derive(Debug, clap::Args)]
pub(crate) struct SampleArgs {
    /// Feed this file, or `-` for standard input, in place of a made-up stream
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "size", "damage"])]
    input: Option<PathBuf>,

    /// What the stream holds, as for `generate`
    #[arg(long, value_parser = kind_parser())]
    kind: Option<StreamKind>,

    /// The size of the made-up stream, such as 4096, 64K or 10M
    #[arg(long, value_name = "S", value_parser = size::parse)]
    size: Option<u64>,

    #[command(flatten)]
    recipe: Recipe,
}

/// What is fed to a command.
pub(crate) struct Sample {
    /// Never empty.
    pub(crate) bytes: Vec<u8>,
    pub(crate) name: String,
    pub(crate) is_made_up: bool,
    /// Unknown for a file, unless the user has said.
    pub(crate) kind: Option<StreamKind>,
}

impl SampleArgs {
    /// Reads the file, or makes up a stream, by default of this kind and size.
    pub(crate) fn load(&self, kind: StreamKind, size: u64) -> Result<Sample> {
        let Some(path) = &self.input else {
            let (kind, size) = (self.kind.unwrap_or(kind), self.size.unwrap_or(size));
            ensure!((1..=LONGEST_INPUT).contains(&size), "--size must be from 1 byte to 1G");
            let bytes = self.recipe.generator(kind).to_vec(size as usize);
            let damaged = if self.recipe.damage { ", damaged" } else { "" };
            let name =
                format!("made-up input ({}, seed {}{damaged})", kind.name(), self.recipe.seed);
            return Ok(Sample { bytes, name, is_made_up: true, kind: Some(kind) });
        };
        let is_typed = matches!(self.kind, Some(StreamKind::Replies | StreamKind::Keys));
        let mut input =
            Input::open_side(Some(path), if is_typed { Side::Input } else { Side::Output })?;
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        ensure!(!bytes.is_empty(), "{} has nothing to feed to the command", input.name());
        Ok(Sample { bytes, name: input.name().to_owned(), is_made_up: false, kind: self.kind })
    }
}
