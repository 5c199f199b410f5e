//! The functions that do what a command does. Each reads its keywords, and calls the library.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use shakmaty::Position;

use super::arrays::to_dict;
use super::job::{Job, on_own_pool};
use super::keywords::Keywords;
use super::options::{self, ConfigRequest};
use super::players::{PlayerRequest, players, with_thread_state};
use super::values::{raise, to_python};
use crate::api::{self, Checkpoint, Hosting, MatchOptions, Player, TrainOptions};
use crate::chess::parse_fen;
use crate::cli::Watcher;

type Answer<'py> = PyResult<Bound<'py, PyAny>>;

#[pyfunction]
pub(super) fn prepare<'py>(inputs: Vec<PathBuf>, out: PathBuf, keywords: &Bound<'py, PyDict>) -> Answer<'py> {
    let options = Keywords::read(keywords, "`prepare`", options::prepare).map_err(raise)?;
    let py = keywords.py();
    let prepared =
        Job::default().run(py, |monitor| on_own_pool(|| api::prepare(inputs, out, &options, monitor)))?;
    to_python(py, &prepared)
}

#[pyfunction]
pub(super) fn train<'py>(config: &ConfigRequest, keywords: &Bound<'py, PyDict>) -> Answer<'py> {
    let read = |keywords: &mut Keywords| {
        Ok(TrainOptions { out: keywords.path("out")?, existing: keywords.existing()? })
    };
    let options = Keywords::read(keywords, "a run", read).map_err(raise)?;
    let py = keywords.py();
    let training = Job::default().run(py, |monitor| Ok(api::train(&config.load()?, &options, monitor)?))?;
    to_python(py, &training)
}

#[pyfunction]
pub(super) fn sweep<'py>(config: &ConfigRequest, keywords: &Bound<'py, PyDict>) -> Answer<'py> {
    let options =
        Keywords::read(keywords, "a sweep", |keywords| options::sweep(config, keywords)).map_err(raise)?;
    let py = keywords.py();
    let swept =
        Job::default().run(py, |monitor| on_own_pool(|| api::sweep(&config.name, &options, monitor)))?;
    to_python(py, &swept)
}

/// The players of a call, and the options that `read` finds among its other keywords.
fn players_and<T>(
    requests: Vec<PlayerRequest>,
    keywords: &Bound<'_, PyDict>,
    subject: &str,
    read: impl FnOnce(&mut Keywords) -> Result<T>,
) -> PyResult<(Job, Vec<Player>, T)> {
    let job = Job::default();
    let read = |keywords: &mut Keywords| Ok((players(requests, keywords, &job)?, read(keywords)?));
    let (players, options) = Keywords::read(keywords, subject, read).map_err(raise)?;
    Ok((job, players, options))
}

fn hosting() -> Hosting {
    Hosting { host: Some(with_thread_state), ..Hosting::default() }
}

#[pyfunction]
pub(super) fn play_match<'py>(
    a: PlayerRequest,
    b: PlayerRequest,
    keywords: &Bound<'py, PyDict>,
) -> Answer<'py> {
    let read = |keywords: &mut Keywords| {
        let mut options = MatchOptions { sprt: options::sprt(keywords)?, ..options::games(keywords)? };
        let mut hosting = hosting();
        if keywords.is_set("watch")? {
            options.for_spectator()?;
            hosting.spectator = Some(Arc::new(Watcher::new(true)));
        }
        Ok((options, hosting))
    };
    let (job, players, (options, hosting)) = players_and(vec![a, b], keywords, "a match", read)?;
    let py = keywords.py();
    let result = job.run(py, |monitor| {
        Ok(api::play_hosted_match(&players[0], &players[1], &options, monitor, hosting)?)
    })?;
    to_python(py, &result)
}

#[pyfunction]
pub(super) fn compare<'py>(players: Vec<PlayerRequest>, keywords: &Bound<'py, PyDict>) -> Answer<'py> {
    let (job, players, options) = players_and(players, keywords, "a tournament", options::compare)?;
    let py = keywords.py();
    let comparison =
        job.run(py, |monitor| Ok(api::hosted_compare(&players, &options, monitor, hosting())?))?;
    to_python(py, &comparison)
}

#[pyfunction]
pub(super) fn search<'py>(player: PlayerRequest, fen: &str, keywords: &Bound<'py, PyDict>) -> Answer<'py> {
    let position = parse_fen(fen).context("`fen`").map_err(raise)?;
    let (job, players, options) = players_and(vec![player], keywords, "a search", options::search)?;
    let py = keywords.py();
    let found = job.run(py, |monitor| Ok(api::search(&players[0], &position, &options, monitor)?))?;

    let castling = position.castles().mode();
    let line: Vec<String> = found.line.iter().map(|played| played.to_uci(castling).to_string()).collect();
    let score = found.score.map(|score| score.for_white(position.turn()));
    let fields = serde_json::json!({
        "move": line.first(),
        "score": score.map(|score| score.0),
        "mate": score.and_then(|score| score.moves_to_mate()),
        "line": line,
        "depth": found.depth,
        "nodes": found.nodes,
        "scale": found.scale,
    });
    to_python(py, &fields)
}

#[pyfunction]
pub(super) fn accuracy<'py>(
    player: PlayerRequest,
    games: Vec<PathBuf>,
    keywords: &Bound<'py, PyDict>,
) -> Answer<'py> {
    let (job, players, options) = players_and(vec![player], keywords, "`accuracy`", options::accuracy)?;
    let py = keywords.py();
    let accuracy =
        job.run(py, |monitor| on_own_pool(|| api::accuracy(&players[0], games, &options, monitor)))?;
    to_python(py, &accuracy)
}

#[pyfunction]
pub(super) fn load(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyDict>> {
    let checkpoint = py.detach(|| Checkpoint::load(path)).map_err(|error| raise(error.into()))?;
    let loaded = PyDict::new(py);
    loaded.set_item("arrays", to_dict(py, checkpoint.arrays())?)?;
    loaded.set_item("config", to_python(py, &checkpoint.config())?)?;
    loaded.set_item("centipawns_per_logit", checkpoint.centipawns_per_logit())?;
    loaded.set_item("step", checkpoint.step())?;
    Ok(loaded)
}

#[pyfunction]
pub(super) fn metrics(py: Python<'_>, run: PathBuf) -> Answer<'_> {
    to_python(py, &api::metrics(run).map_err(|error| raise(error.into()))?)
}
