//! Playing one game.

use std::sync::atomic::Ordering;

use anyhow::{Error, Result, anyhow};
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Move, Position};

use super::ending::{Ending, Repetitions, can_mate};
use super::record::PlayedGame;
use super::settings::Settings;
use crate::chess::Game;
use crate::engine::eval::Score;
use crate::engine::search::Signals;
use crate::lab::player::{EngineHandle, Forfeit, ForfeitReason, GameClock, MoveLimits, SearchResult};

/// Keeps the clocks and the rules of one game.
pub(super) struct Arbiter<'a> {
    pub(super) settings: &'a Settings,
    pub(super) signals: &'a Signals,
    pub(super) seed: u64,
}

/// Who won, if anybody, and how.
type Finish = (Option<Color>, Ending);

impl Arbiter<'_> {
    /// Plays on from `opening`. A failure that is not a player's fault, such as a machine that can
    /// start no more programs, is an error, and so is being stopped.
    pub(super) fn play(&self, opening: &Game, seats: &mut ByColor<EngineHandle>) -> Result<PlayedGame> {
        let (mut game, mut thoughts) = (opening.clone(), Vec::new());
        let ((winner, ending), forfeit) = match self.play_out(&mut game, &mut thoughts, seats) {
            Ok(finish) => (finish, None),
            Err((side, failure)) => {
                let blame =
                    |error: Error| error.context(format!("{} cannot play", seats[side].player().name()));
                let Forfeit { fault, mut detail } = failure.downcast().map_err(blame)?;
                let is_drawn = fault == ForfeitReason::Time && !can_mate(&game.position(), !side);
                if is_drawn {
                    detail += ", but the opponent cannot mate";
                }
                (((!is_drawn).then_some(!side), fault.into()), Some((side, detail)))
            }
        };
        Ok(PlayedGame { game, thoughts, outcome: KnownOutcome::from_winner(winner), ending, forfeit })
    }

    fn play_out(
        &self,
        game: &mut Game,
        thoughts: &mut Vec<(Color, SearchResult)>,
        seats: &mut ByColor<EngineHandle>,
    ) -> Result<Finish, (Color, Error)> {
        for side in Color::ALL {
            seats[side].new_game(self.seed ^ side as u64, self.signals).map_err(|forfeit| (side, forfeit))?;
        }
        let mut clocks = ByColor::new_with(|side| seats[side].player().limit().tc.map(GameClock::new));
        let (mut position, mut history, _) = Repetitions::of(game);
        let mut scores = Vec::new();
        loop {
            let mover = position.turn();
            let limit = seats[mover].player().limit();
            let allowance = MoveLimits::new(limit, clocks, mover, self.settings.margin(limit));
            let thought = seats[mover].take_turn(game, &allowance, self.signals, &mut |_| {});
            // A search that was cut short has not chosen, and an engine that fails then has lost nothing.
            if self.signals.stop.load(Ordering::Relaxed) {
                return Err((mover, anyhow!("the match has ended")));
            }
            let (played, thought) =
                thought.and_then(|thought| Ok(accept(thought, &allowance)?)).map_err(|why| (mover, why))?;
            if let Some(clock) = &mut clocks[mover] {
                clock.press(thought.time);
            }
            let score = thought.score.map(|score| score.for_white(mover));
            if let Some(spectator) = &self.settings.spectator {
                spectator.show(&position, played, score);
            }
            scores.push(score);
            thoughts.push((mover, thought));
            game.moves.push(played);
            position.play_unchecked(played);
            if let Some(end) = self.end(&position, &mut history, &scores) {
                return Ok(end);
            }
        }
    }

    fn end(&self, position: &Chess, history: &mut Repetitions, scores: &[Option<Score>]) -> Option<Finish> {
        let ending =
            history.reach(position).or_else(|| self.settings.adjudication.verdict(scores, position))?;
        let winner = match ending {
            Ending::Checkmate => Some(!position.turn()),
            Ending::AdjudicatedWin => Some(Color::from_white(scores.last() > Some(&Some(Score::DRAW)))),
            _ => None,
        };
        Some((winner, ending))
    }
}

/// The move of a thought that came in time.
fn accept(thought: SearchResult, allowance: &MoveLimits) -> Result<(Move, SearchResult), Forfeit> {
    if let Some(allowed) = allowance.allowed.filter(|&allowed| thought.time > allowed) {
        let detail = format!("a move took {} ms of {}", thought.time.as_millis(), allowed.as_millis());
        return Err(Forfeit { fault: ForfeitReason::Time, detail });
    }
    let played = thought
        .best()
        .ok_or_else(|| Forfeit { fault: ForfeitReason::IllegalMove, detail: "no move".into() })?;
    Ok((played, thought))
}
