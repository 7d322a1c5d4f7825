//! Every setting: its name, and the call on a filter's builder that it stands for.

use std::mem::{replace, take};

use ttysieve_peek::{Dialect, Peek};
use ttysieve_relay::{Hub, Keys};
use ttysieve_reply_filter::{Class, Kind, QueryScanner, ReplyFilter};
use ttysieve_screen::Emulator;
use ttysieve_softwrap::Unwrapper;

use crate::value::Value;
use crate::{Error, Inner, new_screen, new_unwrapper};

/// Why a setting was refused, and what would fit.
pub(crate) type Refusal = (Error, String);

struct Setting<T> {
    name: &'static str,
    /// Whether it may change mid-stream.
    is_live: bool,
    apply: fn(&mut T, &str) -> Result<(), String>,
}

/// A setting that may change mid-stream.
macro_rules! live {
    ($name:literal, |$it:ident, $value:pat_param| $call:expr) => {
        Setting {
            name: $name,
            is_live: true,
            apply: |$it, text| {
                let $value = Value::read(text)?;
                $call;
                Ok(())
            },
        }
    };
}

/// A setting for a builder, which takes the filter by value: `$blank` stands in meanwhile.
macro_rules! early {
    ($name:literal, $builder:ident $(as $type:ty)?) => {
        Setting {
            is_live: false,
            ..live!($name, |it, value| {
                $(let value: $type = value;)?
                *it = take(it).$builder(value);
            })
        }
    };
    ($name:literal, $builder:ident, $blank:ident) => {
        Setting {
            is_live: false,
            ..live!($name, |it, value| *it = replace(it, $blank()).$builder(value))
        }
    };
}

const PEEK: &[Setting<Peek>] = &[
    live!("verbosity", |peek, level| peek.set_verbosity(level)),
    live!("raw", |peek, is_raw| peek.set_raw(is_raw)),
    early!("dialect", with_dialect as Dialect),
    early!("json", with_json),
    early!("color", with_color),
    early!("in_place", with_in_place),
    early!("line_cap", with_line_cap),
    early!("key_timeout_ms", with_key_timeout),
    early!("line_timeout_ms", with_line_timeout),
];

const REPLIES: &[Setting<ReplyFilter>] = &[
    live!("forward_replies", |filter, is_on| filter.set_output(Class::Reply, is_on)),
    live!("ignore", |filter, kind| filter.set_kind(kind, false)),
    live!("recognise", |filter, kind| filter.set_kind(kind, true)),
    live!("eight_bit", |filter, is_on| filter.set_eight_bit(is_on)),
    early!("cursor_report", with_cursor_report),
    early!("slow_link", with_slow_link),
    early!("replies_in_paste", with_replies_in_paste),
    early!("short_deadline_ms", with_short_deadline),
    early!("long_deadline_ms", with_long_deadline),
    early!("query_timeout_ms", with_query_timeout),
];

const QUERIES: &[Setting<QueryScanner>] = &[early!("deadline_ms", with_deadline)];

const UNWRAP: &[Setting<Unwrapper>] = &[
    live!("cols", |lines, cols| lines.set_cols(cols)),
    early!("width_rule", with_width_rule, new_unwrapper),
    early!("guessing", with_guessing, new_unwrapper),
    early!("line_cap", with_line_cap, new_unwrapper),
    early!("strict_line_feed", with_strict_line_feed, new_unwrapper),
];

const KEYS: &[Setting<Keys>] = &[
    early!("chord", with_chord),
    early!("short_deadline_ms", with_short_deadline),
    early!("long_deadline_ms", with_long_deadline),
];

const SCREEN: &[Setting<Emulator>] = &[
    live!("size", |screen, size| screen.resize(size)),
    early!("scrollback", with_history, new_screen),
    early!("width_rule", with_width_rule, new_screen),
    early!("cleared_screens", with_cleared_screens, new_screen),
    early!("log_detection", with_log_detection, new_screen),
];

const HUB: &[Setting<Hub>] = &[
    live!("cursor", |hub, (row, col)| hub.answers_mut().set_cursor(row, col)),
    live!("cell_pixels", |hub, (x, y)| hub.answers_mut().set_cell_pixels(x, y)),
    live!("foreground", |hub, color| hub.answers_mut().set_foreground(color)),
    live!("background", |hub, color| hub.answers_mut().set_background(color)),
    live!("cursor_color", |hub, color| hub.answers_mut().set_cursor_color(color)),
    early!("sizing", with_sizing),
    early!("fitted_viewers", with_fitted_viewers),
    early!("scrollback", with_scrollback),
    early!("history_len", with_history_len),
    early!("backlog_len", with_backlog_len),
    early!("answer_timeout_ms", with_answer_timeout),
    early!("input_hold_ms", with_input_hold),
    early!("stall_timeout_ms", with_stall_timeout),
    early!("program_status", with_program_status),
    early!("chord", with_chord),
    early!("short_deadline_ms", with_short_deadline),
    early!("long_deadline_ms", with_long_deadline),
];

pub(crate) fn apply(
    inner: &mut Inner,
    key: &str,
    value: &str,
    is_started: bool,
) -> Result<(), Refusal> {
    let change = Change { key, value, is_started };
    match inner {
        Inner::Peek(filter) => change.apply(PEEK, filter),
        Inner::Replies(filter) => change.apply(REPLIES, filter),
        Inner::Queries(filter) => change.apply(QUERIES, filter),
        Inner::Unwrap(filter) => change.apply(UNWRAP, filter),
        Inner::Keys(filter) => change.apply(KEYS, filter),
        Inner::Screen(screen) => change.apply(SCREEN, screen),
        Inner::Hub(hub) => match key.split_once('_') {
            Some(("answer", kind)) if kind != "timeout_ms" => {
                let kind = Kind::read(kind).map_err(|advice| (Error::UnknownName, advice))?;
                hub.answers_mut().set_reply(kind, Some(value.as_bytes()));
                Ok(())
            }
            Some(("palette", index)) => {
                let unknown = |_| (Error::UnknownName, "the palette is from 0 to 255".into());
                let index = index.parse().map_err(unknown)?;
                let color = Value::read(value).map_err(|advice| (Error::BadValue, advice))?;
                hub.answers_mut().set_palette_color(index, color);
                Ok(())
            }
            _ => change.apply(HUB, hub),
        },
    }
}

struct Change<'a> {
    key: &'a str,
    value: &'a str,
    is_started: bool,
}

impl Change<'_> {
    fn apply<T>(self, table: &[Setting<T>], it: &mut T) -> Result<(), Refusal> {
        let Some(setting) = table.iter().find(|setting| setting.name == self.key) else {
            let names = Vec::from_iter(table.iter().map(|setting| setting.name)).join(", ");
            return Err((Error::UnknownName, format!("the settings are {names}")));
        };
        if self.is_started && !setting.is_live {
            return Err((Error::TooLate, "set it before the first chunk".into()));
        }
        (setting.apply)(it, self.value).map_err(|advice| (Error::BadValue, advice))
    }
}
