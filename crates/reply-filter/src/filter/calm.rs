//! The usual pieces, while nothing is held, pasted or asked for: a run of keys, or a
//! whole sequence that changes no state. Each is labelled as `advance` would label it.

use ttysieve_core::Part;

use super::cut::Cut;
use super::head::{self, Verdict};
use super::{CursorReport, LastKey, ReplyFilter, keys, shape, tail};
use crate::ESC;
use crate::catalogue::Then;
use crate::kind::Kind;

impl ReplyFilter {
    /// `None` decides nothing.
    #[inline(always)]
    pub(super) fn cut_calmly(&mut self, bytes: &[u8]) -> Option<Cut> {
        'keys: {
            if let Some(body) = bytes.strip_prefix(&[ESC, b'[']) {
                let shape = shape::judge(body)?;
                match shape.kind {
                    Some(Kind::Typed) => break 'keys,
                    Some(kind) if shape.is_list && !self.may_be_f3(body) => {
                        return self.cut_whole(kind, shape.len);
                    }
                    _ => {}
                }
            } else if !matches!(bytes, [first, second, ..] if (*first == ESC) & !keys::is_opener(*second))
            {
                break 'keys;
            }
            return self.cut_by_row(bytes);
        }
        let len = keys::len(self.vectors, bytes);
        (len > 0).then(|| self.cut_plain(&bytes[..len], 0))
    }

    #[inline(always)]
    fn may_be_f3(&self, body: &[u8]) -> bool {
        self.settings.cursor_report != CursorReport::Reply && body.starts_with(b"1;")
    }

    #[inline(always)]
    fn cut_by_row(&mut self, bytes: &[u8]) -> Option<Cut> {
        let (kind, then, header) = head::whole_row(bytes.first_chunk()?)?;
        let len = match then {
            Then::String(body) => header + tail::whole_len(self.vectors, body, &bytes[header..])?,
            Then::Coordinates => match head::coordinates(bytes, header) {
                (Verdict::Match(..), len) => len,
                _ => return None,
            },
            Then::DoneUnless(key) if self.settings.is_key(key, false) => {
                return Some(self.cut_plain(&bytes[..header], 0));
            }
            _ if matches!(kind, Kind::PasteStart | Kind::PasteEnd) => return None,
            _ => header,
        };
        self.cut_whole(kind, len)
    }

    #[inline(always)]
    fn cut_whole(&self, kind: Kind, len: usize) -> Option<Cut> {
        (self.settings.recognised.has(kind) && self.last_key == LastKey::Finished)
            .then(|| self.cut(kind, Part::Whole, len))
    }
}
