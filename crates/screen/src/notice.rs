//! What a host may want to know of a program's output.

/// Why `feed_until` stopped. Ordinary drawing never stops it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Notice {
    /// The bell rang.
    Bell,
    /// The program asked for a desktop notification, with OSC 9, 99 or 777.
    Notification,
    /// The title changed.
    Title,
    /// The folder changed.
    Folder,
    /// The progress changed.
    Progress,
    /// A status record came, changed or went.
    Status,
    /// A shell marked the end of a command, and perhaps gave its exit status.
    CommandEnd(Option<i32>),
    /// A private mode was set or reset that may make a terminal send reports: 1004, or any over
    /// 2026.
    Mode,
    /// A sequence came that may ask something, or that draws nothing here: a query, ENQ, a colour,
    /// the clipboard, an image or an unknown one.
    Other,
}
