//! A round robin or a gauntlet, with fitted ratings.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::comparison::{Comparison, Pairing, Rated};
use super::stats::{Tally, fit_ratings};
use crate::arena::journal::Conditions;
use crate::arena::schedule::Schedule;
use crate::arena::settings::Settings;
use crate::arena::standings::Standings;
use crate::folder::RunFolder;
use crate::player::load::Player;
use crate::player::spec::{Source, Spec, did_you_mean};

/// The shape of a tournament.
#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Tournament {
    /// Games for each pairing: an even number
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = crate::player::limit::parse_count)]
    games: u64,
    /// The first PLAYER meets each of the others, and they do not meet
    #[arg(long)]
    gauntlet: bool,
    /// The player whose rating is fixed, by its name or as it was given [default: the first]
    #[arg(long, value_name = "PLAYER")]
    anchor: Option<String>,
    /// The anchor's rating
    #[arg(long, value_name = "ELO", default_value_t, allow_negative_numbers = true)]
    anchor_elo: i32,
}

/// One player of the field.
struct Entrant {
    spec: Spec,
    /// Which PLAYER argument it came from.
    argument: usize,
    /// For a run's checkpoint, the run and the step.
    origin: Option<(PathBuf, u64)>,
}

impl Tournament {
    /// Plays the tournament. A run folder stands for all its checkpoints.
    pub(crate) fn play(&self, specs: &[Spec], settings: &Settings) -> Result<Comparison> {
        ensure!(
            self.games.is_multiple_of(2),
            "--games must be even, since games come in colour-swapped pairs"
        );
        let field = field(specs)?;
        ensure!(field.len() >= 2, "a tournament needs two players, or a run folder with two checkpoints");
        let meets =
            |&[a, b]: &[usize; 2]| !self.gauntlet || (field[a].argument == 0 && field[b].argument > 0);
        let everyone = (0..field.len()).flat_map(|a| (a + 1..field.len()).map(move |b| [a, b]));
        let pairings: Vec<_> = everyone.filter(meets).collect();
        ensure!(!pairings.is_empty(), "a gauntlet needs an opponent after the first PLAYER");
        let players = crate::arena::seats::load_all(field.iter().map(|entrant| &entrant.spec), settings)?;
        let anchor = self.find_anchor(specs, &field, &players)?;

        let conditions = Conditions::from([("--gauntlet".into(), self.gauntlet.to_string())]);
        let schedule = Schedule {
            players: &players,
            pairings: &pairings,
            games: Some(self.games),
            shows_bar: true,
            settings,
            conditions,
        };
        let total = self.games.saturating_mul(pairings.len() as u64);
        let standings =
            schedule.play(&mut |so_far| ControlFlow::Continue(format!("{} of {total}", so_far.games)))?;

        let ratings = fit_ratings(players.len(), &pairings, &standings.tallies, anchor);
        let rate = |(index, (elo, elo_error)): (usize, (f64, f64))| {
            let (games, points) = totals(index, &pairings, &standings);
            let origin = field[index].origin.as_ref();
            Rated {
                name: players[index].name().into(),
                elo: elo + f64::from(self.anchor_elo),
                elo_error,
                games,
                score: points / games as f64,
                run: origin.map(|(run, _)| folder_name(run)),
                step: origin.map(|&(_, step)| step),
                limit: players[index].limit().to_string(),
                forfeits: standings.forfeits_of(index),
                folder: origin.map(|(run, _)| run.clone()),
            }
        };
        let mut rated: Vec<_> = ratings.into_iter().enumerate().map(rate).collect();
        rated.sort_by(|a, b| b.elo.total_cmp(&a.elo));
        let cross = |(sides, tally): (&[usize; 2], &Tally)| {
            let [player, opponent] = sides.map(|side| players[side].name().to_owned());
            let Tally { wins, draws, losses, pentanomial, .. } = *tally;
            Pairing { player, opponent, wins, draws, losses, pentanomial }
        };
        Ok(Comparison {
            format: super::comparison::FORMAT,
            anchor: players[anchor].name().into(),
            players: rated,
            cross_table: pairings.iter().zip(&standings.tallies).map(cross).collect(),
            endings: standings.endings,
            seed: settings.seed,
            warnings: standings.warnings,
        })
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

fn field(specs: &[Spec]) -> Result<Vec<Entrant>> {
    let mut field = Vec::new();
    for (argument, spec) in specs.iter().enumerate() {
        let run = match &spec.source {
            Source::Path(path) if path.is_dir() => RunFolder::new(path),
            _ => {
                field.push(Entrant { spec: spec.clone(), argument, origin: None });
                continue;
            }
        };
        let mut checkpoints = run.checkpoints()?;
        ensure!(!checkpoints.is_empty(), "{} holds no checkpoint", run.path().display());
        // The final checkpoint stands for a periodic one of the same step.
        checkpoints.reverse();
        checkpoints.dedup_by_key(|(step, _)| *step);
        for (step, path) in checkpoints.into_iter().rev() {
            let name = match &spec.name {
                Some(name) => format!("{name}@{step}"),
                None => format!("{}@{step}{}", folder_name(run.path()), spec.keys()),
            };
            let mut spec = spec.clone();
            (spec.source, spec.name) = (Source::Path(path), Some(name));
            field.push(Entrant { spec, argument, origin: Some((run.path().into(), step)) });
        }
    }
    Ok(field)
}

fn folder_name(path: &Path) -> String {
    let whole = path.canonicalize().unwrap_or_else(|_| path.into());
    whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// A player's games and points.
fn totals(player: usize, pairings: &[[usize; 2]], standings: &Standings) -> (u64, f64) {
    let own = pairings.iter().zip(&standings.tallies).filter(|(sides, _)| sides.contains(&player));
    own.fold((0, 0.0), |(games, points), (sides, tally)| {
        let won = if sides[0] == player { tally.points() } else { tally.games() as f64 - tally.points() };
        (games + tally.games(), points + won)
    })
}
