//! `tercet._native`, the Rust half of the Python package, on the library's interface.

mod arrays;
mod commands;
mod job;
mod keywords;
mod notebook;
mod options;
mod players;
mod values;

use std::ffi::OsString;

use pyo3::prelude::*;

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
    module.add_class::<options::ConfigRequest>()?;
    module.add_class::<arrays::Encoder>()?;
    module.add_class::<arrays::Stream>()?;
    module.add_class::<arrays::Batches>()?;
    module.add_function(wrap_pyfunction!(arrays::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(commands::accuracy, module)?)?;
    module.add_function(wrap_pyfunction!(commands::compare, module)?)?;
    module.add_function(wrap_pyfunction!(commands::load, module)?)?;
    module.add_function(wrap_pyfunction!(commands::metrics, module)?)?;
    module.add_function(wrap_pyfunction!(commands::play_match, module)?)?;
    module.add_function(wrap_pyfunction!(commands::prepare, module)?)?;
    module.add_function(wrap_pyfunction!(commands::search, module)?)?;
    module.add_function(wrap_pyfunction!(commands::sweep, module)?)?;
    module.add_function(wrap_pyfunction!(commands::train, module)?)?;
    module.add_function(wrap_pyfunction!(tercet_main, module)?)?;
    module.add_function(wrap_pyfunction!(uci_main, module)?)
}
