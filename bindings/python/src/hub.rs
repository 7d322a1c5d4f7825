//! The hub.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use ttysieve_bindings::{Access, PROGRAM, Size, Step};

use crate::Handle;
use crate::convert::{bytes, refusal, time, work};

/// Shares one program among viewers that come and go. It does no I/O: feed it what
/// you read, and write what it gives.
#[pyclass(extends = Handle, module = "ttysieve")]
pub(crate) struct Hub;

type This<'py> = PyRefMut<'py, Hub>;

#[pymethods]
impl Hub {
    /// Stands for the program, where a viewer's id could go.
    #[classattr]
    const PROGRAM: u64 = PROGRAM;

    #[new]
    #[pyo3(signature = (**settings))]
    fn new(settings: Option<&Bound<'_, PyDict>>) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(Handle::open("hub", settings)?).add_subclass(Self))
    }

    /// Adds a viewer, and returns its id. Its first bytes are the history.
    #[pyo3(signature = (now = None, *, read_only = false))]
    fn join(mut this: This<'_>, now: Option<f64>, read_only: bool) -> PyResult<u64> {
        let now = time(this.py(), now)?;
        let access = if read_only { Access::ReadOnly } else { Access::ReadWrite };
        Ok(this.as_super().sieve()?.hub_at(now).map_err(refusal)?.join(access, now))
    }

    /// Removes a viewer, and returns its last bytes, which put its terminal back.
    #[pyo3(signature = (viewer, now = None))]
    fn leave(mut this: This<'_>, viewer: u64, now: Option<f64>) -> PyResult<Vec<u8>> {
        let now = time(this.py(), now)?;
        Ok(this.as_super().sieve()?.leave(viewer, now).map_err(refusal)?.to_vec())
    }

    /// Takes a chunk that was read from a viewer or the program. After BlockingIOError,
    /// offer it again once the program has been sent something.
    #[pyo3(signature = (end, chunk, now = None))]
    fn feed(
        mut this: This<'_>,
        end: u64,
        chunk: &Bound<'_, PyAny>,
        now: Option<f64>,
    ) -> PyResult<()> {
        let (py, chunk) = (chunk.py(), bytes(chunk)?);
        let (sieve, chunk, now) = (this.as_super().sieve()?, chunk.as_bytes(), time(py, now)?);
        work(py, chunk.len(), || sieve.feed(end, chunk, now)).map_err(refusal)
    }

    /// Returns the next bytes to write to a viewer or the program, and counts them as
    /// sent. Call it when that end can be written to, and until it gives none.
    #[pyo3(signature = (end, now = None))]
    fn take<'py>(mut this: This<'py>, end: u64, now: Option<f64>) -> PyResult<Bound<'py, PyBytes>> {
        let py = this.py();
        let (sieve, now) = (this.as_super().sieve()?, time(py, now)?);
        let taken = PyBytes::new(py, sieve.pending(end).map_err(refusal)?);
        sieve.sent(end, taken.as_bytes().len(), now).map_err(refusal)?;
        Ok(taken)
    }

    /// Sets a viewer's size.
    #[pyo3(signature = (viewer, cols, rows, now = None))]
    fn resize(
        mut this: This<'_>,
        viewer: u64,
        cols: u16,
        rows: u16,
        now: Option<f64>,
    ) -> PyResult<()> {
        let now = time(this.py(), now)?;
        let hub = this.as_super().sieve()?.hub_at(now).map_err(refusal)?;
        hub.resize(viewer, Size::new(cols, rows), now).map_err(refusal)
    }

    /// The columns and rows that the program's terminal should have.
    #[getter]
    fn size(mut this: This<'_>) -> PyResult<(u16, u16)> {
        let size = this.as_super().sieve()?.hub().map_err(refusal)?.size();
        Ok((size.cols, size.rows))
    }

    /// Acts on what has waited past the deadline. Take from each end afterwards.
    #[pyo3(signature = (now = None))]
    fn expire(mut this: This<'_>, now: Option<f64>) -> PyResult<()> {
        let now = time(this.py(), now)?;
        this.as_super().sieve()?.step(Step::Expire(now), false).map(drop).map_err(refusal)
    }
}
