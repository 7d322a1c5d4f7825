//! The loop behind every filter subcommand: FILE in, standard output out.

use std::borrow::Cow;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};
use ttysieve_core::{Filter, Label, PieceOf};

use super::inert;
use super::input::Input;
use super::output::{self, Stdout};
use super::saved::{RecordedSize, Side};

/// Large enough to make system calls rare, small enough to stay in cache.
const READ_LEN: usize = 128 * 1024;
/// On some processors the kernel copies several times slower to an unaligned buffer.
const CACHE_LINE: usize = 64;

/// The arguments that all filter subcommands take.
#[derive(Debug, clap::Args)]
pub(crate) struct PumpArgs {
    /// The stream to read; it may be named *.gz, or be an asciicast named *.cast
    /// [default: standard input]
    file: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) options: PumpOptions,
}

/// Those besides FILE.
#[derive(Debug, clap::Args)]
pub(crate) struct PumpOptions {
    /// Feed the filter at most this much at a time, such as 1 or 4K
    #[arg(long, value_name = "SIZE", value_parser = super::size::within(1..=usize::MAX))]
    chunk: Option<usize>,

    /// Print one JSON line per piece, in place of the output
    #[arg(long)]
    explain: bool,
}

impl PumpArgs {
    /// Opens FILE, for [`pump`].
    pub(crate) fn open(&self, side: Side) -> Result<Input> {
        Input::open_side(self.file.as_deref(), side)
    }
}

/// What a subcommand adds to the loop.
pub(crate) trait View<F: Filter> {
    /// Sees each read, and may change what the filter is fed in its place. What it has made of the
    /// read is fed even if it fails.
    fn rewrite(&mut self, _read: &mut Cow<'_, [u8]>, _is_last: bool) -> io::Result<()> {
        Ok(())
    }

    /// Sees every piece, also under `--explain`.
    fn observe(&mut self, _piece: &PieceOf<'_, F>) {}

    /// What to write for a piece.
    fn output<'a>(&self, piece: &'a PieceOf<'_, F>) -> Cow<'a, [u8]> {
        piece.output().into()
    }

    /// Adds this filter's own keys to a piece's `--explain` line.
    fn explain(&self, _piece: &PieceOf<'_, F>, _keys: &mut Map<String, Value>) {}

    /// An asciicast's terminal has a new size from here on.
    fn resize(&self, _filter: &mut F, _size: RecordedSize) -> Result<()> {
        Ok(())
    }
}

/// Runs `filter` over the input to its end.
pub(crate) fn pump<F: Filter>(
    args: &PumpOptions,
    mut input: Input,
    filter: &mut F,
    view: &mut impl View<F>,
) -> Result<ExitCode> {
    let mut size = input.size()?;
    let mut sink = Sink { out: output::stdout(), view, explain: args.explain, offset: 0 };
    let chunk_len = args.chunk.unwrap_or(READ_LEN).min(READ_LEN);
    let mut storage = vec![0; READ_LEN + CACHE_LINE];
    let aligned = storage.as_ptr().align_offset(CACHE_LINE);
    // A whole number of chunks per read, so that a file is cut every N bytes.
    let buffer = &mut storage[aligned..][..READ_LEN - READ_LEN % chunk_len];
    let start = input.is_live().then(Instant::now);
    let clock = || start.map_or(Duration::ZERO, |start| start.elapsed());

    let ending = loop {
        if input.is_live() {
            sink.out.flush()?;
            if let Some(deadline) = filter.deadline()
                && !input.is_ready_within(deadline.saturating_sub(clock()))?
            {
                let now = clock();
                while let Some(piece) = filter.expire(now) {
                    sink.put::<F>(&piece)?;
                }
                continue;
            }
        }
        let read = input.read(buffer);
        let len = *read.as_ref().unwrap_or(&0);
        if len > 0
            && let Some(new) = input.size()?.filter(|&new| size.replace(new) != Some(new))
            && let Err(error) = sink.view.resize(filter, new)
        {
            break Err(error);
        }
        let mut bytes = Cow::Borrowed(&buffer[..len]);
        let outcome = read.and(sink.view.rewrite(&mut bytes, len == 0));
        let now = clock();
        for mut chunk in bytes.chunks(chunk_len) {
            while let Some(piece) = filter.next(&mut chunk, now) {
                sink.put::<F>(&piece)?;
            }
        }
        if len == 0 || outcome.is_err() {
            break outcome.map_err(Into::into);
        }
    };
    // What is held comes out after a failed read too.
    while let Some(piece) = filter.finish() {
        sink.put::<F>(&piece)?;
    }
    sink.out.flush()?;
    ending.map(|()| ExitCode::SUCCESS)
}

struct Sink<'v, V> {
    out: BufWriter<Stdout>,
    view: &'v mut V,
    explain: bool,
    offset: usize,
}

impl<V> Sink<'_, V> {
    #[inline]
    fn put<F: Filter>(&mut self, piece: &PieceOf<'_, F>) -> io::Result<()>
    where
        V: View<F>,
    {
        self.view.observe(piece);
        if self.explain {
            self.describe::<F>(piece)
        } else {
            self.out.write_all(&self.view.output(piece))
        }
    }

    #[cold]
    fn describe<F: Filter>(&mut self, piece: &PieceOf<'_, F>) -> io::Result<()>
    where
        V: View<F>,
    {
        let mut more = Map::new();
        for (key, bytes) in [("source_hex", piece.source()), ("output_hex", piece.output())] {
            if str::from_utf8(bytes).is_err() {
                more.insert(key.to_owned(), hex::encode(bytes).into());
            }
        }
        self.view.explain(piece, &mut more);
        let line = Explained {
            kind: piece.kind().name(),
            part: piece.part().name(),
            offset: self.offset,
            len: piece.source().len(),
            source: &String::from_utf8_lossy(piece.source()),
            output: &String::from_utf8_lossy(piece.output()),
            more,
        };
        self.offset += line.len;
        inert::json_line(&mut self.out, &line)
    }
}

#[derive(Serialize)]
struct Explained<'a> {
    kind: &'a str,
    part: &'a str,
    offset: usize,
    len: usize,
    source: &'a str,
    output: &'a str,
    #[serde(flatten)]
    more: Map<String, Value>,
}
