//! What a program says that it is doing, with OSC 7501.

use alloc::string::String;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use ttysieve_core::named;

named! {
    /// The state in a [`Status`].
    #[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
    #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
    Activity {
        /// It is ready for an instruction.
        Idle = "idle",
        /// It is busy.
        Working = "working",
        /// It cannot go on without a person.
        Blocked = "blocked",
        /// It has finished its task.
        Done = "done",
        /// Its task has failed.
        Error = "error",
    }
}

/// One report of the program status protocol. No text in it holds a control character.
///
/// ```
/// use ttysieve_screen::{Activity, Status};
///
/// let status = Status::parse("state=blocked:kind=permission:msg=UnVuIGl0Pw==").unwrap();
/// assert_eq!((status.state, status.message.as_deref()), (Activity::Blocked, Some("Run it?")));
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub struct Status {
    /// What the program is doing.
    pub state: Activity,
    /// What a blocked program needs: `permission`, `question` or `auth`.
    pub kind: Option<String>,
    /// The program's name for itself.
    pub app: Option<String>,
    /// The task that this is about, or `None` for the program as a whole.
    pub id: Option<String>,
    /// A short label.
    pub title: Option<String>,
    /// A line for a person to read.
    pub message: Option<String>,
    /// How much of the work is done, from 0 to 100.
    pub percent: Option<u8>,
}

impl Status {
    /// Reads what stands between `OSC 7501 ;` and the terminator. It is `None` for a query, for
    /// `state=clear` and for an unknown state. A field that is malformed is left out.
    pub fn parse(body: &str) -> Option<Self> {
        let field = |key: &str| {
            let mut pairs = body.rsplit(':').filter_map(|pair| pair.split_once('='));
            pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
        };
        let is_plain = |text: &String| !text.is_empty() && !text.contains(char::is_control);
        let word = |key: &str| field(key).map(String::from).filter(is_plain);
        let text = |key: &str| {
            let bytes = STANDARD_NO_PAD.decode(field(key)?.trim_end_matches('=')).ok()?;
            String::from_utf8(bytes).ok().filter(is_plain)
        };
        let state = field("state")?.parse().ok()?;
        Some(Self {
            state,
            kind: word("kind").filter(|_| state == Activity::Blocked),
            app: word("app"),
            id: word("id"),
            title: text("title"),
            message: text("msg"),
            percent: field("progress").and_then(|text| text.parse().ok()).filter(|&n| n <= 100),
        })
    }
}

impl crate::State {
    /// The report that stands for the whole program. That is one that is blocked, since a task
    /// that needs a person is never to be missed. Failing that, it is the program's own, then that
    /// of a task at work, and then the latest.
    pub fn status(&self) -> Option<Status> {
        self.statuses().filter_map(Status::parse).max_by_key(|status| {
            let Status { state, id, .. } = status;
            (*state == Activity::Blocked, id.is_none(), *state == Activity::Working)
        })
    }
}
