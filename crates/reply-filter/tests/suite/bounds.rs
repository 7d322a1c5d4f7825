//! Memory, and what callers rely on at compile time.

use std::fmt::Debug;
use std::time::Duration;

use ttysieve_reply_filter::{
    Coalescer, Filter, InputRecord, Kind, Part, QueryScanner, ReplyFilter,
};

use crate::catalogue::{EXAMPLES, bytes};

fn measure(work: impl FnOnce()) -> allocation_counter::AllocationInfo {
    // The first filter reads which kernel the tests force, and that allocates.
    let _ = ReplyFilter::new();
    allocation_counter::measure(work)
}

#[test]
fn nothing_allocates() {
    let stream: Vec<u8> =
        EXAMPLES.iter().flat_map(|(_, query, reply)| bytes(&format!("{query}a^{reply}"))).collect();
    let mut pieces = 0;
    let allocations = measure(|| {
        let (mut scanner, mut filter, mut coalescer) =
            (QueryScanner::new(), ReplyFilter::new(), Coalescer::new());
        for (n, mut chunk) in
            [1, 7, 4096].into_iter().flat_map(|len| stream.chunks(len)).enumerate()
        {
            let now = Duration::from_millis(30 * n as u64);
            scanner.watch(chunk, now, &mut filter);
            while let Some(piece) = filter.next(&mut chunk, now) {
                coalescer.note(piece.kind());
                pieces += 1;
            }
            while filter.expire(now + Duration::from_millis(60)).is_some() {}
            pieces += usize::from(coalescer.poll(now).is_some());
        }
    });
    assert!(pieces > 3 * EXAMPLES.len());
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_10_mb_clipboard_streams_through_with_nothing_held() {
    let block = "QUFB".repeat(25_000);
    let reads = [&["\x1b]52;c;"][..], &[&block[..]; 100], &["\x07"]].concat();
    let mut parts = Vec::with_capacity(reads.len());
    let allocations = measure(|| {
        let mut filter = ReplyFilter::new();
        for read in &reads {
            let piece = filter.next(&mut read.as_bytes(), Duration::ZERO).unwrap();
            assert_eq!(
                (piece.kind(), piece.source().len(), piece.output().len()),
                (Kind::Clipboard, read.len(), 0)
            );
            parts.push(piece.part());
        }
    });
    assert_eq!(parts, [&[Part::First][..], &[Part::Middle; 100], &[Part::Last]].concat());
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn the_types_can_cross_threads() {
    fn assert_shareable<T: Clone + Debug + Default + Send + Sync + Unpin + 'static>() {}
    assert_shareable::<ReplyFilter>();
    assert_shareable::<QueryScanner>();
    assert_shareable::<Coalescer>();
    assert_shareable::<InputRecord>();
}

#[test]
fn debug_shows_how_much_is_held_and_not_what() {
    let mut filter = ReplyFilter::new();
    filter.expect(Kind::Version, Duration::ZERO);
    assert!(filter.next(&mut &b"\x1b[9999"[..], Duration::ZERO).is_none());
    let shown = format!("{filter:?}");
    assert!(
        shown.contains("carry: 6 bytes") && shown.contains("open: {Version: (1, 2s)}"),
        "{shown}"
    );
}
