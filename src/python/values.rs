//! Values and errors on their way between Python and Rust.

use anyhow::{Context, Result, bail};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyTuple};
use serde::Serialize;
use serde_json::Value;

pyo3::create_exception!(
    tercet,
    Error,
    PyException,
    "A failure, with the message that the command would give."
);

pub(super) fn raise(error: anyhow::Error) -> PyErr {
    Error::new_err(format!("{error:#}"))
}

/// A result as the dicts, lists and numbers that the command's JSON has.
pub(super) fn to_python<'py>(py: Python<'py>, result: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    fn convert<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
        match value {
            Value::Null => py.None().into_bound_py_any(py),
            Value::Bool(truth) => truth.into_bound_py_any(py),
            Value::Number(number) if number.is_f64() => number.as_f64().into_bound_py_any(py),
            Value::Number(number) => number.as_i128().into_bound_py_any(py),
            Value::String(text) => text.into_bound_py_any(py),
            Value::Array(items) => items
                .iter()
                .map(|item| convert(py, item))
                .collect::<PyResult<Vec<_>>>()?
                .into_bound_py_any(py),
            Value::Object(fields) => {
                let dict = PyDict::new(py);
                for (name, field) in fields {
                    dict.set_item(name, convert(py, field)?)?;
                }
                Ok(dict.into_any())
            }
        }
    }
    convert(py, &serde_json::to_value(result).context("cannot give the result").map_err(raise)?)
}

fn is_sequence(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

/// The value of a config's key.
pub(super) fn to_toml(value: &Bound<'_, PyAny>) -> Result<toml::Value> {
    // NumPy's arrays and numbers.
    if value.hasattr("tolist")? {
        return to_toml(&value.call_method0("tolist")?);
    }
    if is_sequence(value) {
        let items = value.try_iter()?.map(|item| to_toml(&item?));
        return Ok(toml::Value::Array(items.collect::<Result<_>>()?));
    }
    if value.is_instance_of::<PyBool>() {
        Ok(value.is_truthy()?.into())
    } else if let Ok(whole) = value.extract::<i64>() {
        Ok(whole.into())
    } else if let Ok(number) = value.extract::<f64>() {
        Ok(number.into())
    } else if let Ok(path) = value.extract::<std::path::PathBuf>() {
        Ok(path.to_str().context("a config can hold only UTF-8")?.into())
    } else {
        bail!("a config cannot hold {value:?}")
    }
}

/// A whole number, also where people write `1e6` or `"1_000"`.
pub(super) fn whole<T: TryFrom<u64>>(value: &Bound<'_, PyAny>) -> Result<T> {
    let from_float = || value.extract::<f64>().ok().filter(|x| x.fract() == 0.0 && (0.0..9e15).contains(x));
    let from_text = || value.extract::<String>().ok()?.trim().replace('_', "").parse().ok();
    let number = value.extract::<u64>().ok().or(from_float().map(|x| x as u64)).or_else(from_text);
    let number = number.and_then(|number| number.try_into().ok());
    number
        .with_context(|| format!("expected a whole number that is not negative or too large, not {value:?}"))
}

/// A value with a notation of its own, such as `"10+0.1"`. A tuple stands for its items with commas between.
pub(super) fn notation(value: &Bound<'_, PyAny>) -> Result<String> {
    if is_sequence(value) {
        let items = value.try_iter()?.map(|item| notation(&item?));
        return Ok(items.collect::<Result<Vec<_>>>()?.join(","));
    }
    match value.extract::<f64>() {
        Ok(number) => Ok(number.to_string()),
        Err(_) => Ok(value.str()?.to_string()),
    }
}
