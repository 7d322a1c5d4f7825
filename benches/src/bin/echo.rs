//! The time from a keystroke to its echo, through `ttysieve run` and through
//! util-linux `script`.
//!
//! Each relay runs a raw-mode `cat` on a PTY of ours. They take turns key by key,
//! so that all of them meet the same load.

#![forbid(unsafe_code)]

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pty_process::blocking::Pty;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Our median may be this many times `script`'s.
const TARGET: f64 = 1.5;

const PROGRAM: &str = "stty raw -echo; printf ready; exec cat";
const WARM_UP_KEYS: usize = 100;
const PATIENCE: Timespec = Timespec { tv_sec: 30, tv_nsec: 0 };

/// Lets every relay go back to sleep, as it does between a person's keys.
const PAUSE: Duration = Duration::from_micros(500);

/// Times a keystroke's echo through `ttysieve run`, beside util-linux `script`
#[derive(Debug, Parser)]
struct Args {
    /// A release build of the command, such as target/release/ttysieve
    ttysieve: PathBuf,

    /// How many keys to time through each relay
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    keys: u32,
}

struct Relay {
    name: &'static str,
    pty: Pty,
    child: Child,
    times: Vec<Duration>,
}

impl Relay {
    fn start(name: &'static str, command: Command) -> Result<Self> {
        let (pty, pts) = pty_process::blocking::open()?;
        pty.resize(pty_process::Size::new(24, 80))?;
        let command = pty_process::blocking::Command::from(command).env("SHELL", "/bin/sh");
        let child = command.spawn(pts).with_context(|| format!("cannot start {name}"))?;
        let mut relay = Self { name, pty, child, times: Vec::new() };
        let mut seen = Vec::new();
        while !seen.ends_with(b"ready") {
            let byte = relay.read_byte();
            seen.push(byte.with_context(|| format!("{name} printed \"{}\"", seen.escape_ascii()))?);
        }
        Ok(relay)
    }

    fn read_byte(&mut self) -> Result<u8> {
        let ready = poll(&mut [PollFd::new(&self.pty, PollFlags::IN)], Some(&PATIENCE))?;
        ensure!(ready > 0, "{} fell silent", self.name);
        let mut byte = [0];
        self.pty.read_exact(&mut byte).with_context(|| format!("{} ended", self.name))?;
        Ok(byte[0])
    }

    fn time(&mut self, key: u8) -> Result<()> {
        std::thread::sleep(PAUSE);
        let start = Instant::now();
        self.pty.write_all(&[key])?;
        let echo = self.read_byte()?;
        self.times.push(start.elapsed());
        ensure!(echo == key, "{} echoed {echo:#04x} for {key:#04x}", self.name);
        Ok(())
    }

    /// A percentile of the times, in microseconds.
    fn micros(&self, percentile: usize) -> f64 {
        let mut times = self.times[WARM_UP_KEYS..].to_vec();
        times.sort_unstable();
        times[times.len() * percentile / 100].as_secs_f64() * 1e6
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let command = |program: &std::ffi::OsStr, args: &[&str]| {
        let mut command = Command::new(program);
        command.args(args).arg(PROGRAM);
        command
    };
    let ours = |flags: &[&str]| {
        command(args.ttysieve.as_os_str(), &[&["run"], flags, &["--", "sh", "-c"]].concat())
    };
    // `script` always logs, here to /dev/null, so our second row does too.
    let watching = ["--idle", "1h", "--journal", "/dev/null", "--log", "/dev/null"];
    let mut relays = [
        Relay::start("no relay", command("sh".as_ref(), &["-c"]))?,
        Relay::start("script", command("script".as_ref(), &["-q", "/dev/null", "-c"]))?,
        Relay::start("ttysieve run", ours(&[]))?,
        Relay::start("ttysieve run --idle --journal --log", ours(&watching))?,
    ];

    let mut order = [0, 1, 2, 3];
    let mut random = fastrand::Rng::with_seed(1);
    for key in (b'a'..=b'z').cycle().take(WARM_UP_KEYS + args.keys as usize) {
        random.shuffle(&mut order);
        for index in order {
            relays[index].time(key)?;
        }
    }

    let [bare, script] = [relays[0].micros(50), relays[1].micros(50)];
    println!("| Relay | Median, µs | 99th percentile, µs | Added, µs | Median against `script` |");
    println!("|---|--:|--:|--:|--:|");
    for relay in &relays {
        let (name, median, slow) = (relay.name, relay.micros(50), relay.micros(99));
        let (added, ratio) = (median - bare, median / script);
        println!("| {name} | {median:.1} | {slow:.1} | {added:.1} | {ratio:.2}× |");
    }
    let is_met = relays[2..].iter().all(|relay| relay.micros(50) <= script * TARGET);
    println!("\nTarget, at most {TARGET}×: {}", if is_met { "met" } else { "MISSED" });
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
