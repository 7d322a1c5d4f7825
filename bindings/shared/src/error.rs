//! The ways to misuse a binding.

use std::fmt;

/// Why a call was refused. No stream was changed by it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Error {
    /// No filter, setting, value to get or kind has that name or number.
    UnknownName,
    /// The value does not fit the setting or the call.
    BadValue,
    /// The setting cannot change once the stream has started.
    TooLate,
    /// The time is before one that was given earlier.
    TimeWentBack,
    /// The call is for another kind of handle.
    WrongHandle,
    /// The viewer has left, or never joined.
    UnknownViewer,
    /// The program has not read its earlier input.
    InputFull,
    /// The hub replays bytes, and so keeps no screen.
    NoScreen,
}

impl Error {
    /// Its message, which C can read too.
    pub const fn text(self) -> &'static std::ffi::CStr {
        match self {
            Self::UnknownName => c"there is nothing of that name",
            Self::BadValue => c"the value does not fit",
            Self::TooLate => c"the setting cannot change once the stream has started",
            Self::TimeWentBack => c"the time is before one that was given earlier",
            Self::WrongHandle => c"the call is for another kind of handle",
            Self::UnknownViewer => c"the viewer has left, or never joined",
            Self::InputFull => c"the program has not read its earlier input",
            Self::NoScreen => c"a hub with a history_len keeps no screen",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text().to_string_lossy())
    }
}

impl std::error::Error for Error {}

impl From<ttysieve_relay::Error> for Error {
    fn from(error: ttysieve_relay::Error) -> Self {
        match error {
            ttysieve_relay::Error::InputFull => Self::InputFull,
            ttysieve_relay::Error::NeverSent { .. } => Self::BadValue,
            _ => Self::UnknownViewer,
        }
    }
}
