//! The calls of a hub.

use std::mem::MaybeUninit;
use std::time::Duration;

use ttysieve_bindings::{Access, Error, Size};

use crate::handles::{Handle, with};
use crate::pointers::{self, Bytes, required};
use crate::status::Status;

/// Stands for the program, where a viewer's id could go.
pub const TTYSIEVE_PROGRAM: u64 = 0;
/// A viewer that types, and whose terminal may answer queries.
pub const TTYSIEVE_READ_WRITE: u32 = 0;
/// A viewer that only watches.
pub const TTYSIEVE_READ_ONLY: u32 = 1;

/// Adds a viewer, and gives its id. Its first pending bytes are the history.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_join(
    hub: Handle,
    access: u32,
    now: u64,
    viewer: Option<&mut MaybeUninit<u64>>,
) -> Status {
    with(hub, |sieve| {
        let access = match access {
            TTYSIEVE_READ_WRITE => Access::ReadWrite,
            TTYSIEVE_READ_ONLY => Access::ReadOnly,
            _ => return Err(Error::BadValue.into()),
        };
        let now = Duration::from_micros(now);
        required(viewer)?.write(sieve.hub_at(now)?.join(access, now));
        Ok(())
    })
}

/// Removes a viewer, and gives its last bytes, which put its terminal back as it began.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_leave(
    hub: Handle,
    viewer: u64,
    now: u64,
    last: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(hub, |sieve| {
        required(last)?.write(sieve.leave(viewer, Duration::from_micros(now))?.into());
        Ok(())
    })
}

/// Takes a chunk that was read from a viewer, or from `TTYSIEVE_PROGRAM`. After
/// `TTYSIEVE_INPUT_FULL`, offer it again once the program has been sent something.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_hub_feed(
    hub: Handle,
    from: u64,
    chunk: *const u8,
    len: usize,
    now: u64,
) -> Status {
    with(hub, |sieve| {
        // SAFETY: the caller vouches for the chunk.
        let chunk = unsafe { pointers::bytes(chunk, len) }?;
        Ok(sieve.feed(from, chunk, Duration::from_micros(now))?)
    })
}

/// Gives the next bytes to write to a viewer, or to `TTYSIEVE_PROGRAM`. More may
/// follow once they are sent, so ask until there are none.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_pending(
    hub: Handle,
    to: u64,
    bytes: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(hub, |sieve| {
        required(bytes)?.write(sieve.pending(to)?.into());
        Ok(())
    })
}

/// Notes that the first `len` pending bytes are written. For a viewer, call it before
/// you feed any more of that viewer's input.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_sent(hub: Handle, to: u64, len: usize, now: u64) -> Status {
    with(hub, |sieve| Ok(sieve.sent(to, len, Duration::from_micros(now))?))
}

/// Sets a viewer's size.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_resize(
    hub: Handle,
    viewer: u64,
    cols: u16,
    rows: u16,
    now: u64,
) -> Status {
    let now = Duration::from_micros(now);
    with(hub, |sieve| Ok(sieve.hub_at(now)?.resize(viewer, Size::new(cols, rows), now)?))
}

/// Gives the size that the program's terminal should have. It may change when a viewer
/// is resized, types or leaves.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_size(
    hub: Handle,
    cols: Option<&mut MaybeUninit<u16>>,
    rows: Option<&mut MaybeUninit<u16>>,
) -> Status {
    with(hub, |sieve| {
        let (cols, rows, size) = (required(cols)?, required(rows)?, sieve.hub()?.size());
        cols.write(size.cols);
        rows.write(size.rows);
        Ok(())
    })
}
