//! The screen's calls. `ttysieve/_screen.py` gives them their shape.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ttysieve_bindings::{Error, Found, Sieve};

use crate::Handle;
use crate::convert::{bytes, refusal, work};

/// The text, the line, the row and the column of a match.
pub(crate) type Place = Option<(String, String, i64, usize)>;

pub(crate) fn place(found: Option<&Found>) -> Place {
    found.map(|found| (found.text.clone(), found.line.clone(), found.row, found.column))
}

pub(crate) fn bad_pattern(sieve: &Sieve, error: Error) -> PyErr {
    match error {
        Error::BadValue => pyo3::exceptions::PyValueError::new_err(sieve.advice().to_owned()),
        error => refusal(error),
    }
}

/// A screen that can be fed.
#[pyclass(extends = Handle, subclass, module = "ttysieve._native")]
pub(crate) struct Painter;

#[pymethods]
impl Painter {
    #[new]
    fn new(settings: &Bound<'_, PyDict>) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(Handle::open("screen", settings)?).add_subclass(Self))
    }

    /// Paints a chunk of the output.
    #[pyo3(signature = (chunk, /))]
    fn feed(mut this: PyRefMut<'_, Self>, chunk: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, chunk) = (chunk.py(), bytes(chunk)?);
        let (sieve, chunk) = (this.as_super().sieve()?, chunk.as_bytes());
        work(py, chunk.len(), || sieve.paint(chunk)).map_err(refusal)
    }

    fn _watch(mut this: PyRefMut<'_, Self>, pattern: &str, flags: u32) -> PyResult<()> {
        let sieve = this.as_super().sieve()?;
        sieve.watch(pattern, flags).map_err(|error| bad_pattern(sieve, error))
    }

    fn _found(mut this: PyRefMut<'_, Self>) -> PyResult<Place> {
        this.as_super().sieve()?.watched().map(place).map_err(refusal)
    }
}
