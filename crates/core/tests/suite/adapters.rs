//! The adapters for I/O.

use std::io::{self, ErrorKind, Write};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, ReadBuf};
use ttysieve_core::adapter::{AsyncReader, BytesFilter, BytesPiece, Inspect, Reader, Writer};
use ttysieve_core::{Filter, PieceOf};
use ttysieve_core_laws::{self as laws, paused_runtime};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::ReplyFilter;
use ttysieve_testkit::{Chunking, Legible, strategy};

const MIXED: &[u8] = b"ls\x1b[17;67R\x1b[A\x1b\x1b[?1;2;4c\r\x1b[";

fn streams() -> impl Strategy<Value = Legible> {
    let part = prop_oneof![
        4 => strategy::key().prop_map(|key| key.as_bytes().to_vec()),
        4 => strategy::reply().prop_map(|reply| reply.as_bytes().to_vec()),
        2 => strategy::agent_event().prop_map(|event| [b"\n", event.as_bytes()].concat()),
        1 => Just(vec![b'x'; 2100]),
    ];
    vec(part, 0..8).prop_map(|parts| Legible(parts.concat()))
}

fn every_adapter<F: Filter>(make: fn() -> F, stream: &[u8], reads: &Chunking, faults: &[u8]) {
    laws::writer(make, stream, reads, faults);
    laws::reader(make, stream, reads, faults);
    laws::async_reader(make, stream, reads, faults);
    laws::bytes(make, stream, reads);
}

proptest! {
    #![proptest_config(strategy::seeded(96))]

    #[test]
    fn no_byte_is_lost_or_doubled(
        stream in streams(),
        reads in strategy::timed_chunking(),
        faults in vec(any::<u8>(), 0..8),
    ) {
        every_adapter(ReplyFilter::new, &stream.0, &reads, &faults);
        every_adapter(Peek::new, &stream.0, &reads, &faults);
    }
}

#[test]
fn each_fault_and_cancellation_at_each_call() {
    let reads = Chunking::new([1]).with_pauses([Duration::from_millis(1)]);
    for call in 0..2 * MIXED.len() {
        for fault in [1, 2, 3, 4, 5, 255] {
            let faults = [vec![0; call], vec![fault]].concat();
            every_adapter(ReplyFilter::new, MIXED, &reads, &faults);
            every_adapter(ReplyFilter::new, MIXED, &Chunking::new([2]), &faults);
        }
    }
}

#[test]
fn a_writer_holds_esc_through_a_flush_and_until_its_deadline() {
    let before = Instant::now();
    let mut writer = Writer::new(Vec::new(), ReplyFilter::new()).with_origin(before);
    writer.write_all(b"a\x1b").unwrap();
    writer.flush().unwrap();
    writer.expire(before).unwrap();
    assert_eq!(writer.get_ref(), b"a");
    writer.expire(Instant::now() + writer.timeout().unwrap() + Duration::from_secs(1)).unwrap();
    assert_eq!((&writer.get_ref()[..], writer.timeout()), (&b"a\x1b"[..], None));
}

#[test]
fn dropping_a_writer_releases_what_it_held() {
    let mut out = Vec::new();
    Writer::new(&mut out, ReplyFilter::new()).write_all(b"a\x1b[").unwrap();
    assert_eq!(out, b"a\x1b[");
}

/// Always fails with `WouldBlock`.
struct Blocked;

impl io::Read for Blocked {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Write for Blocked {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_reader_whose_source_times_out_releases_only_what_is_due() {
    use io::Read;
    let source = Read::chain(&b"\x1b"[..], Blocked);
    let frozen = Instant::now() + Duration::from_secs(3600);
    let mut keys = Reader::new(source, ReplyFilter::new()).with_origin(frozen);
    assert_eq!(keys.read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);

    let wait = keys.timeout().unwrap();
    let (mut keys, mut key) = (keys.with_origin(Instant::now() - wait), [0]);
    assert_eq!((keys.read(&mut key).unwrap(), key), (1, [0x1b]));
}

#[test]
fn a_reader_gives_back_the_memory_of_a_huge_event() {
    let text = "word ".repeat(2 << 20);
    let item = format!(r#"{{"id":"a","type":"agent_message","text":"{text}"}}"#);
    let stream = format!("{{\"type\":\"item.completed\",\"item\":{item}}}\nafter\n");
    let runtime = paused_runtime();
    let mut reader = AsyncReader::new(stream.as_bytes(), Peek::new());
    let kept = allocation_counter::measure(|| {
        let len = runtime.block_on(tokio::io::copy(&mut reader, &mut tokio::io::sink())).unwrap();
        assert!(len > text.len() as u64 / 2 && len < stream.len() as u64);
    });
    assert!(kept.bytes_current < 2 << 20, "{kept:?}");
}

#[test]
fn a_blocked_writer_takes_no_more_input() {
    let mut writer = Writer::new(Blocked, ReplyFilter::new());
    let flood = vec![b'x'; 1 << 20];
    let taken = writer.write(&flood).unwrap();
    assert_eq!(writer.write(&flood).unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!((taken, writer.backlog().len()), (64 * 1024, 64 * 1024));
}

#[test]
fn a_reader_releases_a_lone_esc_by_itself_though_every_read_is_cancelled() {
    paused_runtime().block_on(async {
        let (mut viewer, relay) = tokio::io::duplex(64);
        let mut keys = AsyncReader::new(relay, ReplyFilter::new());
        viewer.write_all(b"\x1b").await.unwrap();
        let start = tokio::time::Instant::now();
        let key = loop {
            tokio::select! {
                key = keys.read_u8() => break key.unwrap(),
                () = tokio::time::sleep(Duration::from_millis(7)) => {}
            }
        };
        assert_eq!((key, start.elapsed()), (0x1b, Duration::from_millis(50)));
    });
}

/// Like tokio's stdin, it is pending before each read although input is waiting.
struct Threaded(Vec<io::Result<&'static [u8]>>, bool);

impl AsyncRead for Threaded {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.1 = !self.1;
        if self.1 {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let read = if self.0.is_empty() { Ok(&b""[..]) } else { self.0.remove(0) };
        Poll::Ready(read.map(|bytes| out.put_slice(bytes)))
    }
}

#[test]
fn a_stalled_consumer_does_not_cut_a_reply() {
    paused_runtime().block_on(async {
        let source = Threaded(vec![Ok(b"a\x1b[?62"), Ok(b";4cb")], false);
        let mut keys = AsyncReader::new(source, ReplyFilter::new());
        assert_eq!(keys.read_u8().await.unwrap(), b'a');
        tokio::time::sleep(Duration::from_secs(60)).await;
        assert_eq!(keys.read_u8().await.unwrap(), b'b');
    });
}

#[test]
fn held_bytes_come_out_before_a_read_error() {
    paused_runtime().block_on(async {
        let source =
            Threaded(vec![Ok(b"a\x1b["), Err(io::Error::other("hung up")), Ok(b"b")], false);
        let (mut keys, mut out) = (AsyncReader::new(source, ReplyFilter::new()), Vec::new());
        assert_eq!(keys.read_to_end(&mut out).await.unwrap_err().to_string(), "hung up");
        assert_eq!(out, b"a\x1b[");
        assert_eq!(keys.read_u8().await.unwrap(), b'b');
    });
}

#[test]
fn a_flood_of_replies_does_not_starve_other_tasks() {
    let flood = b"\x1b[0n".repeat(1 << 18);
    let mut keys = AsyncReader::new(&flood[..], ReplyFilter::new());
    let mut cx = Context::from_waker(std::task::Waker::noop());
    let poll = Pin::new(&mut keys).poll_read(&mut cx, &mut ReadBuf::new(&mut [0; 8]));
    assert!(poll.is_pending() && !keys.get_ref().is_empty());
}

#[test]
fn inspect_sees_every_piece_and_changes_nothing() {
    let (mut seen, mut out) = (Vec::<u8>::new(), Vec::<u8>::new());
    let mut filter = Inspect::new(ReplyFilter::new(), |piece| seen.extend(piece.source()));
    filter.filter_into(MIXED, Duration::ZERO, &mut out);
    filter.expire_into(filter.deadline().unwrap(), &mut out);
    filter.filter_into(b"\x1b", Duration::from_secs(9), &mut out);
    filter.finish_into(&mut out);
    assert_eq!(Legible(seen), Legible([MIXED, b"\x1b"].concat()));
    assert_eq!(Legible(&out[..]), Legible(&b"ls\x1b[A\x1b\r\x1b[\x1b"[..]));
}

#[test]
fn steady_state_allocates_nothing() {
    let mut writer = Writer::new(io::sink(), ReplyFilter::new());
    let mut filter = BytesFilter::new(ReplyFilter::new());
    let mut pass = || {
        for chunk in (0..500).flat_map(|_| MIXED.chunks(5)) {
            writer.write_all(chunk).unwrap();
            let mut input = Bytes::from_static(chunk);
            while filter.next(&mut input, Duration::ZERO).is_some() {}
        }
    };
    assert!(allocation_counter::measure(&mut pass).count_total > 0);
    assert_eq!(allocation_counter::measure(&mut pass).count_total, 0);
}

#[test]
fn adapters_are_send_and_debug() {
    fn check<T: Send + std::fmt::Debug>() {}
    check::<Writer<Vec<u8>, Peek>>();
    check::<AsyncReader<&[u8], Peek>>();
    check::<BytesFilter<Peek>>();
    check::<BytesPiece<ttysieve_peek::Kind>>();
    check::<Inspect<Peek, fn(&PieceOf<'_, Peek>)>>();
    check::<PieceOf<'_, Peek>>();
}
