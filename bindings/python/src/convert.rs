//! Python's buffers, times and errors.

use std::time::Duration;

use pyo3::exceptions::{PyBlockingIOError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyMemoryView};
use ttysieve_bindings::Error;

/// Less than this is over sooner than the interpreter lock could be taken back.
const LARGE: usize = 64 * 1024;

pub(crate) fn refusal(error: impl Into<Error>) -> PyErr {
    match error.into() {
        error @ Error::InputFull => PyBlockingIOError::new_err(error.to_string()),
        error => PyValueError::new_err(error.to_string()),
    }
}

/// Any other buffer is copied, since another thread could change it meanwhile.
pub(crate) fn bytes<'py>(buffer: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    match buffer.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.clone()),
        Err(_) => Ok(PyMemoryView::from(buffer)?.call_method0("tobytes")?.cast_into()?),
    }
}

/// Whole microseconds, so that a deadline comes back from a float as it left.
pub(crate) fn time(py: Python<'_>, seconds: Option<f64>) -> PyResult<Duration> {
    static MONOTONIC: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let seconds = match seconds {
        Some(seconds) => seconds,
        None => MONOTONIC.import(py, "time", "monotonic")?.call0()?.extract()?,
    };
    if !(0.0..f64::INFINITY).contains(&seconds) {
        return Err(PyValueError::new_err(format!("{seconds} is no time")));
    }
    Ok(Duration::from_micros((seconds * 1e6 + 0.5) as u64))
}

/// Lets other threads run during work on a large chunk.
pub(crate) fn work<T: Send>(py: Python<'_>, len: usize, work: impl FnOnce() -> T + Send) -> T {
    if len < LARGE { work() } else { py.detach(work) }
}
