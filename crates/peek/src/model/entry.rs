//! The things that an event says, as places in its line.

use core::num::NonZeroU32;

use crate::ItemKind;
use crate::json::{Type, Value};

/// Where an item's text is. Nothing is unescaped until somebody reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TextSpan {
    #[default]
    Empty,
    /// A string, or an array of content blocks, at this offset in the line.
    Json(u32),
    /// Why something failed, at this offset in the line. It is not a string.
    Reason(u32),
    /// This range of the event's phrases.
    Phrase(u32, u32),
    /// The same, with any number of lines.
    Lines(u32, u32),
}

impl TextSpan {
    /// Why something failed. What has no known shape is shown as JSON.
    #[inline]
    pub(crate) fn reason(value: Value<'_>) -> Self {
        match (value.is_telling(), value.is_string()) {
            (false, _) => Self::Empty,
            (true, true) => Self::Json(value.offset() as u32),
            (true, false) => Self::Reason(value.offset() as u32),
        }
    }
}

impl From<Value<'_>> for TextSpan {
    #[inline]
    fn from(value: Value<'_>) -> Self {
        if value.has_text() || value.has_type(Type::Array) {
            Self::Json(value.offset() as u32)
        } else {
            Self::Empty
        }
    }
}

/// Where some JSON that is given out whole, such as a tool call's input, is in the line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub(crate) at: u32,
    /// If not empty, the input is an object that has the value under this key.
    pub(crate) key: &'static str,
}

impl Input {
    #[inline]
    pub(crate) fn of(key: &'static str, value: Value<'_>) -> Option<Self> {
        value.is_set().then(|| Self { at: value.offset() as u32, key })
    }
}

/// One thing that an event says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) kind: ItemKind,
    /// An earlier event may have said it, and then it is not shown again.
    pub(crate) may_repeat: bool,
    pub(crate) id: TextSpan,
    pub(crate) name: TextSpan,
    pub(crate) text: TextSpan,
    pub(crate) note: TextSpan,
    pub(crate) input: Option<Input>,
    /// The offset of a value that may describe an edit.
    pub(crate) change: Option<NonZeroU32>,
}

impl Entry {
    #[inline]
    pub(crate) fn new(kind: ItemKind, text: impl Into<TextSpan>) -> Self {
        let (id, name, note, input, change) = Default::default();
        Self { kind, may_repeat: false, id, name, text: text.into(), note, input, change }
    }

    /// The failure of a tool, for a reason of any shape.
    #[inline]
    pub(crate) fn failure(why: Value<'_>) -> Self {
        Self::new(ItemKind::ToolFailure, TextSpan::reason(why))
    }

    /// A block of this type, which peek does not know.
    pub(crate) fn unknown(kind: Value<'_>) -> Self {
        Self::new(ItemKind::Unknown, TextSpan::Empty).name(kind)
    }

    #[inline]
    pub(crate) fn id(self, id: Value<'_>) -> Self {
        Self { id: id.into(), ..self }
    }

    #[inline]
    pub(crate) fn name(self, name: impl Into<TextSpan>) -> Self {
        Self { name: name.into(), ..self }
    }

    #[inline]
    pub(crate) fn note(self, note: impl Into<TextSpan>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Sets the input to `value`, or with a `key` to an object that has only that.
    #[inline]
    pub(crate) fn input(self, key: &'static str, value: Value<'_>) -> Self {
        Self { input: Input::of(key, value), ..self }
    }

    #[inline]
    pub(crate) fn change(self, value: Value<'_>) -> Self {
        let at = NonZeroU32::new(value.offset() as u32).filter(|_| value.is_set());
        Self { change: at.or(self.change), ..self }
    }

    #[inline]
    pub(crate) fn repeats(self) -> Self {
        self.repeats_if(true)
    }

    #[inline]
    pub(crate) fn repeats_if(self, may_repeat: bool) -> Self {
        Self { may_repeat, ..self }
    }
}
