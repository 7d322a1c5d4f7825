//! The cases of a screen.

use ttysieve_screen::{Color, Emulator, Found, Search, Size};

use super::{Cases, word};

const OUTPUT: &str = "\x1b]2;a title\x07\x1b]7;file:///a\x07\x1b[>5u\x1b[?2004h\
    gone\rfirst\r\nthe quick brown fox\r\nerror 17\r\x1b[K\
    \x1b]133;A\x07\x1b[1;3;4:3;31;48;2;1;2;3;58;5;9m\x1b]8;;https://example.com\x07港\x1b]8;;\x07\
    \x1b[0;2;5;7;8;9;53me\u{301}\x1b[?25l\x1b[3";

fn color(color: Color) -> String {
    match color {
        Color::Default => "-".into(),
        Color::Palette(index) => index.to_string(),
        Color::Rgb(red, green, blue) => format!("#{}", hex::encode([red, green, blue])),
    }
}

fn place(found: Option<&Found>) -> String {
    found.map_or("-".into(), |found| {
        let (text, line) = (word(found.text.as_bytes()), word(found.line.as_bytes()));
        format!("{},{},{text},{line}", found.row, found.column)
    })
}

impl Cases {
    fn get_lines<'a>(&mut self, key: &str, lines: impl Iterator<Item = &'a str>) {
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        self.line(format!("get {key} {}", word(text.as_bytes())));
    }

    pub(super) fn read(&mut self, screen: &Emulator) {
        let (snapshot, size, cursor) = (screen.snapshot(), screen.size(), screen.cursor());
        self.get_lines("rows", snapshot.lines());
        self.get_lines("scrollback", snapshot.scrollback());
        self.get_lines("lines", snapshot.logical_lines().iter().map(|line| line.text()));
        let (mut draw, mut leave, modes) = (Vec::new(), Vec::new(), screen.modes());
        screen.draw(&mut draw);
        screen.leave(&mut leave);
        self.line(format!("get draw {}", word(&draw))).line(format!("get leave {}", word(&leave)));
        self.line(format!("get title {}", word(modes.title().unwrap_or("").as_bytes())));
        self.line(format!("get snapshot {}", word(snapshot.to_json().as_bytes())));
        let mut report = Vec::new();
        ttysieve_relay::Size::new(size.cols(), size.rows()).report(&mut report);
        self.line(format!("get size_report {}", word(&report)));
        let flags =
            [cursor.visible, modes.is_alternate_screen(), modes.private_mode(2004) == Some(true)];
        let numbers = [size.cols(), size.rows(), cursor.x, cursor.y].into_iter();
        let numbers = Vec::from_iter(numbers.chain(flags.map(u16::from)).map(|it| it.to_string()));
        self.line(format!("state {},{}", numbers.join(","), modes.keyboard_flags()));
    }

    fn cells(&mut self, screen: &Emulator, row: i64) {
        for (index, cell) in screen.cells(row).iter().enumerate().take(2) {
            let it = cell.style;
            let attributes = [
                it.is_bold,
                it.is_dim,
                it.is_italic,
                it.is_blinking,
                it.is_inverse,
                it.is_hidden,
                it.is_struck,
                it.is_overlined,
            ];
            let bits = attributes.iter().rev().fold(0, |bits, &is_on| bits * 2 + u32::from(is_on));
            let colors = [it.foreground, it.background, it.underline_color].map(color).join(",");
            let names = format!("{:?},{:?}", it.underline, cell.zone).to_lowercase();
            let link = word(cell.link.as_deref().unwrap_or("").as_bytes());
            let (text, col, width) = (word(cell.text.as_bytes()), cell.col, cell.width);
            self.line(format!(
                "cell {row} {index} {text},{col},{width},{colors},{bits},{names},{link}"
            ));
        }
    }

    pub(super) fn screen(&mut self) {
        self.line("case painted screen").line("set scrollback 5").line("fit 10 2");
        let mut screen = Emulator::new(Size::new(10, 2).unwrap()).with_history(5);
        screen = screen.with_search(Search::regex(r"error \d\d").unwrap());
        self.line(format!("watch 1 {}", word(br"error \d\d"))).line("found -");
        screen.feed(OUTPUT.as_bytes());
        self.line(format!("paint {}", word(OUTPUT.as_bytes())));
        assert!(screen.look().is_some());
        self.line(format!("found {}", place(screen.look()))).read(&screen);
        self.cells(&screen, 1);
        self.cells(&screen, -1);
        for (flags, pattern, search) in [
            (0, "quick brown", Search::literal("quick brown")),
            (0, "error", Search::literal("error")),
            (1, "f.x", Search::regex("f.x").unwrap()),
            (2, "first the", Search::literal("first the").with_loose(true)),
        ] {
            let found = place(Found::in_snapshot(&search, &screen.snapshot()).as_ref());
            self.line(format!("find {flags} {} {found}", word(pattern.as_bytes())));
        }
        screen.resize(Size::new(20, 3).unwrap());
        self.line("fit 20 3").read(&screen);
    }
}
