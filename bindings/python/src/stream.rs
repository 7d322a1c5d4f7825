//! A filter, and its pieces.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList};
use ttysieve_bindings::{
    ANSWERS_QUERY, CHORD_SHIFT, FROM_PERSON, IS_RELEASE, IS_REPLY, KIND_CHORD, PARTS, Step,
};

use crate::Handle;
use crate::convert::{bytes, refusal, time, work};

/// A labelled stretch of a stream.
#[pyclass(frozen, get_all, module = "ttysieve")]
pub(crate) struct Piece {
    kind: &'static str,
    kind_number: u16,
    part: &'static str,
    source: Py<PyBytes>,
    output: Py<PyBytes>,
    from_person: bool,
    is_reply: bool,
    answers_query: bool,
    key: Option<String>,
    is_release: bool,
    chord: Option<u32>,
}

#[pymethods]
impl Piece {
    fn __repr__(&self, py: Python<'_>) -> String {
        format!("<Piece {} {} {:?}>", self.kind, self.part, self.source.bind(py))
    }
}

/// A filter whose output is bytes, or else the objects of its JSON lines.
#[pyclass(extends = Handle, subclass, generic, module = "ttysieve._native")]
pub(crate) struct Stream {
    is_parsed: bool,
}

type Pieces<'a, 'py> = Option<&'a Bound<'py, PyList>>;
type Output<'py> = PyResult<Bound<'py, PyAny>>;

fn step<'py>(
    mut this: PyRefMut<'py, Stream>,
    step: Step<'_>,
    chunk: Option<&Bound<'py, PyBytes>>,
    pieces: Pieces<'_, 'py>,
) -> Output<'py> {
    let (py, is_parsed, is_labelled) = (this.py(), this.is_parsed, pieces.is_some());
    let (sieve, input) = (this.as_super().sieve()?, chunk.map_or(&[][..], |it| it.as_bytes()));
    let names = sieve.kind_names();
    let batch = work(py, input.len(), || sieve.step(step, is_labelled)).map_err(refusal)?;
    if let Some(list) = pieces {
        for (index, (piece, source, output)) in batch.split().enumerate() {
            list.append(Piece {
                kind: names(piece.kind).unwrap_or_default(),
                kind_number: piece.kind,
                part: PARTS[usize::from(piece.part)].name(),
                source: PyBytes::new(py, source).unbind(),
                output: PyBytes::new(py, output).unbind(),
                from_person: piece.flags & FROM_PERSON != 0,
                is_reply: piece.flags & IS_REPLY != 0,
                answers_query: piece.flags & ANSWERS_QUERY != 0,
                key: batch.key_name(index).map(Into::into),
                is_release: piece.flags & IS_RELEASE != 0,
                chord: (piece.kind == KIND_CHORD).then_some(piece.flags >> CHORD_SHIFT),
            })?;
        }
    }
    if is_parsed {
        return crate::events::parse_lines(py, batch.output);
    }
    let unchanged = chunk.filter(|_| std::ptr::eq(input, batch.output)).cloned();
    Ok(unchanged.unwrap_or_else(|| PyBytes::new(py, batch.output)).into_any())
}

#[pymethods]
impl Stream {
    #[new]
    fn new(
        name: &str,
        is_parsed: bool,
        settings: &Bound<'_, PyDict>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let handle = PyClassInitializer::from(Handle::open(name, settings)?);
        Ok(handle.add_subclass(Self { is_parsed }))
    }

    /// Filters a chunk, and appends its pieces to `pieces` if that is given.
    #[pyo3(signature = (chunk, now = None, *, pieces = None))]
    fn feed<'py>(
        this: PyRefMut<'py, Self>,
        chunk: &Bound<'py, PyAny>,
        now: Option<f64>,
        pieces: Pieces<'_, 'py>,
    ) -> Output<'py> {
        let (chunk, now) = (bytes(chunk)?, time(this.py(), now)?);
        step(this, Step::Next(chunk.as_bytes(), now), Some(&chunk), pieces)
    }

    /// Releases what has waited past the deadline. Call it only when no input is ready.
    #[pyo3(signature = (now = None, *, pieces = None))]
    fn expire<'py>(
        this: PyRefMut<'py, Self>,
        now: Option<f64>,
        pieces: Pieces<'_, 'py>,
    ) -> Output<'py> {
        let now = time(this.py(), now)?;
        step(this, Step::Expire(now), None, pieces)
    }

    /// Ends the stream and releases everything. The filter is then ready for another.
    #[pyo3(signature = (*, pieces = None))]
    fn finish<'py>(this: PyRefMut<'py, Self>, pieces: Pieces<'_, 'py>) -> Output<'py> {
        step(this, Step::Finish, None, pieces)
    }

    /// Forgets the place in the stream after a gap in it, and drops what is held.
    fn reset(mut this: PyRefMut<'_, Self>) -> PyResult<()> {
        this.as_super().sieve()?.reset().map_err(refusal)
    }

    fn _note_output(
        mut this: PyRefMut<'_, Self>,
        chunk: &Bound<'_, PyAny>,
        now: Option<f64>,
    ) -> PyResult<()> {
        let (py, chunk) = (chunk.py(), bytes(chunk)?);
        let (sieve, chunk, now) = (this.as_super().sieve()?, chunk.as_bytes(), time(py, now)?);
        work(py, chunk.len(), || sieve.note_output(chunk, now)).map_err(refusal)
    }
}
