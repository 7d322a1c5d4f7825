//! Times the filter commands end to end, and watches their memory on a long stream.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ttysieve_benches::rows;

const FILE_LEN: usize = 200_000_000;
const GB: usize = 1_000_000_000;
const MOST_RESIDENT_KIB: u64 = 16 * 1024;

/// What peek shows of the four dialects, less the closing lines' figures: text,
/// each tool call's name and gist, and failures.
const JQ_FILTER: &str = r#"
    def gist: .description // .command // .file_path // .pattern // "";
    if .type == "assistant" then .message.content[] | .text // (select(.name) | .name, (.input | gist))
    elif .type == "user" then .message.content | arrays[] | select(.is_error) | .content
    elif .item then .item | .text // .command // .message // empty
    elif .type == "message" then select(.role == "assistant") | .content
    elif .tool_name then .tool_name, (.parameters | gist)
    elif .part then .part | .text // (select(.tool) | .tool, .state.title)
    else .error // empty end"#;

/// Times `ttysieve` beside jq and cat, then streams gigabytes through each filter
#[derive(Debug, Parser)]
struct Args {
    /// A release build of the command, such as target/release/ttysieve
    ttysieve: PathBuf,

    /// How much to stream through each command (memory is read from Linux's /proc)
    #[arg(long, default_value_t = 10)]
    gigabytes: usize,
}

fn main() -> Result<()> {
    let Args { ttysieve, gigabytes } = Args::parse();
    let (jq, cat) = (&["jq", "-r", JQ_FILTER][..], &["cat"][..]);

    println!("| Command | Input | MB/s | Peer | Peer MB/s | Ratio | Target |");
    println!("|---|---|--:|---|--:|--:|--:|");
    for (subcommand, kind, peer, target) in [
        ("peek", "events", jq, 20.0),
        ("peek", "with large events", jq, 20.0),
        ("peek", "agents and shells", cat, 0.5),
        ("peek", "ink-agent", cat, 0.5),
        ("replies", "pasted text", cat, 0.5),
    ] {
        // jq 1.6 stops at half a surrogate pair.
        let input = input_of(kind)?;
        let lines = input.split_inclusive(|&byte| byte == b'\n');
        let whole = lines.filter(|line| memchr::memmem::find(line, br"\ud83d").is_none());
        let input = whole.collect::<Vec<_>>().concat();
        let mut file = tempfile::NamedTempFile::new()?;
        (0..FILE_LEN.div_ceil(input.len())).try_for_each(|_| file.write_all(&input))?;
        let mut commands = [Command::new(&ttysieve), Command::new(peer[0])];
        commands[0].arg(subcommand);
        commands[1].args(&peer[1..]);
        let [ours, theirs] = race(commands, file.path())?;
        let ratio = ours / theirs;
        let verdict = if ratio < target { " missed" } else { "" };
        println!(
            "| `{subcommand}` | {kind} | {ours:.0} | {} | {theirs:.0} | {ratio:.2}× | {target}×{verdict} |",
            peer[0]
        );
    }

    println!("\n| Command | Input | Peak KiB after a tenth | After {gigabytes} GB |");
    println!("|---|---|--:|--:|");
    for (args, kind) in [
        (&["peek"][..], "with large events"),
        (&["replies"], "keys and replies"),
        (&["queries"], "htop-in-tmux"),
        (&["unwrap", "--cols", "80"], "git-log"),
    ] {
        let [early, late] = stream(Command::new(&ttysieve).args(args), kind, gigabytes * GB)?;
        println!("| `{}` | {kind} | {early} | {late} |", args.join(" "));
        ensure!(late < MOST_RESIDENT_KIB, "that is more than {MOST_RESIDENT_KIB} KiB");
    }
    Ok(())
}

fn input_of(kind: &str) -> Result<Vec<u8>> {
    let found = rows::all().flat_map(|row| (row.inputs)()).find(|input| input.kind == kind);
    Ok(found.with_context(|| format!("no input is called {kind:?}"))?.bytes)
}

/// Each command's best speed on `file` in MB/s, by the wall clock. They take
/// turns, at least three times and for at least two seconds.
fn race(mut commands: [Command; 2], file: &Path) -> Result<[f64; 2]> {
    let megabytes = File::open(file)?.metadata()?.len() as f64 / 1e6;
    let (start, mut best, mut rounds) = (Instant::now(), [0.0_f64; 2], 0);
    for command in &mut commands {
        command.arg(file).stdout(Stdio::null()).stderr(Stdio::piped());
    }
    while rounds < 3 || start.elapsed() < Duration::from_secs(2) {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            let start = Instant::now();
            let ran = command.output().with_context(|| format!("cannot start {command:?}"))?;
            let complaint = String::from_utf8_lossy(&ran.stderr);
            ensure!(ran.status.success(), "{command:?} failed: {}: {complaint}", ran.status);
            *best = best.max(megabytes / start.elapsed().as_secs_f64());
        }
        rounds += 1;
    }
    Ok(best)
}

/// Pipes `len` bytes into the command. Returns its peak resident KiB after a
/// tenth of them, and after all.
fn stream(command: &mut Command, kind: &str, len: usize) -> Result<[u64; 2]> {
    let input = input_of(kind)?;
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let mut pipe = child.stdin.take().context("no pipe")?;
    let mut peaks = [0; 2];
    for (peak, share) in peaks.iter_mut().zip([len / 10, len - len / 10]) {
        (0..share.div_ceil(input.len())).try_for_each(|_| pipe.write_all(&input))?;
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        *peak = line.context("no VmHWM")?.trim_end_matches("kB").trim().parse()?;
    }
    drop(pipe);
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(peaks)
}
