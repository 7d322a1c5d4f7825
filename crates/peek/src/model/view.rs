//! Reads a decoded line's texts out of its bytes.

use super::{Decoded, TextSpan};
use crate::fingerprint::fingerprint;
use crate::json::Document;
use crate::text::{Clip, Sink, Unescaper};

/// A decoded line, with the bytes that its spans point into.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) decoded: &'a Decoded,
    pub(crate) document: Document<'a>,
}

impl View<'_> {
    #[inline]
    pub(crate) fn write(&self, span: TextSpan, unescaper: Unescaper, sink: &mut impl Sink) {
        match span {
            TextSpan::Empty => {}
            TextSpan::Json(at) => unescaper.whole(self.document.value(at as usize), sink),
            TextSpan::Reason(at) => unescaper.reason(self.document.value(at as usize), sink),
            TextSpan::Phrase(start, end) => {
                sink.put(&self.decoded.phrases[start as usize..end as usize])
            }
            TextSpan::Lines(start, end) => {
                put_lines(&self.decoded.phrases[start as usize..end as usize], sink)
            }
        }
    }

    /// Writes at most `room` bytes of a text, on one line.
    #[inline]
    pub(crate) fn write_clipped(&self, span: TextSpan, room: usize, sink: &mut impl Sink) {
        self.write(span, Unescaper::uncolouring(), &mut Clip::new(sink, room));
    }

    /// Stands for an id of any length. No id gives 0.
    #[inline(always)]
    pub(crate) fn id(&self, span: TextSpan) -> u64 {
        span.id_in(&self.document)
    }
}

/// Writes each LF and tab by itself, as [`Clip`] needs.
#[cold]
fn put_lines(mut text: &[u8], sink: &mut impl Sink) {
    while let Some(at) = memchr::memchr2(b'\n', b'\t', text) {
        sink.put(&text[..at]);
        sink.put(&text[at..=at]);
        text = &text[at + 1..];
    }
    sink.put(text);
}

impl TextSpan {
    /// Stands for the id that it points at. No id gives 0.
    #[inline(always)]
    pub(crate) fn id_in(self, document: &Document<'_>) -> u64 {
        match self {
            Self::Json(at) => id_at(document, at),
            _ => 0,
        }
    }
}

fn id_at(document: &Document<'_>, at: u32) -> u64 {
    fingerprint(document.value(at as usize).raw())
}
