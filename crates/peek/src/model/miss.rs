//! Why a JSON line is no event.

use super::TextSpan;
use crate::json::{Type, Value};
use crate::{Cause, Signal};

/// The cause, with the path of the key at fault and what stood there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub(crate) cause: Cause,
    pub(crate) key: &'static str,
    pub(crate) found: TextSpan,
}

impl Miss {
    pub(crate) const FOREIGN: Self = Self::new(Cause::Foreign);

    pub(crate) const fn new(cause: Cause) -> Self {
        Self { cause, key: "", found: TextSpan::Empty }
    }

    pub(crate) fn unknown_type(kind: Value<'_>) -> Self {
        Self::unknown(Cause::UnknownType, "type", kind)
    }

    pub(crate) fn unknown_subtype(key: &'static str, subtype: Value<'_>) -> Self {
        Self::unknown(Cause::UnknownSubtype, key, subtype)
    }

    #[cold]
    fn unknown(cause: Cause, key: &'static str, found: Value<'_>) -> Self {
        match need(found, key, Type::String) {
            Ok(_) => Self { cause, key, found: found.into() },
            Err(miss) => miss,
        }
    }
}

/// `value`, if it has the type that the event needs at the path `key`.
#[inline]
pub(crate) fn need<'a>(value: Value<'a>, key: &'static str, of: Type) -> Result<Value<'a>, Miss> {
    if value.has_type(of) {
        return Ok(value);
    }
    Err(Miss { cause: lack(value), key, found: TextSpan::Empty })
}

#[cold]
#[inline(never)]
fn lack(value: Value<'_>) -> Cause {
    if value.exists() { Cause::WrongType } else { Cause::MissingKey }
}

/// A decoded event's stable name and signal, or why there is none.
pub(crate) type Verdict = Result<(&'static str, Signal), Miss>;
