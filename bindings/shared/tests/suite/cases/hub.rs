//! The cases of a hub.

use std::time::Duration;

use ttysieve_relay::{Access, Event, Hub, Size, Sizing};

use super::{Cases, word};

const NOW: Duration = Duration::ZERO;

impl Cases {
    /// Both ends are drained, the program first.
    fn expect(&mut self, hub: &mut Hub, viewers: &[u64], now: Duration) {
        self.line(format!("expect 0 {}", word(hub.for_program())));
        hub.sent_to_program(hub.for_program().len());
        for &id in viewers {
            let mut all = Vec::new();
            while let bytes @ [_, ..] = hub.for_viewer(id).unwrap() {
                all.extend(bytes);
                hub.sent_to_viewer(id, bytes.len(), now).unwrap();
            }
            self.line(format!("expect {id} {}", word(&all)));
        }
    }

    fn output(&mut self, hub: &mut Hub, output: &[u8]) -> &mut Self {
        hub.output(output, NOW);
        self.line(format!("output {}", word(output)))
    }

    fn input(&mut self, hub: &mut Hub, id: u64, input: &[u8]) -> &mut Self {
        hub.input(id, input, NOW).unwrap();
        self.line(format!("type {id} {}", word(input)))
    }

    fn events(&mut self, hub: &mut Hub) {
        let events = std::iter::from_fn(|| hub.next_event()).map(|event| {
            let (viewer, number, label, text) = match &event {
                Event::Typed { viewer } => (*viewer, 0, "", ""),
                Event::Chord { viewer, index } => (*viewer, *index as i32, "", ""),
                Event::Title(text) | Event::Folder(text) => (0, 0, "", &**text),
                Event::Progress { state: 2, percent } => (0, (*percent).into(), "error", ""),
                Event::Status { state, record } => (0, 0, &**state, &**record),
                Event::Notification { title, body } => (0, 0, &**title, &**body),
                Event::CommandEnd(Some(status)) => (0, *status, "", ""),
                Event::Bell => (0, 0, "", ""),
                other => panic!("{other:?} is in no case"),
            };
            let (label, text) = (word(label.as_bytes()), word(text.as_bytes()));
            format!("{},{viewer},{number},{label},{text};", event.name())
        });
        self.line(format!("events {}", events.collect::<String>()));
    }

    pub(super) fn two_viewers(&mut self) {
        self.line("case two_viewers hub").line("set sizing largest").line("set cursor 3,4");
        let mut hub = Hub::new().with_sizing(Sizing::Largest);
        hub.answers_mut().set_cursor(3, 4);
        let typist = hub.join(Access::ReadWrite, NOW);
        hub.resize(typist, Size::new(100, 30), NOW).unwrap();
        self.line(format!("join {typist} read_write")).line(format!("resize {typist} 100 30"));
        self.line(format!("size {} {}", hub.size().cols, hub.size().rows));

        let output = b"\x1b[?1049h\x1b[?2004hready\x07\x1b[c\x1b[6n\x1b[1m";
        self.output(&mut hub, output).expect(&mut hub, &[typist], NOW);
        let watcher = hub.join(Access::ReadOnly, NOW);
        self.line(format!("join {watcher} read_only")).expect(&mut hub, &[watcher], NOW);
        self.input(&mut hub, typist, b"a\x1b[?62;4c\x1b[Ab").input(&mut hub, watcher, b"ignored");
        self.expect(&mut hub, &[typist, watcher], NOW);
        self.read(hub.screen().unwrap());

        let now = hub.deadline().unwrap();
        hub.expire(now);
        self.line(format!("deadline {}", now.as_micros())).expect(&mut hub, &[], now);
        for id in [typist, watcher] {
            self.line(format!("leave {id} {}", word(&hub.leave(id, now).unwrap())));
        }
    }

    pub(super) fn colors_and_events(&mut self) {
        self.line("case told hub").line("set foreground #010203").line("set background 4,5,6");
        self.line("set cursor_color #070809").line("set palette_1 #0a0b0c");
        let mut hub = Hub::new();
        hub.answers_mut().set_foreground([1, 2, 3]);
        hub.answers_mut().set_background([4, 5, 6]);
        hub.answers_mut().set_cursor_color([7, 8, 9]);
        hub.answers_mut().set_palette_color(1, [10, 11, 12]);
        self.output(&mut hub, b"\x1b]10;?\x07\x1b]11;?\x07\x1b]12;?\x07\x1b]4;1;?\x07");
        self.expect(&mut hub, &[], NOW);
        let told = "\x1b]2;a title\x07\x1b]7;file:///a%20b\x07\x1b]9;4;2;40\x07\x07\
            \x1b]777;notify;done;at last\x07\x1b]133;D;3\x07\x1b]7501;state=working\x07";
        self.output(&mut hub, told.as_bytes()).events(&mut hub);
    }

    pub(super) fn dropped_link(&mut self) {
        self.line("case dropped_link hub").line("set fitted_viewers true").line("set chord ctrl-a");
        self.line("set chord ctrl-b").line("join 1 read_write").line("pixels 1 40 5 400 100");
        let mut hub = Hub::new().with_fitted_viewers(true);
        hub = hub.with_chord("ctrl-a".parse().unwrap()).with_chord("ctrl-b".parse().unwrap());
        let id = hub.join(Access::ReadWrite, NOW);
        hub.resize_with_pixels(id, Size::new(40, 5), (400, 100), NOW).unwrap();
        assert_eq!((id, hub.pixels()), (1, (400, 100)));
        self.input(&mut hub, id, b"x").input(&mut hub, id, b"\x02").events(&mut hub);
        let first_len = hub.for_viewer(id).unwrap().len();
        self.expect(&mut hub, &[id], NOW);

        self.output(&mut hub, b"0123456789");
        self.line(format!("flow 1 {},{}", hub.lag(id).unwrap(), u8::from(hub.wants_output())));
        self.line(format!("take 1 4 40,5 {}", word(&hub.for_viewer(id).unwrap()[..4])));
        hub.sent_to_viewer(id, 4, NOW).unwrap();
        hub.away(id, NOW).unwrap();
        self.line("away 1").expect(&mut hub, &[id], NOW);
        hub.resume(id, first_len as u64 + 1, NOW).unwrap();
        assert_eq!(hub.for_viewer(id).unwrap(), b"123456789");
        self.line(format!("resume 1 {}", first_len + 1));

        // What was printed before a resize is taken apart from what came after it.
        hub.resize(id, Size::new(30, 5), NOW).unwrap();
        self.line("resize 1 30 5").output(&mut hub, b"after");
        self.line(format!("take 1 99 40,5 {}", word(b"123456789")));
        hub.sent_to_viewer(id, 9, NOW).unwrap();
        assert_eq!(hub.size_for(id), Ok(Size::new(30, 5)));
        self.line("take 1 0 30,5 -").expect(&mut hub, &[id], NOW);
    }
}
