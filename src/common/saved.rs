//! The text in a file as people save it: gzipped, in UTF-16, behind a byte order mark, or as an
//! asciicast. It is decoded as it is read, so memory does not grow with the file.

mod cast;

use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use self::cast::Cast;
pub use self::cast::{RecordedSize, Side};

/// What a file's name says of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Format {
    /// It is compressed with gzip.
    pub is_gzip: bool,
    /// It is an asciicast.
    pub is_cast: bool,
}

impl Format {
    /// Knows `.gz`, `.cast` and `.cast.gz`, in any case.
    pub fn from_name(path: &Path) -> Self {
        let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
        let inner = name.strip_suffix(b".gz");
        Self { is_gzip: inner.is_some(), is_cast: inner.unwrap_or(&name).ends_with(b".cast") }
    }
}

type Bytes = Box<dyn Read + Send>;

/// Reads as the clean file would. Bytes with no byte order mark before them pass unchanged.
pub struct Saved {
    content: Content,
    /// What went wrong after the bytes of the last read.
    failure: Option<io::Error>,
}

enum Content {
    Text(BufReader<Bytes>),
    Cast(Cast<BufReader<Bytes>>),
}

impl Saved {
    /// Decodes `file`. Of an asciicast, it gives one `side`.
    pub fn new(file: impl Read + Send + 'static, format: Format, side: Side) -> Self {
        let bytes: Bytes = match format.is_gzip {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        let text: Bytes = Box::new(
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
        );
        // Read a few bytes at a time, the decoder drops the end of its last character.
        let text = BufReader::new(text);
        let content = match format.is_cast {
            true => Content::Cast(Cast::new(text, side)),
            false => Content::Text(text),
        };
        Self { content, failure: None }
    }

    /// The size of an asciicast's terminal, for the bytes that were read last. Before any read,
    /// it is the size in the header.
    pub fn size(&mut self) -> io::Result<Option<RecordedSize>> {
        match &mut self.content {
            Content::Text(_) => Ok(None),
            Content::Cast(cast) => cast.size().map(Some),
        }
    }
}

impl Read for Saved {
    /// Fills `buffer` as a plain file does, so that `--chunk` cuts both alike. Only a change of
    /// size ends a read early.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        while len < buffer.len() && self.failure.is_none() {
            let read = match &mut self.content {
                Content::Text(text) => text.read(&mut buffer[len..]),
                Content::Cast(cast) => cast.read(&mut buffer[len..], len == 0),
            };
            match read {
                Ok(0) => break,
                Ok(more) => len += more,
                Err(error) => self.failure = Some(error),
            }
        }
        self.failure.take_if(|_| len == 0).map_or(Ok(len), Err)
    }
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saved").finish_non_exhaustive()
    }
}
