//! Typed lines go to the command if it waits for them, and to the shell if not.

use std::fs;

use super::shell::{HOLD, WIRINGS, bash, pid, type_text, write};
use super::terminal::{enter, file, press};
use crate::support::{eventually, installed};

#[test]
fn what_is_typed_ahead_reaches_the_shell() {
    for flags in WIRINGS {
        let Some(tmux) = bash() else { return };
        enter(&tmux, &format!("$T run {flags} -- sh -c '{HOLD}'"));
        pid(&tmux, "pid");
        enter(&tmux, "echo one > first");
        enter(&tmux, "echo two > second");
        type_text(&tmux, "echo half");
        tmux.wait_for("echo half");
        write(&tmux, "go", "");
        assert_eq!((file(&tmux, "first"), file(&tmux, "second")), ("one\n".into(), "two\n".into()));
        enter(&tmux, "way > third");
        assert_eq!(file(&tmux, "third"), "halfway\n", "{flags}");
    }
}

/// Made-up programs that each wait for a line in another way, and write it to `got`.
const READERS: [&str; 5] = [
    "sh -c 'read -r a; echo \"$a\" > got'",
    "sh -c 'head -n 1 /dev/tty > got' < /dev/null",
    "bash -c 'read -r -t 600 a; echo \"$a\" > got'",
    "perl -MIO::Poll -e '$p = IO::Poll->new; $p->mask(STDIN, POLLIN); $p->poll; exec q(head -1 > got)'",
    "python3 -c 'import os, select; e = select.epoll(); e.register(0, 1); e.poll(); e.close(); os.system(\"head -1 > got\")'",
];

#[test]
fn a_command_takes_the_line_that_it_waits_for_and_no_more() {
    if !installed("perl") || !installed("python3") {
        return;
    }
    for reader in READERS {
        let Some(tmux) = bash() else { return };
        write(&tmux, "script", &format!("{HOLD}; {reader}; sleep 0.1"));
        enter(&tmux, "$T run -- sh script");
        pid(&tmux, "pid");
        // It is edited, and holds a quoted Ctrl-C.
        for key in ["é", "x", "BSpace", "C-v", "C-c", "word", "Enter"] {
            press(&tmux, key);
        }
        enter(&tmux, "echo shell > after");
        write(&tmux, "go", "");
        assert_eq!(file(&tmux, "got"), "é\x03word\n", "{reader}");
        assert_eq!(file(&tmux, "after"), "shell\n", "{reader}");
        assert_eq!(tmux.screen().matches("word").count(), 1, "{}", tmux.screen());
    }
}

#[test]
fn a_program_that_waits_for_something_else_takes_no_line() {
    if !installed("perl") {
        return;
    }
    let Some(tmux) = bash() else { return };
    let program =
        "pipe(R, W); vec($r, fileno(R), 1) = 1; select($w = $r, undef, undef, 0.02) until -e 'go'";
    write(&tmux, "program", &format!("system 'echo $$ > pid'; {program}; select $r, $x, $x, 0.3"));
    enter(&tmux, "$T run -- perl program");
    pid(&tmux, "pid");
    enter(&tmux, "echo shell > after");
    write(&tmux, "go", "");
    assert_eq!(file(&tmux, "after"), "shell\n");
}

#[test]
fn lines_and_their_end_reach_a_filter_and_a_password_is_not_shown() {
    let Some(tmux) = bash() else { return };
    let program = "echo > ready; while read -r a; do echo $a; done > lines; cat > rest; \
        read -rs -p pin: pin; echo $pin > pin";
    enter(&tmux, &format!("$T run -- bash -c '{program}'"));
    file(&tmux, "ready");
    let lines: String = (0..300).map(|n| format!("{n}\n")).collect();
    type_text(&tmux, &format!("{lines}\x04half\x04\x04"));
    tmux.wait_for("halfpin:");
    enter(&tmux, "secret");
    assert_eq!((file(&tmux, "pin"), file(&tmux, "lines")), ("secret\n".into(), lines));
    assert_eq!(fs::read(tmux.folder().join("rest")).unwrap(), b"half");
    assert!(!tmux.screen().contains("secret"));
}

#[test]
fn a_line_reaches_a_nested_run() {
    let Some(tmux) = bash() else { return };
    enter(&tmux, "$T run -- $T run -- sh -c 'echo > ready; head -n 1 > got'");
    file(&tmux, "ready");
    enter(&tmux, "word");
    assert_eq!(file(&tmux, "got"), "word\n");
}

#[test]
fn another_enter_gets_a_line_to_a_loop_that_never_waits() {
    let Some(tmux) = bash() else { return };
    let program = "echo > ready; until read -t 0; do sleep 0.02; done; head -n 1 > got";
    enter(&tmux, &format!("$T run -- bash -c '{program}'"));
    file(&tmux, "ready");
    enter(&tmux, "word");
    let got = eventually("the line", || {
        press(&tmux, "Enter");
        std::thread::sleep(std::time::Duration::from_millis(250));
        fs::read_to_string(tmux.folder().join("got")).ok().filter(|got| got.ends_with('\n'))
    });
    assert_eq!(got, "word\n");
}
