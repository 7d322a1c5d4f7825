//! The calls of a hub.

use std::mem::MaybeUninit;
use std::time::Duration;

use ttysieve_bindings::{Access, Error, Event, Size, progress_name};

use crate::handles::{Handle, with};
use crate::pointers::{self, Bytes, Out, required};
use crate::status::{Refusal, Status};

/// Stands for the program, where a viewer's id could go.
pub const TTYSIEVE_PROGRAM: u64 = 0;
/// A viewer that types, and whose terminal may answer queries.
pub const TTYSIEVE_READ_WRITE: u32 = 0;
/// A viewer that only watches.
pub const TTYSIEVE_READ_ONLY: u32 = 1;

/// Adds a viewer, and gives its id. Its first pending bytes draw the screen, so resize it
/// before you ask for them.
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
        let size = sieve.hub()?.size();
        write_pair((size.cols, size.rows), cols, rows)
    })
}

/// Gives up to `limit` pending bytes and counts them as sent, for a caller that writes all
/// that it takes. They are all for the size that `ttysieve_hub_size_for` gave just before.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_take(
    hub: Handle,
    to: u64,
    limit: usize,
    now: u64,
    bytes: Option<&mut MaybeUninit<Bytes>>,
) -> Status {
    with(hub, |sieve| {
        required(bytes)?.write(sieve.take(to, limit, Duration::from_micros(now))?.into());
        Ok(())
    })
}

/// Gives 1 while you should read from a viewer, or from `TTYSIEVE_PROGRAM`, and otherwise 0.
/// That holds the program to the pace of the quickest viewer that may type.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_wants(
    hub: Handle,
    from: u64,
    is_wanted: Option<&mut MaybeUninit<u32>>,
) -> Status {
    with(hub, |sieve| {
        required(is_wanted)?.write(sieve.wants(from)?.into());
        Ok(())
    })
}

/// Gives how many bytes of output a viewer is behind.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_lag(
    hub: Handle,
    viewer: u64,
    len: Option<&mut MaybeUninit<u64>>,
) -> Status {
    with(hub, |sieve| {
        required(len)?.write(sieve.hub()?.lag(viewer)?);
        Ok(())
    })
}

/// Notes that a viewer's link has dropped. It keeps its id, holds up no one and has no say.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_away(hub: Handle, viewer: u64, now: u64) -> Status {
    let now = Duration::from_micros(now);
    with(hub, |sieve| Ok(sieve.hub_at(now)?.away(viewer, now)?))
}

/// Goes on with a viewer whose terminal has `received` bytes since it joined.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_resume(hub: Handle, viewer: u64, received: u64, now: u64) -> Status {
    let now = Duration::from_micros(now);
    with(hub, |sieve| Ok(sieve.hub_at(now)?.resume(viewer, received, now)?))
}

/// Sets a viewer's size, with that of its window in pixels.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_resize_with_pixels(
    hub: Handle,
    viewer: u64,
    cols: u16,
    rows: u16,
    width: u16,
    height: u16,
    now: u64,
) -> Status {
    let (size, now) = (Size::new(cols, rows), Duration::from_micros(now));
    with(hub, |sieve| {
        Ok(sieve.hub_at(now)?.resize_with_pixels(viewer, size, (width, height), now)?)
    })
}

/// Gives the size in pixels that the program's terminal should have, or zeros if none is known.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_pixels(
    hub: Handle,
    width: Option<&mut MaybeUninit<u16>>,
    height: Option<&mut MaybeUninit<u16>>,
) -> Status {
    with(hub, |sieve| write_pair(sieve.hub()?.pixels(), width, height))
}

/// Gives the size that a viewer's pending bytes are for. With "fitted_viewers", give its
/// terminal that size before those bytes.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_size_for(
    hub: Handle,
    viewer: u64,
    cols: Option<&mut MaybeUninit<u16>>,
    rows: Option<&mut MaybeUninit<u16>>,
) -> Status {
    with(hub, |sieve| {
        let size = sieve.hub()?.size_for(viewer)?;
        write_pair((size.cols, size.rows), cols, rows)
    })
}

fn write_pair(pair: (u16, u16), first: Out<'_, u16>, second: Out<'_, u16>) -> Result<(), Refusal> {
    let (first, second) = (required(first)?, required(second)?);
    first.write(pair.0);
    second.write(pair.1);
    Ok(())
}

/// Something that a hub noticed. What its kind lacks is 0 or empty. Later releases may add kinds.
///
/// - "typed": a person typed on `viewer`.
/// - "chord": `viewer` pressed chord `number`, counted from 0 in the order they were set.
/// - "skipped": `viewer` missed `number` bytes, and was drawn afresh.
/// - "title", "folder": it is now `text`.
/// - "progress": `number` percent, in the state `label`.
/// - "status": the program is in the state `label`, and `text` is its whole record.
/// - "bell", and "notification" with the title `label` and the body `text`.
/// - "command_end": a marked command ended with the status `number`, or -1 if it told none.
/// - "lost": `number` events were dropped, because nobody took them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct HubEvent {
    /// Its name, which is empty when there is no event.
    pub kind: Bytes,
    /// A state or a title.
    pub label: Bytes,
    /// What the program said.
    pub text: Bytes,
    /// Whom it is about.
    pub viewer: u64,
    /// A count, a place or a status.
    pub number: i64,
}

/// Takes the oldest event. Do so after any other call, until its kind is empty.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_hub_event(
    hub: Handle,
    event: Option<&mut MaybeUninit<HubEvent>>,
) -> Status {
    with(hub, |sieve| {
        let (out, event) = (required(event)?, sieve.next_event()?);
        let (viewer, number, label, text) = match event {
            Some(&Event::Typed { viewer }) => (viewer, 0, "", ""),
            Some(&Event::Chord { viewer, index }) => (viewer, index as i64, "", ""),
            Some(&Event::Skipped { viewer, len }) => (viewer, len as i64, "", ""),
            Some(Event::Title(text) | Event::Folder(text)) => (0, 0, "", &**text),
            Some(&Event::Progress { state, percent }) => {
                (0, percent.into(), progress_name(state), "")
            }
            Some(Event::Status { state, record }) => (0, 0, &**state, &**record),
            Some(Event::Notification { title, body }) => (0, 0, &**title, &**body),
            Some(Event::CommandEnd(status)) => (0, status.unwrap_or(-1).into(), "", ""),
            Some(&Event::Lost(count)) => (0, count as i64, "", ""),
            _ => (0, 0, "", ""),
        };
        let [kind, label, text] =
            [event.map_or("", Event::name), label, text].map(|text| text.as_bytes().into());
        out.write(HubEvent { kind, label, text, viewer, number });
        Ok(())
    })
}
