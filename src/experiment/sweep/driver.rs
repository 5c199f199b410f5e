//! A sweep from start to finish. Everything it has done is in its folder, so it can go on after any stop.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::grid::{Grid, PlannedRun};
use super::matches::{self, Participant};
use super::pairing::{self, Lineup};
use super::ranking::{Analysis, Ranking, Setting, to_csv};
use super::ratings::Ratings;
use super::request::{Opponent, Request};
use super::training::{self, Datasets, RunOutcome};
use super::{forecast, journal, page};
use crate::experiment::page::{SWEEP_JSON, SWEEP_PAGE};
use crate::experiment::run::{self, Existing};
use crate::lab::player::{Spec, default_concurrency};
use crate::net::saved::checkpoint_at;
use crate::support::destination::ensure_no_input;
use crate::support::files;
use crate::support::humanize::lasting;
use crate::support::journal::{content_hash, lock};
use crate::support::pool::Pool;
use crate::support::progress::{Interrupted, Monitor};
use crate::support::shard::Shard;
use crate::train::run_folder::RunFolder;

const FORMAT: u32 = 1;
const MATCHES_FILE: &str = "matches.jsonl";
const CSV_FILE: &str = "sweep.csv";
/// The pairing weight, where a net's is 1, of `material` and `heuristic` unless they were asked for.
const BASELINE_WEIGHT: f64 = 0.25;
const MOST_MATCH_WARNINGS: usize = 5;

/// Where and how a request is carried out. Only the time budgets' results depend on it.
pub(crate) struct Execution<'a> {
    pub(crate) out: &'a Path,
    pub(crate) existing: Existing,
    pub(crate) shard: Option<Shard>,
    /// The cores to use, if not all.
    pub(crate) cores: Option<u64>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum SweepResult {
    Ranked(Box<Ranking>),
    /// A shard is done, and the ranking is left to another.
    Waiting {
        settings: [Setting; 0],
        pending_runs: usize,
    },
}

pub(crate) fn sweep(request: &Request, execution: &Execution, monitor: &Monitor) -> Result<SweepResult> {
    run_sweep(request, execution, monitor).map_err(|error| match error.is::<Interrupted>() {
        true => {
            Interrupted("what was done is kept; to go on, repeat the command with --resume".into()).into()
        }
        false => error,
    })
}

fn run_sweep(request: &Request, execution: &Execution, monitor: &Monitor) -> Result<SweepResult> {
    let &Execution { out, existing, shard, cores } = execution;
    let name = out.display();
    let grid = Grid::new(request, out)?;
    let fewest = pairing::fewest_games(request.opponents.len());
    ensure!(
        request.games_per_net >= fewest && request.games_per_net.is_multiple_of(2),
        "the games for each net must be an even number, and at least {fewest}"
    );
    let opponents = request.opponents.iter().map(opponent).collect::<Result<Vec<_>>>()?;
    let begun: Vec<&PlannedRun> = grid.tasks.iter().filter(|task| task.folder.manifest().exists()).collect();
    let is_new = begun.is_empty() && !out.join(MATCHES_FILE).exists() && !journal::path(out).exists();
    if existing != Existing::Overwrite {
        ensure!(
            existing == Existing::Resume || shard.is_some() || is_new,
            "{name} already holds a sweep; continue or extend it with --resume, replace it with --overwrite, \
             or choose another --out"
        );
        let results = [SWEEP_JSON, CSV_FILE, SWEEP_PAGE].map(|file| out.join(file));
        if let Some(path) = results.iter().find(|path| is_new && files::holds_something(path)) {
            bail!("{} is in the way; replace it with --overwrite, or choose another --out", path.display());
        }
        begun
            .iter()
            .try_for_each(|task| run::check_resumable(&task.folder, &task.loaded.config).map(drop))?;
    }
    let warnings = grid.warnings();
    warnings.iter().for_each(|warning| monitor.note(&format!("warning: {warning}")));

    // Shards share the folder, until one of them has the games to play.
    let lock = || lock(&out.join(".sweep.lock"));
    let held = if shard.is_some() {
        None
    } else {
        Some(lock()?.with_context(|| format!("{name} is in use by another sweep"))?)
    };
    let cores = cores.unwrap_or_else(|| default_concurrency(1)) as usize;
    std::fs::create_dir_all(out).with_context(|| format!("cannot write in {name}"))?;
    let datasets = Datasets::open(&grid, out, cores, monitor)?;
    if existing == Existing::Overwrite {
        // Only now that every setting is known to start is an earlier sweep given up.
        let earlier = if is_new { Vec::new() } else { journal::runs(out) };
        clear(request, &grid, out, earlier)?;
    } else {
        for task in begun {
            run::check_same_games(&task.folder, datasets.games(&task.loaded.config)?)?;
        }
    }
    journal::enter(out, &grid, &datasets, monitor)?;
    train(request, &grid, &datasets, shard, cores, monitor)?;
    drop(datasets);
    let outcomes: Vec<RunOutcome> = grid.tasks.iter().filter_map(PlannedRun::outcome).collect();
    let pending_runs = grid.tasks.len() - outcomes.len();
    let held = if held.is_none() && pending_runs == 0 { lock()? } else { held };
    if held.is_none() || pending_runs > 0 {
        return Ok(SweepResult::Waiting { settings: [], pending_runs });
    }

    let mut ranking = rank(request, &grid, &outcomes, opponents, out, cores, monitor)?;
    ranking.warnings.splice(0..0, warnings);
    files::write_atomically(&out.join(SWEEP_JSON), &serde_json::to_vec_pretty(&ranking)?)?;
    files::write_atomically(&ranking.csv, &to_csv(&ranking)?)?;
    files::write_atomically(&ranking.page, page::render(&ranking, out)?.as_bytes())?;
    // Each report reads its net's rating from the sweep's JSON.
    Pool::new(cores as u64, monitor).map(&grid.tasks, |task| {
        if task.folder.final_checkpoint().exists() {
            run::report(&task.folder, monitor);
        }
        Ok(())
    })?;
    Ok(SweepResult::Ranked(Box::new(ranking)))
}

/// Deletes an earlier sweep with its `runs`, and what else is in this one's way. Nothing is deleted if
/// this one reads any of it, or if a run is in use.
fn clear(request: &Request, grid: &Grid, out: &Path, mut runs: Vec<RunFolder>) -> Result<()> {
    runs.extend(grid.tasks.iter().map(|task| task.folder.clone()).filter(|run| run.path().exists()));
    let mut doomed = Vec::new();
    for folder in &runs {
        run::lock(folder)?;
        doomed.push(training::divergence_note(folder));
        doomed.extend(run::run_files(folder)?);
    }
    doomed.extend([MATCHES_FILE, SWEEP_JSON, CSV_FILE, SWEEP_PAGE].map(|file| out.join(file)));
    doomed.push(journal::path(out));

    let mut inputs: BTreeSet<PathBuf> = request.opponents.iter().flat_map(|it| it.spec.paths()).collect();
    for PlannedRun { loaded, .. } in &grid.tasks {
        inputs.extend(loaded.files.iter().chain(&loaded.config.data.games).cloned());
        inputs.insert(loaded.config.train.init.clone());
        inputs.extend(loaded.config.rating.opponent.parse::<Spec>().iter().flat_map(Spec::paths));
    }
    let inputs: Vec<_> = inputs.iter().filter_map(|path| checkpoint_at(path).ok()).collect();
    doomed.iter().try_for_each(|path| ensure_no_input(path, &inputs))?;

    doomed.iter().try_for_each(|path| files::remove(path))?;
    runs.iter().try_for_each(run::remove_if_empty)
}

fn opponent(Opponent { name, spec, .. }: &Opponent) -> Result<Participant> {
    let player = spec.load().context("an opponent cannot play")?;
    let identity =
        player.fingerprints()?.into_values().fold(player.identity().to_owned(), |all, hash| all + &hash);
    Ok(Participant { name: name.clone(), spec: spec.clone(), identity })
}

/// Trains the runs that are this process's and are not done.
fn train(
    request: &Request,
    grid: &Grid,
    datasets: &Datasets,
    shard: Option<Shard>,
    cores: usize,
    monitor: &Monitor,
) -> Result<()> {
    let is_own = |index| shard.is_none_or(|shard| shard.has(index));
    let own = grid.tasks.iter().enumerate().filter(|&(index, task)| is_own(index) && !task.is_done());
    let mut tasks: Vec<&PlannedRun> = own.map(|(_, task)| task).collect();
    if tasks.is_empty() {
        return Ok(());
    }
    // A machine that drifts in speed then does so for all the settings alike.
    tasks.sort_by_key(|task| task.loaded.config.train.seed);
    let threads = tasks.iter().map(|task| task.loaded.config.train.threads).max().unwrap_or(1);
    let workers = (cores / threads).clamp(1, tasks.len());

    let training = forecast::training(&tasks, datasets, workers, monitor)?;
    let playing = forecast::matches(request, grid.tasks.len(), cores, monitor)?;
    let whole = match shard {
        Some(_) => "The last shard to finish plays the games.".to_owned(),
        None => format!("In all it will take about {}.", lasting(training + playing)),
    };
    monitor.note(&format!(
        "Training {} of {} runs, {workers} at a time: about {}.\nPlaying {} games a net at {}: about {}.\n{whole}",
        tasks.len(),
        grid.tasks.len(),
        lasting(training),
        request.games_per_net,
        request.limit,
        lasting(playing),
    ));
    training::train(&tasks, datasets, workers, monitor)
}

/// Plays the games, and draws the conclusions.
fn rank(
    request: &Request,
    grid: &Grid,
    outcomes: &[RunOutcome],
    opponents: Vec<Participant>,
    out: &Path,
    cores: usize,
    monitor: &Monitor,
) -> Result<Ranking> {
    let weight = |opponent: &Opponent| if opponent.is_named { request.seeds as f64 } else { BASELINE_WEIGHT };
    let mut lineup = Lineup { settings: Vec::new(), weights: request.opponents.iter().map(weight).collect() };
    let mut participants = Vec::new();
    let mut rated = Vec::new();
    let mut nets = Vec::new();
    for (task, outcome) in grid.tasks.iter().zip(outcomes) {
        let RunOutcome::Trained(net) = outcome else { continue };
        nets.push((participants.len(), task, net.steps));
        let identity = content_hash(&net.checkpoint)?;
        let spec = run::player(&task.loaded.config, &net.checkpoint)?;
        match lineup.settings.last_mut() {
            Some(seeds) if rated.last() == Some(&task.combination) => seeds.end += 1,
            _ => {
                lineup.settings.push(participants.len()..participants.len() + 1);
                rated.push(task.combination);
            }
        }
        participants.push(Participant { name: task.name.clone(), spec, identity });
    }
    if let ([], [RunOutcome::Diverged(cause), ..]) = (&rated[..], outcomes) {
        bail!("every run diverged (the first: {cause}); try a lower optimiser.learning_rate");
    }
    participants.extend(opponents);
    let (results, of_matches) =
        matches::play(request, &lineup, &participants, &out.join(MATCHES_FILE), cores, monitor)?;
    // A run that plays rating matches of its own keeps those in its report.
    nets.retain(|(_, task, _)| task.loaded.config.rating.games == 0);
    for (opponent, Participant { name, spec, .. }) in
        participants.iter().enumerate().skip(lineup.nets()).rev()
    {
        let setup = spec.load()?.or_limit(request.limit).setup()?;
        for &(net, task, step) in &nets {
            let tally = results.between([net, opponent]);
            run::record(&task.folder, step, name, &setup, &tally, "sweep", request.limit)?;
        }
    }

    let ratings = Ratings::new(&lineup, &results)?;
    let analysis = Analysis { request, grid, outcomes, rated: &rated, ratings: &ratings };
    let mut warnings = analysis.warnings();
    let of_matches = BTreeSet::from_iter(of_matches);
    let more = of_matches.len().checked_sub(MOST_MATCH_WARNINGS).filter(|&more| more > 0);
    warnings.extend(of_matches.into_iter().take(MOST_MATCH_WARNINGS));
    warnings.extend(more.map(|more| format!("{MATCHES_FILE} has {more} more warnings")));
    Ok(Ranking {
        format: FORMAT,
        settings: analysis.settings(),
        opponents: analysis.opponents(),
        effects: analysis.effects(),
        zero: analysis.zero().1,
        seed_spread: ratings.seed_spread(),
        narrowing: analysis.narrowing(),
        seeds: request.seeds,
        games: results.tallies.iter().map(|tally| tally.games()).sum(),
        games_per_net: request.games_per_net,
        limit: request.limit.to_string(),
        page: out.join(SWEEP_PAGE),
        csv: out.join(CSV_FILE),
        warnings,
    })
}
