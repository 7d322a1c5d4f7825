//! The laws of the byte filter.

use ttysieve_softwrap::{Filter, Kind, Unwrapper, WidthRule};
use ttysieve_testkit::Chunking;

use super::twin::Twin;
use super::{Seen, check_cap, check_line, common_laws, feed, finish, run, texts};

/// How the filter is set up.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The screen's width.
    pub cols: u16,
    /// Whether LF keeps the column.
    pub strict_line_feed: bool,
    /// A line cap to try.
    pub cap: usize,
    /// The width to change to halfway.
    pub resize: u16,
}

/// Checks every law on `stream`.
pub fn check(stream: &[u8], settings: Settings, chunking: &Chunking) {
    let make = || Unwrapper::new(settings.cols).with_strict_line_feed(settings.strict_line_feed);

    let (mut filter, mut whole) = (make(), Vec::new());
    feed(&mut filter, stream, &mut whole);
    let (before_the_end, unfinished) = (whole.len(), filter.unfinished());
    let unfinished: Vec<_> = unfinished.map(|line| line.to_buf()).collect();
    finish(&mut filter, &mut whole);
    let laws = common_laws().with_chunking(chunking.clone());
    laws.check(stream, make);

    // The end of the stream may add the U+FFFD of half a character.
    if stream.last().is_none_or(u8::is_ascii) {
        let last: Vec<_> =
            whole[before_the_end..].iter().filter_map(|(_, line)| line.clone()).collect();
        assert_eq!(unfinished, last, "the unfinished line is not what the end gives");
        if let Some(twin) = Twin::run(stream, settings.cols.into(), settings.strict_line_feed) {
            let ours = whole
                .iter()
                .map(|(kind, line)| (*kind, line.as_ref().map_or("", |line| line.text())));
            let theirs = twin.pieces.iter().map(|(kind, text)| (*kind, &text[..]));
            assert_eq!(ours.collect::<Vec<_>>(), theirs.collect::<Vec<_>>(), "the twin disagrees");
            assert_eq!(before_the_end, twin.before_the_end, "a line was late or early");
        }
    }

    let capped = run(&mut make().with_line_cap(settings.cap), stream, chunking);
    check_cap(&capped, settings.cap, &texts(&whole));

    let guessed = run(&mut make().with_guessing(true), stream, chunking);
    assert_eq!(ink(&guessed), ink(&whole), "guessing did more than join");

    // One other rule for each stream is enough, over many streams.
    let other_rules = &WidthRule::ALL[1..];
    let rule = other_rules[stream.len() % other_rules.len()];
    laws.check(stream, || make().with_width_rule(rule));

    let resized = |chunking: &Chunking| {
        let (mut filter, mut seen) = (make().with_width_rule(rule), Vec::new());
        let (before, after) = stream.split_at(stream.len() / 2);
        chunking.chunks(before).for_each(|chunk| feed(&mut filter, chunk, &mut seen));
        let held = |filter: &mut Unwrapper| -> String {
            let lines = filter.unfinished().inspect(|&line| check_line(line));
            lines.flat_map(|line| line.text().split(' ')).collect()
        };
        let held_before = held(&mut filter);
        filter.set_cols(settings.resize);
        assert_eq!(held(&mut filter), held_before, "a resize changed the text");
        seen.extend(run(&mut filter, after, chunking));
        filter.reset();
        assert!(filter.finish().is_none());
        seen
    };
    assert_eq!(resized(chunking), resized(&Chunking::new([])), "a split changed a resize");
}

/// All that the lines show, whatever their breaks.
fn ink(seen: &[Seen]) -> String {
    texts(seen).concat().replace(' ', "")
}

/// Whether the filter claims to have followed the whole stream.
pub fn is_claimed(seen: &[Seen]) -> bool {
    seen.iter().all(|(kind, _)| *kind == Kind::Line)
}
