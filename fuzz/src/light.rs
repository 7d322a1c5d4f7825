//! Targets for the scanners that keep only a hash of what they see. The last byte of
//! an input is where to split the rest, and the result must be that of no split.
//!
//! Each is a program of its own, since every run costs time for all the code that is linked.

use std::time::Duration;

use ttysieve_core::{Filter, Label, Part, PieceOf};
use ttysieve_peek::Peek;
use ttysieve_reply_filter::{QueryScanner, ReplyFilter};
use ttysieve_scan::{Token, Tokenizer};
use ttysieve_softwrap::Unwrapper;

use crate::is_explosive;

/// The tokenizer.
pub fn tokenizer(data: &[u8]) {
    same_when_split(data, tokens);
}

/// The query scanner.
pub fn queries(data: &[u8]) {
    same_when_split(data, |chunks| pieces(QueryScanner::new(), chunks));
}

/// The reply filter.
pub fn replies(data: &[u8]) {
    same_when_split(data, |chunks| pieces(ReplyFilter::new(), chunks));
}

/// peek.
pub fn peek(data: &[u8]) {
    same_when_split(data, |chunks| pieces(Peek::new(), chunks));
}

/// softwrap's byte filter.
pub fn softwrap(data: &[u8]) {
    if !is_explosive(data) {
        same_when_split(data, |chunks| pieces(Unwrapper::new(70), chunks));
    }
}

fn same_when_split<T: PartialEq>(data: &[u8], read: fn([&[u8]; 2]) -> T) {
    let Some((&at, stream)) = data.split_last() else { return };
    let (front, back) = stream.split_at(usize::from(at) % (stream.len() + 1));
    assert!(read([stream, &[]]) == read([front, back]), "a split at {} matters", front.len());
}

fn mix(hash: u64, value: impl Into<u64>) -> u64 {
    (hash ^ value.into()).wrapping_mul(0x100_0000_01b3).wrapping_add(1)
}

fn mix_all(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| mix(hash, byte))
}

/// Hashes of the output, and of where each whole thing ends and what it is.
fn pieces<F: Filter>(mut filter: F, chunks: [&[u8]; 2]) -> (u64, u64, u64) {
    let (mut output, mut labels, mut offset) = (0, 0, 0);
    let mut note = |piece: PieceOf<'_, F>| {
        output = mix_all(output, piece.output());
        offset += piece.source().len() as u64;
        if matches!(piece.part(), Part::Whole | Part::Last | Part::CutOff) {
            labels = mix_all(mix(labels, offset), piece.kind().name().as_bytes());
        }
    };
    for mut chunk in chunks {
        while let Some(piece) = filter.next(&mut chunk, Duration::ZERO) {
            note(piece);
        }
    }
    while let Some(piece) = filter.finish() {
        note(piece);
    }
    (output, labels, offset)
}

/// A hash of the cursor moves, the private modes and the strings' ends.
fn tokens(chunks: [&[u8]; 2]) -> (u64, bool) {
    let (mut tokenizer, mut hash) = (Tokenizer::new(), 0);
    for mut chunk in chunks {
        while let Some(token) = tokenizer.next(&mut chunk) {
            match token {
                Token::Csi(csi)
                    if matches!((csi.marker(), csi.final_byte), (0, b'H') | (1.., b'h')) =>
                {
                    hash = csi.parse().map_or(hash, |params| params.iter().fold(hash, mix));
                }
                Token::StringEnd(byte) => hash = mix(hash, byte),
                _ => {}
            }
        }
    }
    (hash, tokenizer.is_idle())
}
