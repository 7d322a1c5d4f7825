//! The target for the reader of saved files.

use std::io::{Cursor, Read, Write};

use flate2::write::GzEncoder;
use ttysieve::common::saved::{Format, Saved, Side};

use super::Case;

/// Enough to show a difference, where a little gzip would make gigabytes.
const MOST_READ: usize = 1 << 16;

/// The bytes before the end or an error, and whether it was the end.
fn read(file: &[u8], format: Format, len: usize) -> (Vec<u8>, bool) {
    let mut saved =
        Saved::new(Cursor::new(file.to_vec()), format, Side::Output).take(MOST_READ as u64);
    let (mut all, mut buffer) = (Vec::new(), vec![0; len]);
    loop {
        match saved.read(&mut buffer) {
            Ok(len @ 1..) => all.extend(&buffer[..len]),
            end => return (all, end.is_ok()),
        }
    }
}

/// Any bytes read alike in reads of any size. Any text comes back whole from every way
/// of saving it.
pub(crate) fn run(data: &[u8]) {
    let Case { stream, options: [flags, len, ..], .. } = Case::new(data);
    let (format, len) =
        (Format { is_gzip: flags & 1 != 0, is_cast: flags & 2 != 0 }, 1 + usize::from(len));
    let (large, small) = (read(stream, format, MOST_READ), read(stream, format, len));
    // How much a damaged archive gives before its error depends on the reads.
    assert!(large == small || format.is_gzip && !(large.1 && small.1));

    let text = format!("a{}", String::from_utf8_lossy(stream));
    let mut file = text.clone();
    if format.is_cast {
        let event = serde_json::json!([0.5, "o", text]);
        file = format!("{{\"version\":3,\"term\":{{\"cols\":9,\"rows\":3}}}}\r\n{event}\r\n");
    }
    let marked = format!("\u{feff}{file}");
    let mut file = match flags >> 2 & 3 {
        0 => file.into_bytes(),
        1 => marked.into_bytes(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    if format.is_gzip {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        file = encoder.write_all(&file).and_then(|()| encoder.finish()).unwrap();
    }
    assert_eq!(read(&file, format, len), (text.into_bytes(), true));
}
