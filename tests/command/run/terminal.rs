//! `run` in a real tmux.

use std::fs;

use rustix::process::{Signal, kill_process};

use super::harness::{lines_in, pid_in, records, wait_for_death, wait_for_stop};
use crate::support::tmux::Tmux;
use crate::support::{BIN, eventually, fixture, installed};

/// A made-up program that asks for the cursor and DA1 every 50 ms, and keeps all
/// that it reads.
const ASKER: &str = r"stty raw -echo; : > got
    while printf '\033[6n\033[c'; do sleep 0.05; done &
    exec cat >> got";

/// A pane in which `sh` runs `script`, with `ttysieve` as `$T`, and then stays.
pub(super) fn pane(script: &str) -> Option<Tmux> {
    let script = format!("T=$0 PLAIN=$1; export T PLAIN; {script}\nexec cat");
    let plain = fixture("claude/2.1.358/plain.jsonl");
    Tmux::start(80, 24, &["sh", "-c", &script, BIN, plain.to_str().unwrap()])
}

/// A pane with an interactive shell, which has job control.
pub(super) fn shell() -> Option<Tmux> {
    let tmux = pane("PS1='ready> ' ENV= exec sh -i")?;
    tmux.wait_for("ready>");
    Some(tmux)
}

pub(super) fn press(tmux: &Tmux, key: &str) {
    tmux.run(&["send-keys", "-t", "main", key]);
}

pub(super) fn enter(tmux: &Tmux, line: &str) {
    tmux.run(&["send-keys", "-t", "main", "-l", line]);
    press(tmux, "Enter");
}

pub(super) fn file(tmux: &Tmux, name: &str) -> String {
    lines_in(&tmux.folder().join(name))
}

#[test]
fn a_storm_of_replies_is_no_input_but_a_word_and_esc_are() {
    let argv = [BIN, "run", "--journal", "journal", "--", "sh", "-c", ASKER];
    let Some(tmux) = Tmux::start(80, 24, &argv) else { return };
    let got = || fs::read_to_string(tmux.folder().join("got")).unwrap_or_default();
    let answers = || got().matches("\x1b[?1;2").count();
    let inputs = || records(&tmux.folder().join("journal"), "input");

    eventually("20 DA1 replies to reach the program", || (answers() >= 20).then_some(()));
    assert!(got().contains("\x1b[1;1R"), "no cursor report in {:?}", got());

    tmux.run(&["send-keys", "-t", "main", "-l", "hello"]);
    eventually("the word's record", || (inputs().len() == 1).then_some(()));
    assert!(got().contains("hello"));
    assert!(inputs()[0]["input_count"].as_u64() <= Some(5), "replies counted: {:?}", inputs());

    assert!(!got().contains("\x1b\x1b"));
    press(&tmux, "Escape");
    eventually("the record of Esc", || (inputs().len() == 2).then_some(()));
    assert!(got().contains("\x1b\x1b["), "Esc did not reach the program");
    assert_eq!(inputs()[1]["input_count"], 1);
    assert!(!file(&tmux, "journal").contains("hello"));
}

#[test]
fn a_lone_esc_is_journalled_with_nothing_after_it() {
    let script = "stty raw -echo; echo ready; exec cat > got";
    let argv = [BIN, "run", "--journal", "journal", "--", "sh", "-c", script];
    let Some(tmux) = Tmux::start(80, 24, &argv) else { return };
    tmux.wait_for("ready");
    press(&tmux, "Escape");
    eventually("a record", || records(&tmux.folder().join("journal"), "input").pop());
    assert_eq!(fs::read(tmux.folder().join("got")).unwrap(), b"\x1b");
}

#[test]
fn a_full_screen_program_looks_the_same() {
    if !installed("less") {
        return;
    }
    let text = tempfile::NamedTempFile::new().unwrap();
    // Wrapped, coloured and blank rows, and rows that start as an event does.
    let line =
        |n| format!("{{\"row\":{n}, \x1b[3{}m{}\x1b[m\n\n{{\"row\":{n}}}\n", n % 8, "é ".repeat(n));
    fs::write(&text, (1..200).map(line).collect::<String>()).unwrap();
    let less = [
        "env",
        "LESS=",
        "LESSHISTFILE=-",
        "less",
        "-R",
        "-Psto %lb",
        text.path().to_str().unwrap(),
    ];
    let under_run = [&[BIN, "run", "--"], &less[..]].concat();
    let (Some(bare), Some(ours)) = (Tmux::start(60, 20, &less), Tmux::start(60, 20, &under_run))
    else {
        return;
    };
    let look = |tmux: &Tmux| {
        let state = "#{cursor_x},#{cursor_y} #{alternate_on} #{keypad_cursor_flag}";
        tmux.run(&["capture-pane", "-p", "-e", "-t", "main", ";", "display", "-p", state])
    };
    // less numbers the bottom row in its prompt, so each step changes the prompt.
    let compare_after = |old: &str| {
        let prompt = eventually("less to draw", || {
            let last_row = bare.screen().lines().last()?.to_owned();
            (last_row.starts_with("to ") && last_row != old).then_some(last_row)
        });
        eventually("the screens to agree", || (look(&bare) == look(&ours)).then_some(()));
        prompt
    };
    let mut prompt = compare_after("");
    assert!(look(&ours).contains("\x1b[32m") && ours.screen().contains("{\"row\":2}"));
    let resize = ["resize-window", "-t", "main", "-x", "33", "-y", "12"];
    for step in [&["send-keys", "-t", "main", "Space"][..], &resize] {
        bare.run(step);
        ours.run(step);
        prompt = compare_after(&prompt);
    }
}

#[test]
fn events_are_readable_and_our_messages_start_a_row() {
    let script =
        r#"$T run --max 1s -- sh -c 'cat "$PLAIN"; printf half; sleep 600'; echo "got $?""#;
    let Some(tmux) = pane(script) else { return };
    let screen = tmux.wait_for("got 124");
    assert!(!screen.contains("session_id"), "{screen}");
    assert!(
        screen.contains("\nhalf\nttysieve: --max 1s") && screen.contains("\ngot 124"),
        "{screen}"
    );
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let ways = [
        "-- true",
        "-- no-such-command",
        "-- sh -c 'stty raw; kill -KILL $$'",
        "--max 100ms -- sleep 600",
        "-- sh -c 'kill -TERM $PPID; sleep 600'",
        "-- sh -c 'kill -HUP $PPID; sleep 600'",
        "--pty -- yes | head -n 1",
    ];
    let runs: String = ways.map(|way| format!("$T run {way}; stty -g >> modes; ")).concat();
    let Some(tmux) = pane(&format!("stty -echoctl; stty -g > modes; {runs} echo > done")) else {
        return;
    };
    file(&tmux, "done");
    let modes = file(&tmux, "modes");
    let before = modes.lines().next().unwrap();
    assert_eq!(modes.lines().collect::<Vec<_>>(), [before; 8]);
}

#[test]
fn a_killed_program_leaves_no_modes_behind() {
    let program = r"printf '\033[?1049h\033[?25l\033[?1000hdrawn'; sleep 600";
    let Some(tmux) = pane(&format!("$T run --idle 1s -- sh -c \"{program}\"; echo over")) else {
        return;
    };
    let modes = || tmux.run(&["display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}"]);
    tmux.wait_for("drawn");
    assert_eq!(modes(), "101\n");
    assert!(tmux.wait_for("over").contains("--idle 1s reached"));
    assert_eq!(modes(), "010\n");
}

#[test]
fn a_killed_program_has_the_keyboard_flags_of_both_screens_undone() {
    let program = r"printf '\033[>1u\033[?1049h\033[=5;1u'; kill -KILL \$\$";
    let script = format!("read -r go; $T run -- sh -c \"{program}\"; echo over");
    let Some(tmux) = pane(&script) else { return };
    let raw = tmux.folder().join("raw");
    tmux.run(&["pipe-pane", "-t", "main", &format!("cat > {}", raw.display())]);
    press(&tmux, "Enter");
    let read = || fs::read_to_string(&raw).ok().filter(|raw| raw.contains("over"));
    let raw = eventually("the last line", read);
    let (on_alternate, on_main) =
        raw.split_once("[=5;1u").unwrap().1.split_once("[?1049l").unwrap();
    assert!(on_alternate.contains('u') && on_main.contains("\x1b[<1u"), "{raw:?}");
}

#[test]
fn ctrl_c_reaches_the_command() {
    for flag in ["--pty", "--no-pty"] {
        let program = "trap 'exit 9' INT; echo ready; while :; do sleep 0.05; done";
        let script = format!("trap : INT; $T run {flag} -- sh -c \"{program}\"; echo got $?");
        let Some(tmux) = pane(&script) else { return };
        tmux.wait_for("ready");
        press(&tmux, "C-c");
        tmux.wait_for("got 9");
    }
}

#[test]
fn closing_the_terminal_ends_the_command() {
    let Some(tmux) = pane("exec $T run -- sh -c 'echo $PPID > ours; echo $$ > pid; sleep 600'")
    else {
        return;
    };
    let pids = ["pid", "ours"].map(|name| pid_in(&tmux.folder().join(name)));
    drop(tmux);
    pids.into_iter().for_each(wait_for_death);
}

#[test]
fn redirected_input_and_errors_stay_redirected() {
    let program = "test -t 1 && wc -c; echo oops >&2";
    let script =
        format!("head -c 99999 /dev/zero | $T run -- sh -c '{program}' 2> errors; echo over");
    let Some(tmux) = pane(&script) else { return };
    assert_eq!(tmux.wait_for("over").split_whitespace().collect::<Vec<_>>(), ["99999", "over"]);
    assert_eq!(file(&tmux, "errors"), "oops\n");
}

#[test]
fn a_pager_with_redirected_input_gets_the_keys() {
    let program = "stty -icanon < /dev/tty; echo ready; head -c 1 /dev/tty > key; echo >> key";
    let Some(tmux) = pane(&format!("echo data | $T run -- sh -c '{program}'")) else { return };
    tmux.wait_for("ready");
    press(&tmux, "q");
    assert_eq!(file(&tmux, "key"), "q\n");
}

#[test]
fn a_command_on_pipes_can_read_the_terminal_and_gives_it_back() {
    let program = "test -t 0 && read -r a && read -r b < /dev/tty && echo $a $b";
    let script = format!("$T run -- sh -c '{program}' > out; read -r c; echo $c > after");
    let Some(tmux) = pane(&script) else { return };
    for word in ["one", "two", "three"] {
        enter(&tmux, word);
    }
    assert_eq!((file(&tmux, "out"), file(&tmux, "after")), ("one two\n".into(), "three\n".into()));
}

#[test]
fn a_suspended_run_gives_the_terminal_to_the_shell_and_resumes() {
    // The first two act as full-screen programs do: one stops itself, and one
    // leaves raw mode at the key.
    let raw = "stty raw; echo > ready; head -c 1 > key; stty sane;";
    let cases = [
        ("--pty", "echo > ready; kill -STOP $$;", None),
        ("--pty", raw, Some("C-z")),
        ("--pty", "echo > ready;", Some("C-z")),
        ("--no-pty", "echo > ready;", Some("C-z")),
    ];
    for (flag, stop, key) in cases {
        let Some(tmux) = shell() else { return };
        let program = format!("read -r a; echo $PPID > ours; {stop} read -r b; echo $a$b > out");
        enter(&tmux, &format!("$T run {flag} -- sh -c '{program}'"));
        enter(&tmux, "one");
        let ours = pid_in(&tmux.folder().join("ours"));
        file(&tmux, "ready");
        key.into_iter().for_each(|key| press(&tmux, key));
        wait_for_stop(ours, true);
        enter(&tmux, "echo > back; fg");
        file(&tmux, "back");
        wait_for_stop(ours, false);
        enter(&tmux, "two");
        assert_eq!(file(&tmux, "out"), "onetwo\n", "{flag}");
    }
}

#[test]
fn ctrl_z_under_a_shell_on_the_pty_stops_only_its_job() {
    let Some(tmux) = shell() else { return };
    enter(&tmux, "PS1='inner> ' $T run -- sh -i");
    enter(&tmux, "echo $PPID > ours; sh -c 'echo $$ > job; exec sleep 600'");
    let [ours, job] = ["ours", "job"].map(|name| pid_in(&tmux.folder().join(name)));
    press(&tmux, "C-z");
    wait_for_stop(job, true);
    std::thread::sleep(std::time::Duration::from_millis(500));
    wait_for_stop(ours, false);
    kill_process(job, Signal::KILL).unwrap();
}

#[test]
fn a_run_in_the_background_leaves_the_terminal_alone() {
    let Some(tmux) = shell() else { return };
    enter(&tmux, "$T run -- sh -c 'echo $PPID > ours; read -r a; echo $a > out; read -r b' &");
    let ours = pid_in(&tmux.folder().join("ours"));
    enter(&tmux, "echo > shell; fg");
    file(&tmux, "shell");
    enter(&tmux, "typed");
    assert_eq!(file(&tmux, "out"), "typed\n");
    kill_process(ours, Signal::TERM).unwrap();
    wait_for_death(ours);
}

#[test]
fn a_lent_terminal_gets_its_modes_back() {
    let ways = ["exit", "kill -KILL $$", "kill -TERM $PPID; read -r a", "kill -INT 0"];
    let ways = ways.map(|way| ("", way)).into_iter().chain([("--max 1s", "read -r a")]);
    let Some(tmux) = shell() else { return };
    enter(&tmux, "stty -g > before");
    let before = file(&tmux, "before");
    for (n, (limit, way)) in ways.enumerate() {
        let program = format!("stty raw -echo; stty -g > during{n}; {way}");
        // A script, since an interactive shell may mend the modes itself.
        let script = format!("$T run --no-pty {limit} -- sh -c '{program}'; stty -g > after{n}");
        fs::write(tmux.folder().join("script"), script).unwrap();
        enter(&tmux, "sh script");
        assert_ne!(file(&tmux, &format!("during{n}")), before, "{way}");
        assert_eq!(file(&tmux, &format!("after{n}")), before, "{way}");
    }
}

#[test]
fn a_suspended_command_on_pipes_and_the_shell_each_keep_their_modes() {
    let Some(tmux) = shell() else { return };
    let program = "stty -echo; stty -g > set; echo $PPID > ours; read -r a; stty -g > resumed";
    enter(&tmux, &format!("stty -g > before; $T run --no-pty -- sh -c '{program}'"));
    let ours = pid_in(&tmux.folder().join("ours"));
    press(&tmux, "C-z");
    wait_for_stop(ours, true);
    enter(&tmux, "stty -g > stopped; fg");
    assert_eq!(file(&tmux, "stopped"), file(&tmux, "before"));
    wait_for_stop(ours, false);
    enter(&tmux, "go");
    assert_eq!(file(&tmux, "resumed"), file(&tmux, "set"));
    assert_ne!(file(&tmux, "set"), file(&tmux, "before"));
}

#[test]
fn a_script_that_is_suspended_in_a_run_leaves_the_modes_as_they_were() {
    let Some(tmux) = shell() else { return };
    enter(&tmux, "stty -g > before");
    // The script stops before `run` does, unless `run` sees to the order.
    for (n, flag) in ["--pty", "--no-pty"].repeat(3).into_iter().enumerate() {
        let program = format!("stty -echo; echo $PPID > ours{n}; read -r a");
        let script = format!("$T run {flag} -- sh -c '{program}'; stty -g > after{n}");
        fs::write(tmux.folder().join("script"), script).unwrap();
        enter(&tmux, "sh script");
        let ours = pid_in(&tmux.folder().join(format!("ours{n}")));
        press(&tmux, "C-z");
        wait_for_stop(ours, true);
        enter(&tmux, &format!("stty -g > stopped{n}; fg"));
        assert_eq!(file(&tmux, &format!("stopped{n}")), file(&tmux, "before"), "{flag}");
        wait_for_stop(ours, false);
        enter(&tmux, "go");
        assert_eq!(file(&tmux, &format!("after{n}")), file(&tmux, "before"), "{flag}");
    }
}

#[test]
fn ctrl_z_gets_out_of_a_command_that_stopped_in_raw_mode() {
    let Some(tmux) = shell() else { return };
    enter(&tmux, "$T run -- sh -c 'stty raw; echo $PPID > ours; echo $$ > pid; exec sleep 600'");
    let [ours, pid] = ["ours", "pid"].map(|name| pid_in(&tmux.folder().join(name)));
    kill_process(pid, Signal::STOP).unwrap();
    wait_for_stop(pid, true);
    press(&tmux, "C-z");
    wait_for_stop(ours, true);
}

#[test]
fn a_pager_after_a_run_gets_a_lent_terminal_back() {
    // A pager reads keys, and may set modes first.
    for first in ["", "stty echo < /dev/tty;"] {
        let Some(tmux) = shell() else { return };
        let program = "stty -echo; echo lent; until test -s key; do sleep 0.05; done";
        let pager = format!("read -r a; echo > ready; {first} read -r b < /dev/tty; echo $b > key");
        enter(&tmux, &format!("$T run -- sh -c '{program}' | sh -c '{pager}'; echo $? > status"));
        file(&tmux, "ready");
        enter(&tmux, "quit");
        assert_eq!((file(&tmux, "key"), file(&tmux, "status")), ("quit\n".into(), "0\n".into()));
    }
}

#[test]
fn output_does_not_stop_a_run_that_has_lent_its_terminal() {
    let Some(tmux) = shell() else { return };
    let program = "stty -echo; echo output; sleep 0.2; exit 3";
    enter(&tmux, &format!("stty tostop; $T run --no-pty -- sh -c '{program}'; echo $? > status"));
    assert_eq!(file(&tmux, "status"), "3\n");
}
