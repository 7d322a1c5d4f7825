//! The laws of the row joiner, fed as bytes, and its slow twin.

use ttysieve_softwrap::{Joiner, Matcher, RowFilter, WidthRule};
use ttysieve_testkit::Chunking;
use unicode_width::UnicodeWidthChar;

use super::{Seen, check_cap, common_laws, feed, finish, run, texts};

/// How the filter is set up.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The screen's width.
    pub cols: u16,
    /// Row `n` continues if bit `n % 8` is set. With `None` the joiner guesses.
    pub wraps: Option<u8>,
    /// Whether the rows count as trimmed.
    pub trimmed: bool,
    /// A line cap to try.
    pub cap: usize,
}

impl Settings {
    fn wraps(self, row: usize) -> bool {
        self.wraps.is_some_and(|bits| bits >> (row % 8) & 1 == 1)
    }

    fn filter(self, joiner: Joiner, rows: usize) -> RowFilter {
        let filter = RowFilter::new(joiner.with_guessing(true)).with_trimmed_rows(self.trimmed);
        match self.wraps {
            Some(_) => filter.with_wrapped_rows((0..rows).filter(|&row| self.wraps(row))),
            None => filter,
        }
    }
}

/// Checks every law on `stream`.
pub fn check(stream: &[u8], settings: Settings, chunking: &Chunking) {
    let rows = rows_of(stream);
    let joiner = || Joiner::new(settings.cols).with_width_rule(WidthRule::CodePoint);
    let make = |joiner| settings.filter(joiner, rows.len());

    let (mut filter, mut whole) = (make(joiner()), Vec::new());
    feed(&mut filter, stream, &mut whole);
    if settings.wraps.is_some() {
        let whole_rows = stream.iter().filter(|&&byte| byte == b'\n').count();
        let ended = (0..whole_rows).filter(|&row| !settings.wraps(row)).count();
        assert_eq!(whole.len(), ended, "a line was late or early");
    }
    finish(&mut filter, &mut whole);
    let laws = common_laws().with_chunking(chunking.clone());
    laws.check(stream, || make(joiner()));
    assert_eq!(texts(&whole), twin(&rows, settings), "the twin disagrees");
    check_cap(
        &run(&mut make(joiner().with_line_cap(settings.cap)), stream, chunking),
        settings.cap,
        &texts(&whole),
    );

    let odd = joiner().with_width_rule(WidthRule::Grapheme).with_crop(1..settings.cols / 2);
    let mut odd = RowFilter::new(odd.with_line_cap(settings.cap)).with_tmux_flags();
    laws.check(stream, || odd.clone());
    let seen = run(&mut odd, stream, chunking);
    check_matches(&whole);
    check_matches(&seen);
}

/// The start of each line is found by then, by either kind of matcher.
fn check_matches(seen: &[Seen]) {
    let lines: Vec<_> = seen.iter().filter_map(|(_, line)| line.as_ref()).collect();
    let Some(target) = lines.get(lines.len() / 2) else { return };
    let wanted: String = target.text().chars().take(12).collect();
    for loose in [false, true] {
        let mut matcher = Matcher::literal(&wanted).with_loose(loose);
        let found = lines.iter().find_map(|line| matcher.push(line.as_line())).expect("a match");
        assert!(found.start() <= target.as_line().position(0), "{found:?} is late");
        assert!(found.line().get(found.range()).is_some(), "{found:?} is outside its line");
    }
}

fn rows_of(stream: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(stream);
    text.split_terminator('\n')
        .enumerate()
        .map(|(index, row)| row.strip_prefix('\u{feff}').filter(|_| index == 0).unwrap_or(row))
        .map(|row| row.replace(|c: char| c.is_control() && c != '\t', ""))
        .collect()
}

fn twin(rows: &[String], settings: Settings) -> Vec<String> {
    let cols = usize::from(settings.cols);
    let width = |c: char| c.width().unwrap_or(0).min(2);
    let mut lines = Vec::new();
    let mut line = String::new();
    for (index, row) in rows.iter().enumerate() {
        let mut filled = 0;
        for c in row.chars() {
            filled += width(c);
            if c == '\t' {
                filled = (filled + 1..cols)
                    .find(|col| col % 8 == 0 || col + 1 == cols)
                    .unwrap_or(filled);
            }
        }
        let next = rows.get(index + 1).map(|next| next.chars().next());
        let missing =
            cols.saturating_sub(filled + usize::from(next.flatten().map(width) == Some(2)));
        let joins = match settings.wraps {
            Some(_) => settings.wraps(index) && next.is_some(),
            None => missing == 0 && next.flatten().is_some(),
        };
        line.push_str(row);
        if !joins {
            lines.push(std::mem::take(&mut line).trim_end_matches(' ').to_owned());
        } else if settings.trimmed {
            line.push_str(&" ".repeat(missing));
        }
    }
    lines
}
