//! What comes back as NumPy arrays: triplets, inputs and values.

use std::path::PathBuf;
use std::process;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use shakmaty::{Chess, Position};

use super::job::Job;
use super::options::ConfigRequest;
use super::values::raise;
use crate::api::Player;
use crate::chess::parse_fen;
use crate::engine::eval::Evaluator;
use crate::experiment::run::stream::TripletStream;
use crate::net::Placement;
use crate::train::sample::arrays::{Array, ArrayEncoder, Layout, Values};

/// NumPy takes the memory over, so nothing is copied.
pub(super) fn to_dict(py: Python<'_>, arrays: Vec<Array>) -> PyResult<Bound<'_, PyDict>> {
    fn shaped<T: Element>(py: Python<'_>, values: Vec<T>, shape: Vec<usize>) -> PyResult<Bound<'_, PyAny>> {
        Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
    }
    let dict = PyDict::new(py);
    for Array { name, shape, values } in arrays {
        let array = match values {
            Values::I8(values) => shaped(py, values, shape),
            Values::I32(values) => shaped(py, values, shape),
            Values::F32(values) => shaped(py, values, shape),
        };
        dict.set_item(name, array?)?;
    }
    Ok(dict)
}

fn layout(indices: bool) -> Layout {
    if indices { Layout::Indices } else { Layout::Dense }
}

fn positions(fens: &[String]) -> impl Iterator<Item = Result<Chess>> {
    fens.iter().enumerate().map(|(index, fen)| parse_fen(fen).with_context(|| format!("fens[{index}]")))
}

/// An endless iterator of batches, each a dict of arrays.
#[pyclass(frozen, module = "tercet")]
pub(super) struct Triplets {
    /// The number of inputs, which is also the index that pads a row.
    #[pyo3(get)]
    inputs: usize,
    stream: Mutex<TripletStream>,
    /// The process that has its threads.
    owner: u32,
}

#[pymethods]
impl Triplets {
    #[new]
    fn new(py: Python<'_>, config: &ConfigRequest, indices: bool) -> PyResult<Self> {
        Job::default().run(py, |monitor| {
            let loaded = config.load()?.loaded;
            let encoder = ArrayEncoder::new(&loaded.config.model, layout(indices));
            let inputs = encoder.inputs();
            let stream = TripletStream::open(loaded, encoder, monitor)?;
            Ok(Self { inputs, stream: stream.into(), owner: process::id() })
        })
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        // A loop in C, such as `list`, would never look.
        py.check_signals()?;
        let next = || {
            ensure!(
                process::id() == self.owner,
                "a stream cannot cross a fork: make it in the process that reads it"
            );
            self.stream.lock().map_err(|_| anyhow!("the stream has failed"))?.next_batch()
        };
        to_dict(py, py.detach(next).map_err(raise)?)
    }
}

/// Makes the inputs of a config's net.
#[pyclass(frozen, module = "tercet._native")]
pub(super) struct Encoder {
    /// The files that the config was read from.
    #[pyo3(get)]
    files: Vec<PathBuf>,
    encoder: ArrayEncoder,
}

#[pymethods]
impl Encoder {
    #[new]
    fn new(config: &ConfigRequest, indices: bool) -> PyResult<Self> {
        let loaded = config.load().map_err(raise)?.loaded;
        Ok(Self { encoder: ArrayEncoder::new(&loaded.config.model, layout(indices)), files: loaded.files })
    }

    fn encode<'py>(&self, py: Python<'py>, fens: Vec<String>) -> PyResult<Bound<'py, PyDict>> {
        let encode = || {
            self.encoder.check_room(fens.len())?;
            let boards = positions(&fens).map(|position| Ok(Some(Placement::of(&position?))));
            Ok(self.encoder.positions("x", boards.collect::<Result<Vec<_>>>()?.into_iter()))
        };
        to_dict(py, py.detach(encode).map_err(raise)?)
    }
}

#[pyfunction]
pub(super) fn evaluate<'py>(
    py: Python<'py>,
    player: &str,
    fens: Vec<String>,
) -> PyResult<Bound<'py, PyArray1<i32>>> {
    let values = Job::default().run(py, |monitor| {
        let mut evaluator = player.parse::<Player>()?.evaluator()?;
        let wanted = positions(&fens).take_while(|_| !monitor.is_stopped());
        let mut value = |position: Chess| evaluator.static_value(&position).for_white(position.turn()).0;
        wanted.map(|position| position.map(&mut value)).collect()
    })?;
    Ok(PyArray1::from_vec(py, values))
}
