//! The calls of a screen. Those that only read also take a hub, and read its screen.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use ttysieve_bindings::{Cell, Found};

use crate::handles::{Handle, with};
use crate::pointers::{self, Bytes, required};
use crate::status::Status;

/// The cells of one row.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Cells {
    /// The first of them, or null if there are none.
    pub data: *const Cell,
    /// How many.
    pub len: usize,
    /// The text that they point into.
    pub text: Bytes,
}

/// Where a search matched.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Match {
    /// The line in which it starts, with wrapped rows joined.
    pub line: Bytes,
    /// The text that matched.
    pub text: Bytes,
    /// The row of its first cell. The scrollback's rows are negative.
    pub row: i32,
    /// The column of that cell, from 0.
    pub col: u32,
    /// 1, or 0 if nothing matched.
    pub is_found: u32,
}

impl From<Option<&Found>> for Match {
    fn from(found: Option<&Found>) -> Self {
        Self {
            line: found.map_or("", |found| &found.line).as_bytes().into(),
            text: found.map_or("", |found| &found.text).as_bytes().into(),
            row: found.map_or(0, |found| found.row as i32),
            col: found.map_or(0, |found| found.column as u32),
            is_found: found.is_some().into(),
        }
    }
}

/// Paints a chunk of a program's output on a screen. `ttysieve_get` reads and draws it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_screen_feed(
    screen: Handle,
    chunk: *const u8,
    len: usize,
) -> Status {
    // SAFETY: the caller vouches for the chunk.
    with(screen, |sieve| Ok(sieve.paint(unsafe { pointers::bytes(chunk, len) }?)?))
}

/// Changes a screen's size, and wraps its lines anew.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_screen_resize(screen: Handle, cols: u16, rows: u16) -> Status {
    with(screen, |sieve| Ok(sieve.resize_screen(cols, rows)?))
}

/// Gives a number of a screen or a hub: "cols", "rows", the rows of "scrollback",
/// "cursor_col" or "cursor_row", counted from 0, or kitty's "keyboard_flags". These give 1
/// for yes: "cursor_visible", "alternate", and a private mode such as "mode_2004".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_screen_number(
    screen: Handle,
    key: *const c_char,
    number: Option<&mut MaybeUninit<i64>>,
) -> Status {
    with(screen, |sieve| {
        // SAFETY: the caller vouches for the string.
        let key = unsafe { pointers::text(key) }?;
        required(number)?.write(sieve.number(key)?);
        Ok(())
    })
}

/// Gives the cells in a row of a screen or a hub. Row 0 is the viewport's top, and the
/// scrollback's rows are negative.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_screen_cells(
    screen: Handle,
    row: i32,
    cells: Option<&mut MaybeUninit<Cells>>,
) -> Status {
    with(screen, |sieve| {
        let (cells, row) = (required(cells)?, sieve.cells(row.into())?);
        let data = if row.cells.is_empty() { std::ptr::null() } else { row.cells.as_ptr() };
        cells.write(Cells { data, len: row.cells.len(), text: row.text.as_bytes().into() });
        Ok(())
    })
}

/// Searches a screen or a hub as it stands, across wraps and in the scrollback. `flags`
/// may hold `TTYSIEVE_REGEX` and `TTYSIEVE_LOOSE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_screen_find(
    screen: Handle,
    pattern: *const c_char,
    flags: u32,
    found: Option<&mut MaybeUninit<Match>>,
) -> Status {
    with(screen, |sieve| {
        // SAFETY: the caller vouches for the string.
        let pattern = unsafe { pointers::text(pattern) }?;
        required(found)?.write(sieve.find(pattern, flags)?.into());
        Ok(())
    })
}

/// Starts to search all that a screen shows now or later, however soon it is erased.
/// This takes the place of any earlier pattern.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ttysieve_screen_watch(
    screen: Handle,
    pattern: *const c_char,
    flags: u32,
) -> Status {
    // SAFETY: the caller vouches for the string.
    with(screen, |sieve| Ok(sieve.watch(unsafe { pointers::text(pattern) }?, flags)?))
}

/// Gives the first match so far of what `ttysieve_screen_watch` was given.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_screen_found(
    screen: Handle,
    found: Option<&mut MaybeUninit<Match>>,
) -> Status {
    with(screen, |sieve| {
        required(found)?.write(sieve.watched()?.into());
        Ok(())
    })
}
