//! `tercet._native`, the Rust half of the Python package. `python/tercet` turns keywords into flags for it.

mod arrays;
mod job;

use std::ffi::OsString;

use anyhow::Context;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::cli::embedded;
use job::Job;

pyo3::create_exception!(
    tercet,
    Error,
    PyException,
    "A failure, with the message that the command would give."
);

fn raise(error: anyhow::Error) -> PyErr {
    Error::new_err(format!("{error:#}"))
}

fn json(result: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(result).context("cannot give the result").map_err(raise)
}

#[pyfunction]
fn train(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<String> {
    json(&Job::default().run(py, |monitor| embedded::train(arguments, monitor))?)
}

#[pyfunction]
fn play_match(
    py: Python<'_>,
    arguments: Vec<OsString>,
    functions: [Option<Py<PyAny>>; 2],
) -> PyResult<String> {
    let job = Job::default();
    let callbacks = functions.map(|function| function.map(|function| job.callback(function)));
    json(&job.run(py, |monitor| embedded::play_match(arguments, callbacks, job::with_thread_state, monitor))?)
}

#[pyfunction]
fn tercet_main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| crate::tercet_main(arguments))
}

#[pyfunction]
fn uci_main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tercet_engine::uci_main(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<arrays::Encoder>()?;
    module.add_class::<arrays::Triplets>()?;
    module.add_function(wrap_pyfunction!(arrays::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(play_match, module)?)?;
    module.add_function(wrap_pyfunction!(tercet_main, module)?)?;
    module.add_function(wrap_pyfunction!(uci_main, module)?)
}
