//! What OSC strings set: the title, the folder, colours, the pointer, progress and status.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use percent_encoding::percent_decode_str;

use super::State;
use super::statuses::Statuses;
use crate::Notice;

/// A title is cut to this many bytes, with the number before it. Any other setting that is longer
/// is ignored.
const MAX_TEXT_LEN: usize = 4096;
/// The longest name of a colour.
const MAX_COLOR_LEN: usize = 64;
/// As in xterm.
const MAX_PUSHED_TITLES: usize = 10;

/// A colour that a program can set.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ColorSlot {
    /// An entry of the palette.
    Palette(u8),
    /// The default for text.
    Foreground,
    /// The default behind it.
    Background,
    /// The cursor's.
    Cursor,
}

/// How far a program has got, from OSC 9;4.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Progress {
    /// 1 is running, 2 failed, 3 running with no known end, and 4 paused.
    pub state: u8,
    /// From 0 to 100.
    pub percent: u8,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Key {
    Icon,
    Title,
    Folder,
    Palette(u8),
    /// By the number of its OSC, from 10 to 19.
    Color(u16),
    Pointer,
    Progress,
    /// kitty's requests to be told of drops, and of drags.
    Drops,
    Drags,
}

impl Key {
    fn write(self, value: &str, out: &mut Vec<u8>) {
        match self {
            Self::Icon => put!(out, "\x1b]1;"),
            Self::Title => put!(out, "\x1b]2;"),
            Self::Folder => put!(out, "\x1b]7;"),
            Self::Palette(index) => put!(out, "\x1b]4;{index};"),
            Self::Color(number) => put!(out, "\x1b]{number};"),
            Self::Pointer => put!(out, "\x1b]22;"),
            Self::Progress => put!(out, "\x1b]9;4;"),
            Self::Drops | Self::Drags => put!(out, "\x1b]72;"),
        }
        put!(out, "{value}\x1b\\");
    }

    fn undo(self, out: &mut Vec<u8>) {
        match self {
            // No sequence brings back the terminal's own, and its shell will set them.
            Self::Icon | Self::Title | Self::Folder => {}
            Self::Palette(index) => put!(out, "\x1b]104;{index}\x1b\\"),
            Self::Color(number) => put!(out, "\x1b]1{number}\x1b\\"),
            Self::Pointer => self.write("", out),
            Self::Progress => self.write("0", out),
            Self::Drops => self.write("t=A", out),
            Self::Drags => self.write("t=o:x=2", out),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Window {
    /// One that was undone stays, as `None`, since a viewer may have missed that.
    settings: Vec<(Key, Option<Box<str>>)>,
    pushed_titles: Vec<Option<Box<str>>>,
    statuses: Statuses,
    is_in_link: bool,
    pub(super) has_had_cursor_shape: bool,
}

impl State {
    /// The title, if it is not blank. It has no control characters, and at most 4,096 bytes.
    pub fn title(&self) -> Option<&str> {
        self.window.get(Key::Title).map(str::trim).filter(|title| !title.is_empty())
    }

    /// The program's folder, as the URL that it gave in OSC 7.
    pub fn folder(&self) -> Option<&str> {
        self.window.get(Key::Folder).filter(|folder| !folder.is_empty())
    }

    /// The path in that URL, with a space for each control character.
    pub fn folder_path(&self) -> Option<String> {
        let url = self.folder()?;
        let (scheme, rest) =
            url.split_once("://").filter(|_| !url.starts_with('/')).unwrap_or(("", url));
        let path = &rest[rest.find('/')?..];
        // Only this scheme escapes it, and kitty's shells use another.
        Some(match scheme {
            "file" => percent_decode_str(path).decode_utf8_lossy().replace(char::is_control, " "),
            _ => path.into(),
        })
    }

    /// The program's progress.
    pub fn progress(&self) -> Option<Progress> {
        self.window.progress()
    }

    /// The program's status records from OSC 7501, such as `state=blocked:kind=permission`, with
    /// the latest last. At most 64 are kept.
    pub fn statuses(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.window.statuses.records.iter().map(|record| &**record)
    }

    /// A colour as the program set it, such as `#102030` or `rgb:10/20/30`.
    pub fn color(&self, slot: ColorSlot) -> Option<&str> {
        self.window.get(match slot {
            ColorSlot::Palette(index) => Key::Palette(index),
            ColorSlot::Foreground => Key::Color(10),
            ColorSlot::Background => Key::Color(11),
            ColorSlot::Cursor => Key::Color(12),
        })
    }
}

/// An OSC string's number, and its text without control characters.
pub(crate) fn split_osc(body: &[u8]) -> Option<(u16, Cow<'_, str>)> {
    let digits = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = core::str::from_utf8(&body[..digits]).ok()?.parse().ok()?;
    let text = match &body[digits..] {
        [] => &[],
        rest => rest.strip_prefix(b";")?,
    };
    // The first test is there for speed: it rules out controls without decoding.
    let is_plain = text.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    Some(match core::str::from_utf8(text) {
        Ok(text) if is_plain => (number, text.into()),
        _ => (number, String::from_utf8_lossy(text).replace(char::is_control, "").into()),
    })
}

impl Window {
    fn get(&self, key: Key) -> Option<&str> {
        self.settings.iter().find(|(other, _)| *other == key)?.1.as_deref()
    }

    /// Says whether that is a change.
    fn set(&mut self, key: Key, value: Option<&str>) -> bool {
        let is_change = self.get(key) != value;
        if is_change {
            self.settings.retain(|(other, _)| *other != key);
            self.settings.push((key, value.map(Box::from)));
        }
        is_change
    }

    fn unset_where(&mut self, is_unset: impl Fn(Key) -> bool) {
        self.settings.iter_mut().filter(|(key, _)| is_unset(*key)).for_each(|entry| entry.1 = None);
    }

    pub(super) fn apply(&mut self, body: &[u8], is_whole: bool) -> Option<Notice> {
        let Some((number, text)) = split_osc(body) else { return Some(Notice::Other) };
        self.apply_parts(number, &text, is_whole)
    }

    pub(crate) fn apply_parts(
        &mut self,
        number: u16,
        text: &str,
        is_whole: bool,
    ) -> Option<Notice> {
        let mut parts = text.split(';');
        match number {
            0..=2 => return self.set_names(number, text),
            8 => {
                self.is_in_link = text.split_once(';').is_some_and(|(_, url)| !url.is_empty());
                return None;
            }
            66 => return None,
            9 if text == "4" || text.starts_with("4;") => return self.set_progress(parts.skip(1)),
            // ConEmu's other commands.
            9 if parts.next().is_some_and(|first| matches!(first.parse(), Ok(1..=12_u8))) => {}
            99 if text.split([':', ';']).any(|pair| matches!(pair, "p=?" | "p=alive")) => {}
            9 | 99 => return Some(Notice::Notification),
            777 if text.starts_with("notify;") => return Some(Notice::Notification),
            _ if !is_whole || text.len() > MAX_TEXT_LEN && number != 4 => {}
            7 => return self.set(Key::Folder, Some(text)).then_some(Notice::Folder),
            133 | 633 => {
                return match parts.next() {
                    Some("A") => self.statuses.end_program().then_some(Notice::Status),
                    Some("D") => {
                        Some(Notice::CommandEnd(parts.next().and_then(|it| it.parse().ok())))
                    }
                    _ => None,
                };
            }
            7501 if !text.starts_with('?') => {
                return self.statuses.report(text).then_some(Notice::Status);
            }
            // kitty also pushes and pops shapes, which here set and undo one.
            22 if !text.starts_with('?') => {
                let shape = text.trim_start_matches(['=', '>']).rsplit(',').next();
                self.set(Key::Pointer, shape.filter(|it| !it.is_empty() && !it.starts_with('<')));
            }
            72 => self.set_drag_and_drop(text),
            _ => self.set_colors(number, text),
        }
        Some(Notice::Other)
    }

    fn set_names(&mut self, number: u16, text: &str) -> Option<Notice> {
        let len = (0..=text.len().min(MAX_TEXT_LEN - 2)).rfind(|&len| text.is_char_boundary(len));
        let name = Some(&text[..len?]);
        if number != 2 {
            self.set(Key::Icon, name);
        }
        (number != 1 && self.set(Key::Title, name)).then_some(Notice::Title)
    }

    fn set_colors(&mut self, number: u16, text: &str) {
        let mut parts = text.split(';');
        match number {
            4 => {
                while let (Some(index), Some(color)) = (parts.next(), parts.next()) {
                    self.set_color(index.parse().ok().map(Key::Palette), color);
                }
            }
            // Each further colour is for the next number.
            10..=19 => (number..=19).zip(parts).for_each(|(number, color)| {
                self.set_color(Some(Key::Color(number)), color);
            }),
            21 => {
                for part in parts {
                    let (name, color) = part.split_once('=').unwrap_or((part, ""));
                    let key = match name {
                        "foreground" => Some(Key::Color(10)),
                        "background" => Some(Key::Color(11)),
                        "cursor" => Some(Key::Color(12)),
                        index => index.parse().ok().map(Key::Palette),
                    };
                    self.unset_where(|other| color.is_empty() && Some(other) == key);
                    self.set_color(key, color);
                }
            }
            104 if text.is_empty() => self.unset_where(|key| matches!(key, Key::Palette(_))),
            104 => parts.flat_map(str::parse).for_each(|it| _ = self.set(Key::Palette(it), None)),
            110..=119 => _ = self.set(Key::Color(number - 100), None),
            _ => {}
        }
    }

    fn set_color(&mut self, key: Option<Key>, color: &str) {
        let is_color = (1..=MAX_COLOR_LEN).contains(&color.len()) && !color.contains('?');
        key.filter(|_| is_color).into_iter().for_each(|key| _ = self.set(key, Some(color)));
    }

    fn set_drag_and_drop(&mut self, text: &str) {
        let has =
            |pair: &str| text.split(';').take(1).flat_map(|it| it.split(':')).any(|it| it == pair);
        match (has("t=a"), has("t=A"), has("t=o")) {
            (true, ..) => self.set(Key::Drops, Some(text)),
            (_, true, _) => self.set(Key::Drops, None),
            (.., true) if has("x=1") => self.set(Key::Drags, Some(text)),
            (.., true) if has("x=2") => self.set(Key::Drags, None),
            _ => false,
        };
    }

    fn progress(&self) -> Option<Progress> {
        let (state, percent) = self.get(Key::Progress)?.split_once(';')?;
        Some(Progress { state: state.parse().ok()?, percent: percent.parse().ok()? })
    }

    fn set_progress<'a>(&mut self, parts: impl Iterator<Item = &'a str>) -> Option<Notice> {
        let mut numbers = parts.map(|part| part.parse::<u32>().ok());
        let state = numbers.next().flatten().unwrap_or(0);
        // A failure or a pause that gives no figure keeps the last.
        let last = self.progress().filter(|_| state != 1).map_or(0, |last| last.percent.into());
        let value = format!("{state};{}", numbers.next().flatten().unwrap_or(last).min(100));
        let value = Some(&*value).filter(|_| state > 0);
        (state <= 4 && self.set(Key::Progress, value)).then_some(Notice::Progress)
    }

    pub(super) fn push_title(&mut self) {
        if self.pushed_titles.len() == MAX_PUSHED_TITLES {
            self.pushed_titles.remove(0);
        }
        self.pushed_titles.push(self.get(Key::Title).map(Box::from));
    }

    pub(super) fn pop_title(&mut self) -> Option<Notice> {
        let title = self.pushed_titles.pop()?;
        self.set(Key::Title, title.as_deref()).then_some(Notice::Title)
    }

    /// Terminals keep their title and folder through a full reset.
    pub(super) fn reset(&mut self) -> Option<Notice> {
        let had_progress = self.progress().is_some();
        self.unset_where(|key| !matches!(key, Key::Icon | Key::Title | Key::Folder));
        self.is_in_link = false;
        let had_status = self.statuses.drop_where(|_| true);
        had_status.then_some(Notice::Status).or(had_progress.then_some(Notice::Progress))
    }

    /// Sets it all, whatever the terminal had.
    pub(crate) fn draw(&self, out: &mut Vec<u8>) {
        for title in &self.pushed_titles {
            title.iter().for_each(|title| Key::Title.write(title, out));
            put!(out, "\x1b[22;2t");
        }
        for (key, value) in &self.settings {
            match value {
                Some(value) => key.write(value, out),
                None => key.undo(out),
            }
        }
        if self.has_had_cursor_shape {
            put!(out, "\x1b[0 q");
        }
        if self.statuses.has_had_any {
            put!(out, "\x1b]7501;state=clear\x1b\\");
        }
        self.statuses.records.iter().for_each(|record| put!(out, "\x1b]7501;{record}\x1b\\"));
    }

    pub(super) fn leave(&self, out: &mut Vec<u8>) {
        if self.is_in_link {
            put!(out, "\x1b]8;;\x1b\\");
        }
        self.settings
            .iter()
            .filter(|(_, value)| value.is_some())
            .for_each(|(key, _)| key.undo(out));
        if !self.statuses.records.is_empty() {
            put!(out, "\x1b]7501;state=clear\x1b\\");
        }
        self.pushed_titles.iter().for_each(|_| put!(out, "\x1b[23;2t"));
    }
}
