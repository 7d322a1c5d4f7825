//! `ttysieve bench`: a command's throughput and keystroke delay, beside `cat` and our own filter.

mod job;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use ttysieve_testkit::StreamKind;

use super::shared::progress::Progress;
use super::shared::sample::SampleArgs;
use super::shared::session::Session;
use super::shared::subject::{Subject, interruptible};
use crate::common::{duration, inert, output};

const DEFAULT_SIZE: u64 = 1 << 20;
/// The commands take turns this often, so that a busy moment does not fall on one of them.
const ROUNDS: u32 = 3;
/// How much is written before the output is thrown away.
const BATCH_LEN: usize = 256 << 10;
const KEYS_PER_ROUND: usize = 100;
/// Lets the command fall asleep, as it would between a person's keys.
const BETWEEN_KEYS: Duration = Duration::from_micros(500);
/// A key that takes longer is taken to be held.
const KEY_PATIENCE: Duration = Duration::from_secs(1);

/// Time your own filter's throughput and keystroke delay, beside `cat` and ours
///
/// The kind of stream chooses our filter: `peek` for events, `queries` for queries, `unwrap` for
/// output, and otherwise `replies`. A file's kind is guessed unless --kind gives it. The default
/// input is 1M of the `replies` stream. The time that a command takes to start is left out.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ttysieve bench --kind keys -- python3 strip.py\n\nJSON:\n  \
    `kind`, `input_len` and `rows`. A row has `role` (command, cat or ttysieve), `command`,\n  \
    `bytes_per_second`, `keystroke_median_us` and `keystroke_p99_us`, null where a key is held.")]
pub(crate) struct Args {
    #[command(flatten)]
    sample: SampleArgs,

    /// Feed each command the input, over and over, for at least this long
    #[arg(long, value_name = "DURATION", default_value = "1.5s", value_parser = duration::parse)]
    time: Duration,

    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    subject: Subject,
}

#[derive(Default, Serialize)]
struct Timing {
    role: &'static str,
    command: String,
    /// The best round's.
    bytes_per_second: u64,
    /// Both are absent if a key did not come out.
    keystroke_median_us: Option<f64>,
    keystroke_p99_us: Option<f64>,
}

struct Contender {
    subject: Subject,
    row: Timing,
    /// Absent once a key has not come out.
    delays: Option<Vec<Duration>>,
}

impl Contender {
    fn new(role: &'static str, command: String, words: Vec<OsString>, timeout: Duration) -> Self {
        let row = Timing { role, command, ..Timing::default() };
        Self { subject: Subject { timeout, words }, row, delays: Some(Vec::new()) }
    }

    fn play_round(&mut self, input: &[u8], time: Duration) -> Result<()> {
        let speed = throughput(&self.subject, input, time)?;
        self.row.bytes_per_second = self.row.bytes_per_second.max(speed as u64);
        if let Some(delays) = self.delays.take() {
            self.delays = keystrokes(&self.subject)?.map(|more| [delays, more].concat());
        }
        Ok(())
    }

    fn into_row(mut self) -> Timing {
        let mut delays = self.delays.unwrap_or_default();
        delays.sort();
        let micros = |percent: usize| {
            Some(delays.get(delays.len() * percent / 100)?.as_nanos() as f64 / 1e3)
        };
        (self.row.keystroke_median_us, self.row.keystroke_p99_us) = (micros(50), micros(99));
        self.row
    }
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let sample = args.sample.load(StreamKind::Replies, DEFAULT_SIZE)?;
    let kind = sample.kind.unwrap_or_else(|| job::guess_kind(&sample.bytes));
    let input = sample.bytes.repeat(BATCH_LEN.div_ceil(sample.bytes.len()));

    let (ours, timeout) = (job::our_filter(kind), args.subject.timeout);
    let this = std::env::current_exe().context("cannot find ttysieve's own path")?;
    let our_words = [this.into()].into_iter().chain(ours.iter().map(Into::into)).collect();
    let mut contenders = [
        Contender::new("command", args.subject.name(), args.subject.words, timeout),
        Contender::new("cat", "cat".to_owned(), vec!["cat".into()], timeout),
        Contender::new("ttysieve", format!("ttysieve {}", ours.join(" ")), our_words, timeout),
    ];
    interruptible(|| {
        Progress::show(|progress| {
            progress.begin("measuring", ROUNDS as usize * contenders.len());
            for _ in 0..ROUNDS {
                for contender in &mut contenders {
                    let played = contender.play_round(&input, args.time / ROUNDS);
                    played.with_context(|| format!("cannot measure {}", contender.row.command))?;
                    progress.advance(1);
                }
            }
            Ok(())
        })
    })?;

    let rows = contenders.map(Contender::into_row);
    if args.json {
        let report = json!({"kind": kind.name(), "input_len": sample.bytes.len(), "rows": rows});
        output::report(|out| inert::json_line(out, &report))?;
    } else {
        let guess = sample
            .kind
            .map_or(format!(", taken to be {} (see --kind)", kind.name()), |_| String::new());
        let title = format!("{} bytes of {}{guess}", sample.bytes.len(), sample.name);
        let report = format!("{title}\n\n{}", table(&rows));
        output::report(|out| write!(out, "{}", inert::text(&report)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A session whose command has started up, as its first read shows.
fn started(subject: &Subject, first: &[u8]) -> Result<Session> {
    let mut session = Session::start(subject)?;
    session.send(first).map(|()| session)
}

/// Bytes a second, from the command's first read to its exit.
fn throughput(subject: &Subject, input: &[u8], time: Duration) -> Result<f64> {
    let (first, mut rest) = input.split_at(1);
    let mut session = started(subject, first)?;
    let (start, mut fed) = (Instant::now(), 0);
    while fed == 0 || start.elapsed() < time {
        for batch in rest.chunks(BATCH_LEN) {
            session.write(batch)?;
            session.output.clear();
        }
        fed += std::mem::replace(&mut rest, input).len() as u64;
    }
    session.finish()?;
    Ok(fed as f64 / start.elapsed().as_secs_f64())
}

/// The time from writing a letter to reading something back, or `None` if nothing comes.
fn keystrokes(subject: &Subject) -> Result<Option<Vec<Duration>>> {
    let (mut session, mut delays) = (started(subject, b"a")?, Vec::new());
    if !session.await_output(1, KEY_PATIENCE)? {
        return Ok(None);
    }
    let begun = Instant::now();
    while delays.len() < KEYS_PER_ROUND && (delays.is_empty() || begun.elapsed() < KEY_PATIENCE) {
        // The rest of a banner, or of an answer in several writes, is not the next key's.
        session.await_output(usize::MAX, BETWEEN_KEYS)?;
        session.output.clear();
        let start = Instant::now();
        session.write(b"a")?;
        if !session.await_output(1, KEY_PATIENCE)? {
            return Ok(None);
        }
        delays.push(start.elapsed());
    }
    Ok(Some(delays))
}

fn table(rows: &[Timing; 3]) -> String {
    let line = |[speed, share, median, worst, command]: [&str; 5]| {
        format!("{speed:>12}  {share:>8}  {median:>10}  {worst:>10}  {command}\n")
    };
    let delay =
        |micros: Option<f64>| micros.map_or("held".to_owned(), |micros| format!("{micros:.0} µs"));
    let mut table = line(["throughput", "to ours", "keystroke", "99th pct", "command"]);
    for row in rows {
        let speed = row.bytes_per_second as f64;
        table += &line([
            &format!("{:.1} MB/s", speed / 1e6),
            &format!("{:.3}×", speed / rows[2].bytes_per_second.max(1) as f64),
            &delay(row.keystroke_median_us),
            &delay(row.keystroke_p99_us),
            &row.command,
        ]);
    }
    table
}
