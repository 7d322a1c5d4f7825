use std::fmt;

use ttysieve_core::{Label, Part, Piece};

use crate::Legible;

/// One reply, line or plain run, with its fragments merged.
#[derive(Clone, Eq, PartialEq)]
#[non_exhaustive]
pub struct Item<K> {
    /// The kind of its last fragment.
    pub kind: K,
    /// [`Part::Run`], [`Part::Whole`] or [`Part::CutOff`]; or [`Part::First`]
    /// while more is to come.
    pub part: Part,
    /// The input that it accounts for.
    pub source: Vec<u8>,
    /// What was written for it.
    pub output: Vec<u8>,
}

impl<K: fmt::Debug> fmt::Debug for Item<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}/{} {:?}", self.kind, self.part.name(), Legible(&self.source))?;
        if self.output != self.source {
            write!(f, " => {:?}", Legible(&self.output))?;
        }
        Ok(())
    }
}

/// What a filter made of a stream, in a form that no chunking may change.
#[derive(Clone, Eq, PartialEq)]
pub struct Transcript<K> {
    items: Vec<Item<K>>,
}

impl<K> Default for Transcript<K> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<K: fmt::Debug> fmt::Debug for Transcript<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.fmt(f)
    }
}

impl<K: Label> Transcript<K> {
    /// Adds a piece, merging it with the fragments before it.
    ///
    /// # Panics
    ///
    /// If fragments come out of order: a middle or last one without a first,
    /// or anything else between a first one and its end.
    pub fn push<D: Copy>(&mut self, piece: &Piece<'_, K, D>) {
        self.try_push(piece).unwrap_or_else(|why| panic!("{why}"));
    }

    pub(crate) fn try_push<D: Copy>(&mut self, piece: &Piece<'_, K, D>) -> Result<(), String> {
        let (kind, part) = (piece.kind(), piece.part());
        let last = self.items.last();
        let open = last.is_some_and(|item| item.part == Part::First);
        let (merges, merged) = match (open, part) {
            (true, Part::Middle) => (true, Part::First),
            (true, Part::Last) => (true, Part::Whole),
            (_, Part::CutOff) => (open, part),
            (false, Part::Run) => {
                (last.is_some_and(|item| (item.kind, item.part) == (kind, part)), part)
            }
            (false, Part::Whole | Part::First) => (false, part),
            _ => return Err(format!("{kind:?}/{} cannot follow {last:?}", part.name())),
        };
        match self.items.last_mut() {
            Some(item) if merges => {
                (item.kind, item.part) = (kind, merged);
                item.source.extend(piece.source());
                item.output.extend(piece.output());
            }
            _ => self.items.push(Item {
                kind,
                part: merged,
                source: piece.source().to_vec(),
                output: piece.output().to_vec(),
            }),
        }
        Ok(())
    }

    /// The merged pieces, in order.
    pub fn items(&self) -> &[Item<K>] {
        &self.items
    }

    /// The kind of each item, in order.
    pub fn kinds(&self) -> Vec<K> {
        self.items.iter().map(|item| item.kind).collect()
    }

    /// All sources, joined. A filter that loses nothing gives its input back.
    pub fn source(&self) -> Vec<u8> {
        self.items.iter().map(|item| &item.source[..]).collect::<Vec<_>>().concat()
    }

    /// All outputs, joined.
    pub fn output(&self) -> Vec<u8> {
        self.items.iter().map(|item| &item.output[..]).collect::<Vec<_>>().concat()
    }

    /// Marks an unfinished item as cut off, for a gap in the stream.
    pub(crate) fn cut_off(&mut self) {
        if let Some(item) = self.items.last_mut().filter(|item| item.part == Part::First) {
            item.part = Part::CutOff;
        }
    }
}
