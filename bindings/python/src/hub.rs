//! The hub.

use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use ttysieve_bindings::{Access, PROGRAM, Size, Step};

use crate::Handle;
use crate::convert::{bytes, refusal, time, work};

/// A hub. `ttysieve/_hub.py` adds its settings, screen and events.
#[pyclass(extends = Handle, subclass, module = "ttysieve._native")]
pub(crate) struct Hub;

type This<'py> = PyRefMut<'py, Hub>;

fn hub<'a>(this: &'a mut This<'_>) -> PyResult<&'a mut ttysieve_bindings::Hub> {
    this.as_super().sieve()?.hub().map_err(refusal)
}

fn hub_at<'a>(
    this: &'a mut This<'_>,
    now: Option<f64>,
) -> PyResult<(&'a mut ttysieve_bindings::Hub, Duration)> {
    let now = time(this.py(), now)?;
    Ok((this.as_super().sieve()?.hub_at(now).map_err(refusal)?, now))
}

fn extent(number: i64) -> PyResult<u16> {
    let refuse = |_| PyValueError::new_err(format!("{number} is no size: give 0 to 65535"));
    number.try_into().map_err(refuse)
}

#[pymethods]
impl Hub {
    /// Stands for the program, where a viewer's id could go.
    #[classattr]
    const PROGRAM: u64 = PROGRAM;

    #[new]
    fn new(settings: &Bound<'_, PyDict>) -> PyResult<PyClassInitializer<Self>> {
        Ok(PyClassInitializer::from(Handle::open("hub", settings)?).add_subclass(Self))
    }

    /// Adds a viewer, and returns its id. Its first bytes draw the screen, so resize it first.
    #[pyo3(signature = (now = None, *, read_only = false))]
    fn join(mut this: This<'_>, now: Option<f64>, read_only: bool) -> PyResult<u64> {
        let (hub, now) = hub_at(&mut this, now)?;
        let access = if read_only { Access::ReadOnly } else { Access::ReadWrite };
        Ok(hub.join(access, now))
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

    /// Returns what is due to a viewer or the program, up to `limit` bytes, and counts it as
    /// sent. With `fitted_viewers` it also stops where `size_for` changes.
    #[pyo3(signature = (end, now = None, *, limit = None))]
    fn take<'py>(
        mut this: This<'py>,
        end: u64,
        now: Option<f64>,
        limit: Option<usize>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let py = this.py();
        let (sieve, now) = (this.as_super().sieve()?, time(py, now)?);
        Ok(PyBytes::new(py, sieve.take(end, limit.unwrap_or(usize::MAX), now).map_err(refusal)?))
    }

    /// Whether to go on reading from a viewer or the program. This holds the program to the
    /// pace of the quickest viewer that may type.
    fn wants(mut this: This<'_>, end: u64) -> PyResult<bool> {
        this.as_super().sieve()?.wants(end).map_err(refusal)
    }

    /// How many bytes of output a viewer is behind.
    fn lag(mut this: This<'_>, viewer: u64) -> PyResult<u64> {
        hub(&mut this)?.lag(viewer).map_err(refusal)
    }

    /// Notes that a viewer's link has dropped. It keeps its id, holds up no one and has no say.
    #[pyo3(signature = (viewer, now = None))]
    fn away(mut this: This<'_>, viewer: u64, now: Option<f64>) -> PyResult<()> {
        let (hub, now) = hub_at(&mut this, now)?;
        hub.away(viewer, now).map_err(refusal)
    }

    /// Goes on with a viewer whose terminal has `received` bytes since it joined.
    #[pyo3(signature = (viewer, received, now = None))]
    fn resume(mut this: This<'_>, viewer: u64, received: u64, now: Option<f64>) -> PyResult<()> {
        let (hub, now) = hub_at(&mut this, now)?;
        hub.resume(viewer, received, now).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    /// Sets a viewer's size, and its window's width and height if you know them.
    #[pyo3(signature = (viewer, cols, rows, now = None, *, pixels = None))]
    fn resize(
        mut this: This<'_>,
        viewer: u64,
        cols: i64,
        rows: i64,
        now: Option<f64>,
        pixels: Option<[i64; 2]>,
    ) -> PyResult<()> {
        let size = Size::new(extent(cols)?, extent(rows)?);
        let [width, height] = pixels.unwrap_or_default().map(extent);
        let (pixels, (hub, now)) = ((width?, height?), hub_at(&mut this, now)?);
        hub.resize_with_pixels(viewer, size, pixels, now).map_err(refusal)
    }

    /// The columns and rows that the program's terminal should have.
    #[getter]
    fn size(mut this: This<'_>) -> PyResult<(u16, u16)> {
        let size = hub(&mut this)?.size();
        Ok((size.cols, size.rows))
    }

    /// Its width and height in pixels, or zeros if no viewer has told.
    #[getter]
    fn pixels(mut this: This<'_>) -> PyResult<(u16, u16)> {
        Ok(hub(&mut this)?.pixels())
    }

    /// The size that a viewer's next bytes are for. With `fitted_viewers`, send it before them.
    fn size_for(mut this: This<'_>, viewer: u64) -> PyResult<(u16, u16)> {
        let size = hub(&mut this)?.size_for(viewer).map_err(refusal)?;
        Ok((size.cols, size.rows))
    }

    /// Acts on what has waited past the deadline. Take from each end afterwards.
    #[pyo3(signature = (now = None))]
    fn expire(mut this: This<'_>, now: Option<f64>) -> PyResult<()> {
        let now = time(this.py(), now)?;
        this.as_super().sieve()?.step(Step::Expire(now), false).map(drop).map_err(refusal)
    }
}
