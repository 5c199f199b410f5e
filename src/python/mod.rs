//! `tercet._native`, the Rust half of the Python package, on the library's interface.

mod arrays;
mod job;
mod options;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::api::{self, Hosting, Player, TrainOptions};
use crate::cli::Watcher;
use crate::lab::arena::Spectator;
use job::Job;
use options::{ConfigRequest, MatchRequest};

#[pyfunction]
fn train<'py>(
    py: Python<'py>,
    config: &ConfigRequest,
    out: Option<PathBuf>,
    resume: bool,
    overwrite: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let training = Job::default().run(py, |monitor| {
        let options = TrainOptions { out, existing: options::existing(resume, overwrite)? };
        Ok(crate::train(&config.load()?, &options, monitor)?)
    })?;
    values::to_python(py, &training)
}

/// A PLAYER text, or the name and keys of a function.
type PlayerRequest = (String, Option<Py<PyAny>>);

#[pyfunction]
fn play_match<'py>(
    py: Python<'py>,
    a: PlayerRequest,
    b: PlayerRequest,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let MatchRequest { mut options, watch } = MatchRequest::read(keywords).map_err(values::raise)?;
    // A function need not be safe for threads, and Python's would only wait for one another.
    if a.1.is_some() || b.1.is_some() {
        options.concurrency.get_or_insert(1);
    }
    let job = Job::default();
    let player = |(text, function): PlayerRequest| -> Result<Player> {
        Ok(match function {
            Some(function) => Player::new(&text, job.evaluator(function))?,
            None => text.parse()?,
        })
    };
    let a = player(a).map_err(values::raise)?;
    let b = player(b).map_err(values::raise)?;
    let result = job.run(py, |monitor| {
        let spectator = watch.then(|| Arc::new(Watcher::new(true)) as Arc<dyn Spectator>);
        let hosting = Hosting { spectator, rescue: false, host: Some(job::with_thread_state) };
        Ok(api::play_hosted_match(&a, &b, &options, monitor, hosting)?)
    })?;
    values::to_python(py, &result)
}

#[pyfunction]
fn tercet_main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| crate::cli::main(arguments))
}

#[pyfunction]
fn uci_main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tercet_engine::uci_main(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<values::Error>())?;
    module.add_class::<ConfigRequest>()?;
    module.add_class::<arrays::Encoder>()?;
    module.add_class::<arrays::Triplets>()?;
    module.add_function(wrap_pyfunction!(arrays::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(play_match, module)?)?;
    module.add_function(wrap_pyfunction!(tercet_main, module)?)?;
    module.add_function(wrap_pyfunction!(uci_main, module)?)
}
