//! What holds for the command as a whole.

use crate::support::{command, fixture, stdout, ttysieve};

const FILTERS: [&[&str]; 4] = [&["peek"], &["replies"], &["queries"], &["unwrap", "--cols", "80"]];

#[test]
fn completions_know_the_subcommands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(stdout(&ttysieve(&["completions", shell], "")).contains("snapshot"), "{shell}");
    }
}

#[test]
fn every_subcommand_has_an_example() {
    let help = stdout(&ttysieve(&["--help"], ""));
    let listing = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listing.map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|&name| name != "help").collect();
    assert!(names.contains(&"peek"), "{help}");
    for name in names {
        let help = stdout(&ttysieve(&[name, "--help"], ""));
        let (_, examples) = help.split_once("\nExample").unwrap_or_default();
        assert!(examples.contains(&format!("ttysieve {name}")), "{help}");
    }
}

#[test]
fn a_filter_names_the_input_that_it_cannot_read() {
    for filter in FILTERS {
        for (file, complaint) in [("no/such/file", "open no/such/file: "), ("/", "read /: ")] {
            let output = ttysieve(&[filter, &[file]].concat(), "");
            assert_eq!(output.status.code(), Some(2));
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(said.starts_with(&format!("ttysieve: cannot {complaint}")), "{said}");
        }
    }
}

#[test]
fn a_closed_output_ends_a_filter_quietly_and_a_full_disk_does_not() {
    let recording = fixture("claude/2.1.358/tools.jsonl");
    for filter in FILTERS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(filter).arg(&recording).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));

        #[cfg(target_os = "linux")]
        {
            let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
            let output = command(filter).arg(&recording).stdout(full).output().unwrap();
            assert_eq!(output.status.code(), Some(2));
            assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
        }
    }
}

#[test]
fn explain_gives_exact_bytes_and_no_live_ones() {
    let explained = stdout(&ttysieve(&["peek", "--explain", "--chunk", "3"], b"\x1b\xc2\x9b\xff"));
    let lines = [
        r#"{"kind":"plain","part":"run","offset":0,"len":3,"source":"\u001b\u009b","output":"\u001b\u009b"}"#,
        r#"{"kind":"plain","part":"run","offset":3,"len":1,"source":"�","output":"�","output_hex":"ff","source_hex":"ff"}"#,
    ];
    assert_eq!(explained.lines().collect::<Vec<_>>(), lines);
}
