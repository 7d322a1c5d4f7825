//! The words in which every dialect is written.

pub(super) use super::args::Args;
pub(super) use super::line::Line;
pub(super) use super::recognise::{Claim, Types, UNTYPED};
pub(super) use super::{Description, embedded, gist};
pub(super) use crate::ItemKind::{self, *};
pub(super) use crate::Signal::{self, Bookkeeping, Heartbeat, Progress};
pub(super) use crate::fingerprint::id_of;
pub(super) use crate::json::{Type, Value};
pub(super) use crate::model::Word::{self, *};
pub(super) use crate::model::{
    Decoded, Edge, Entry, IfLast, Miss, Scope, TextSpan, Tokens, Totals, Verdict, need,
};
pub(super) use crate::turn::Turn;

/// A table of events, whose value is a [`Verdict`]. It reads like a `match` on some bytes:
///
/// ```text
/// events! { subtype.raw(), "system/";
///     "notification" => out.text(Notice, line.string("text")?),
///     "hook_started" "task_summary" => Bookkeeping,
///     _ => Err(Miss::unknown_subtype("subtype", subtype)),
/// }
/// ```
///
/// A row has one or more names, perhaps an `if`, and what decodes the event and gives its signal.
/// The event's name is the one that matched, after the prefix if there is one. The last row gives
/// a whole verdict.
macro_rules! events {
    ($name:expr; $($rows:tt)*) => { events! { $name, ""; $($rows)* } };
    (
        $name:expr, $prefix:literal;
        $($($known:literal)+ $(if $guard:expr)? => $signal:expr,)*
        _ => $other:expr,
    ) => {{
        let name: &[u8] = $name;
        $(
            if let Some(event) = match name {
                $(_ if name == $known.as_bytes() => Some(concat!($prefix, $known)),)+
                _ => None,
            }$(.filter(|_| $guard))? {
                Ok((event, $signal))
            } else
        )* { $other }
    }};
}
pub(super) use events;
