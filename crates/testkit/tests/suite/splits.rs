//! The checker must catch each fault that it claims to, so each is planted here.

use std::time::Duration;

use ttysieve_testkit::{
    Chunking, Driver, Filter, Label, Legible, Origin, Part, Piece, Transcript, check_laws,
    try_splits,
};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
struct Tag(&'static str);

impl Label for Tag {
    fn name(&self) -> &'static str {
        self.0
    }
}

/// Passes each chunk as one piece, with the faults that are set.
#[derive(Clone, Copy, Debug)]
struct Faulty {
    part: Part,
    origin: Origin,
    deadline: Option<Duration>,
    takes_input: bool,
}

const SOUND: Faulty =
    Faulty { part: Part::Run, origin: Origin::Input, deadline: None, takes_input: true };

impl Filter for Faulty {
    type Kind = Tag;
    type Detail<'a> = ();

    fn next<'a, 'i: 'a>(&'a mut self, input: &mut &'i [u8], _: Duration) -> Option<Piece<'a, Tag>> {
        (self.takes_input && !input.is_empty())
            .then(|| Piece::unchanged(Tag("text"), self.part, std::mem::take(input), self.origin))
    }

    fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    fn expire(&mut self, _: Duration) -> Option<Piece<'_, Tag>> {
        None
    }

    fn finish(&mut self) -> Option<Piece<'_, Tag>> {
        None
    }

    fn reset(&mut self) {}
}

#[test]
fn a_sound_filter_passes() {
    let transcript = check_laws("abc", || SOUND);
    assert_eq!(transcript.kinds(), [Tag("text")]);
    assert_eq!(transcript.output(), b"abc");
}

#[test]
#[should_panic(expected = r#"split at byte 1 of 2, between "a" and "b""#)]
fn labels_that_depend_on_the_split_fail() {
    check_laws("abc", || Faulty { part: Part::Whole, ..SOUND });
}

#[test]
#[should_panic(expected = "wrongly says that it borrows from Filter")]
fn a_false_origin_fails() {
    check_laws("abc", || Faulty { origin: Origin::Filter, ..SOUND });
}

#[test]
#[should_panic(expected = "bytes untaken")]
fn untaken_input_fails() {
    check_laws("abc", || Faulty { takes_input: false, ..SOUND });
}

#[test]
#[should_panic(expected = "cannot follow")]
fn a_last_fragment_without_a_first_fails() {
    check_laws("abc", || Faulty { part: Part::Last, ..SOUND });
}

#[test]
#[should_panic(expected = "never ended")]
fn a_first_fragment_without_an_end_fails() {
    check_laws("abc", || Faulty { part: Part::First, ..SOUND });
}

#[test]
#[should_panic(expected = "still due")]
fn a_deadline_that_stays_due_fails() {
    Driver::new(Faulty { deadline: Some(Duration::ZERO), ..SOUND }).wait(Duration::from_secs(1));
}

#[test]
fn every_offset_of_a_short_input_is_tried() {
    let input = [b'x'; 100];
    for bad in 1..input.len() {
        let fault = try_splits(input, |chunks| chunks.len() == 2 && chunks[0].len() == bad);
        assert_eq!(fault.unwrap_err().offset(), Some(bad));
    }
}

#[test]
fn a_fault_that_needs_many_splits_is_found_byte_by_byte() {
    let fault = try_splits("abcd", |chunks| chunks.len() > 2).unwrap_err();
    assert_eq!(fault.offset(), None);
}

#[test]
fn a_long_input_is_sampled_at_its_sequences_and_reported_briefly() {
    let input = format!("{}\x1b[0m", "x".repeat(996)).repeat(100);
    let fault = try_splits(input, |chunks| {
        let kept = chunks.iter().map(|chunk| chunk.strip_suffix(b"\x1b").unwrap_or(chunk));
        Legible(kept.collect::<Vec<_>>().concat())
    });
    let fault = fault.unwrap_err();
    assert_eq!(fault.offset().map(|at| at % 1000), Some(997));
    assert!(fault.to_string().len() < 1000 && !fault.to_string().contains('\x1b'), "{fault}");
}

#[test]
fn fragments_merge_under_the_last_kind_and_whole_things_never_merge() {
    let mut transcript = Transcript::default();
    for (tag, part) in
        [("a", Part::First), ("a", Part::Middle), ("b", Part::Last), ("b", Part::Whole)]
    {
        transcript.push(&Piece::unchanged(Tag(tag), part, b"x", Origin::Filter));
    }
    assert_eq!(format!("{transcript:?}"), r#"[Tag("b")/whole "xxx", Tag("b")/whole "x"]"#);
}

#[test]
fn a_chunking_cycles_its_sizes_and_always_ends() {
    let cut = |sizes: &[usize]| Chunking::new(sizes.to_vec()).chunks(b"abcde").collect::<Vec<_>>();
    assert_eq!(cut(&[2, 0]), [&b"ab"[..], b"", b"cd", b"", b"e"]);
    assert_eq!(cut(&[0]), [b"abcde"]);
}
