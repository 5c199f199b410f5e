//! A round robin or a gauntlet, and its result with fitted ratings.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::conditions::{self, Conditions, Rules};
use crate::lab::arena::{self, Endings, Schedule, Settings, Standings, Tally};
use crate::lab::player::{Player, Spec, did_you_mean};
use crate::lab::stats::RatingFit;
use crate::net::Checkpoint;
use crate::support::files;
use crate::support::journal::JournalHeader;
use crate::support::progress::Monitor;
use crate::train::run_folder::RunFolder;

/// The shape of a tournament.
#[derive(Debug, Clone)]
pub(crate) struct Tournament {
    /// For each pairing.
    pub(crate) games: u64,
    /// Whether a run folder enters every checkpoint, and not only its last.
    pub(crate) all_checkpoints: bool,
    /// The first PLAYER meets each of the others, and they do not meet.
    pub(crate) gauntlet: bool,
    /// The player whose rating is fixed, by its name or as it was given; `None` is the first.
    pub(crate) anchor: Option<String>,
    pub(crate) anchor_elo: i32,
}

/// One player of the field.
struct Entrant {
    spec: Spec,
    /// Which PLAYER argument it came from.
    argument: usize,
}

impl Tournament {
    /// Plays the tournament. A run folder by itself has only its own checkpoints to meet, so all enter.
    pub(crate) fn play(&self, specs: &[Spec], settings: &Settings, monitor: &Monitor) -> Result<Comparison> {
        ensure!(
            self.games.is_multiple_of(2),
            "--games must be even, since games come in colour-swapped pairs"
        );
        ensure!(
            !self.all_checkpoints || specs.iter().any(|spec| run_folder(spec).is_some()),
            "--all-checkpoints does nothing: no PLAYER is a run folder"
        );
        let field = field(specs, self.all_checkpoints || specs.len() == 1)?;
        ensure!(field.len() >= 2, "a tournament needs two players, or a run folder with two checkpoints");
        let meets =
            |&[a, b]: &[usize; 2]| !self.gauntlet || (field[a].argument == 0 && field[b].argument > 0);
        let everyone = (0..field.len()).flat_map(|a| (a + 1..field.len()).map(move |b| [a, b]));
        let pairings: Vec<_> = everyone.filter(meets).collect();
        ensure!(!pairings.is_empty(), "a gauntlet needs an opponent after the first PLAYER");
        let players = arena::load_all(field.iter().map(|entrant| &entrant.spec), settings, monitor)?;
        let anchor = self.find_anchor(specs, &field, &players)?;
        let setups = conditions::setups(&players)?;

        let mut header = JournalHeader::new();
        header.set("--gauntlet", self.gauntlet);
        let schedule =
            Schedule { players: &players, pairings: &pairings, games: Some(self.games), settings, header };
        let total = self.games.saturating_mul(pairings.len() as u64);
        let referee = |so_far: &Standings| ControlFlow::Continue(format!("{} of {total}", so_far.games));
        let standings = schedule.play(&referee, monitor)?;

        let fit = RatingFit::new(players.len(), &pairings, &standings.tallies, anchor)?;
        let elos = fit.elos().into_iter().map(|elo| elo + f64::from(self.anchor_elo));
        let ratings = elos.zip(fit.errors()?).collect();
        let conditions = Conditions { players: setups, rules: Rules::new(settings, &standings) };
        Ok(Comparison::new(&players, &pairings, standings, ratings, anchor, settings.seed, conditions))
    }

    /// A run folder as the anchor means its last checkpoint.
    fn find_anchor(&self, specs: &[Spec], field: &[Entrant], players: &[Player]) -> Result<usize> {
        let Some(wanted) = &self.anchor else { return Ok(0) };
        let names = || players.iter().map(Player::name);
        let as_given = specs.iter().position(|spec| {
            let text = spec.to_string();
            text == *wanted
                || text.strip_suffix(spec.keys()).is_some_and(|source| Path::new(source) == Path::new(wanted))
        });
        let by_name = names().position(|name| name == wanted);
        by_name.or_else(|| field.iter().rposition(|entrant| Some(entrant.argument) == as_given)).with_context(
            || {
                let all = names().collect::<Vec<_>>().join("; ");
                format!(
                    "--anchor `{wanted}` is not a player{} (the players are {all})",
                    did_you_mean(wanted, names())
                )
            },
        )
    }
}

fn run_folder(spec: &Spec) -> Option<&Path> {
    spec.path().filter(|path| path.is_dir())
}

/// What each of these run folders is called: names that differ as the folders do.
fn run_names<'a>(folders: impl Iterator<Item = &'a Path>) -> HashMap<&'a Path, String> {
    let folders: Vec<_> = folders.collect();
    let names = files::short_names(&folders);
    folders.into_iter().zip(names).collect()
}

fn field(specs: &[Spec], all_checkpoints: bool) -> Result<Vec<Entrant>> {
    let names = run_names(specs.iter().filter_map(run_folder));
    let mut field = Vec::new();
    for (argument, spec) in specs.iter().enumerate() {
        let Some(run) = run_folder(spec).map(RunFolder::new) else {
            field.push(Entrant { spec: spec.clone(), argument });
            continue;
        };
        let mut checkpoints = run.checkpoints()?;
        ensure!(!checkpoints.is_empty(), "{} holds no checkpoint", run.path().display());
        // The final checkpoint stands for a periodic one of the same step.
        checkpoints.reverse();
        checkpoints.dedup_by_key(|(step, _)| *step);
        if !all_checkpoints {
            checkpoints.truncate(1);
        }
        for (step, path) in checkpoints.into_iter().rev() {
            let name = match &spec.name {
                Some(name) if spec.has_exact_name && !all_checkpoints => name.clone(),
                Some(name) => format!("{name}@{step}"),
                None => format!("{}@{step}{}", names[run.path()], spec.keys()),
            };
            field.push(Entrant { spec: spec.for_checkpoint(path, name), argument });
        }
    }
    Ok(field)
}

pub(super) const FORMAT: u32 = 1;

/// Fitted ratings, and the games behind them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Comparison {
    pub(crate) format: u32,
    /// The name of the player whose rating is fixed.
    pub(crate) anchor: String,
    /// The strongest first.
    pub(crate) players: Vec<Rated>,
    pub(crate) cross_table: Vec<Pairing>,
    /// Played, and left out of every figure. Kept files are named by their content, so 0 is not written.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) repeated_games: u64,
    pub(crate) endings: Endings,
    pub(crate) seed: u64,
    pub(crate) warnings: Vec<String>,
    /// Older files have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conditions: Option<Conditions>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// One player's rating.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Rated {
    pub(crate) name: String,
    pub(crate) elo: f64,
    /// Half the 95% interval of the difference from the anchor.
    pub(crate) elo_error: f64,
    pub(crate) games: u64,
    /// The share of the points, 0 to 1.
    pub(crate) score: f64,
    /// For a run's checkpoint, the name of the run's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) step: Option<u64>,
    pub(crate) limit: String,
    /// What its values were multiplied by, unless they are centipawns as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
    pub(crate) forfeits: Endings,
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
}

/// The games of two players, from `player`'s side.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pairing {
    pub(crate) player: String,
    pub(crate) opponent: String,
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    pub(crate) pentanomial: [u64; 5],
}

impl Comparison {
    /// The `standings` of these `pairings`, with each player's Elo and its error in `ratings`.
    pub(super) fn new(
        players: &[Player],
        pairings: &[[usize; 2]],
        standings: Standings,
        ratings: Vec<(f64, f64)>,
        anchor: usize,
        seed: u64,
        conditions: Conditions,
    ) -> Self {
        let origins: Vec<_> = players.iter().map(RunRef::of).collect();
        let names = run_names(origins.iter().flatten().map(|origin| origin.folder.as_path()));
        let rate = |(index, (elo, elo_error)): (usize, (f64, f64))| {
            let (games, points) = totals(index, pairings, &standings.tallies);
            let origin = origins[index].as_ref();
            Rated {
                name: players[index].name().into(),
                elo,
                elo_error,
                games,
                score: points / games as f64,
                run: origin.map(|origin| names[origin.folder.as_path()].clone()),
                step: origin.map(|origin| origin.step),
                limit: players[index].limit().to_string(),
                scale: players[index].scale(),
                forfeits: standings.forfeits_of(index),
                folder: origin.map(|origin| origin.folder.clone()),
            }
        };
        let mut rated: Vec<_> = ratings.into_iter().enumerate().map(rate).collect();
        rated.sort_by(|a, b| b.elo.total_cmp(&a.elo));
        let cross = |(sides, tally): (&[usize; 2], &Tally)| {
            let [player, opponent] = sides.map(|side| players[side].name().to_owned());
            let Tally { wins, draws, losses, pentanomial, .. } = *tally;
            Pairing { player, opponent, wins, draws, losses, pentanomial }
        };
        Self {
            format: FORMAT,
            anchor: players[anchor].name().into(),
            players: rated,
            cross_table: pairings.iter().zip(&standings.tallies).map(cross).collect(),
            repeated_games: standings.repeated_games,
            endings: standings.endings,
            seed,
            warnings: standings.warnings,
            conditions: Some(conditions),
        }
    }
}

/// A player's games and points.
fn totals(player: usize, pairings: &[[usize; 2]], tallies: &[Tally]) -> (u64, f64) {
    let own = pairings.iter().zip(tallies).filter(|(sides, _)| sides.contains(&player));
    own.fold((0, 0.0), |(games, points), (sides, tally)| {
        let won = if sides[0] == player { tally.points() } else { tally.games() as f64 - tally.points() };
        (games + tally.games(), points + won)
    })
}

/// A checkpoint's run and step.
#[derive(Debug, Clone)]
struct RunRef {
    folder: PathBuf,
    step: u64,
}

impl RunRef {
    /// Of the first file that `player` plays by and that is a checkpoint in a run folder.
    fn of(player: &Player) -> Option<Self> {
        player.files().into_iter().find_map(Self::of_file)
    }

    fn of_file(path: &Path) -> Option<Self> {
        // Links are not followed: the file, or its folder of checkpoints, may lead out of the run.
        let path = std::path::absolute(path).ok()?;
        path.ancestors().skip(1).take(2).map(RunFolder::new).find_map(|run| {
            let step = match run.checkpoints().ok()?.into_iter().find(|(_, file)| *file == path) {
                Some((step, _)) => step,
                None if path == run.best_checkpoint() && run.manifest().exists() => {
                    Checkpoint::load(&path).ok()?.metadata.training.step
                }
                None => return None,
            };
            Some(Self { folder: run.path().canonicalize().ok()?, step })
        })
    }
}
