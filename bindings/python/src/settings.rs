//! Keyword arguments, as the texts that settings take.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyString};
use ttysieve_bindings::Sieve;

pub(crate) fn apply(sieve: &mut Sieve, key: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
    let text = if let (Ok(table), "answers" | "palette") = (value.cast::<PyDict>(), key) {
        let prefix = key.trim_end_matches('s');
        return table.iter().try_for_each(|(at, it)| apply(sieve, &format!("{prefix}_{at}"), &it));
    } else if value.is_instance_of::<PyBytes>() {
        value.call_method0("decode")?.extract()?
    } else if let (false, Ok(items)) = (value.is_instance_of::<PyString>(), value.try_iter()) {
        let items = items.collect::<PyResult<Vec<_>>>()?;
        // Numbers make one value, such as a colour. Any other items are several.
        if items.first().is_none_or(|first| first.extract::<f64>().is_err()) {
            return items.iter().try_for_each(|item| apply(sieve, key, item));
        }
        Vec::from_iter(items.iter().map(ToString::to_string)).join(",")
    } else if value.is_instance_of::<PyBool>() {
        value.to_string().to_lowercase()
    } else {
        value.to_string()
    };
    sieve.set(key, &text).map_err(|error| {
        PyValueError::new_err(format!("{key}={value:?}: {error}: {}", sieve.advice()))
    })
}
