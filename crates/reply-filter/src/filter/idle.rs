//! The usual pieces, while nothing is held, pasted or asked for: a run of keys, or a
//! whole sequence that changes no state. Each is labelled as `advance` would label it.

use ttysieve_core::Part;

use super::cut::Cut;
use super::head::{self, Verdict};
use super::shape::Shape;
use super::{CursorReport, LastKey, ReplyFilter, keys, shape, tail};
use crate::ESC;
use crate::catalogue::Then;
use crate::kind::Kind;

impl ReplyFilter {
    /// `None` decides nothing.
    #[inline(always)]
    pub(super) fn cut_while_idle(&mut self, bytes: &[u8]) -> Option<Cut> {
        if let Some(body) = bytes.strip_prefix(&[ESC, b'[']) {
            return self.cut_csi(bytes, body);
        }
        match bytes {
            [first, second, ..] if (*first == ESC) & !keys::is_opener(*second) => {
                self.cut_by_row(bytes)
            }
            _ => self.cut_keys(bytes),
        }
    }

    #[inline(always)]
    fn cut_csi(&mut self, bytes: &[u8], body: &[u8]) -> Option<Cut> {
        if body.first() == Some(&b'M') {
            let (Verdict::Match(kind, _), len) = head::coordinates(bytes, 3) else { return None };
            return self.cut_whole(kind, len);
        }
        match shape::judge(body) {
            Some(Shape { kind: Some(Kind::Typed), .. }) => self.cut_keys(bytes),
            Some(Shape { kind: Some(kind), len, is_list: true }) if !self.may_be_f3(body) => {
                self.cut_whole(kind, len)
            }
            _ => self.cut_by_row(bytes),
        }
    }

    #[inline(always)]
    fn cut_keys(&mut self, bytes: &[u8]) -> Option<Cut> {
        let len = keys::len(self.vectors, bytes);
        (len > 0).then(|| self.cut_plain(&bytes[..len], 0))
    }

    #[inline(always)]
    fn may_be_f3(&self, body: &[u8]) -> bool {
        self.settings.cursor_report != CursorReport::Reply && body.starts_with(b"1;")
    }

    #[inline(always)]
    fn cut_by_row(&mut self, bytes: &[u8]) -> Option<Cut> {
        let (kind, then, header) = head::whole_row(bytes)?;
        let len = match then {
            Then::String(body) => header + tail::whole_len(self.vectors, body, &bytes[header..])?,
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
