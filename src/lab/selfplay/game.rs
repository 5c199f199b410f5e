//! One game of a player against itself.

use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

use anyhow::Result;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Chess, KnownOutcome, Move, Position};

use super::starts::UniqueChoices;
use crate::chess::Game;
use crate::data::ScoredGame;
use crate::engine::search::Signals;
use crate::lab::arena::{Ending, Repetitions};
use crate::lab::player::{EngineHandle, Forfeit};

/// How games are varied and cut short.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GameOptions {
    /// Random moves at the start.
    pub(crate) random_plies: u32,
    /// The share of the later moves that are random.
    pub(crate) random_share: f64,
    /// By each side, after the random plies.
    pub(crate) max_moves: Option<NonZeroU32>,
    /// End a game at a score past this many centipawns, for either side.
    pub(crate) stop_at: Option<u32>,
}

/// A game, and what there is to tell of it.
#[derive(Default)]
pub(super) struct SelfPlayGame {
    pub(super) stored: ScoredGame,
    /// Scored positions that are not in check, and whose best move is no capture or promotion.
    pub(super) quiet: u64,
    /// Whether an earlier game had the same start and random plies.
    pub(super) is_repeat: bool,
    /// What an outside engine did that cut the game short.
    pub(super) failure: Option<Forfeit>,
}

/// A game in progress.
struct Playout {
    record: SelfPlayGame,
    position: Chess,
    repetitions: Repetitions,
    ending: Option<Ending>,
    /// The moves since the last capture or pawn move, which is all that a search needs to replay.
    recent: Game,
}

impl Playout {
    fn new(start: Chess) -> Self {
        let recent = Game { start, moves: Vec::new() };
        let (position, repetitions, ending) = Repetitions::of(&recent);
        let stored = ScoredGame { game: recent.clone(), ..ScoredGame::default() };
        Self {
            record: SelfPlayGame { stored, ..SelfPlayGame::default() },
            position,
            repetitions,
            ending,
            recent,
        }
    }

    fn plies(&self) -> usize {
        self.record.stored.game.moves.len()
    }

    /// Records the `score` of the position, and plays on from it.
    fn play(&mut self, score: Option<i16>, played: Move, is_random: bool) {
        let stored = &mut self.record.stored;
        stored.scores.push(score);
        stored.game.moves.push(played);
        stored.given.push(is_random);
        self.position.play_unchecked(played);
        self.ending = self.repetitions.reach(&self.position);
        self.recent.moves.push(played);
        if played.is_zeroing() {
            self.recent.start = self.position.clone();
            self.recent.moves.clear();
        }
    }
}

impl GameOptions {
    /// Plays from `start`. The `choices` decide the first random plies, and the `seed` all else.
    pub(super) fn play(
        &self,
        engine: &mut EngineHandle,
        start: Chess,
        mut choices: UniqueChoices,
        seed: u64,
        signals: &Signals,
    ) -> Result<SelfPlayGame> {
        let mut playout = Playout::new(start);
        while playout.ending.is_none() && playout.plies() < self.random_plies as usize {
            let moves = playout.position.legal_moves();
            playout.play(None, moves[choices.pick(moves.len())], true);
        }
        playout.record.is_repeat = choices.has_repeated();
        let opening = playout.plies();
        if let Err(error) = self.play_on(&mut playout, engine, seed, signals) {
            playout.record.failure = Some(error.downcast()?);
        }
        // A result is earned when the rules end the game, and the player chose every move that led there.
        let Playout { mut record, position, ending, .. } = playout;
        let chosen = &record.stored.given[opening..];
        let winner = |ending| (ending == Ending::Checkmate).then_some(!position.turn());
        let earned = ending.filter(|_| !chosen.is_empty() && !chosen.contains(&true));
        record.stored.outcome = earned.map(|ending| KnownOutcome::from_winner(winner(ending)));
        Ok(record)
    }

    fn play_on(
        &self,
        playout: &mut Playout,
        engine: &mut EngineHandle,
        seed: u64,
        signals: &Signals,
    ) -> Result<()> {
        let last_ply = self.max_moves.map_or(usize::MAX, |moves| playout.plies() + 2 * moves.get() as usize);
        let limit = engine.player().limit();
        let is_random = engine.player().is_random();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        engine.new_game(seed, signals)?;
        while playout.ending.is_none() && playout.plies() < last_ply && !signals.stop.load(Ordering::Relaxed)
        {
            let search = engine.think(&playout.recent, limit, signals, &mut |_| {})?;
            let (position, Some(best)) = (&playout.position, search.best()) else { break };
            let random =
                rng.random_bool(self.random_share).then(|| position.legal_moves().choose(&mut rng).copied());
            let played = random.flatten().unwrap_or(best);
            let is_quiet = !position.is_check() && !best.is_capture() && !best.is_promotion();
            // Readers tell a quiet position by the move played, which would hide that this one is not.
            let score = search.score.filter(|_| is_quiet || played == best);
            playout.record.quiet += u64::from(is_quiet && score.is_some());
            let for_white = score.map(|score| score.for_white(position.turn()).0 as i16);
            playout.play(for_white, played, played != best || is_random);
            if search.score.zip(self.stop_at).is_some_and(|(score, most)| score.0.unsigned_abs() > most) {
                break;
            }
        }
        Ok(())
    }
}
