//! Waits, on made-up output and a fake clock.

use std::time::Duration;

use ttysieve_screen::{
    Activity, Emulator, Found, Look, Outcome, OutputWait, Search, Size, SnapshotWait, Unmet, Wait,
};
use ttysieve_testkit::check_splits;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn until(text: &str) -> Wait {
    Wait::new().until(Search::literal(text))
}

fn regex(pattern: &str) -> Wait {
    Wait::new().until(Search::regex(pattern).unwrap())
}

#[expect(clippy::large_enum_variant, reason = "a test has only a few")]
enum Source {
    Output(OutputWait),
    Looks(SnapshotWait, u64),
}

/// A screen of 20 by 5, and a wait that either gets its output or looks at it every 50 ms.
struct Session {
    screen: Emulator,
    source: Source,
    now: Duration,
    keys: String,
}

impl Session {
    fn new(old: &str, wait: Wait, gets_output: bool) -> Self {
        let mut screen = Emulator::new(Size::new(20, 5).unwrap()).with_history(100);
        screen.feed(old.as_bytes());
        let source = match gets_output {
            true => Source::Output(wait.on_output(&mut screen, ms(0))),
            false => Source::Looks(wait.on_snapshots(ms(0)), screen.scrolled()),
        };
        let mut session = Self { screen, source, now: ms(0), keys: String::new() };
        session.rest(1);
        session
    }

    fn both(old: &str, wait: Wait) -> [Self; 2] {
        [true, false].map(|gets_output| Self::new(old, wait.clone(), gets_output))
    }

    fn write(&mut self, output: impl AsRef<[u8]>) -> &mut Self {
        match &mut self.source {
            Source::Output(wait) => wait.feed(&mut self.screen, output.as_ref(), self.now),
            Source::Looks(..) => self.screen.feed(output.as_ref()),
        }
        self
    }

    fn rest(&mut self, millis: u64) -> &mut Self {
        for _ in 0..millis {
            let keys = match &mut self.source {
                Source::Output(wait) => {
                    wait.expire(&mut self.screen, self.now);
                    wait.take_keys()
                }
                Source::Looks(wait, scrolled) => {
                    let is_due = wait.deadline().is_some_and(|deadline| deadline <= self.now);
                    if is_due || self.now.as_millis() % 50 == 0 {
                        let snapshot = self.screen.snapshot();
                        let mut look = Look::from(&snapshot);
                        let before = std::mem::replace(scrolled, self.screen.scrolled());
                        look.scrolled = Some((*scrolled - before) as usize);
                        look.is_repeatable = true;
                        wait.see(look, self.now);
                    }
                    wait.take_keys()
                }
            };
            self.keys += &keys;
            self.now += ms(1);
        }
        self
    }

    /// Rests until the wait types, which must be `keys`.
    #[track_caller]
    fn gets(&mut self, keys: &str) -> &mut Self {
        while self.keys.is_empty() && self.now < ms(9000) {
            self.rest(1);
        }
        assert_eq!(std::mem::take(&mut self.keys), keys);
        self
    }

    fn outcome(&self) -> Option<&Outcome> {
        match &self.source {
            Source::Output(wait) => wait.outcome(),
            Source::Looks(wait, _) => wait.outcome(),
        }
    }

    /// The match, once any pause or look has had its time.
    fn found(&mut self) -> Option<Found> {
        self.rest(70).outcome().and_then(|outcome| outcome.found.clone())
    }
}

#[test]
fn text_that_is_there_counts_unless_it_must_be_new() {
    for old in ["DONE", "DONE\r\n\n\n\n\n\n\n$ "] {
        for mut session in Session::both(old, until("DONE")) {
            assert_eq!(session.found().unwrap().text, "DONE");
        }
        for mut session in Session::both(old, until("DONE").new_only(true)) {
            for other in [" and more", "\r\nnext", "\x1b[H\x1b[L\x1b[5H", &"\r\nx".repeat(9)] {
                assert_eq!(session.write(other).found(), None, "{other:?}");
            }
            session.write(format!("\r\nDONE 2{}", "\r\nx".repeat(20)));
            assert_eq!(session.found().unwrap().line, "DONE 2");
        }
    }
}

#[test]
fn a_new_match_is_found_beside_an_old_one_and_in_a_changed_cell() {
    for mut session in Session::both("ok ", until("ok").new_only(true)) {
        assert_eq!(session.write("ok").found().unwrap().column, 3);
    }
    for mut session in Session::both("count: 1", until("count: 2").new_only(true)) {
        assert!(session.write("\x082").found().is_some());
    }
}

#[test]
fn only_output_shows_text_that_is_rewritten_in_place() {
    let found = Session::both("DONE\r\n", until("DONE").new_only(true))
        .map(|mut session| session.write("\x1b[HDONE\r\n").found().is_some());
    assert_eq!(found, [true, false]);
}

#[test]
fn a_look_follows_old_text_that_a_program_moves() {
    let old = "\x1b[?1049hfirst\r\nanswer\r\nDONE\r\nthinking 1";
    let mut session = Session::new(old, until("DONE").new_only(true), false);
    assert_eq!(session.write("\x1b[2J\x1b[Hanswer\r\nDONE\r\nthinking 2").found(), None);
    let found = session.write("\x1b[2J\x1b[Hlater\r\nreply\r\nDONE\r\nidle").found();
    assert_eq!(found.unwrap().row, 2);

    let old = "\x1b[?1049ha\r\nb\r\nc\r\nd\r\nDONE 1";
    let mut session = Session::new(old, until("DONE").new_only(true), false);
    assert_eq!(session.write("\r\nmore".repeat(4)).found(), None);
}

#[test]
fn a_prompt_after_a_clear_is_new() {
    for mut session in Session::both("$ clear", until("$ ").new_only(true)) {
        assert!(session.write("\x1b[H\x1b[2J$ ").found().is_some());
    }
}

#[test]
fn an_echo_does_not_match_however_it_is_drawn() {
    let by_key: String = (1..=8).map(|len| format!("\r\x1b[K$ {}", &"say DONE"[..len])).collect();
    for (echo, after_enter) in [
        ("say DONE", "\r\n"),
        (&by_key, "\r$ \x1b[1msay\x1b[m DONE\r\n"),
        ("", "say DONE\r\n"),
        ("say DONE twice, DONE", "\r\x1b[A\x1b[J$ say DONE\r\n"),
        ("say DONE", "\r\x1b[K> say\r\n  DONE\r\n"),
        ("say DO\\\r\nNE", "\r\x1b[A$ say \\\x1b[J\r\nDONE\r\n"),
        ("say\r\n↪ DONE", "\r\n"),
        ("say DONE", "\r\n... say DONE\r\nsqlite> say DONE\r\n"),
        ("say DONE", "\r\n│ ❯\u{a0}say DONE │\r\n"),
    ] {
        for text in ["DONE", "$ "] {
            for mut session in Session::both("DONE\r\n$ ", until(text).send("say DONE\n")) {
                session.gets("say DONE").write(echo).gets("\r").write(after_enter);
                assert_eq!(session.found(), None, "{text} in {echo:?} {after_enter:?}");
                let found = session.write("DONE\r\n$ ").found().unwrap();
                assert_eq!(found.line, text.trim_end());
            }
        }
    }
}

#[test]
fn an_answer_may_repeat_what_was_typed() {
    for (prompt, echo, answer) in
        [("", "hi", "hi"), ("", "", "hi"), ("Name: ", "hi", "got hi"), ("irb> ", "hi", "=> hi")]
    {
        for mut session in Session::both(prompt, until("hi").send("hi\r\n")) {
            assert_eq!(session.gets("hi").write(echo).gets("\r").write("\r\n").found(), None);
            assert_eq!(session.write(format!("{answer}\r\n")).found().unwrap().line, answer);
        }
    }
}

#[test]
fn a_busy_shell_echoes_twice() {
    for mut session in Session::both("$ sleep 9\r\n", until("42").send("echo 42\n")) {
        session.gets("echo 42").write("echo 42").gets("\r").write("\r\n").rest(500);
        assert_eq!(session.write("$ echo 42\r\n").found(), None);
        assert_eq!(session.write("42\r\n").found().unwrap().line, "42");
    }
}

#[test]
fn an_answer_that_comes_before_the_enter_counts() {
    for mut session in Session::both("Sure? ", until("yes, going").send("y\n")) {
        assert_eq!(session.gets("y").write("\r\nyes, going").found(), None);
        assert!(session.gets("\r").found().is_some());
    }
    for mut session in Session::both("$ ", until("one").send("echo one\necho two\n")) {
        session.gets("echo one\recho two").write("echo one\r\none\r\n$ echo two").gets("\r");
        assert_eq!(session.found().unwrap().line, "one");
    }
}

#[test]
fn typing_waits_for_a_prompt_but_not_for_ever() {
    for mut session in Session::both("", until(">>> ").send("\n")) {
        assert_eq!(session.rest(300).write("Python\r\n").rest(300).keys, "");
        assert_eq!(session.write(">>> ").rest(120).keys, "\r");
        assert_eq!(session.found(), None);
    }
    for mut session in Session::both("", Wait::new().send("\x03")) {
        (0..220).for_each(|count| _ = session.write(format!("\r{count}")).rest(5));
        assert_eq!((&*session.keys, session.outcome().is_some()), ("\x03", true));
    }
}

#[test]
fn the_enter_waits_for_a_slow_echo_but_not_for_a_password() {
    for mut session in Session::both("> ", until("hi").send("hi\n")) {
        assert_eq!(session.gets("hi").rest(400).write("hi").rest(140).keys, "");
        assert_eq!(session.rest(70).keys, "\r");
    }
    for mut session in Session::both("Password: ", until("ok").send("hi\n")) {
        assert_eq!(session.gets("hi").rest(510).keys, "\r");
    }
}

#[test]
fn a_program_that_is_starting_has_time_to_show_what_should_go() {
    for mut session in Session::both("", Wait::new().gone(Search::literal("busy"))) {
        assert_eq!(session.rest(800).write("busy").rest(999).outcome(), None);
        assert!(session.write("\r\x1b[K").rest(360).outcome().is_some());
    }
}

#[test]
fn text_is_gone_once_it_stays_away() {
    let gone = Wait::new().gone(Search::literal("esc to")).gone(Search::literal("busy"));
    for mut session in Session::both("esc to interrupt", gone.clone()) {
        for _ in 0..5 {
            session.write("\r\x1b[K").rest(200).write("esc to interrupt").rest(60);
        }
        assert_eq!(session.write("\r\x1b[Kbusy").rest(999).outcome(), None);
        assert_eq!(session.write("\r\n\n\n\n\n").rest(290).outcome(), None);
        assert!(session.rest(70).outcome().is_some());
    }
    for mut session in Session::both("> ", gone.send("go\n")) {
        session.gets("go").gets("\r").rest(800).write("\r\nbusy").rest(2000);
        assert_eq!(session.outcome(), None);
        assert!(session.write("\r\x1b[K").rest(360).outcome().is_some());
    }
}

#[test]
fn a_screen_is_stable_once_nothing_changes() {
    for mut session in Session::both("", until("ready").stable(ms(400))) {
        assert_eq!(session.rest(999).write("ready\r\n").rest(300).outcome(), None);
        (0..200).for_each(|count| _ = session.write(format!("\r{}", count % 7)).rest(5));
        (0..9).for_each(|_| _ = session.write("\r\nsame").rest(100));
        assert_eq!(session.outcome(), None);
        (0..4).for_each(|_| _ = session.write("\r\x1b[K").write("same").rest(100));
        assert_eq!(session.found().unwrap().text, "ready");
    }
    let mut session = Session::new("", Wait::new().stable(ms(400)), true);
    (0..20).for_each(|count| _ = session.write(format!("\r\x1b[3{}mwait", count % 2)).rest(100));
    assert_eq!(session.outcome(), None);
}

#[test]
fn the_end_of_a_read_is_not_the_end_of_a_line() {
    let mut session = Session::new("", regex(r"port \d+$"), true);
    for _ in 0..200 {
        session.write("port 80").rest(4).write("80 is taken\r\n").rest(3);
    }
    assert_eq!(session.outcome(), None);
    assert_eq!(session.write("port 81").found().unwrap().text, "port 81");

    let mut session = Session::new("port 80", regex(r"port \d+$"), false);
    assert_eq!(session.write("80").found().unwrap().text, "port 8080");
}

#[test]
fn an_unfinished_line_is_searched_in_output_that_never_pauses() {
    for (wait, filler) in [(until("port 80"), "."), (regex("port 80$"), "\x1b]2;busy\x07")] {
        let mut session = Session::new("", wait, true);
        session.write("port 80");
        (0..90).for_each(|_| _ = session.rest(5).write(filler));
        assert!(session.outcome().is_some());
    }
}

#[test]
fn a_word_that_the_program_broke_is_found_whole() {
    let wait = Wait::new().until(Search::regex(r"https://\S+").unwrap().with_loose(true));
    let url = " https://example.com\r\n /0123456789abcdefgh\r\n ijk now\r\nmore\r\n";
    for (output, text) in [
        (url, "https://example.com/0123456789abcdefghijk"),
        (&format!("\x1b[?1049h{url}"), "https://example.com/0123456789abcdefghijk"),
        (&format!("\n\n\n\n{url}\n\n\n"), "https://example.com/0123456789abcdefghijk"),
        (" https://example.com\r\n\r\nmore", "https://example.com"),
        (" https://example.com\x1b[2J\x1b[2;2H\x1b[Hmore", "https://example.com"),
        (" https://a.com\r\nmore", "https://a.com"),
    ] {
        check_splits(output.as_bytes(), |chunks| {
            let mut session = Session::new("", wait.clone(), true);
            chunks.iter().for_each(|chunk| _ = session.write(chunk));
            let found = session.found().unwrap();
            assert_eq!(found.text, text);
            found
        });
    }
    let found = Session::new(url, wait, false).found().unwrap();
    assert_eq!(found.joined, " https://example.com/0123456789abcdefghijk now");
}

fn report(body: &str) -> String {
    format!("\x1b]7501;{body}\x1b\\")
}

#[test]
fn a_status_is_seen_however_briefly_it_holds() {
    let reports = ["state=idle", "state=blocked:id=a:kind=auth:msg=aGk", "state=clear"];
    check_splits(reports.map(report).concat().as_bytes(), |chunks| {
        let mut session = Session::new("", Wait::new().status(Activity::Blocked), true);
        chunks.iter().for_each(|chunk| _ = session.write(chunk));
        let status = session.outcome().unwrap().status.clone().unwrap();
        assert_eq!((status.kind.as_deref(), status.message.as_deref()), (Some("auth"), Some("hi")));
    });
}

#[test]
fn a_status_must_be_new_if_text_must() {
    let wait = Wait::new().status(Activity::Done).status(Activity::Blocked);
    for mut session in Session::both(&report("state=done"), wait.clone()) {
        assert!(session.rest(60).outcome().is_some());
    }
    for mut session in Session::both(&report("state=done"), wait.new_only(true)) {
        for body in ["state=idle:id=task", "state=working", "state=done:id=task"] {
            assert_eq!(session.write(report(body)).rest(60).outcome(), None, "{body}");
        }
        assert!(session.write(report("state=done")).rest(60).outcome().is_some());
    }
}

#[test]
fn an_ended_screen_stays_as_it_is() {
    let mut screen = Emulator::new(Size::new(20, 5).unwrap());
    let wait = Wait::new().gone(Search::literal("busy")).stable(ms(999));
    for (output, unmet) in [("busy", &[Unmet::Gone][..]), ("\rdone", &[])] {
        let mut wait = wait.clone().on_output(&mut screen, ms(0));
        wait.feed(&mut screen, output.as_bytes(), ms(0));
        wait.finish(&mut screen);
        assert_eq!(wait.unmet().collect::<Vec<_>>(), unmet);
        assert_eq!(wait.outcome().is_some(), unmet.is_empty());
    }
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn recordings_give_one_match_however_their_reads_fall() {
    for recording in ttysieve_recordings::Recording::all() {
        let size = Size::new(recording.cols, recording.rows).unwrap();
        let bytes = &recording.bytes[..recording.bytes.len().min(20_000)];
        let mut whole = Emulator::new(size);
        whole.feed(bytes);
        let rows: Vec<_> = (0..recording.rows).map(|row| whole.text(row.into())).collect();
        let last = rows.iter().map(|row| row.trim()).rfind(|row| !row.is_empty()).unwrap();
        let loose = Search::regex(r"\pL{5}\S+").unwrap().with_loose(true);
        let waits = [until(last).new_only(true), regex(r"\d\d$"), Wait::new().until(loose)];
        for (number, wait) in waits.into_iter().enumerate() {
            let found = [bytes.len(), 1, 61, 1024].map(|len| {
                let mut screen = Emulator::new(size);
                let mut wait = wait.clone().on_output(&mut screen, ms(0));
                bytes.chunks(len).for_each(|chunk| wait.feed(&mut screen, chunk, ms(0)));
                wait.finish(&mut screen);
                wait.outcome().cloned()
            });
            assert!(number > 0 || found[0].is_some(), "{last:?} in {}", recording.name);
            assert!(found.iter().all(|it| *it == found[0]), "{}: {found:#?}", recording.name);
        }
    }
}
