//! The keys of a snapshot beyond its rows: `cells`, `folder`, `progress` and `status`.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use ttysieve_softwrap::Snapshot;

use crate::{Cell, Color, Emulator, State, Style, Underline, Zone};

/// A cell that has a style or a prompt mark, as a snapshot's `cells` lists it. The form is phux's.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct StyledCell {
    col: u16,
    row: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    semantic: Option<Semantic>,
    style: CellStyle,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Semantic {
    Prompt,
    Input,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
struct CellStyle {
    bold: bool,
    faint: bool,
    italic: bool,
    underline: bool,
    blink: bool,
    inverse: bool,
    invisible: bool,
    strikethrough: bool,
    overline: bool,
    fg: CellColor,
    bg: CellColor,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
enum CellColor {
    #[default]
    Default,
    Palette {
        index: u8,
    },
    Rgb {
        r: u8,
        g: u8,
        b: u8,
    },
}

impl From<Color> for CellColor {
    fn from(color: Color) -> Self {
        match color {
            Color::Default => Self::Default,
            Color::Palette(index) => Self::Palette { index },
            Color::Rgb(r, g, b) => Self::Rgb { r, g, b },
        }
    }
}

impl From<Style> for CellStyle {
    fn from(style: Style) -> Self {
        Self {
            bold: style.is_bold,
            faint: style.is_dim,
            italic: style.is_italic,
            underline: style.underline != Underline::None,
            blink: style.is_blinking,
            inverse: style.is_inverse,
            invisible: style.is_hidden,
            strikethrough: style.is_struck,
            overline: style.is_overlined,
            fg: style.foreground.into(),
            bg: style.background.into(),
        }
    }
}

impl StyledCell {
    fn new(cell: Cell, row: u16) -> Option<Self> {
        let semantic = match cell.zone {
            Zone::Output => None,
            Zone::Prompt => Some(Semantic::Prompt),
            Zone::Input => Some(Semantic::Input),
        };
        let style = CellStyle::from(cell.style);
        let is_listed = semantic.is_some() || style != CellStyle::default();
        is_listed.then_some(Self { col: cell.col, row, semantic, style })
    }
}

impl Emulator {
    /// The viewport's cells that have a style or a prompt mark, row by row, for a snapshot:
    /// `emulator.snapshot().with_key("cells", &emulator.styled_cells())`.
    pub fn styled_cells(&self) -> Vec<StyledCell> {
        let of_row = |row: u16| {
            self.cells(row.into()).into_iter().filter_map(move |cell| StyledCell::new(cell, row))
        };
        (0..self.size().rows()).flat_map(of_row).collect()
    }
}

#[derive(Serialize)]
struct Progress {
    state: &'static str,
    percent: Option<u8>,
}

impl State {
    /// Gives `snapshot` the keys `folder`, `progress` and `status`, each where it is known.
    pub fn describe(&self, mut snapshot: Snapshot) -> Snapshot {
        if let Some(folder) = self.folder_path() {
            snapshot = snapshot.with_key("folder", &folder);
        }
        if let Some(progress) = self.progress() {
            let (state, percent) = match progress.state {
                1 => ("normal", Some(progress.percent)),
                2 => ("error", Some(progress.percent)),
                3 => ("indeterminate", None),
                _ => ("paused", Some(progress.percent)),
            };
            snapshot = snapshot.with_key("progress", &Progress { state, percent });
        }
        self.status().iter().fold(snapshot, |snapshot, status| snapshot.with_key("status", status))
    }
}
