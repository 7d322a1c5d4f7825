//! `ttysieve check`: the laws of a streaming filter, for a command in any language.

mod finding;
mod held;
mod plans;
mod splits;

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use ttysieve_testkit::{StreamKind, split_offsets};

use self::finding::{Fault, Finding};
use super::shared::progress::Progress;
use super::shared::sample::{Sample, SampleArgs};
use super::shared::session::Session;
use super::shared::subject::{Subject, Trouble, interruptible};
use crate::common::{duration, exit, inert, output};

/// Enough of a mixed stream for every kind of reply and query.
const DEFAULT_SIZE: u64 = 16 << 10;

/// Check that your own filter is exact at every split, and holds nothing for good
///
/// Runs the command many times, feeding it the input whole and at every split. Each part is
/// written only once the command has read the one before. Prints the smallest input and split that
/// it finds to change the output. The default input is 16K of the `mixed` stream. With made-up
/// input it also tries very long reads, and bytes such as NUL at the edges of a read.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  ttysieve check -- python3 strip.py

Exit status:
  0  the command holds
  1  it does not
  2  bad usage, unreadable input, or a command that cannot be started

JSON:
  `holds`, `input_len`, `splits` and `findings`. A finding has `fault`, `message`, `input` and
  `splits`, and by fault `whole_output` and `split_output`, `first_output` and `second_output`, or
  `held`. Each key that holds bytes has an exact twin that ends in `_hex`.")]
pub(crate) struct Args {
    #[command(flatten)]
    sample: SampleArgs,

    /// Try at most this many splits, spread over a longer input
    #[arg(long, value_name = "N", default_value = "32768")]
    max_splits: NonZeroUsize,

    /// Take bytes that stay in for this long, with the input open, to be held for good
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = duration::parse)]
    patience: Duration,

    /// Do not look for held bytes, for a command that is meant to wait for whole lines
    #[arg(long, conflicts_with = "patience")]
    allow_held: bool,

    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    subject: Subject,
}

struct Checker<'a> {
    subject: &'a Subject,
    progress: &'a Progress,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let sample = args.sample.load(StreamKind::Mixed, DEFAULT_SIZE)?;
    let (input, subject) = (&sample.bytes[..], &args.subject);
    let offsets = split_offsets(input, args.max_splits.get(), plans::WINDOW);
    let findings = interruptible(|| {
        Progress::show(|progress| Checker { subject, progress }.findings(&sample, &offsets, &args))
    })?;

    if args.json {
        let report = json!({
            "holds": findings.is_empty(),
            "input_len": input.len(),
            "splits": offsets.len(),
            "findings": findings.iter().map(Finding::to_json).collect::<Vec<_>>(),
        });
        output::report(|out| inert::json_line(out, &report))?;
    } else {
        let tried = format!("{} bytes of {}", input.len(), sample.name);
        let verdict = if findings.is_empty() {
            let splits = match offsets.len() == input.len() - 1 {
                true => "every split".to_owned(),
                false => format!("{} splits (see --max-splits)", offsets.len()),
            };
            let held = if args.allow_held { "" } else { ", and nothing held for good" };
            format!("holds on {tried}: the same output at {splits}{held}")
        } else {
            format!("does not hold on {tried}")
        };
        let report: String = findings.iter().map(|finding| format!("{finding}\n")).collect();
        let report = format!("{report}{} {verdict}", subject.name());
        output::report(|out| writeln!(out, "{}", inert::text(&report)))?;
    }
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(exit::FAILED) })
}

impl Checker<'_> {
    fn findings(&self, sample: &Sample, offsets: &[usize], args: &Args) -> Result<Vec<Finding>> {
        let input = &sample.bytes[..];
        self.progress.begin("feeding the input whole", 0);
        let whole = match self.steady_output(input)? {
            Ok(output) => output,
            Err(finding) => return Ok(vec![self.smallest(finding)]),
        };
        let plans = plans::plans(input, offsets);
        let parts = plans.iter().map(Vec::len).sum();
        self.progress.begin(&format!("trying {} splits", offsets.len()), parts);
        let split = match self.find_split(input, &whole, &plans)? {
            None if sample.is_made_up => self.find_rare_split(input)?,
            found => found,
        };
        let is_running = !split.iter().any(|found| matches!(found.fault, Fault::Trouble(_)));
        let held = match is_running && !args.allow_held {
            true => self.find_held(sample, args.patience)?,
            false => None,
        };
        Ok(split.into_iter().chain(held).collect())
    }

    /// One run of the command: its output, and the longest that it waited between two parts.
    fn feed(&self, input: &[u8], splits: &[usize]) -> Result<Result<(Vec<u8>, Duration), Finding>> {
        let mut session = Session::start(self.subject)?;
        let mut from = 0;
        let fed = splits.iter().try_for_each(|&to| {
            session.send(&input[std::mem::replace(&mut from, to)..to])?;
            self.progress.advance(1);
            Ok(())
        });
        let ended = fed.and_then(|()| session.send(&input[from..])).and_then(|()| session.finish());
        let output = std::mem::take(&mut session.output);
        as_finding(ended.map(|()| (output, session.longest_pause)), input, splits)
    }
}

/// Makes a finding of an error that is the command's fault, and leaves any other as it is.
fn as_finding<T>(outcome: Result<T>, input: &[u8], splits: &[usize]) -> Result<Result<T, Finding>> {
    outcome.map(Ok).or_else(|error| {
        let fault = Fault::Trouble(error.downcast::<Trouble>()?);
        Ok(Err(Finding { fault, input: input.to_vec(), splits: splits.to_vec() }))
    })
}

/// Tries `cases` in order, `jobs` at a time, and gives the finding of the earliest that has one.
fn first_finding<T: Sync>(
    cases: &[T],
    jobs: usize,
    attempt: impl Fn(&T) -> Result<Option<Finding>> + Sync,
) -> Result<Option<Finding>> {
    let next = AtomicUsize::new(0);
    let work = || loop {
        let number = next.fetch_add(1, Ordering::Relaxed);
        if let Some(outcome) = attempt(cases.get(number)?).transpose() {
            next.store(cases.len(), Ordering::Relaxed);
            return Some((number, outcome));
        }
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        let found =
            workers.into_iter().filter_map(|worker| worker.join().expect("a worker panicked"));
        found.min_by_key(|&(number, _)| number).map(|(_, outcome)| outcome).transpose()
    })
}
