//! The screen's law: a terminal that is sent a picture, and then the rest of the output, ends as one
//! that was sent all of it.

mod judge;
mod script;

use bstr::ByteSlice;
use ttysieve_screen::{ColorSlot, Emulator, Notice, Size, WidthRule};

pub use self::judge::Judge;
use self::script::Range;
pub use self::script::{Session, Step};

/// Each brings some hidden state into view: an open sequence, the pen, the saved cursors, tab stops,
/// margins, the stacks and the other screen.
const PROBES: [&str; 6] = [
    "\x18",
    "p\x1b8q\tr",
    "\x1b[#}\x1b[23t\x1b[<u\x1b[?6h\x1b[99;99Hs\r\n",
    "\x1b[?1000;25;6r\x1b[?2Jt",
    "\x1b[?1049lu\x1b8v",
    "\x1b[?1049h\x1b8w",
];

/// Takes a screen through the steps, in reads of at most `chunk_len`.
pub fn run(emulator: &mut Emulator, steps: &[Step], chunk_len: usize) {
    for step in steps {
        match step {
            Step::Output(bytes) => bytes.chunks(chunk_len).for_each(|chunk| emulator.feed(chunk)),
            Step::Resize(size) => emulator.resize(*size),
        }
    }
}

fn picture(emulator: &Emulator) -> Vec<u8> {
    let mut picture = Vec::new();
    emulator.draw(&mut picture);
    picture
}

fn rows(emulator: &Emulator) -> std::ops::Range<i64> {
    -(emulator.history_len() as i64)..emulator.size().rows().into()
}

#[track_caller]
fn assert_same(early: &Emulator, late: &Emulator, context: impl Fn() -> String) {
    let texts = |it: &Emulator| Vec::from_iter(rows(it).map(|row| (it.text(row), it.wraps(row))));
    assert_eq!(texts(early), texts(late), "{}", context());
    for row in rows(early) {
        assert_eq!(early.cells(row), late.cells(row), "row {row} {}", context());
    }
    let rest = |it: &Emulator| {
        let (modes, mut entered, mut left) = (it.modes(), Vec::new(), Vec::new());
        modes.enter(&mut entered);
        modes.leave(&mut left);
        let window =
            (modes.title(), modes.folder(), modes.progress(), modes.color(ColorSlot::Background));
        let statuses = Vec::from_iter(modes.statuses());
        format!("{:?}", (it.cursor(), entered.as_bstr(), left.as_bstr(), window, statuses))
    };
    assert_eq!(rest(early), rest(late), "{}", context());
}

/// Whether edits brought together two cells that would have been one if printed in a row.
fn has_halves_of_an_emoji(emulator: &Emulator, rule: WidthRule) -> bool {
    let cells = Vec::from_iter(rows(emulator).flat_map(|row| emulator.cells(row)));
    cells.windows(2).any(|pair| {
        let (left, first) = (&pair[0], pair[1].text.chars().next().unwrap_or(' '));
        left.text.chars().next_back().is_some_and(|last| rule.may_join(last, first))
            && rule.joined_width(&left.text, left.width.into(), first).is_some()
    })
}

/// Checks the law with a second screen as the terminal, and that the picture only draws.
pub fn check_restoring(session: &Session) {
    let fresh =
        |size: Size| Emulator::new(size).with_history(session.depth).with_width_rule(session.rule);
    let mut early = fresh(session.size);
    run(&mut early, &session.before, usize::MAX);
    if session.rule != WidthRule::CodePoint && has_halves_of_an_emoji(&early, session.rule) {
        return;
    }
    let (picture, mut late) = (picture(&early), fresh(early.size()));
    let context = || format!("in {session:?} with {:?}", picture.as_bstr());

    let mut rest = &picture[..];
    while let Some(notice) = late.feed_until(&mut rest) {
        let sequence = late.sequence().0;
        let is_setting = sequence.starts_with(b"\x1b]") && !sequence.contains(&b'?');
        let has_effect =
            matches!(notice, Notice::Bell | Notice::Notification | Notice::CommandEnd(_));
        assert!(!has_effect && (notice != Notice::Other || is_setting), "{notice:?} {}", context());
    }
    assert_same(&early, &late, context);

    run(&mut early, &session.after, usize::MAX);
    run(&mut late, &session.after, 1);
    for probe in PROBES {
        assert_same(&early, &late, || format!("before {probe:?} {}", context()));
        early.feed(probe.as_bytes());
        late.feed(probe.as_bytes());
    }
}

/// Checks the law with alacritty_terminal as the terminal, and that the screen shows the same text.
///
/// Terminals differ in which rows a resize leaves in view. So after one, the early terminal is
/// the screen itself, and only the late one is the judge's.
pub fn check_with_judge(session: &Session) {
    let mut screen = Emulator::new(session.size).with_history(session.depth);
    run(&mut screen, &session.before, usize::MAX);
    let (picture, mut late) = (picture(&screen), Judge::new(screen.size()));
    let context = || format!("in {session:?} with {:?}", picture.as_bstr());
    late.feed(&picture);
    late.run(&session.after);
    run(&mut screen, &session.after, usize::MAX);

    let text = |row| screen.text(row).trim_end_matches(' ').to_owned();
    assert_eq!(late.rows(), Vec::from_iter((0..rows(&screen).end).map(text)), "{}", context());
    assert_eq!(late.cursor(), (screen.cursor().x, screen.cursor().y), "{}", context());
    if !screen.modes().is_alternate_screen() {
        let history = (rows(&screen).start..0).map(text).skip_while(String::is_empty);
        assert_eq!(late.history(), Vec::from_iter(history), "{}", context());
    }
    let steps = || session.before.iter().chain(&session.after);
    if steps().all(|step| matches!(step, Step::Output(_))) {
        let mut early = Judge::new(session.size);
        early.run(&session.before);
        early.run(&session.after);
        assert_eq!(late.looks(), early.looks(), "{}", context());
    }
}

/// Checks the law on sessions that are made up from `data`, and on `data` as output.
pub fn fuzz_screen(data: &[u8]) {
    // The screens are tiny, so a longer session reaches nothing new, and is much slower to check.
    let data = &data[..data.len().min(160)];
    let made_up = Session::make_up(data, Range::Anything);
    check_restoring(&made_up);
    let (before, after) =
        data.split_at(data.len() * usize::from(data.last().unwrap_or(&0) % 16) / 15);
    let [before, after] = [before, after].map(|bytes| vec![Step::Output(bytes.into())]);
    check_restoring(&Session { before, after, ..made_up });
    check_with_judge(&Session::make_up(data, Range::Agreed));
    check_with_judge(&Session::make_up(data, Range::AgreedWithResizes));
}
