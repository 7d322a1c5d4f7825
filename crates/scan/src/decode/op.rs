//! What each control and sequence does. Where terminals differ, this follows xterm.

use crate::{BEL, Csi};

/// One thing that a terminal does. A count is at least 1, and rows and columns count from 0.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Op<'a> {
    /// BS.
    Backspace,
    /// CR.
    CarriageReturn,
    /// LF, VT or FF.
    LineFeed,
    /// Moves down a row, or scrolls at the bottom margin.
    Index,
    /// The same, and to the start of the row.
    NextLine,
    /// Moves up a row, or scrolls at the top margin.
    ReverseIndex,
    /// Moves up, as far as the margin.
    Up(u16),
    /// Moves down, as far as the margin.
    Down(u16),
    /// Moves left.
    Left(u16),
    /// Moves right.
    Right(u16),
    /// Moves up, and to the start of the row.
    UpToStart(u16),
    /// Moves down, and to the start of the row.
    DownToStart(u16),
    /// Moves to a row.
    Row(u16),
    /// Moves to a column.
    Column(u16),
    /// Moves to a row and a column.
    Place(u16, u16),
    /// Moves forward by tab stops.
    Tab(u16),
    /// Moves back by tab stops.
    BackTab(u16),
    /// Sets or clears the tab stop at the cursor.
    TabStop(bool),
    /// Clears every tab stop.
    ClearTabStops,
    /// Saves the cursor, with the pen, the character sets and origin mode.
    SaveCursor,
    /// Restores them.
    RestoreCursor,

    /// Prints the character that was just printed this many more times.
    Repeat(u16),
    /// Erases in the cursor's row. If the flag is set, protected cells stay.
    EraseInRow(Extent, bool),
    /// Erases in the screen, with the same flag.
    EraseInScreen(Extent, bool),
    /// Erases the scrollback.
    EraseHistory,
    /// Erases cells from the cursor on.
    EraseCells(u16),
    /// Inserts blank cells at the cursor.
    InsertCells(u16),
    /// Deletes cells at the cursor.
    DeleteCells(u16),
    /// Inserts blank rows at the cursor.
    InsertRows(u16),
    /// Deletes rows at the cursor.
    DeleteRows(u16),
    /// Inserts blank columns at the cursor.
    InsertColumns(u16),
    /// Deletes columns at the cursor.
    DeleteColumns(u16),
    /// Moves the text between the margins up.
    ScrollUp(u16),
    /// Moves it down.
    ScrollDown(u16),
    /// Moves it left.
    ScrollLeft(u16),
    /// Moves it right.
    ScrollRight(u16),
    /// Fills a rectangle. The numbers are the character, then top, left, bottom and right from 1.
    FillRectangle(Numbers<'a>),
    /// Erases a rectangle. The numbers are top, left, bottom and right from 1.
    EraseRectangle(Numbers<'a>),
    /// Fills the screen with `E`.
    Align,

    /// SGR, which [`PenChange::of`](super::PenChange::of) reads.
    Pen(Csi<'a>),
    /// Pushes the pen on a stack.
    PushPen,
    /// Pops it.
    PopPen,
    /// Says whether what is printed next is protected.
    Protect(bool),
    /// Gives the character set with this index this name.
    Designate(u8, u8),
    /// Puts the character set with this index in use.
    Shift(u8),
    /// Sets the first and last row that scroll, from 1. A last one of 0 is the screen's own.
    Margins(u16, u16),
    /// Sets the side margins in the same way in mode 69, and otherwise saves the cursor.
    SideMarginsOrSave(u16, u16),
    /// Sets or resets ANSI modes.
    AnsiModes(bool, Numbers<'a>),
    /// Acts on private modes.
    PrivateModes(ModeAction, Numbers<'a>),
    /// Turns the application keypad on or off.
    Keypad(bool),
    /// Sets the cursor's shape, where 0 is the terminal's own.
    CursorShape(u16),
    /// Pushes flags in kitty's keyboard protocol.
    PushKeyboard(u16),
    /// Pops this many.
    PopKeyboard(u16),
    /// Changes the flags in use: they, and how to combine them.
    SetKeyboard(u16, u16),
    /// Sets the level of xterm's modifyOtherKeys.
    ModifyOtherKeys(u16),
    /// Says whether the terminal's replies use 8-bit controls.
    EightBitReplies(bool),
    /// Pushes the title on a stack.
    PushTitle,
    /// Pops it.
    PopTitle,
    /// Resets the pen, the character sets, the margins, the saved cursor and most modes.
    SoftReset,
    /// Resets everything, and clears the screen.
    Reset,

    /// An OSC string, without its opener and terminator, and whether that is all of it.
    Osc(&'a [u8], bool),
    /// BEL.
    Bell,
    /// A control that does nothing.
    Ignored,
    /// Anything else, such as a query.
    Other,
}

/// How much an erase takes. Each includes the cursor's cell.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Extent {
    /// From the cursor on.
    After,
    /// Up to the cursor.
    Before,
    /// All.
    All,
}

/// What is done to private modes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ModeAction {
    /// They are turned on or off.
    Set(bool),
    /// Their values are saved.
    Save,
    /// The saved values come back.
    Restore,
}

/// The parameters of a sequence that takes any number, in order. It may have none.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Numbers<'a>(&'a [u8]);

impl Iterator for Numbers<'_> {
    type Item = u16;

    #[inline]
    fn next(&mut self) -> Option<u16> {
        let (number, rest) = leading_number(Some(self.0).filter(|bytes| !bytes.is_empty())?);
        self.0 = rest.iter().position(|&byte| byte == b';').map_or(&[], |at| &rest[at + 1..]);
        Some(number)
    }
}

#[inline(always)]
fn leading_number(mut bytes: &[u8]) -> (u16, &[u8]) {
    let mut value = 0_u32;
    while let [digit @ b'0'..=b'9', rest @ ..] = bytes {
        (value, bytes) = ((value * 10 + u32::from(digit - b'0')).min(u16::MAX.into()), rest);
    }
    (value as u16, bytes)
}

impl<'a> Op<'a> {
    /// What a C0 control does.
    #[inline(always)]
    pub fn of_control(byte: u8) -> Self {
        match byte {
            b'\r' => Self::CarriageReturn,
            b'\n' | 0x0b | 0x0c => Self::LineFeed,
            0x08 => Self::Backspace,
            b'\t' => Self::Tab(1),
            0x0e => Self::Shift(1),
            0x0f => Self::Shift(0),
            BEL => Self::Bell,
            // ENQ asks for the answerback.
            0x05 => Self::Other,
            _ => Self::Ignored,
        }
    }

    /// What a [`Token::Escape`](crate::Token::Escape) does.
    #[inline(always)]
    pub fn of_escape(intermediate: u8, final_byte: u8) -> Self {
        match (intermediate, final_byte) {
            (b'('..=b'+', name) => Self::Designate(intermediate - b'(', name),
            (0, b'7') => Self::SaveCursor,
            (0, b'8') => Self::RestoreCursor,
            (0, b'D') => Self::Index,
            (0, b'E') => Self::NextLine,
            (0, b'H') => Self::TabStop(true),
            (0, b'M') => Self::ReverseIndex,
            (0, b'c') => Self::Reset,
            (0, b'n' | b'o') => Self::Shift(2 + final_byte - b'n'),
            (0, b'=' | b'>') => Self::Keypad(final_byte == b'='),
            (b' ', b'F' | b'G') => Self::EightBitReplies(final_byte == b'G'),
            (b'#', b'8') => Self::Align,
            _ => Self::Other,
        }
    }

    /// What a control sequence does.
    #[inline(always)]
    pub fn of_csi(csi: Csi<'a>) -> Self {
        // Nearly all have two numbers at most, and need no more parsing than this.
        let marker = csi.marker();
        let numbers = &csi.body[usize::from(marker != 0)..];
        let (mut first, rest) = leading_number(numbers);
        let (mut second, rest) = rest.strip_prefix(b";").map_or((0, rest), leading_number);
        let mut intermediate = 0;
        if !rest.is_empty() {
            let Some(params) = csi.parse() else { return Self::Other };
            (first, second, intermediate) = (params.get(0), params.get(1), params.intermediate);
        }
        if marker | intermediate != 0 {
            return Self::of_marked(csi, [marker, intermediate], [first, second]);
        }
        Self::of_unmarked(csi, [first, second])
    }

    /// The same for one with no marker or intermediate, whose first two numbers have been read.
    #[inline(always)]
    pub fn of_unmarked(csi: Csi<'a>, [first, second]: [u16; 2]) -> Self {
        let (count, numbers) = (first.max(1), csi.body);
        match csi.final_byte {
            b'm' => Self::Pen(csi),
            b'A' => Self::Up(count),
            b'B' | b'e' => Self::Down(count),
            b'C' | b'a' => Self::Right(count),
            b'D' => Self::Left(count),
            b'E' => Self::DownToStart(count),
            b'F' => Self::UpToStart(count),
            b'G' | b'`' => Self::Column(count - 1),
            b'H' | b'f' => Self::Place(count - 1, second.saturating_sub(1)),
            b'd' => Self::Row(count - 1),
            b'I' => Self::Tab(count),
            b'Z' => Self::BackTab(count),
            b'g' if first == 0 => Self::TabStop(false),
            b'g' if first == 3 => Self::ClearTabStops,
            b'J' if first <= 2 => Self::EraseInScreen(extent(first), false),
            b'J' if first == 3 => Self::EraseHistory,
            b'K' if first <= 2 => Self::EraseInRow(extent(first), false),
            b'X' => Self::EraseCells(count),
            b'@' => Self::InsertCells(count),
            b'P' => Self::DeleteCells(count),
            b'L' => Self::InsertRows(count),
            b'M' => Self::DeleteRows(count),
            b'S' => Self::ScrollUp(count),
            // With more numbers it starts xterm's highlight tracking.
            b'T' if second == 0 => Self::ScrollDown(count),
            b'b' => Self::Repeat(count),
            b'h' | b'l' => Self::AnsiModes(csi.final_byte == b'h', Numbers(numbers)),
            b'r' => Self::Margins(count, second),
            b's' => Self::SideMarginsOrSave(count, second),
            b'u' => Self::RestoreCursor,
            // A second number of 1 means the icon's name alone.
            b't' if first == 22 && second != 1 => Self::PushTitle,
            b't' if first == 23 && second != 1 => Self::PopTitle,
            _ => Self::Other,
        }
    }

    fn of_marked(csi: Csi<'a>, [marker, intermediate]: [u8; 2], [first, second]: [u16; 2]) -> Self {
        let (count, numbers) = (first.max(1), Numbers(&csi.body[usize::from(marker != 0)..]));
        match (marker, intermediate, csi.final_byte) {
            (b'?', 0, b'h') => Self::PrivateModes(ModeAction::Set(true), numbers),
            (b'?', 0, b'l') => Self::PrivateModes(ModeAction::Set(false), numbers),
            (b'?', 0, b's') => Self::PrivateModes(ModeAction::Save, numbers),
            (b'?', 0, b'r') => Self::PrivateModes(ModeAction::Restore, numbers),
            (b'?', 0, b'J') if first <= 2 => Self::EraseInScreen(extent(first), true),
            (b'?', 0, b'K') if first <= 2 => Self::EraseInRow(extent(first), true),
            (b'>', 0, b'u') => Self::PushKeyboard(first),
            (b'<', 0, b'u') => Self::PopKeyboard(count),
            (b'=', 0, b'u') => Self::SetKeyboard(first, second),
            (b'>', 0, b'm') if first == 4 || csi.body == b">" => Self::ModifyOtherKeys(second),
            (b'>', 0, b'n') if first == 4 => Self::ModifyOtherKeys(0),
            (0, b' ', b'q') if first <= 6 => Self::CursorShape(first),
            (0, b' ', b'@') => Self::ScrollLeft(count),
            (0, b' ', b'A') => Self::ScrollRight(count),
            (0, b'!', b'p') => Self::SoftReset,
            (0, b'"', b'q') => Self::Protect(first == 1),
            (0, b'#', b'{' | b'p') => Self::PushPen,
            (0, b'#', b'}' | b'q') => Self::PopPen,
            (0, b'$', b'x') => Self::FillRectangle(numbers),
            (0, b'$', b'z') => Self::EraseRectangle(numbers),
            (0, b'\'', b'}') => Self::InsertColumns(count),
            (0, b'\'', b'~') => Self::DeleteColumns(count),
            _ => Self::Other,
        }
    }
}

#[inline(always)]
fn extent(number: u16) -> Extent {
    match number {
        0 => Extent::After,
        1 => Extent::Before,
        _ => Extent::All,
    }
}
