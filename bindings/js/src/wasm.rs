//! The C interface, and somewhere in its memory for JavaScript to put arguments.

use std::cell::RefCell;

pub use ttysieve_c::*;

thread_local! {
    /// Words, so that any result can be written at its start.
    static ROOM: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// Gives `len` bytes in place of those that it gave last. If there is not that much
/// memory, it gives null and the last ones stay valid.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_room(len: usize) -> *mut u64 {
    ROOM.with_borrow_mut(|room| match room.try_reserve(len.div_ceil(size_of::<u64>())) {
        Ok(()) => room.as_mut_ptr(),
        Err(_) => std::ptr::null_mut(),
    })
}
