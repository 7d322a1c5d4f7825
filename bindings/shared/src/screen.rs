//! Feeds, reads and searches a screen. All that only reads also works on a hub's.

use std::mem::replace;
use std::ops::Range;

use serde_json::{Value, json};
use ttysieve_screen::{Color, Emulator, Found, Search, Size, State, Underline, Zone};

use crate::{Error, Inner, Row, Sieve, new_screen};

/// A search flag: the pattern is in the syntax of Rust's regex crate.
pub const REGEX: u32 = 1;
/// A search flag: white space at row breaks is ignored, for programs that wrap their own words.
pub const LOOSE: u32 = 2;

impl Sieve {
    fn screen(&self) -> Result<&Emulator, Error> {
        match &self.inner {
            Inner::Screen(screen) => Ok(screen),
            Inner::Hub(hub) => hub.screen().ok_or(Error::NoScreen),
            _ => Err(Error::WrongHandle),
        }
    }

    /// A hub knows these even if it keeps no screen.
    fn modes(&self) -> Result<&State, Error> {
        match &self.inner {
            Inner::Hub(hub) => Ok(hub.modes()),
            _ => Ok(self.screen()?.modes()),
        }
    }

    fn own_screen(&mut self) -> Result<&mut Emulator, Error> {
        match &mut self.inner {
            Inner::Screen(screen) => Ok(screen),
            _ => Err(Error::WrongHandle),
        }
    }

    /// Paints a chunk of a program's output.
    #[inline]
    pub fn paint(&mut self, chunk: &[u8]) -> Result<(), Error> {
        self.own_screen()?.feed(chunk);
        self.latest.get_or_insert_default();
        Ok(())
    }

    /// Changes a screen's size, and wraps its lines anew.
    pub fn resize_screen(&mut self, cols: u16, rows: u16) -> Result<(), Error> {
        let screen = self.own_screen()?;
        screen.resize(Size::new(cols, rows).map_err(|_| Error::BadValue)?);
        Ok(())
    }

    /// One of the screen's numbers, where 1 and 0 stand for yes and no.
    pub fn number(&self, key: &str) -> Result<i64, Error> {
        let (screen, modes) = (self.screen(), self.modes()?);
        Ok(match key {
            "cols" => screen?.size().cols().into(),
            "rows" => screen?.size().rows().into(),
            "scrollback" => screen?.history_len() as i64,
            "cursor_col" => screen?.cursor().x.into(),
            "cursor_row" => screen?.cursor().y.into(),
            "cursor_visible" => screen?.cursor().visible.into(),
            "alternate" => modes.is_alternate_screen().into(),
            "keyboard_flags" => modes.keyboard_flags().into(),
            _ => (modes.private_mode(argument(key, "mode_")?) == Some(true)).into(),
        })
    }

    pub(crate) fn read_screen(&self, key: &str, out: &mut Vec<u8>) -> Result<(), Error> {
        match (key, self.screen()) {
            ("title", _) => out.extend(self.modes()?.title().unwrap_or("").bytes()),
            ("leave", Ok(screen)) => screen.leave(out),
            ("leave", Err(_)) => self.modes()?.leave(out),
            _ => self.read_grid(key, out)?,
        }
        Ok(())
    }

    fn read_grid(&self, key: &str, out: &mut Vec<u8>) -> Result<(), Error> {
        let screen = self.screen()?;
        let (top, bottom) = (-(screen.history_len() as i64), i64::from(screen.size().rows()));
        let mut put_rows = |rows: Range<i64>, is_joined: bool| {
            for row in rows {
                let text = screen.text(row);
                match is_joined && screen.wraps(row) && row + 1 < bottom {
                    true => out.extend(text.bytes()),
                    false => out.extend(text.trim_end_matches(' ').bytes().chain([b'\n'])),
                }
            }
        };
        match key {
            "rows" => put_rows(0..bottom, false),
            "scrollback" => put_rows(top..0, false),
            "lines" => put_rows(top..bottom, true),
            "draw" => screen.draw(out),
            "snapshot" => out.extend(screen.snapshot().to_json().bytes()),
            "size_report" => {
                crate::Size::new(screen.size().cols(), screen.size().rows()).report(out);
            }
            _ => {
                let cells = self.cells_of(argument(key, "cells_")?)?;
                out.extend(Value::from_iter(cells.iter().map(cell_json)).to_string().bytes());
            }
        }
        Ok(())
    }

    fn cells_of(&self, row: i64) -> Result<Vec<ttysieve_screen::Cell>, Error> {
        let screen = self.screen()?;
        let rows = -(screen.history_len() as i64)..screen.size().rows().into();
        rows.contains(&row).then(|| screen.cells(row)).ok_or(Error::BadValue)
    }

    /// The cells of a row. Row 0 is the viewport's top, and the scrollback's rows are negative.
    pub fn cells(&mut self, row: i64) -> Result<&Row, Error> {
        let row = Row::new(&self.cells_of(row)?);
        Ok(self.row.insert(row))
    }

    /// Searches the screen as it stands, scrollback included.
    pub fn find(&mut self, pattern: &str, flags: u32) -> Result<Option<&Found>, Error> {
        let snapshot = self.screen()?.snapshot();
        self.found = Found::in_snapshot(&self.search(pattern, flags)?, &snapshot);
        Ok(self.found.as_ref())
    }

    /// Searches all that it shows now or later, however soon it is erased.
    pub fn watch(&mut self, pattern: &str, flags: u32) -> Result<(), Error> {
        let search = self.search(pattern, flags)?;
        let screen = self.own_screen()?;
        *screen = replace(screen, new_screen()).with_search(search);
        Ok(())
    }

    /// The first match of what is watched for, so far.
    pub fn watched(&mut self) -> Result<Option<&Found>, Error> {
        Ok(self.own_screen()?.look())
    }

    fn search(&mut self, pattern: &str, flags: u32) -> Result<Search, Error> {
        let search = match flags & !LOOSE {
            0 => Ok(Search::literal(pattern)),
            REGEX => Search::regex(pattern).map_err(|error| error.to_string()),
            _ => Err("there is no such flag".into()),
        };
        let search = search.map_err(|advice| self.refuse((Error::BadValue, advice)))?;
        Ok(search.with_loose(flags & LOOSE != 0))
    }
}

/// The number in a key such as `mode_2004`.
fn argument<T: std::str::FromStr>(key: &str, prefix: &str) -> Result<T, Error> {
    key.strip_prefix(prefix).ok_or(Error::UnknownName)?.parse().map_err(|_| Error::BadValue)
}

fn cell_json(cell: &ttysieve_screen::Cell) -> Value {
    let color = |color| match color {
        Color::Default => Value::Null,
        Color::Palette(index) => index.into(),
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}").into(),
    };
    let style = cell.style;
    let underline = match style.underline {
        Underline::None => None,
        Underline::Single => Some("single"),
        Underline::Double => Some("double"),
        Underline::Curly => Some("curly"),
        Underline::Dotted => Some("dotted"),
        Underline::Dashed => Some("dashed"),
    };
    let zone = match cell.zone {
        Zone::Output => "output",
        Zone::Prompt => "prompt",
        Zone::Input => "input",
    };
    json!({
        "text": cell.text, "col": cell.col, "width": cell.width, "link": cell.link, "zone": zone,
        "foreground": color(style.foreground), "background": color(style.background),
        "underline": underline, "underline_color": color(style.underline_color),
        "bold": style.is_bold, "dim": style.is_dim, "italic": style.is_italic,
        "blinking": style.is_blinking, "inverse": style.is_inverse, "hidden": style.is_hidden,
        "struck": style.is_struck, "overlined": style.is_overlined,
    })
}
