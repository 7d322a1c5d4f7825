//! Opening and setting up a handle, and the calls of a filter.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::time::Duration;

use ttysieve_bindings::{Error, Sieve, Step};

use crate::handles::{self, Handle, with};
use crate::pointers::{self, Bytes, Out, Pieces, required};
use crate::status::{Refusal, Status, status};

/// The deadline of a handle that has nothing waiting on time.
pub const TTYSIEVE_NO_DEADLINE: u64 = 0xffff_ffff_ffff_ffff;

/// Opens a "peek", "replies", "queries", "unwrap", "keys", "screen" or "hub".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_open(
    name: *const c_char,
    handle: Option<&mut MaybeUninit<Handle>>,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let name = unsafe { pointers::text(name) }?;
        required(handle)?.write(handles::open(Sieve::open(name)?));
        Ok(())
    })
}

/// Closes a handle, and drops what it holds.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_close(handle: Handle) -> Status {
    handles::close(handle)
}

/// Changes a setting, such as "cols" to "120".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_set(
    handle: Handle,
    key: *const c_char,
    value: *const c_char,
) -> Status {
    with(handle, |sieve| {
        // SAFETY: the caller vouches for both strings.
        let (key, value) = unsafe { (pointers::text(key)?, pointers::text(value)?) };
        Ok(sieve.set(key, value)?)
    })
}

/// Gives a value by its key. Rows and lines each have an LF after them.
///
/// - Any handle: "advice", what would have fitted when a setting or pattern was refused.
/// - Peek: its "summary", as JSON.
/// - The unwrapper: its "unfinished" lines.
/// - A screen or a hub: the "rows" of the viewport, those of the "scrollback", the "lines"
///   of both with wrapped rows joined, and the "title". "draw" is the bytes that put a
///   terminal into this state, and "leave" those that undo its modes. The "snapshot" is
///   JSON, which also has the folder, the progress and the status. A hub takes a
///   "size_report" among a viewer's keys as a resize to this screen's size.
/// - For other languages, as JSON: a row's "cells_0" and the like, and a hub's "events".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_get(
    handle: Handle,
    key: *const c_char,
    value: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(handle, |sieve| {
        // SAFETY: the caller vouches for the string.
        let key = unsafe { pointers::text(key) }?;
        required(value)?.write(sieve.get(key)?.into());
        Ok(())
    })
}

#[inline]
fn step(
    sieve: &mut Sieve,
    step: Step<'_>,
    output: Out<'_, Bytes>,
    pieces: Out<'_, Pieces>,
) -> Result<(), Refusal> {
    let output = required(output)?;
    let batch = sieve.step(step, pieces.is_some())?;
    output.write(batch.output.into());
    if let Some(pieces) = pieces {
        let data = if batch.pieces.is_empty() { std::ptr::null() } else { batch.pieces.as_ptr() };
        pieces.write(Pieces { data, len: batch.pieces.len(), source: batch.source.into() });
    }
    Ok(())
}

/// Filters a whole chunk. `pieces` may be null, which is quicker. What passes
/// unchanged is not copied, so the results may point into the chunk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_next(
    handle: Handle,
    chunk: *const u8,
    len: usize,
    now: u64,
    output: Option<&mut MaybeUninit<Bytes>>,
    pieces: Option<&mut MaybeUninit<Pieces>>,
) -> Status {
    with(handle, |sieve| {
        // SAFETY: the caller vouches for the chunk.
        let chunk = unsafe { pointers::bytes(chunk, len) }?;
        step(sieve, Step::Next(chunk, Duration::from_micros(now)), output, pieces)
    })
}

/// Gives the time at which `ttysieve_expire` next has work, or `TTYSIEVE_NO_DEADLINE`.
/// It leaves lent bytes valid.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_deadline(
    handle: Handle,
    deadline: Option<&mut MaybeUninit<u64>>,
) -> Status {
    with(handle, |sieve| {
        let micros = sieve.deadline().and_then(|at| at.as_nanos().div_ceil(1000).try_into().ok());
        required(deadline)?.write(micros.unwrap_or(TTYSIEVE_NO_DEADLINE));
        Ok(())
    })
}

/// Releases what has waited until `now`. Call it when the deadline has passed and no
/// input is ready. A hub gives no output here: ask what is pending afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_expire(
    handle: Handle,
    now: u64,
    output: Option<&mut MaybeUninit<Bytes>>,
    pieces: Option<&mut MaybeUninit<Pieces>>,
) -> Status {
    with(handle, |sieve| step(sieve, Step::Expire(Duration::from_micros(now)), output, pieces))
}

/// Ends a filter's stream, and releases everything. The filter is then ready for another.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_finish(
    handle: Handle,
    output: Option<&mut MaybeUninit<Bytes>>,
    pieces: Option<&mut MaybeUninit<Pieces>>,
) -> Status {
    with(handle, |sieve| step(sieve, Step::Finish, output, pieces))
}

/// Forgets a filter's place after a gap in its stream, and drops what it holds.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_reset(handle: Handle) -> Status {
    with(handle, |sieve| Ok(sieve.reset()?))
}

/// Tells "replies" or "keys" of the queries in a chunk of the program's output. Call it
/// before you forward the chunk, so that no answer can come first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_note_output(
    handle: Handle,
    chunk: *const u8,
    len: usize,
    now: u64,
) -> Status {
    with(handle, |sieve| {
        // SAFETY: the caller vouches for the chunk.
        let chunk = unsafe { pointers::bytes(chunk, len) }?;
        Ok(sieve.note_output(chunk, Duration::from_micros(now))?)
    })
}

/// Gives the name of one of this filter's kinds, which is never freed. A query has
/// the kind of the reply that it asks for. It leaves lent bytes valid.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_kind_name(
    handle: Handle,
    kind: u16,
    name: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(handle, |sieve| {
        let found = sieve.kind_names()(kind).ok_or(Error::UnknownName)?;
        required(name)?.write(found.as_bytes().into());
        Ok(())
    })
}

/// Gives the name of the key, such as "ctrl-b", that is at `index` among the last pieces
/// of "keys". It is empty if that piece is no key. It leaves lent bytes valid.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_key_name(
    keys: Handle,
    index: usize,
    name: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(keys, |sieve| {
        required(name)?.write(sieve.key_name(index).unwrap_or("").as_bytes().into());
        Ok(())
    })
}
