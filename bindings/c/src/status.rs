//! What a call returns.

use std::ffi::c_char;

use ttysieve_bindings::Error;

/// What a call returns: `TTYSIEVE_OK`, or why it was refused. Later releases may add reasons.
pub type Status = i32;

/// The call worked.
pub const TTYSIEVE_OK: Status = 0;
/// A pointer that must not be null was.
pub const TTYSIEVE_NULL_POINTER: Status = 1;
/// The handle is 0, closed or made up.
pub const TTYSIEVE_BAD_HANDLE: Status = 2;
/// The call is for another kind of handle.
pub const TTYSIEVE_WRONG_HANDLE: Status = 3;
/// No filter, setting, value to get or kind has that name or number.
pub const TTYSIEVE_UNKNOWN_NAME: Status = 4;
/// The value does not fit the setting or the call.
pub const TTYSIEVE_BAD_VALUE: Status = 5;
/// The setting cannot change once the stream has started.
pub const TTYSIEVE_TOO_LATE: Status = 6;
/// The time is before one that this handle was given earlier.
pub const TTYSIEVE_TIME_WENT_BACK: Status = 7;
/// The viewer has left, or never joined.
pub const TTYSIEVE_UNKNOWN_VIEWER: Status = 8;
/// The program has not read its earlier input. Offer these bytes again once it has.
pub const TTYSIEVE_INPUT_FULL: Status = 9;
/// The library has a bug. The handle is closed.
pub const TTYSIEVE_INTERNAL_ERROR: Status = 10;
/// The hub has a "history_len", so it replays bytes and keeps no screen.
pub const TTYSIEVE_NO_SCREEN: Status = 11;

const SHARED: [(Error, Status); 8] = [
    (Error::WrongHandle, TTYSIEVE_WRONG_HANDLE),
    (Error::UnknownName, TTYSIEVE_UNKNOWN_NAME),
    (Error::BadValue, TTYSIEVE_BAD_VALUE),
    (Error::TooLate, TTYSIEVE_TOO_LATE),
    (Error::TimeWentBack, TTYSIEVE_TIME_WENT_BACK),
    (Error::UnknownViewer, TTYSIEVE_UNKNOWN_VIEWER),
    (Error::InputFull, TTYSIEVE_INPUT_FULL),
    (Error::NoScreen, TTYSIEVE_NO_SCREEN),
];

/// A status that is not `TTYSIEVE_OK`.
pub(crate) struct Refusal(pub(crate) Status);

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let error = error.into();
        let found = SHARED.iter().find(|(shared, _)| *shared == error);
        Self(found.map_or(TTYSIEVE_INTERNAL_ERROR, |&(_, status)| status))
    }
}

pub(crate) fn status(call: impl FnOnce() -> Result<(), Refusal>) -> Status {
    call().map_or_else(|Refusal(status)| status, |()| TTYSIEVE_OK)
}

/// The version of the library that is loaded, such as "0.2.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A status in words. The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn ttysieve_status_text(status: Status) -> *const c_char {
    match (status, SHARED.iter().find(|(_, shared)| *shared == status)) {
        (_, Some((error, _))) => error.text(),
        (TTYSIEVE_OK, _) => c"the call worked",
        (TTYSIEVE_NULL_POINTER, _) => c"a pointer is null",
        (TTYSIEVE_BAD_HANDLE, _) => c"the handle is not open",
        (TTYSIEVE_INTERNAL_ERROR, _) => c"the library has a bug, and closed the handle",
        _ => c"no call returns that status",
    }
    .as_ptr()
}
