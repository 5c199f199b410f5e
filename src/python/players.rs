//! Python's players: PLAYER texts, and functions of FENs.

use anyhow::{Result, anyhow, ensure};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use shakmaty::Chess;

use super::job::Job;
use super::keywords::Keywords;
use super::values::raise;
use crate::api::Player;
use crate::chess::fen;

/// `tercet._arguments.PlayerRequest`.
#[derive(FromPyObject)]
pub(super) struct PlayerRequest {
    /// A PLAYER, or the name and keys of a function.
    text: String,
    function: Option<Py<PyAny>>,
    /// Whether the function takes a list of FENs.
    takes_list: bool,
    name: Option<String>,
}

/// The keywords `scale`, `output` and `batch` are for each function that has no such key of its own. Of one
/// or two players that are no functions, they are for the first.
pub(super) fn players(
    requests: Vec<PlayerRequest>,
    keywords: &mut Keywords,
    job: &Job,
) -> Result<Vec<Player>> {
    let has_function = requests.iter().any(|request| request.function.is_some());
    let mut keys = Vec::new();
    for key in ["scale", "output", "batch"] {
        let Some(value) = keywords.text(key)? else { continue };
        ensure!(has_function || requests.len() <= 2, "`{key}` is for functions, and no player is one");
        keys.push((key, value));
    }
    let mut players = Vec::new();
    for PlayerRequest { text, function, takes_list, name } in requests {
        let takes_keys = if has_function { function.is_some() } else { players.is_empty() };
        let mut player = match function {
            Some(function) => of_function(&text, function, takes_list, job.clone())?,
            None => text.parse()?,
        };
        for (key, value) in keys.iter().filter(|_| takes_keys) {
            player = player.or_key(key, value)?;
        }
        if let Some(name) = name {
            player = player.with_name(&name)?;
        }
        players.push(player);
    }
    Ok(players)
}

/// An exception ends the job, which raises it.
fn of_function(text: &str, function: Py<PyAny>, takes_list: bool, job: Job) -> Result<Player> {
    let values = move |positions: &[Chess]| {
        if job.is_stopped() {
            return Err("the work has been stopped".into());
        }
        let fens: Vec<String> = positions.iter().map(fen).collect();
        let answer = Python::attach(|py| match takes_list {
            true => ask_all(function.bind(py), &fens),
            false => fens.iter().map(|fen| number(&function.bind(py).call1((fen,))?, fen)).collect(),
        });
        answer.map_err(|error| {
            job.fail(error);
            "its function raised an exception".into()
        })
    };
    Ok(Player::from_function(text, values)?)
}

/// The answer may be any sequence of numbers, or an array or tensor with one number a row.
fn ask_all(function: &Bound<'_, PyAny>, fens: &[String]) -> PyResult<Vec<f64>> {
    let mut answer = function.call1((fens,))?;
    if answer.hasattr("tolist")? {
        answer = answer.call_method0("tolist")?;
    }
    let count = fens.len();
    let items = match answer.try_iter() {
        Ok(items) if !answer.is_instance_of::<PyString>() => items.collect::<PyResult<Vec<_>>>()?,
        // `squeeze` leaves no axis of a batch of one.
        _ if count == 1 => vec![answer],
        _ => return Err(raise(anyhow!("a player's function gave {answer:?} for a list of {count} FENs"))),
    };
    if items.len() != count {
        return Err(raise(anyhow!(
            "a player's function gave {} values for a list of {count} FENs",
            items.len()
        )));
    }
    let of_row = |(row, fen): (&Bound<'_, PyAny>, &String)| match row.cast::<PyList>() {
        Ok(row) if row.len() == 1 => number(&row.get_item(0)?, fen),
        _ => number(row, fen),
    };
    items.iter().zip(fens).map(of_row).collect()
}

fn number(answer: &Bound<'_, PyAny>, fen: &str) -> PyResult<f64> {
    match answer.extract::<f64>() {
        Ok(value) if !value.is_nan() => Ok(value),
        _ => {
            Err(raise(anyhow!("a player's function gave {answer:?}, not a number of centipawns, for {fen}")))
        }
    }
}

/// Without a state that lasts, Python would make one for this thread at every call, which takes longer than a
/// simple function does.
pub(super) fn with_thread_state(game: &mut (dyn FnMut() + Send)) {
    Python::attach(|py| py.detach(game));
}
