//! Joins viewers to a default hub, evenly through a stream, for `scripts/check-restore`.
//!
//! `late-viewers COLS ROWS COUNT < stream` prints two lines for each viewer: `join` for the
//! first moment at which no sequence is unfinished, and `follow` for when the next viewer is
//! due. Each has the length of the output so far, and in hexadecimal what the viewer was sent.

use std::error::Error;
use std::io::{self, Read, Write};
use std::time::Duration;

use ttysieve_relay::{Access, Hub, Size};

const NOW: Duration = Duration::ZERO;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers = std::env::args().skip(1).map(|arg| arg.parse::<u16>());
    let [cols, rows, count] = numbers.collect::<Result<Vec<_>, _>>()?[..] else {
        return Err("usage: late-viewers COLS ROWS COUNT < stream".into());
    };
    let (mut hub, mut stream, mut fed) = (Hub::new(), Vec::new(), 0);
    hub.answers_mut().set_size(Size::new(cols, rows));
    io::stdin().read_to_end(&mut stream)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    let cut = |number: usize| stream.len() * number / (usize::from(count) + 1);

    for number in 1..=usize::from(count) {
        hub.output(&stream[fed..cut(number)], NOW);
        fed = cut(number);
        let (mut hub, mut end) = (hub.clone(), fed);
        let viewer = hub.join(Access::ReadWrite, NOW);
        // Half of them say their size, which gives another kind of picture.
        if number % 2 == 0 {
            hub.resize(viewer, Size::new(cols, rows), NOW)?;
        }
        for (moment, until) in [("join", fed), ("follow", cut(number + 1))] {
            hub.output(&stream[end..until.max(end)], NOW);
            end = until.max(end);
            while end < stream.len() && hub.screen().is_some_and(|it| it.unfinished().1 > 0) {
                hub.output(&stream[end..=end], NOW);
                end += 1;
            }
            write!(out, "{moment} {end} ")?;
            while let unsent @ [_, ..] = hub.for_viewer(viewer)? {
                unsent.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
                hub.sent_to_viewer(viewer, unsent.len(), NOW)?;
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}
