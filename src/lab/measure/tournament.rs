//! A round robin or a gauntlet, with fitted ratings.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::comparison::{Comparison, folder_name};
use crate::lab::arena::{self, Schedule, Settings, Standings};
use crate::lab::player::{Player, Spec, did_you_mean};
use crate::lab::stats::RatingFit;
use crate::net::run_folder::RunFolder;
use crate::support::journal::JournalHeader;
use crate::support::progress::Monitor;

/// The shape of a tournament.
#[derive(Debug, Clone)]
pub(crate) struct Tournament {
    /// For each pairing.
    pub(crate) games: u64,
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
    /// Plays the tournament. A run folder stands for all its checkpoints.
    pub(crate) fn play(&self, specs: &[Spec], settings: &Settings, monitor: &Monitor) -> Result<Comparison> {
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
        let players = arena::load_all(field.iter().map(|entrant| &entrant.spec), settings, monitor)?;
        let anchor = self.find_anchor(specs, &field, &players)?;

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
        Ok(Comparison::new(&players, &pairings, standings, ratings, anchor, settings.seed))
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
        let Some(run) = spec.path().filter(|path| path.is_dir()).map(RunFolder::new) else {
            field.push(Entrant { spec: spec.clone(), argument });
            continue;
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
            field.push(Entrant { spec: spec.for_checkpoint(path, name), argument });
        }
    }
    Ok(field)
}
