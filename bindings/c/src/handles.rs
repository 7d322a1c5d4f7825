//! Handles as numbers, so that a closed or made-up one is an error and never a wild pointer.
//!
//! The low half of a handle numbers a slot, from 1. The high half counts how often
//! that slot has been closed. Slots are used again and never move, so finding one
//! takes no lock but its own.

#![forbid(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ttysieve_bindings::Sieve;

use crate::status::{Refusal, Status, TTYSIEVE_BAD_HANDLE, TTYSIEVE_INTERNAL_ERROR, status};

/// An open filter, screen or hub. 0 is never one, and a closed one never comes back.
pub type Handle = u64;

#[derive(Default)]
struct Slot {
    closings: u32,
    sieve: Option<Box<Sieve>>,
}

/// Page `n` has the slots from 2 to the `n`, up to twice that.
static PAGES: [OnceLock<Box<[Mutex<Slot>]>>; 32] = [const { OnceLock::new() }; 32];

/// How many slots have ever been used, and those of them that are free.
static FREE: Mutex<(u32, Vec<u32>)> = Mutex::new((0, Vec::new()));

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn open(sieve: Sieve) -> Handle {
    let (used, free) = &mut *lock(&FREE);
    let number = free.pop().unwrap_or_else(|| {
        *used += 1;
        *used
    });
    let page = number.ilog2();
    let slots = PAGES[page as usize]
        .get_or_init(|| (0..1 << page).map(|_: u32| Mutex::default()).collect());
    let mut slot = lock(&slots[(number - (1 << page)) as usize]);
    slot.sieve = Some(Box::new(sieve));
    (u64::from(slot.closings) << 32) | u64::from(number)
}

#[inline]
fn find(handle: Handle) -> Option<MutexGuard<'static, Slot>> {
    let page = (handle as u32).checked_ilog2()?;
    let slot = lock(&PAGES[page as usize].get()?[(handle as u32 - (1 << page)) as usize]);
    (u64::from(slot.closings) == handle >> 32 && slot.sieve.is_some()).then_some(slot)
}

fn vacate(mut slot: MutexGuard<'_, Slot>, handle: Handle) {
    slot.sieve = None;
    // A slot whose count is used up is retired.
    if let Some(closings) = slot.closings.checked_add(1) {
        slot.closings = closings;
        drop(slot);
        lock(&FREE).1.push(handle as u32);
    }
}

pub(crate) fn close(handle: Handle) -> Status {
    status(|| find(handle).map(|slot| vacate(slot, handle)).ok_or(Refusal(TTYSIEVE_BAD_HANDLE)))
}

/// Runs `call` on an open handle. A panic stops here, and closes the handle.
#[inline]
pub(crate) fn with(handle: Handle, call: impl FnOnce(&mut Sieve) -> Result<(), Refusal>) -> Status {
    let Some(mut slot) = find(handle) else { return TTYSIEVE_BAD_HANDLE };
    let Some(sieve) = &mut slot.sieve else { return TTYSIEVE_BAD_HANDLE };
    catch_unwind(AssertUnwindSafe(|| status(|| call(sieve)))).unwrap_or_else(|_| {
        vacate(slot, handle);
        TTYSIEVE_INTERNAL_ERROR
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_closes_the_handle() {
        let handle = open(Sieve::open("peek").unwrap());
        assert_eq!(with(handle, |_| panic!("planted")), TTYSIEVE_INTERNAL_ERROR);
        assert_eq!(close(handle), TTYSIEVE_BAD_HANDLE);
    }
}
