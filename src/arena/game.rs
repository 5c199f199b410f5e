//! Playing one game.

use std::sync::atomic::Ordering;

use anyhow::{Error, Result};
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Move, Position};

use super::ending::{Ending, Repetitions};
use super::settings::Settings;
use super::watch::Watcher;
use crate::chess as pgn;
use crate::chess::Game;
use crate::eval::Score;
use crate::interrupt;
use crate::player::Forfeit;
use crate::player::limit::{Clock, Limit};
use crate::player::load::Player;
use crate::player::thinker::{Thinker, Thought, Turn};
use crate::search::Signals;

/// A finished game.
pub(crate) struct Record {
    game: Game,
    /// One for each move after the opening.
    thoughts: Vec<(Color, Thought)>,
    pub(crate) outcome: KnownOutcome,
    pub(crate) ending: Ending,
    /// What happened, in a forfeit.
    pub(crate) detail: Option<String>,
}

impl Record {
    /// `White wins: checkmate`.
    fn verdict(&self) -> String {
        let result = self.outcome.winner().map_or("Draw", |side| side.fold_wb("White wins", "Black wins"));
        let detail = self.detail.as_ref().map_or(String::new(), |detail| format!(" ({detail})"));
        format!("{result}: {}{detail}", self.ending)
    }

    pub(crate) fn pgn(&self, number: u64, players: ByColor<&Player>) -> String {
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
        let mut comments = vec!["book".to_owned(); self.game.moves.len() - self.thoughts.len()];
        comments.extend(
            self.thoughts.iter().map(|(side, thought)| comment(thought, players[*side].limit().is_timed())),
        );
        pgn::write_pgn(&tags, &self.game, &comments, Some(&self.verdict()))
    }

    /// A warning if an outside engine never came near its node limit, as one that ignores it may not.
    pub(crate) fn doubt(&self, side: Color, player: &Player) -> Option<String> {
        const ENOUGH_MOVES: usize = 5;
        let asked = player.limit().nodes.filter(|&nodes| player.limit() == Limit::nodes(nodes))?;
        let own = || self.thoughts.iter().filter(|(mover, _)| *mover == side);
        let most = own().map(|(_, thought)| thought.nodes).max()?;
        let went_deep = own().any(|(_, thought)| thought.depth > 3);
        (player.is_external()
            && own().count() >= ENOUGH_MOVES
            && !went_deep
            && (1..asked / 10).contains(&most))
        .then(|| format!("{} seems to ignore `go nodes`: it searches far fewer than {asked}", player.name()))
    }
}

/// Where one game is played.
pub(crate) struct Table<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) signals: &'a Signals,
    pub(crate) seed: u64,
    pub(crate) watcher: Option<Watcher>,
}

/// Who won, if anybody, and how.
type End = (Option<Color>, Ending);

impl Table<'_> {
    /// Plays on from `opening`; `None` if the match was stopped meanwhile. A failure that is not a
    /// player's fault, such as a machine that can start no more programs, is an error.
    pub(crate) fn play(mut self, opening: &Game, seats: &mut ByColor<Thinker>) -> Result<Option<Record>> {
        let (mut game, mut thoughts) = (opening.clone(), Vec::new());
        let played = self.play_out(&mut game, &mut thoughts, seats);
        let ((winner, ending), detail) = match played {
            Ok(Some(end)) => (end, None),
            // An engine that fails while it is being stopped has lost nothing.
            Err((side, failure)) if !self.is_stopped() => {
                let blame =
                    |error: Error| error.context(format!("{} cannot play", seats[side].player().name()));
                let Forfeit { ending, detail } = failure.downcast().map_err(blame)?;
                ((Some(!side), ending), Some(detail))
            }
            _ => return Ok(None),
        };
        let record = Record { game, thoughts, outcome: KnownOutcome::from_winner(winner), ending, detail };
        if let Some(watcher) = &self.watcher {
            watcher.write(&format!("{} {}\n\n", record.outcome, record.verdict()));
        }
        Ok(Some(record))
    }

    fn is_stopped(&self) -> bool {
        self.signals.stop.load(Ordering::Relaxed) || interrupt::requested()
    }

    fn play_out(
        &mut self,
        game: &mut Game,
        thoughts: &mut Vec<(Color, Thought)>,
        seats: &mut ByColor<Thinker>,
    ) -> Result<Option<End>, (Color, Error)> {
        for side in Color::ALL {
            seats[side].new_game(self.seed ^ side as u64, self.signals).map_err(|forfeit| (side, forfeit))?;
        }
        let mut clocks = ByColor::new_with(|side| seats[side].player().limit().tc.map(Clock::new));
        let (mut position, mut history, _) = Repetitions::of(game);
        let mut scores = Vec::new();
        loop {
            let mover = position.turn();
            let limit = seats[mover].player().limit();
            let turn = Turn::new(limit, clocks, mover, self.settings.margin(limit));
            let thought = seats[mover].take_turn(game, &turn, self.signals, &mut |_| {});
            let (played, thought) =
                thought.and_then(|thought| Ok(accept(thought, &turn)?)).map_err(|why| (mover, why))?;
            if self.is_stopped() {
                return Ok(None);
            }
            if let Some(clock) = &mut clocks[mover] {
                clock.press(thought.time);
            }
            let score = thought.score.map(|score| score.for_white(mover));
            if let Some(watcher) = &mut self.watcher {
                watcher.show(&position, played, score);
            }
            scores.push(score);
            thoughts.push((mover, thought));
            game.moves.push(played);
            position.play_unchecked(played);
            if let Some(end) = self.end(&position, &mut history, &scores) {
                return Ok(Some(end));
            }
        }
    }

    fn end(&self, position: &Chess, history: &mut Repetitions, scores: &[Option<Score>]) -> Option<End> {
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
fn accept(thought: Thought, turn: &Turn) -> Result<(Move, Thought), Forfeit> {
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
