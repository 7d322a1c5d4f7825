//! An adapter gives exactly what the bare filter gives, whatever its I/O does.

mod flaky;

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::io::AsyncReadExt;
use tokio::runtime::{Builder, Runtime};
use ttysieve_core::adapter::{AsyncReader, BytesFilter, BytesPiece, Reader, Writer};
use ttysieve_core::{Filter, Origin, Part};
use ttysieve_testkit::{Chunking, Driver, Legible};

use flaky::{Faults, FlakyReader, FlakyWriter};

/// Longer than any chain of deadlines.
const AGES: Duration = Duration::from_secs(3600);

/// A runtime whose clock jumps ahead whenever every task waits.
pub fn paused_runtime() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

/// A writer runs on the real clock, so here a pause lets everything lapse.
pub fn writer<F: Filter>(make: impl Fn() -> F, stream: &[u8], reads: &Chunking, faults: &[u8]) {
    let (mut bare, mut expected) = (make(), Vec::new());
    let mut writer = Writer::new(FlakyWriter::new(Faults::new(faults)), make());
    let mut errors_reported = 0;
    let mut insist = |call: &mut dyn FnMut() -> std::io::Result<()>| {
        while let Err(error) = call() {
            errors_reported += usize::from(error.kind() == ErrorKind::Other);
        }
    };
    for (mut chunk, pause) in reads.timed(stream) {
        bare.filter_into(chunk, Duration::ZERO, &mut expected);
        while !chunk.is_empty() {
            insist(&mut || writer.write(chunk).map(|taken| chunk = &chunk[taken..]));
        }
        let out = [&writer.get_ref().written[..], writer.backlog()].concat();
        assert_eq!(Legible(&out), Legible(&expected), "output was late");
        assert_eq!(writer.timeout().is_some(), bare.deadline().is_some());
        if !pause.is_zero() {
            bare.expire_into(AGES, &mut expected);
            let later = Instant::now() + AGES;
            insist(&mut || writer.expire(later));
        }
    }
    bare.finish_into(&mut expected);
    insist(&mut || writer.finish());
    let sink = writer.into_inner();
    assert_eq!(Legible(sink.written), Legible(expected));
    assert_eq!(errors_reported, sink.errors_given, "an error was swallowed or doubled");
}

/// Nothing waits on time here, since a blocking reader runs on the real clock.
pub fn reader<F: Filter>(make: impl Fn() -> F, stream: &[u8], reads: &Chunking, faults: &[u8]) {
    let reads: Vec<_> = reads.timed(stream).filter(|(chunk, _)| !chunk.is_empty()).collect();
    let mut bare = Driver::new(make());
    reads.iter().for_each(|(chunk, _)| _ = bare.feed(chunk));
    let source = FlakyReader::new(&reads, Faults::new(faults));
    let mut reader = Reader::new(source, make()).with_origin(Instant::now() + AGES);
    let (mut output, mut buffer, mut choices) = (Vec::new(), [0; 256], Faults::new(faults));
    loop {
        match reader.read(&mut buffer[..256 - usize::from(choices.next())]) {
            Ok(0) => break,
            Ok(len) => output.extend(&buffer[..len]),
            Err(error) => {
                assert!(matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted))
            }
        }
    }
    assert_eq!(Legible(output), Legible(bare.finish().output()));
}

/// The consumer reads into buffers of many sizes, and gives up on each read
/// after a time that `faults` chooses.
pub fn async_reader<F: Filter>(
    make: impl Fn() -> F,
    stream: &[u8],
    reads: &Chunking,
    faults: &[u8],
) {
    // Pauses are stretched so that no read ties with a deadline.
    let timed: Vec<_> = reads
        .timed(stream)
        .filter(|(chunk, _)| !chunk.is_empty())
        .map(|(chunk, pause)| (chunk, pause * 7))
        .collect();
    let mut bare = Driver::new(make());
    for &(chunk, pause) in &timed {
        bare.feed(chunk).wait(pause);
    }
    let output = paused_runtime().block_on(async {
        let mut reader = AsyncReader::new(FlakyReader::new(&timed, Faults::new(faults)), make());
        let (mut output, mut buffer, mut choices) = (Vec::new(), [0; 256], Faults::new(faults));
        loop {
            let choice = choices.next();
            let patience = Duration::from_millis([60_000, 0, 1, 30][usize::from(choice % 4)]);
            let room = 256 - usize::from(choice);
            match tokio::time::timeout(patience, reader.read(&mut buffer[..room])).await {
                Ok(Ok(0)) => break output,
                Ok(Ok(len)) => output.extend(&buffer[..len]),
                Ok(Err(error)) => assert_eq!(error.kind(), ErrorKind::WouldBlock),
                Err(_cancelled) => {}
            }
        }
    });
    assert_eq!(Legible(output), Legible(bare.finish().output()));
}

/// Every piece equals the bare filter's, and those from the input are slices of it.
pub fn bytes<F: Filter>(make: impl Fn() -> F, stream: &[u8], reads: &Chunking) {
    let stream = Bytes::copy_from_slice(stream);
    let (mut bare, mut filter, mut now) = (make(), BytesFilter::new(make()), Duration::ZERO);
    // Compared at the end, to show that later calls leave earlier pieces alone.
    let (mut expected, mut kept) = (Vec::new(), Vec::new());
    macro_rules! in_step {
        ($bare:expr, $owned:expr) => {
            while let Some(piece) = $bare {
                let owned: BytesPiece<F::Kind> = $owned.expect("a piece is missing");
                for (bytes, origin, slice) in [
                    (piece.source(), piece.source_origin(), owned.source()),
                    (piece.output(), piece.output_origin(), owned.output()),
                ] {
                    let borrowed = origin == Origin::Input && !bytes.is_empty();
                    assert!(!borrowed || bytes.as_ptr() == slice.as_ptr(), "{piece:?} was copied");
                }
                expected.push(summary(piece.kind(), piece.part(), piece.source(), piece.output()));
                kept.push(owned);
            }
            assert!($owned.is_none(), "a piece too many");
            assert_eq!(filter.deadline(), bare.deadline());
        };
    }
    for (mut chunk, pause) in reads.timed(&stream) {
        let mut input = stream.slice_ref(chunk);
        in_step!(bare.next(&mut chunk, now), filter.next(&mut input, now));
        assert!(input.is_empty());
        now += pause;
        in_step!(bare.expire(now), filter.expire(now));
    }
    in_step!(bare.finish(), filter.finish());
    let kept = kept.iter().map(|p| summary(p.kind(), p.part(), p.source(), p.output()));
    assert_eq!(kept.collect::<Vec<_>>(), expected);
}

fn summary<K>(kind: K, part: Part, source: &[u8], output: &[u8]) -> (K, Part, Legible, Legible) {
    (kind, part, Legible(source.to_vec()), Legible(output.to_vec()))
}
