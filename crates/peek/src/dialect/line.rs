//! A JSON line as a dialect reads it.

use crate::fingerprint::id_of;
use crate::json::{Document, Root, Type, Value};
use crate::model::{Decoded, Miss, need};
use crate::turn::{Tracker, Turn};

/// What a dialect may know of the stream.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) tracker: &'a Tracker,
    pub(crate) is_summing: bool,
}

/// A JSON line, with the keys that every line is asked for.
pub(crate) struct Line<'a> {
    document: &'a Document<'a>,
    root: Root<'a>,
    /// Its `type`, as a value and as written.
    kind: Value<'a>,
    pub(super) name: &'a [u8],
    pub(super) session_id: Value<'a>,
    context: Context<'a>,
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub(super) fn new(document: &'a Document<'a>, root: Root<'a>, context: Context<'a>) -> Self {
        let kind = root.get("type");
        Self { document, root, kind, name: kind.raw(), session_id: root.get("session_id"), context }
    }

    #[inline(always)]
    pub(super) fn get(&self, key: &str) -> Value<'a> {
        self.root.get(key)
    }

    #[inline(always)]
    pub(super) fn pick<const N: usize>(&self, keys: [&str; N]) -> [Value<'a>; N] {
        // `map` would not be inlined.
        let mut found = [self.kind; N];
        for n in 0..N {
            found[n] = self.get(keys[n]);
        }
        found
    }

    /// The value of a key that the event needs to have this type.
    #[inline(always)]
    pub(super) fn need(&self, key: &'static str, of: Type) -> Result<Value<'a>, Miss> {
        need(self.get(key), key, of)
    }

    #[inline(always)]
    pub(super) fn string(&self, key: &'static str) -> Result<Value<'a>, Miss> {
        self.need(key, Type::String)
    }

    /// The line's whole object.
    pub(super) fn value(&self) -> Value<'a> {
        self.root.value()
    }

    pub(super) fn has_type(&self) -> bool {
        self.kind.is_string()
    }

    /// The miss for a line whose `type` the dialect does not know.
    pub(super) fn unknown_type(&self) -> Miss {
        Miss::unknown_type(self.kind)
    }

    /// Where the events before it left the stream.
    pub(super) fn turn(&self) -> Turn {
        self.context.tracker.turn
    }

    /// Whether some session is at work. A stream that has only set sessions up has none.
    pub(super) fn is_any_turn_open(&self) -> bool {
        self.context.tracker.sessions.is_any_open()
    }

    /// Whether a summary is kept, and so needs figures that only a killed run would miss.
    #[inline]
    pub(super) fn is_summing(&self) -> bool {
        self.context.is_summing
    }

    /// Gives the event to the session with this id, which may be a sub-agent's, and says where
    /// that session's turn stands. It is `None` for a session that is new.
    pub(super) fn enter(&self, session: Value<'_>, out: &mut Decoded) -> Option<Turn> {
        let known = self.context.tracker.sessions.get(id_of(session));
        match known.is_some_and(|known| known.is_sub_agent) {
            true => (out.parent, out.is_in_sub_session) = (session.into(), true),
            false => out.session = session.into(),
        }
        known.map(|known| known.turn)
    }

    /// The value that a span points at.
    pub(super) fn value_at(&self, at: u32) -> Value<'a> {
        self.document.value(at as usize)
    }

    /// Whether it has each of `keys`. Put the rarest first, since that is looked up fastest.
    #[inline(always)]
    pub(super) fn has_all<const N: usize>(&self, keys: &[&str; N]) -> bool {
        self.get(keys[0]).exists() && keys[1..].iter().all(|key| self.get(key).exists())
    }

    /// Whether it has one of `keys`.
    #[inline(always)]
    pub(super) fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).exists())
    }

    /// Whether an end event says that it is an error, in any of the usual ways.
    pub(super) fn says_error(&self) -> bool {
        let [snake, camel, error] = self.pick(["is_error", "isError", "error"]);
        snake.is_true() || camel.is_true() || error.is_telling()
    }

    /// How many keys it has.
    pub(super) fn key_count(&self) -> usize {
        self.value().members().count()
    }

    /// The `message` of an error that has `own_keys` keys when the CLI prints it. With more,
    /// after a success, it is the log of whatever ran next.
    pub(super) fn error_message(&self, own_keys: usize) -> Result<Value<'a>, Miss> {
        if self.turn() == Turn::Succeeded && self.key_count() > own_keys {
            return Err(Miss::FOREIGN);
        }
        self.string("message")
    }

    /// Whether it only names itself, so that hiding it loses nothing.
    #[cold]
    pub(super) fn is_bare(&self) -> bool {
        let mut members = self.value().members();
        members.all(|(key, _)| matches!(key, b"type" | b"subtype" | b"session_id" | b"uuid"))
    }
}
