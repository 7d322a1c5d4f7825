//! What Linux tells of other processes in `/proc`. Elsewhere, nothing is found.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, getpid};

/// The numbers of the system calls like `poll`, and of those like `select`. A
/// `poll` that was stopped and resumed shows as `restart_syscall`.
const WAITING_CALLS: Option<(&[&str], &[&str])> = if cfg!(target_arch = "x86_64") {
    Some((&["7", "271", "219"], &["23", "270"]))
} else if cfg!(target_arch = "aarch64") {
    Some((&["73", "128"], &["72"]))
} else {
    None
};

/// No more descriptors than this are looked at in one call.
const MAX_POLLED: u64 = 4096;

/// The folder of `process`, unless `/proc` is missing or is another PID namespace's.
fn folder(process: Pid) -> Option<PathBuf> {
    let is_ours = fs::read_link("/proc/self").ok()? == Path::new(&getpid().to_string());
    is_ours.then(|| format!("/proc/{process}").into())
}

fn entries(folder: &Path) -> io::Result<impl Iterator<Item = PathBuf> + use<>> {
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()))
}

/// Whether [`descendants`] and [`may_poll`] work here.
pub(super) fn shows_waiting() -> bool {
    let has = |name| Path::new("/proc/thread-self").join(name).exists();
    WAITING_CALLS.is_some() && folder(getpid()).is_some() && has("children") && has("syscall")
}

/// All that descend from `process`, but not from one of `except`.
pub(super) fn descendants(process: Pid, except: &[Pid]) -> Vec<Pid> {
    let threads = folder(process).and_then(|folder| entries(&folder.join("task")).ok());
    let lists =
        threads.into_iter().flatten().flat_map(|at| fs::read_to_string(at.join("children")));
    let children: String = lists.collect();
    let children = children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
    let children = children.filter(|child| !except.contains(child));
    children.flat_map(|child| descendants(child, except).into_iter().chain([child])).collect()
}

pub(super) fn ignores(process: Pid, signal: Signal) -> bool {
    is_in_mask(process, "SigIgn:", signal) == Some(true)
}

pub(super) fn catches(process: Pid, signal: Signal) -> bool {
    is_in_mask(process, "SigCgt:", signal) == Some(true)
}

fn is_in_mask(process: Pid, name: &str, signal: Signal) -> Option<bool> {
    let folder = if process == getpid() { "/proc/self".into() } else { folder(process)? };
    let status = fs::read(folder.join("status")).ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix(name.as_bytes()))?;
    let mask = u128::from_str_radix(mask.trim_ascii().to_str().ok()?, 16).ok()?;
    Some(mask >> (signal.as_raw() - 1) & 1 == 1)
}

/// Whether `process` waits for input from `terminal` in `poll`, `select` or
/// `epoll`. One that we may not look into, such as `sudo`, is taken to.
pub(super) fn may_poll(process: Pid, terminal: &Path) -> bool {
    let Some(folder) = folder(process) else { return false };
    let is_terminal = |fd: &u64| {
        let target = fs::read_link(folder.join(format!("fd/{fd}")));
        target.is_ok_and(|target| target == terminal || target == Path::new("/dev/tty"))
    };
    match awaited_descriptors(&folder) {
        Ok(fds) => fds.iter().any(is_terminal),
        // A zombie is closed to us as well, and has no command line.
        Err(error) => {
            error.kind() == ErrorKind::PermissionDenied
                && fs::read(folder.join("cmdline")).is_ok_and(|words| !words.is_empty())
        }
    }
}

fn awaited_descriptors(folder: &Path) -> io::Result<Vec<u64>> {
    let memory = File::open(folder.join("mem"))?;
    let calls =
        entries(&folder.join("task"))?.flat_map(|at| fs::read_to_string(at.join("syscall")));
    let mut fds: Vec<u64> = calls.filter_map(|call| in_call(&call, &memory)).flatten().collect();
    for info in entries(&folder.join("fdinfo"))?.flat_map(fs::read_to_string) {
        fds.extend(info.lines().filter_map(in_epoll));
    }
    Ok(fds)
}

/// The descriptors that a blocked call would read, from its `NUMBER 0xARG 0xARG …`.
fn in_call(call: &str, memory: &File) -> Option<Vec<u64>> {
    let (polls, selects) = WAITING_CALLS?;
    let mut words = call.split(' ');
    let number = words.next()?;
    let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
    let (first, second) = (argument()?, argument()?);
    let read = |address, len: u64| {
        let mut bytes = vec![0; len as usize];
        memory.read_exact_at(&mut bytes, address).ok().map(|()| bytes)
    };
    if polls.contains(&number) && second <= MAX_POLLED {
        // Each entry is a descriptor of 4 bytes and then its events: `POLLIN | POLLRDNORM`.
        let entries = read(first, second * 8)?;
        let reading = entries.as_chunks::<8>().0.iter().filter(|entry| entry[4] & 0x41 != 0);
        Some(reading.map(|&entry| u64::from_le_bytes(entry) & 0xffff_ffff).collect())
    } else if selects.contains(&number) {
        let count = first.min(MAX_POLLED);
        let bits = read(second, count.div_ceil(8))?;
        Some((0..count).filter(|&fd| bits[fd as usize / 8] >> (fd % 8) & 1 == 1).collect())
    } else {
        None
    }
}

/// The descriptor of a line `tfd: FD events: MASK …`, if it is to be read.
fn in_epoll(line: &str) -> Option<u64> {
    let mut words = line.strip_prefix("tfd:")?.split_whitespace();
    let (fd, events) = (words.next()?.parse().ok()?, u32::from_str_radix(words.nth(1)?, 16).ok()?);
    (events & 0x41 != 0).then_some(fd)
}
