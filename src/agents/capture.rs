//! `ttysieve capture`.

mod assigned;
mod below;
mod encoded;
mod find;
mod finder;
mod identity;
mod joined;
mod patterns;
mod pem;
mod recorder;
mod redact;
mod table;
mod vocabulary;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::stat;

use self::identity::Identity;
use self::recorder::{Direction, Recorder};
use self::redact::Redactor;
use super::shared::private;
use crate::common::{exit, file_id};
use crate::process::{self, Notice, Out, Stream, Tap, Wiring};

/// Record a redacted baseline of a command's input and output
///
/// Relays the command's streams unchanged and returns its exit status. The file gets one
/// {"dir":"in"|"out","line":"…"} for each line that the command printed (in) or was sent (out),
/// with home paths, user and host names, IP and e-mail addresses, keys and tokens replaced. Standard
/// error and input typed at a terminal are not recorded.
///
/// Redaction cannot catch everything: read the file before you share it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    ttysieve capture --out run.jsonl -- claude -p 'say hi' --output-format stream-json --verbose")]
pub(crate) struct Args {
    /// The file to write, replacing what it held
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// The command and its arguments
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let name = args.out.display();
    ensure!(args.out != Path::new("-"), "--out needs a file: standard output is the command's");
    ensure!(
        !is_in_use(&args),
        "the command reads or writes {name} itself: give --out another file"
    );
    let redactor = Redactor::new(Identity::of_this_process(&args.command))?;
    let is_new = fs::symlink_metadata(&args.out).is_err();
    // Not emptied yet: a mistyped command must not cost what the file holds.
    let (file, _) = private::open(File::options().write(true), &args.out)
        .with_context(|| format!("cannot write {name}"))?;
    let recorder = Recorder::new(file, redactor);
    let mut capture = RecordingTap { recorder, has_started: false };
    let ending = process::run(&args.command, Wiring::TappedPipes, &mut capture);
    if capture.has_started {
        let summary = capture.recorder.finish().with_context(|| format!("cannot write {name}"))?;
        exit::say(format_args!("{name}: {summary}"));
    } else if is_new {
        let _ = fs::remove_file(&args.out);
    }
    Ok(ending?.exit_code())
}

/// Whether the output file is also a word of the command, so that emptying it would lose what was
/// to be recorded, or raw output would reach it.
fn is_in_use(args: &Args) -> bool {
    let mut named = args.command.iter().flat_map(stat);
    args.out.is_file()
        && stat(&args.out).is_ok_and(|out| named.any(|file| file_id::describe_one(&file, &out)))
}

struct RecordingTap {
    recorder: Recorder,
    has_started: bool,
}

impl Tap for RecordingTap {
    fn output(&mut self, stream: Stream, bytes: &[u8], _now: Duration, out: &mut Out) {
        out.stream(stream).extend_from_slice(bytes);
        if stream == Stream::Stdout {
            self.recorder.push(Direction::In, bytes);
        }
    }

    fn input(&mut self, bytes: &[u8], _now: Duration, _out: &mut Out) {
        self.recorder.push(Direction::Out, bytes);
    }

    fn notice(&mut self, notice: Notice, _now: Duration, _out: &mut Out) {
        if notice == Notice::Started {
            self.has_started = true;
            self.recorder.start();
        }
    }
}
