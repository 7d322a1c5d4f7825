//! A terminal's state, less its cells and the cursor's place.

mod cursor;
mod keyboard;
mod statuses;
mod switches;
mod transit;
mod window;

use core::fmt;

use arrayvec::ArrayVec;
use ttysieve_scan::decode::{ModeAction, Numbers, Op, Pen};

pub(crate) use self::cursor::{CursorModes, change_pen};
use self::keyboard::Keyboard;
use self::switches::Mode::{self, Ansi, Private};
use self::switches::{Switches, saved_together};
pub use self::window::{ColorSlot, Progress};
pub(crate) use self::window::{Window, split_osc};
use crate::Notice;
use crate::grid::PROTECTED;

/// The way to the alternate screen that also saves the cursor.
pub(crate) const SAVING_SCREEN: u16 = 1049;
const BLINKING_CURSOR: Mode = Private(12);
const KEYPAD: Mode = Private(66);
const SIDE_MARGINS: Mode = Private(69);

/// As in xterm.
const MAX_PUSHED_PENS: usize = 10;

/// The first and last row or column, from 1. A last one of 0 is the screen's own.
pub(crate) type Margins = Option<(u16, u16)>;

/// What a program has set in a terminal, besides what it drew.
///
/// That is the private and ANSI modes, the keypad, the cursor's shape, character sets, the pen,
/// margins, modifyOtherKeys, each screen's stack in kitty's keyboard protocol, the title, the
/// folder, colours, the pointer's shape, progress and status. Where terminals differ, it reads a
/// sequence as xterm does.
#[derive(Clone, Default)]
pub struct State {
    switches: Switches,
    pub(crate) cursor: CursorModes,
    /// The main screen's, then the alternate screen's.
    pub(crate) screens: [ScreenModes; 2],
    /// The mode that showed the alternate screen.
    pub(crate) alternate: Option<u16>,
    pub(crate) margins: Margins,
    pub(crate) side_margins: Margins,
    pushed_pens: ArrayVec<Pen, MAX_PUSHED_PENS>,
    cursor_shape: u16,
    has_application_keypad: bool,
    has_eight_bit_replies: bool,
    modify_other_keys: u8,
    pub(crate) window: Window,
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct ScreenModes {
    pub(crate) keyboard: Keyboard,
    pub(crate) saved: CursorModes,
}

/// What a change of state does to a screen's cells or to the cursor's place.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    Save,
    Restore,
    /// The alternate screen is shown, or the main one.
    Show(bool),
    Home,
    Clear,
    /// The margins, or a mode that bears on printing, may have changed.
    Settings,
    /// A line editor gave up the terminal.
    LineAccepted,
    SoftReset,
    Reset,
}

impl State {
    /// Whether the private mode `CSI ? number h` is set. It is `None` if the
    /// program has not said, and terminals do not agree on how they start.
    pub fn private_mode(&self, number: u16) -> Option<bool> {
        self.mode(Private(number))
    }

    /// Whether the ANSI mode `CSI number h` is set, as for
    /// [`private_mode`](Self::private_mode).
    pub fn ansi_mode(&self, number: u16) -> Option<bool> {
        self.mode(Ansi(number))
    }

    /// Whether the alternate screen is showing.
    pub fn is_alternate_screen(&self) -> bool {
        self.alternate.is_some()
    }

    /// The flags of kitty's keyboard protocol, for the screen that is showing.
    pub fn keyboard_flags(&self) -> u8 {
        self.screens[usize::from(self.is_alternate_screen())].keyboard.flags()
    }

    /// The level of xterm's modifyOtherKeys, where 0 is off.
    pub fn modify_other_keys(&self) -> u8 {
        self.modify_other_keys
    }

    /// Whether the program asked for replies with 8-bit controls.
    pub fn has_eight_bit_replies(&self) -> bool {
        self.has_eight_bit_replies
    }

    pub(crate) fn is_on(&self, private_mode: u16) -> bool {
        self.private_mode(private_mode) == Some(true)
    }

    fn mode(&self, mode: Mode) -> Option<bool> {
        match mode {
            Private(6) => Some(self.cursor.has_origin),
            Private(47 | 1047 | SAVING_SCREEN) => Some(self.alternate.is_some()),
            KEYPAD if self.has_application_keypad => Some(true),
            _ => self.switches.get(mode),
        }
    }

    fn screen(&mut self) -> &mut ScreenModes {
        &mut self.screens[usize::from(self.alternate.is_some())]
    }

    /// Follows any operation, and reports in order what it does to a screen besides.
    pub(crate) fn apply(&mut self, op: Op<'_>, effect: &mut impl FnMut(Effect)) -> Option<Notice> {
        match op {
            Op::Bell => return Some(Notice::Bell),
            Op::Other => return Some(Notice::Other),
            Op::Osc(body, is_whole) => return self.window.apply(body, is_whole),
            Op::PrivateModes(action, numbers) => return self.change(action, numbers, effect),
            Op::AnsiModes(is_on, numbers) => numbers.for_each(|n| self.set(Ansi(n), is_on, effect)),
            Op::Designate(slot, name) => self.cursor.charsets.names[usize::from(slot)] = name,
            Op::Shift(slot) => self.cursor.charsets.shift = slot,
            Op::Margins(first, last) => set_margins(&mut self.margins, first, last, effect),
            Op::SideMarginsOrSave(first, last) if self.is_on(69) => {
                set_margins(&mut self.side_margins, first, last, effect);
            }
            Op::SaveCursor | Op::SideMarginsOrSave(..) => self.save_cursor(effect),
            Op::RestoreCursor => self.restore_cursor(effect),
            // Past the limit a push is lost, as in xterm.
            Op::PushPen => _ = self.pushed_pens.try_push(Pen(self.cursor.pen.0 & Pen::MASK)),
            Op::PopPen => {
                let pen = &mut self.cursor.pen;
                self.pushed_pens
                    .pop()
                    .into_iter()
                    .for_each(|old| pen.0 = pen.0 & PROTECTED | old.0);
            }
            Op::Protect(true) => self.cursor.pen.0 |= PROTECTED,
            Op::Protect(false) => self.cursor.pen.0 &= !PROTECTED,
            Op::Keypad(true) => self.has_application_keypad = true,
            Op::Keypad(false) => self.set(KEYPAD, false, effect),
            Op::CursorShape(shape) => {
                self.cursor_shape = shape;
                self.window.has_had_cursor_shape |= shape != 0;
                self.switches.forget(BLINKING_CURSOR);
            }
            Op::PushKeyboard(flags) => self.screen().keyboard.push(flags),
            Op::PopKeyboard(count) => self.screen().keyboard.pop(count),
            Op::SetKeyboard(flags, how) => self.screen().keyboard.set(flags, how),
            Op::ModifyOtherKeys(level) => self.modify_other_keys = level.min(3) as u8,
            Op::EightBitReplies(is_on) => self.has_eight_bit_replies = is_on,
            Op::PushTitle => self.window.push_title(),
            Op::PopTitle => return self.window.pop_title(),
            Op::SoftReset => self.soft_reset(effect),
            Op::Reset => {
                let notice = self.window.reset();
                *self = Self { window: core::mem::take(&mut self.window), ..Self::default() };
                effect(Effect::Reset);
                return notice;
            }
            _ => {}
        }
        None
    }

    fn change(
        &mut self,
        action: ModeAction,
        mut numbers: Numbers<'_>,
        effect: &mut impl FnMut(Effect),
    ) -> Option<Notice> {
        let mut is_notable = false;
        let mut set = |state: &mut Self, mode: Mode, is_on: bool| {
            is_notable |= matches!(mode, Private(1004 | 2027..));
            state.set(mode, is_on, effect);
        };
        let mut number = numbers.next();
        loop {
            match action {
                ModeAction::Set(is_on) => set(self, Private(number?), is_on),
                ModeAction::Save => {
                    self.switches.has_saved_usual |= number.is_none();
                    saved_together(number).for_each(|it| self.switches.save(it, self.mode(it)));
                }
                // Resetting one mouse mode ends them all, so the one that is on comes last.
                ModeAction::Restore => [false, true].into_iter().for_each(|is_on| {
                    for mode in saved_together(number) {
                        if self.switches.saved(mode) == is_on {
                            set(self, mode, is_on);
                        }
                    }
                }),
            }
            number = numbers.next();
            if number.is_none() {
                return is_notable.then_some(Notice::Mode);
            }
        }
    }

    fn set(&mut self, mode: Mode, is_on: bool, effect: &mut impl FnMut(Effect)) {
        match mode {
            Private(6) => {
                self.cursor.has_origin = is_on;
                return effect(Effect::Home);
            }
            Private(number @ (47 | 1047 | SAVING_SCREEN)) => {
                return self.switch_screen(number, is_on, effect);
            }
            Private(1048) if is_on => return self.save_cursor(effect),
            Private(1048) => return self.restore_cursor(effect),
            // A change of width clears the screen, but only where mode 40 allows it.
            Private(3) if self.is_on(40) => {
                (self.margins, self.side_margins) = (None, None);
                return [Effect::Settings, Effect::Home, Effect::Clear]
                    .into_iter()
                    .for_each(effect);
            }
            // Neither that nor a change to another terminal's language is to be repeated.
            Private(0 | 2 | 3 | 38) | Ansi(0) => return,
            KEYPAD => self.has_application_keypad &= is_on,
            SIDE_MARGINS if !is_on => self.side_margins = None,
            Private(2004) if !is_on && self.is_on(2004) => effect(Effect::LineAccepted),
            _ => {}
        }
        self.switches.set(mode, is_on);
        if matches!(mode, Ansi(4 | 20) | Private(7) | SIDE_MARGINS) {
            effect(Effect::Settings);
        }
    }

    fn switch_screen(&mut self, number: u16, is_on: bool, effect: &mut impl FnMut(Effect)) {
        if is_on == self.alternate.is_some() {
            self.alternate = self.alternate.map(|earlier| earlier.max(number));
            return;
        }
        if number == SAVING_SCREEN && is_on {
            self.save_cursor(effect);
        }
        self.alternate = is_on.then_some(number);
        effect(Effect::Show(is_on));
        if number == SAVING_SCREEN && !is_on {
            self.restore_cursor(effect);
        }
    }

    fn save_cursor(&mut self, effect: &mut impl FnMut(Effect)) {
        self.screen().saved = self.cursor;
        effect(Effect::Save);
    }

    fn restore_cursor(&mut self, effect: &mut impl FnMut(Effect)) {
        self.cursor = self.screen().saved;
        effect(Effect::Restore);
    }

    fn soft_reset(&mut self, effect: &mut impl FnMut(Effect)) {
        for mode in [Ansi(2), Ansi(4), Private(1), Private(45), Private(1045), KEYPAD, SIDE_MARGINS]
        {
            self.set(mode, false, &mut |_| {});
        }
        for mode in [Private(7), Private(25)] {
            self.set(mode, true, &mut |_| {});
        }
        (self.cursor, self.margins, self.cursor_shape, self.modify_other_keys) = Default::default();
        self.screens.iter_mut().for_each(|screen| screen.keyboard = Keyboard::default());
        self.screen().saved = self.cursor;
        effect(Effect::SoftReset);
    }
}

/// Shows no title or other text of the program's.
impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").field("switches", &self.switches).finish_non_exhaustive()
    }
}

fn set_margins(margins: &mut Margins, first: u16, last: u16, effect: &mut impl FnMut(Effect)) {
    if last == 0 || first < last {
        *margins = Some((first, last)).filter(|&margins| margins != (1, 0));
        effect(Effect::Settings);
        effect(Effect::Home);
    }
}
