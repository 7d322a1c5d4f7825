//! peek's JSON lines as Python objects.

use std::collections::BTreeMap;

use jiter::{PythonParse, StringCacheMode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use serde_json::value::RawValue;

pub(crate) fn parse_lines<'py>(py: Python<'py>, lines: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let objects = PyList::empty(py);
    for line in bstr::ByteSlice::lines(lines) {
        objects.append(parse(py, line).map_or_else(|| parse_members(py, line), Ok)?)?;
    }
    Ok(objects.into_any())
}

fn parse<'py>(py: Python<'py>, json: &[u8]) -> Option<Bound<'py, PyAny>> {
    let parser = PythonParse { cache_mode: StringCacheMode::All, ..PythonParse::default() };
    parser.python_parse(py, json).ok()
}

/// A tool's input is the agent's own JSON, and may hold what Python refuses, such as an
/// integer of 5,000 digits. Such a member is given as its JSON text.
fn parse_members<'py>(py: Python<'py>, line: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let members: BTreeMap<String, &RawValue> =
        serde_json::from_slice(line).map_err(|error| PyValueError::new_err(error.to_string()))?;
    let event = PyDict::new(py);
    for (key, json) in members {
        let as_text = || PyString::new(py, json.get()).into_any();
        event.set_item(key, parse(py, json.get().as_bytes()).unwrap_or_else(as_text))?;
    }
    Ok(event.into_any())
}
