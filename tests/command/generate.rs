//! `ttysieve generate`.

use crate::support::{command, stdout, ttysieve};

fn generate(args: &[&str]) -> Vec<u8> {
    let output = ttysieve(&[&["generate"], args].concat(), "");
    stdout(&output);
    output.stdout
}

#[test]
fn each_kind_has_the_size_asked_for_and_follows_its_seed() {
    for kind in ["replies", "keys", "queries", "output", "events", "mixed"] {
        let stream = |seed| generate(&[kind, "--size", "3K", "--seed", seed]);
        assert_eq!((stream("1").len(), stream("1")), (3072, stream("1")), "{kind}");
        assert_ne!(stream("1"), stream("2"), "{kind}");
    }
    for (size, len) in [("0", 0), ("0.5K", 512), ("2kB", 2000)] {
        assert_eq!(generate(&["mixed", "--size", size]).len(), len);
    }
}

#[test]
fn our_filters_remove_all_replies_and_queries_unless_they_are_damaged() {
    for kind in ["replies", "queries"] {
        assert_eq!(stdout(&ttysieve(&[kind], generate(&[kind]))), "");
        assert_ne!(ttysieve(&[kind], generate(&[kind, "--damage"])).stdout, b"");
    }
}

#[test]
fn a_huge_stream_ends_quietly_with_its_reader() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["generate", "mixed", "--size", "1T"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn made_up_events_conform() {
    let report = ttysieve(&["conform", "-"], generate(&["events", "--size", "4K"]));
    assert!(report.status.success(), "{report:?}");
}
