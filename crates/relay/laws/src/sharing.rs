//! The hub's last three laws, with a host that heeds the pace, and links that drop.

use std::time::Duration;

use bstr::{BString, ByteSlice};
use ttysieve_relay::{Access, DEFAULT_STALL_TIMEOUT, Emulator, Event, Hub, Size, Sizing, ViewerId};

use crate::script::Script;

const SIZE: Size = Size::new(20, 5);
/// A host that fits each viewer's terminal to the program lets them ask for these too.
const OTHER_SIZES: [Size; 3] = [Size::new(12, 5), Size::new(20, 3), Size::new(31, 8)];
const BACKLOG_LEN: usize = 8 * 1024;
const WRITERS: usize = 3;

/// All that a watcher's terminal might send.
const NOISE: &str = "x|\x1b|\x03|\x1b[200~|\x1b[I|\x1b[?1c|\x1b[48;2;2;9;9t|\x1b]52;c;eA==\x07";

struct Viewer {
    id: ViewerId,
    /// What it has been sent. The end of it may be lost with its link.
    bytes: BString,
    /// Each size that its terminal was given, after how many of those bytes.
    sizes: Vec<(usize, Size)>,
    /// All the output that is for it, if it joined before any.
    due: Option<BString>,
    last_took: Duration,
    is_away: bool,
    has_skipped: bool,
    /// A resize has drawn on the scrollback, by adding rows or by wrapping anew. After a
    /// skip, a terminal's scrollback is not the screen's, and no picture may change it.
    has_used_scrollback: bool,
}

struct World {
    hub: Hub,
    now: Duration,
    backlog_len: usize,
    is_fitted: bool,
    /// A terminal that is sent all the output.
    early: Emulator,
    /// Output that waits for the hub to want it, a piece at a time.
    unprinted: Vec<BString>,
    /// The viewers that may type come first.
    seats: [Option<Viewer>; WRITERS + 2],
    /// Whose the clipboard is, where that is sure.
    typist: Option<usize>,
    lines: usize,
    /// What the program read, its sizes, and what the viewers that may type were sent.
    log: Vec<BString>,
}

/// Plays `data` as the acts of a program and of viewers that read, type, lose their
/// links and leave. Then plays it with and without the viewers that only watch.
pub fn fuzz_sharing(data: &[u8]) {
    play(data, BACKLOG_LEN, true);
    assert_eq!(play(data, usize::MAX, true), play(data, usize::MAX, false));
}

fn play(data: &[u8], backlog_len: usize, has_watchers: bool) -> Vec<BString> {
    let mut script = Script(data);
    let (vocabulary, noise) = (script.vocabulary(), Vec::from_iter(NOISE.split('|')));
    let mut world = World::new(backlog_len, script.below(2) == 1);
    while !script.0.is_empty() {
        let (act, seat, how) = (script.below(16), script.below(WRITERS + 2), script.below(256));
        match act {
            0 | 1 => world.print(vocabulary[how % vocabulary.len()], how),
            2 | 3 => {
                world.lines += 1;
                world.print(&format!("\x1b[r\x1b[99H\r\n\x1b(B\x0f#{};", world.lines), how);
            }
            // Much output that takes little time to show.
            4 => world.print(&"\0".repeat(how * 40), 0),
            5 => world.print(["\x1b[6n", "\x1b[?2048h\x1b[18t"][how % 2], how),
            6 => world.wait(Duration::from_millis([10, 1000, 6000, 20_000][how % 4])),
            7 => world.copy(how),
            _ if seat >= WRITERS && !has_watchers => {}
            _ => world.act(seat, act, how, noise[how % noise.len()]),
        }
        world.pump();
    }
    (0..WRITERS + 2).for_each(|seat| world.check_screen(seat));
    world.log
}

fn on_screen(size: Size) -> ttysieve_screen::Size {
    ttysieve_screen::Size::clamped(size.cols, size.rows)
}

impl World {
    fn new(backlog_len: usize, is_fitted: bool) -> Self {
        let hub = Hub::new().with_backlog_len(backlog_len).with_sizing(Sizing::Latest);
        let mut hub = hub.with_fitted_viewers(is_fitted);
        hub.answers_mut().set_size(SIZE);
        // The hub takes the size in at its next call.
        hub.output(b"", Duration::ZERO);
        let early = hub.screen().expect("a screen").clone();
        let (now, unprinted, seats, typist, lines, log) = Default::default();
        Self { hub, now, backlog_len, is_fitted, early, unprinted, seats, typist, lines, log }
    }

    /// Queues `output` in two pieces.
    fn print(&mut self, output: &str, cut: usize) {
        // The clipboard is followed by `copy`.
        if !output.contains("]52;") {
            let (front, back) = output.as_bytes().split_at(cut % (output.len() + 1));
            self.unprinted.splice(0..0, [back.into(), front.into()]);
        }
    }

    /// Law 7: a write names the one viewer that may be sent it.
    fn copy(&mut self, cut: usize) {
        let (Some(seat), []) = (self.typist, &self.unprinted[..]) else { return };
        if self.hub.wants_output() {
            let owner = self.seats[seat].as_ref().expect("a typist").id;
            let write = format!("\x1b]52;c;seat{seat}\x1b\\");
            for piece in write.as_bytes().chunks(1 + cut % 20) {
                self.hub.output(piece, self.now);
                self.seats.iter_mut().flatten().filter(|it| it.id == owner).for_each(|viewer| {
                    viewer.due.iter_mut().for_each(|due| due.extend(piece));
                });
            }
        }
    }

    fn act(&mut self, seat: usize, act: usize, how: usize, noise: &str) {
        let Self { hub, now, .. } = self;
        let Some(viewer) = &mut self.seats[seat] else {
            let id =
                hub.join(if seat < WRITERS { Access::ReadWrite } else { Access::ReadOnly }, *now);
            let due = (hub.lag(id) == Ok(0)).then(BString::default);
            let (bytes, sizes, is_away, has_skipped, has_used_scrollback) = Default::default();
            self.seats[seat] = Some(Viewer {
                id,
                bytes,
                sizes,
                due,
                last_took: *now,
                is_away,
                has_skipped,
                has_used_scrollback,
            });
            return hub.resize(id, SIZE, *now).expect("a viewer");
        };
        match act {
            _ if viewer.is_away => {
                hub.resume(viewer.id, viewer.bytes.len() as u64, *now).expect("a viewer");
                (viewer.is_away, viewer.last_took) = (false, *now);
            }
            8 | 9 if seat >= WRITERS => {
                hub.input(viewer.id, noise.as_bytes(), *now).expect("room for input");
                hub.resize(viewer.id, SIZE, *now).expect("a viewer");
            }
            9 if self.is_fitted => {
                hub.resize(viewer.id, OTHER_SIZES[how % 3], *now).expect("a viewer");
            }
            8 | 9 => {
                hub.input(viewer.id, b"k", *now).expect("room for input");
                self.typist = Some(seat);
            }
            10 | 11 => _ = self.take(seat, [1, 7, 300, 5000][how % 4]),
            12 | 13 => self.check_screen(seat),
            14 => {
                hub.away(viewer.id, *now).expect("a viewer");
                let len = viewer.bytes.len().saturating_sub([0, 3, 500, 30_000][how % 4]);
                viewer.bytes.truncate(len);
                viewer.sizes.retain(|&(at, _)| at <= len);
                viewer.is_away = true;
                self.typist.take_if(|typist| *typist == seat);
            }
            _ => {
                viewer.bytes.extend(hub.leave(viewer.id, *now).expect("a viewer"));
                self.check_clipboard(seat);
                self.seats[seat] = None;
                self.typist.take_if(|typist| *typist == seat);
            }
        }
    }

    fn take(&mut self, seat: usize, most: usize) -> usize {
        let viewer = self.seats[seat].as_mut().expect("a viewer");
        if self.is_fitted && !viewer.is_away {
            let size = self.hub.size_for(viewer.id).expect("a viewer");
            viewer.sizes.push((viewer.bytes.len(), size));
            viewer.sizes.dedup_by_key(|&mut (_, size)| size);
        }
        let unsent = self.hub.for_viewer(viewer.id).expect("a viewer");
        let len = unsent.len().min(most);
        viewer.bytes.extend(&unsent[..len]);
        viewer.last_took = if len > 0 { self.now } else { viewer.last_took };
        self.hub.sent_to_viewer(viewer.id, len, self.now).expect("a viewer");
        len
    }

    fn wait(&mut self, pause: Duration) {
        self.now += pause;
        while let Some(deadline) = self.hub.deadline().filter(|&deadline| deadline <= self.now) {
            self.hub.expire(deadline);
        }
        self.hub.expire(self.now);
    }

    /// Law 8: the program runs ahead of no viewer that may type and reads, unless
    /// another is quicker. Nor does one that has stalled hold it.
    fn pump(&mut self) {
        let (old, new) = (self.early.size(), on_screen(self.hub.size()));
        if old != new {
            self.early.resize(new);
            for viewer in self.seats.iter_mut().flatten() {
                viewer.has_used_scrollback |= new.cols() != old.cols() || new.rows() > old.rows();
            }
            // A program prints for each size. A viewer that is behind would miss one otherwise.
            self.output(b"\0");
        }
        while self.hub.wants_output() && !self.unprinted.is_empty() {
            let present = || self.seats[..WRITERS].iter().flatten().filter(|it| !it.is_away);
            let is_near =
                |it: &Viewer| self.hub.lag(it.id).is_ok_and(|lag| lag as usize <= self.backlog_len);
            let has_stalled = |it: &Viewer| it.last_took + DEFAULT_STALL_TIMEOUT <= self.now;
            assert!(present().any(is_near) || present().all(has_stalled), "a reader is overrun");

            let piece = self.unprinted.pop().expect("a piece");
            self.output(&piece);
        }
        let is_bounded = |at| at <= self.now + DEFAULT_STALL_TIMEOUT;
        assert!(self.hub.wants_output() || self.hub.deadline().is_some_and(is_bounded));
        self.note_skips();
        if !self.hub.for_program().is_empty() || self.hub.size() != SIZE {
            self.log.push(
                format!("{:?} {:?}", self.hub.for_program().as_bstr(), self.hub.size()).into(),
            );
            self.hub.sent_to_program(usize::MAX);
        }
    }

    fn output(&mut self, piece: &[u8]) {
        self.hub.output(piece, self.now);
        self.early.feed(piece);
        let dues = self.seats.iter_mut().flatten().flat_map(|viewer| &mut viewer.due);
        dues.for_each(|due| due.extend(piece));
    }

    fn note_skips(&mut self) {
        while let Some(event) = self.hub.next_event() {
            let Event::Skipped { viewer: id, .. } = event else { continue };
            self.seats
                .iter_mut()
                .flatten()
                .for_each(|viewer| viewer.has_skipped |= viewer.id == id);
        }
    }

    fn check_clipboard(&self, seat: usize) {
        let bytes = &self.seats[seat].as_ref().expect("a viewer").bytes;
        for other in (0..WRITERS).filter(|&other| other != seat) {
            assert!(!bytes.contains_str(format!("seat{other}")), "another's clipboard");
        }
    }

    /// Laws 6 and 8: a viewer that has read all sees the same screen, has no row twice,
    /// and has lost nothing unless the host was told.
    fn check_screen(&mut self, seat: usize) {
        if self.seats[seat].as_ref().is_none_or(|viewer| viewer.is_away) {
            return;
        }
        while self.take(seat, usize::MAX) > 0 {}
        self.note_skips();
        self.check_clipboard(seat);
        let viewer = self.seats[seat].as_ref().expect("a viewer");
        let context = || {
            format!("at {:?} after {:?}", viewer.sizes, viewer.bytes.replace("\0", "").as_bstr())
        };
        if let Some(due) = viewer.due.as_ref().filter(|_| !viewer.has_skipped) {
            // The start of a sequence may wait until it shows itself to be no clipboard's.
            assert!(
                due.starts_with(&viewer.bytes) && due.len() - viewer.bytes.len() < 4,
                "{}",
                context()
            );
        }
        self.log.extend((seat < WRITERS).then(|| viewer.bytes.clone()));
        if viewer.has_skipped && viewer.has_used_scrollback {
            return;
        }

        let (mut late, mut fed) = (Emulator::new(on_screen(SIZE)).with_history(100_000), 0);
        for &(at, size) in &viewer.sizes {
            late.feed(&viewer.bytes[std::mem::replace(&mut fed, at)..at]);
            late.resize(on_screen(size));
        }
        late.feed(&viewer.bytes[fed..]);
        let looks = |screen: &Emulator| {
            let rows = 0..screen.size().rows().into();
            (Vec::from_iter(rows.map(|row| screen.cells(row))), screen.cursor())
        };
        let texts = |screen: &Emulator| Vec::from_iter((0..8).map(|row| screen.text(row)));
        assert_eq!(texts(&late), texts(&self.early), "{}", context());
        assert_eq!(looks(&late), looks(&self.early), "{}", context());
        let history = (-(late.history_len() as i64)..0).map(|row| late.text(row));
        let number =
            |text: String| text.strip_prefix('#')?.split_once(';')?.0.parse::<usize>().ok();
        let numbers = Vec::from_iter(history.filter_map(number));
        assert!(numbers.is_sorted_by(|a, b| a < b), "{numbers:?} {}", context());
    }
}
