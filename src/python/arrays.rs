//! What comes back as NumPy arrays: triplets, inputs and values.

use std::path::PathBuf;
use std::sync::Mutex;
use std::{mem, process};

use anyhow::{Context, Result, anyhow, bail, ensure};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use shakmaty::{Chess, Position};

use super::job::Job;
use super::options::ConfigRequest;
use super::values::raise;
use crate::api::{self, Player};
use crate::chess::parse_fen;
use crate::engine::eval::Evaluator;
use crate::experiment::run::stream::{Share, StreamOptions};
use crate::train::sample::arrays::{Array, Layout, Values};

/// NumPy takes the memory over, so nothing is copied. Texts become a list.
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
            Values::Text(texts) => texts.into_bound_py_any(py),
        };
        dict.set_item(name, array?)?;
    }
    Ok(dict)
}

fn layout(indices: bool, planes: bool) -> Result<Layout> {
    Ok(match (indices, planes) {
        (true, true) => bail!("`indices` cannot be used with `planes`"),
        (true, false) => Layout::Indices,
        (false, true) => Layout::Planes,
        (false, false) => Layout::Dense,
    })
}

/// A config's open games.
#[pyclass(frozen, module = "tercet._native")]
pub(super) struct Stream(api::Stream);

#[pymethods]
impl Stream {
    #[new]
    fn new(
        py: Python<'_>,
        config: &ConfigRequest,
        split: &str,
        indices: bool,
        planes: bool,
        fens: bool,
    ) -> PyResult<Self> {
        Job::default().run(py, |monitor| {
            let validation = match split {
                "training" | "train" => false,
                "validation" => true,
                _ => bail!("`split` is \"training\" or \"validation\", not {split:?}"),
            };
            let options = StreamOptions { validation, layout: layout(indices, planes)?, fens };
            Ok(Self(api::Stream::open(&config.load()?, options, monitor)?))
        })
    }

    #[getter]
    fn inputs(&self) -> usize {
        self.0.inputs()
    }

    fn batches(&self, py: Python<'_>, start: u64, reader: u64, readers: u64) -> PyResult<Batches> {
        let batches = py.detach(|| self.0.batches(Share { start, reader, readers }));
        Ok(Batches {
            batches: Some(batches.map_err(|error| raise(error.into()))?.into()),
            owner: process::id(),
        })
    }
}

/// An iterator of batches, each a dict of arrays.
#[pyclass(frozen, module = "tercet._native")]
pub(super) struct Batches {
    batches: Option<Mutex<api::Batches>>,
    /// The process that has its threads.
    owner: u32,
}

#[pymethods]
impl Batches {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        // A loop in C, such as `list`, would never look.
        py.check_signals()?;
        let next = || {
            ensure!(process::id() == self.owner, "a loop over a stream cannot cross a fork: start it anew");
            let batches = self.batches.as_ref().and_then(|batches| batches.lock().ok());
            Ok(batches.ok_or_else(|| anyhow!("the stream has failed"))?.next().transpose()?)
        };
        py.detach(next).map_err(raise)?.map(|arrays| to_dict(py, arrays)).transpose()
    }
}

impl Drop for Batches {
    /// After a fork its channel may be locked by a thread that is gone.
    fn drop(&mut self) {
        if process::id() != self.owner {
            mem::forget(self.batches.take());
        }
    }
}

/// Makes the inputs of a config's net.
#[pyclass(frozen, module = "tercet._native")]
pub(super) struct Encoder {
    /// The files that the config was read from.
    #[pyo3(get)]
    files: Vec<PathBuf>,
    encoder: api::Encoder,
}

#[pymethods]
impl Encoder {
    #[new]
    fn new(config: &ConfigRequest, indices: bool, planes: bool) -> PyResult<Self> {
        let config = config.load().map_err(raise)?;
        let encoder = api::Encoder::new(&config, layout(indices, planes).map_err(raise)?);
        Ok(Self { encoder, files: config.loaded.files })
    }

    fn encode<'py>(&self, py: Python<'py>, fens: Vec<String>) -> PyResult<Bound<'py, PyDict>> {
        to_dict(py, py.detach(|| self.encoder.encode_fens(&fens)).map_err(|error| raise(error.into()))?)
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
        let mut values = Vec::new();
        for (index, fen) in fens.iter().enumerate().take_while(|_| !monitor.is_stopped()) {
            let position: Chess = parse_fen(fen).with_context(|| format!("fens[{index}]"))?;
            values.push(evaluator.static_value(&position).for_white(position.turn()).0);
        }
        Ok(values)
    })?;
    Ok(PyArray1::from_vec(py, values))
}
