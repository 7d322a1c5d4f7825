//! The native part of the Python package. `ttysieve/_native.pyi` describes it.

mod convert;
mod hub;
mod stream;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use ttysieve_bindings::Sieve;

use convert::refusal;

/// What a filter and a hub share.
#[pyclass(subclass, module = "ttysieve._native")]
struct Handle {
    sieve: Option<Sieve>,
}

impl Handle {
    fn open(name: &str, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let mut handle = Self { sieve: Some(Sieve::open(name).map_err(refusal)?) };
        handle.set(settings)?;
        Ok(handle)
    }

    fn sieve(&mut self) -> PyResult<&mut Sieve> {
        self.sieve.as_mut().ok_or_else(|| PyValueError::new_err("it is closed"))
    }
}

#[pymethods]
impl Handle {
    /// Changes settings mid-stream.
    #[pyo3(signature = (**settings))]
    fn set(&mut self, settings: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        for (key, value) in settings.into_iter().flatten() {
            let mut text = value.str()?.to_string();
            if value.is_instance_of::<PyBool>() {
                text.make_ascii_lowercase();
            }
            let outcome = self.sieve()?.set(&key.to_string(), &text);
            outcome.map_err(|error| PyValueError::new_err(format!("{key}={value:?}: {error}")))?;
        }
        Ok(())
    }

    /// The time at which `expire` next has work, or None.
    #[getter]
    fn deadline(&mut self) -> PyResult<Option<f64>> {
        Ok(self.sieve()?.deadline().map(|at| at.as_secs_f64()))
    }

    /// Frees it now, without waiting for the last reference to go.
    fn close(&mut self) {
        self.sieve = None;
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __exit__(&mut self, _kind: Py<PyAny>, _error: Py<PyAny>, _trace: Py<PyAny>) {
        self.close();
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Handle,
        hub::Hub,
        stream::{Piece, Stream},
    };
}
