//! Playing one game.

use std::sync::atomic::Ordering;

use shakmaty::{ByColor, Chess, Color, KnownOutcome, Position};

use super::ending::{Ending, Forfeit, History};
use super::limit::Clock;
use super::pgn;
use super::player::Player;
use super::settings::Settings;
use super::thinker::{Thinker, Thought, Turn};
use super::watch::Watcher;
use crate::eval::Score;
use crate::games::Game;
use crate::interrupt;
use crate::search::Signals;

/// A finished game.
pub(super) struct Record {
    game: Game,
    /// One for each move.
    comments: Vec<String>,
    pub(super) outcome: KnownOutcome,
    pub(super) ending: Ending,
    /// What happened, in a forfeit.
    pub(super) detail: Option<String>,
}

impl Record {
    /// `White wins: checkmate`.
    fn verdict(&self) -> String {
        let result = self.outcome.winner().map_or("Draw", |side| side.fold_wb("White wins", "Black wins"));
        let detail = self.detail.as_ref().map_or(String::new(), |detail| format!(" ({detail})"));
        format!("{result}: {}{detail}", self.ending)
    }

    pub(super) fn pgn(&self, number: u64, players: ByColor<&Player>) -> String {
        let mut tags = vec![
            ("Event", "Tercet match".to_owned()),
            ("Site", "?".into()),
            ("Date", pgn::today()),
            ("Round", number.to_string()),
            ("White", players.white.name().into()),
            ("Black", players.black.name().into()),
            ("Result", self.outcome.to_string()),
        ];
        let ByColor { white, black } =
            players.map(|player| player.limit().tc.map_or("-".into(), |tc| tc.to_string()));
        if white == black {
            tags.push(("TimeControl", white));
        } else {
            tags.extend([("WhiteTimeControl", white), ("BlackTimeControl", black)]);
        }
        tags.push(("PlyCount", self.game.moves.len().to_string()));
        tags.push(("Termination", self.ending.termination().into()));
        pgn::write_pgn(&tags, &self.game, &self.comments, Some(&self.verdict()))
    }
}

/// Where one game is played.
pub(super) struct Table<'a> {
    pub(super) settings: &'a Settings,
    pub(super) signals: &'a Signals,
    pub(super) seed: u64,
    pub(super) watcher: Option<Watcher>,
}

/// Who won, if anybody, and how.
type End = (Option<Color>, Ending);

impl Table<'_> {
    /// Plays on from `opening`; `None` if the match was stopped meanwhile.
    pub(super) fn play(mut self, opening: &Game, seats: &mut ByColor<Thinker>) -> Option<Record> {
        let (mut game, mut comments) = (opening.clone(), vec!["book".to_owned(); opening.moves.len()]);
        let ((winner, ending), detail) = match self.play_out(&mut game, &mut comments, seats) {
            Ok(end) => (end?, None),
            Err((loser, Forfeit { ending, detail })) => ((Some(!loser), ending), Some(detail)),
        };
        // An engine that fails while it is being stopped has lost nothing.
        if self.is_stopped() {
            return None;
        }
        let record = Record { game, comments, outcome: KnownOutcome::from_winner(winner), ending, detail };
        if let Some(watcher) = &self.watcher {
            watcher.write(&format!("{} {}\n\n", record.outcome, record.verdict()));
        }
        Some(record)
    }

    fn is_stopped(&self) -> bool {
        self.signals.stop.load(Ordering::Relaxed) || interrupt::requested()
    }

    fn play_out(
        &mut self,
        game: &mut Game,
        comments: &mut Vec<String>,
        seats: &mut ByColor<Thinker>,
    ) -> Result<Option<End>, (Color, Forfeit)> {
        for side in Color::ALL {
            seats[side].new_game(self.seed ^ side as u64, self.signals).map_err(|forfeit| (side, forfeit))?;
        }
        let mut clocks = ByColor::new_with(|side| seats[side].player().limit().tc.map(Clock::new));
        let (mut position, mut history, _) = History::of(game);
        let mut scores = Vec::new();
        while !self.is_stopped() {
            let mover = position.turn();
            let limit = seats[mover].player().limit();
            let turn = Turn::new(limit, clocks, mover, self.settings.margin(limit));
            let thought = seats[mover].take_turn(game, &turn, self.signals, &mut |_| {});
            let (played, thought) =
                thought.and_then(|thought| accept(thought, &turn)).map_err(|why| (mover, why))?;
            if let Some(clock) = &mut clocks[mover] {
                clock.press(thought.time);
            }
            let score = thought.score.map(|score| score.for_white(mover));
            if let Some(watcher) = &mut self.watcher {
                watcher.show(&position, played, score);
            }
            scores.push(score);
            comments.push(comment(&thought, limit.is_timed()));
            game.moves.push(played);
            position.play_unchecked(played);
            if let Some(end) = self.end(&position, &mut history, &scores) {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    fn end(&self, position: &Chess, history: &mut History, scores: &[Option<Score>]) -> Option<End> {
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
fn accept(thought: Thought, turn: &Turn) -> Result<(shakmaty::Move, Thought), Forfeit> {
    if let Some(allowed) = turn.allowed.filter(|&allowed| thought.time > allowed) {
        let detail = format!("a move took {} ms of {}", thought.time.as_millis(), allowed.as_millis());
        return Err(Forfeit { ending: Ending::Time, detail });
    }
    let played =
        thought.best().ok_or_else(|| Forfeit { ending: Ending::IllegalMove, detail: "no move".into() })?;
    Ok((played, thought))
}

/// `+0.35/12 0.104s`, from the mover's side, as Cute Chess and fastchess write it. Without a time
/// limit the time is left out, so that such a match always writes the same PGN.
fn comment(thought: &Thought, is_timed: bool) -> String {
    let score = thought.score.map(|score| format!("{score}/{}", thought.depth));
    let time = is_timed.then(|| format!("{:.3}s", thought.time.as_secs_f64()));
    score.into_iter().chain(time).collect::<Vec<_>>().join(" ")
}
