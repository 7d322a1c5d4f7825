//! Turns a key and a value, both text, into a call on a filter's builder.

use std::mem::{replace, take};
use std::str::FromStr;
use std::time::Duration;

use ttysieve_peek::{Dialect, Peek};
use ttysieve_relay::{Hub, Size, Sizing};
use ttysieve_reply_filter::{Class, CursorReport, QueryScanner, ReplyFilter};
use ttysieve_softwrap::Unwrapper;

use crate::{DEFAULT_COLS, Error, Inner};

type Outcome = Result<(), Error>;

/// Passes the value, once it has parsed, to a builder of a filter that is not yet in use.
macro_rules! build {
    ($filter:ident . $builder:ident ($value:expr), $is_started:expr) => {
        build!($filter.$builder($value), $is_started, take($filter))
    };
    ($filter:ident . $builder:ident ($value:expr), $is_started:expr, $taken:expr) => {{
        let value = $value;
        if $is_started {
            return Err(Error::TooLate);
        }
        *$filter = $taken.$builder(value);
    }};
}

pub(crate) fn apply(inner: &mut Inner, key: &str, value: &str, is_started: bool) -> Outcome {
    match inner {
        Inner::Peek(filter) => peek(filter, key, value, is_started),
        Inner::Replies(filter, _) => replies(filter, key, value, is_started),
        Inner::Queries(filter) => queries(filter, key, value, is_started),
        Inner::Unwrap(filter) => unwrap(filter, key, value, is_started),
        Inner::Hub(inner) => hub(inner, key, value, is_started),
    }
}

fn peek(filter: &mut Peek, key: &str, value: &str, is_started: bool) -> Outcome {
    match key {
        "verbosity" => filter.set_verbosity(parse(value)?),
        "raw" => filter.set_raw(parse(value)?),
        "dialect" => build!(filter.with_dialect(parse::<Dialect>(value)?), is_started),
        "json" => build!(filter.with_json(parse(value)?), is_started),
        "color" => build!(filter.with_color(parse(value)?), is_started),
        "in_place" => build!(filter.with_in_place(parse(value)?), is_started),
        "line_cap" => build!(filter.with_line_cap(parse(value)?), is_started),
        "key_timeout_ms" => build!(filter.with_key_timeout(millis(value)?), is_started),
        "line_timeout_ms" => build!(filter.with_line_timeout(millis(value)?), is_started),
        _ => return Err(Error::UnknownName),
    }
    Ok(())
}

fn replies(filter: &mut ReplyFilter, key: &str, value: &str, is_started: bool) -> Outcome {
    match key {
        "forward_replies" => filter.set_output(Class::Reply, parse(value)?),
        "recognise" | "ignore" => filter.set_kind(parse(value)?, key == "recognise"),
        "eight_bit" => filter.set_eight_bit(parse(value)?),
        "cursor_report" => build!(filter.with_cursor_report(cursor_report(value)?), is_started),
        "slow_link" => build!(filter.with_slow_link(parse(value)?), is_started),
        "replies_in_paste" => build!(filter.with_replies_in_paste(parse(value)?), is_started),
        "short_deadline_ms" => build!(filter.with_short_deadline(millis(value)?), is_started),
        "long_deadline_ms" => build!(filter.with_long_deadline(millis(value)?), is_started),
        "query_timeout_ms" => build!(filter.with_query_timeout(millis(value)?), is_started),
        _ => return Err(Error::UnknownName),
    }
    Ok(())
}

fn queries(filter: &mut QueryScanner, key: &str, value: &str, is_started: bool) -> Outcome {
    match key {
        "deadline_ms" => build!(filter.with_deadline(millis(value)?), is_started),
        _ => return Err(Error::UnknownName),
    }
    Ok(())
}

fn unwrap(filter: &mut Unwrapper, key: &str, value: &str, is_started: bool) -> Outcome {
    let taken = |filter| replace(filter, Unwrapper::new(DEFAULT_COLS));
    match key {
        "cols" => filter.set_cols(cells(value)?),
        "width_rule" => build!(filter.with_width_rule(parse(value)?), is_started, taken(filter)),
        "guessing" => build!(filter.with_guessing(parse(value)?), is_started, taken(filter)),
        "line_cap" => build!(filter.with_line_cap(parse(value)?), is_started, taken(filter)),
        "strict_line_feed" => {
            build!(filter.with_strict_line_feed(parse(value)?), is_started, taken(filter));
        }
        _ => return Err(Error::UnknownName),
    }
    Ok(())
}

fn hub(hub: &mut Hub, key: &str, value: &str, is_started: bool) -> Outcome {
    match key {
        "cursor" => pair(value, ',').map(|(row, col)| hub.answers_mut().set_cursor(row, col))?,
        "cell_pixels" => pair(value, 'x').map(|(x, y)| hub.answers_mut().set_cell_pixels(x, y))?,
        "sizing" => build!(hub.with_sizing(sizing(value)?), is_started),
        "history_len" => build!(hub.with_history_len(parse(value)?), is_started),
        "backlog_len" => build!(hub.with_backlog_len(parse(value)?), is_started),
        "answer_timeout_ms" => build!(hub.with_answer_timeout(millis(value)?), is_started),
        "input_hold_ms" => build!(hub.with_input_hold(millis(value)?), is_started),
        _ => {
            let kind = key.strip_prefix("answer_").and_then(|kind| kind.parse().ok());
            hub.answers_mut().set_reply(kind.ok_or(Error::UnknownName)?, Some(value.as_bytes()));
        }
    }
    Ok(())
}

fn parse<T: FromStr>(value: &str) -> Result<T, Error> {
    value.parse().map_err(|_| Error::BadValue)
}

fn millis(value: &str) -> Result<Duration, Error> {
    parse::<u32>(value).map(|millis| Duration::from_millis(millis.into()))
}

fn cells(value: &str) -> Result<u16, Error> {
    parse(value).map(std::num::NonZeroU16::get)
}

fn pair(value: &str, between: char) -> Result<(u16, u16), Error> {
    let (first, second) = value.split_once(between).ok_or(Error::BadValue)?;
    Ok((cells(first)?, cells(second)?))
}

fn cursor_report(value: &str) -> Result<CursorReport, Error> {
    match value {
        "key_unless_asked" => Ok(CursorReport::KeyUnlessAsked),
        "key" => Ok(CursorReport::Key),
        "reply" => Ok(CursorReport::Reply),
        _ => Err(Error::BadValue),
    }
}

fn sizing(value: &str) -> Result<Sizing, Error> {
    match value {
        "smallest" => Ok(Sizing::Smallest),
        "largest" => Ok(Sizing::Largest),
        "latest" => Ok(Sizing::Latest),
        size => pair(size, 'x').map(|(cols, rows)| Sizing::Fixed(Size::new(cols, rows))),
    }
}
