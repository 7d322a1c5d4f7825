//! The native part of the Python package. `ttysieve/_native.pyi` describes it.

mod convert;
mod events;
mod hub;
mod screen;
mod settings;
mod stream;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ttysieve_bindings::Sieve;

use convert::refusal;

/// What a filter, a screen and a hub share.
#[pyclass(subclass, module = "ttysieve._native")]
struct Handle {
    sieve: Option<Sieve>,
}

impl Handle {
    fn open(name: &str, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut handle = Self { sieve: Some(Sieve::open(name).map_err(refusal)?) };
        handle._set(settings)?;
        Ok(handle)
    }

    fn sieve(&mut self) -> PyResult<&mut Sieve> {
        self.sieve.as_mut().ok_or_else(|| PyValueError::new_err("it is closed"))
    }
}

#[pymethods]
impl Handle {
    fn _set(&mut self, settings: &Bound<'_, PyDict>) -> PyResult<()> {
        let sieve = self.sieve()?;
        settings
            .iter()
            .try_for_each(|(key, value)| settings::apply(sieve, &key.to_string(), &value))
    }

    fn _get(&mut self, key: &str) -> PyResult<&[u8]> {
        self.sieve()?.get(key).map_err(refusal)
    }

    fn _lines(&mut self, key: &str) -> PyResult<Vec<String>> {
        Ok(String::from_utf8_lossy(self._get(key)?)
            .split_terminator('\n')
            .map(Into::into)
            .collect())
    }

    fn _number(&mut self, key: &str) -> PyResult<i64> {
        self.sieve()?.number(key).map_err(refusal)
    }

    fn _find(&mut self, pattern: &str, flags: u32) -> PyResult<screen::Place> {
        let sieve = self.sieve()?;
        let found = sieve.find(pattern, flags).map(screen::place);
        found.map_err(|error| screen::bad_pattern(sieve, error))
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
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use super::{
        Handle,
        hub::Hub,
        screen::Painter,
        stream::{Piece, Stream},
    };
}
