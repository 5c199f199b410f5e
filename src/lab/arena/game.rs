//! Playing one game, and writing it as PGN.

use crate::chess::{self, Game};
use std::sync::atomic::Ordering;

use anyhow::{Error, Result, anyhow};
use shakmaty::{ByColor, Chess, Color, KnownOutcome, Move, Position};

use super::ending::{Ending, Repetitions, can_mate};
use super::settings::Settings;
use crate::engine::eval::Score;
use crate::engine::search::Signals;
use crate::lab::player::{
    EngineHandle, Forfeit, ForfeitReason, GameClock, Limit, MoveLimits, Player, SearchResult,
};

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
    pub(super) fn play(&self, opening: &Game, engines: &mut ByColor<EngineHandle>) -> Result<PlayedGame> {
        let mut game = opening.clone();
        let mut searches = Vec::new();
        let ((winner, ending), forfeit) = match self.play_out(&mut game, &mut searches, engines) {
            Ok(finish) => (finish, None),
            Err((side, failure)) => {
                let blame =
                    |error: Error| error.context(format!("{} cannot play", engines[side].player().name()));
                let Forfeit { reason, mut detail } = failure.downcast().map_err(blame)?;
                let is_drawn = reason == ForfeitReason::Time && !can_mate(&game.position(), !side);
                if is_drawn {
                    detail += ", but the opponent cannot mate";
                }
                (((!is_drawn).then_some(!side), reason.into()), Some((side, detail)))
            }
        };
        Ok(PlayedGame { game, searches, outcome: KnownOutcome::from_winner(winner), ending, forfeit })
    }

    fn play_out(
        &self,
        game: &mut Game,
        searches: &mut Vec<(Color, SearchResult)>,
        engines: &mut ByColor<EngineHandle>,
    ) -> Result<Finish, (Color, Error)> {
        for side in Color::ALL {
            engines[side]
                .new_game(self.seed ^ side as u64, self.signals)
                .map_err(|forfeit| (side, forfeit))?;
        }
        let mut clocks = ByColor::new_with(|side| engines[side].player().limit().tc.map(GameClock::new));
        let (mut position, mut history, _) = Repetitions::of(game);
        let mut scores = Vec::new();
        loop {
            let mover = position.turn();
            let limit = engines[mover].player().limit();
            let limits = MoveLimits::new(limit, clocks, mover, self.settings.margin(limit));
            let search = engines[mover].search_within(game, &limits, self.signals, &mut |_| {});
            // A search that was cut short has not chosen, and an engine that fails then has lost nothing.
            if self.signals.stop.load(Ordering::Relaxed) {
                return Err((mover, anyhow!("the match has ended")));
            }
            let (played, search) =
                search.and_then(|search| Ok(accept(search, &limits)?)).map_err(|why| (mover, why))?;
            if let Some(clock) = &mut clocks[mover] {
                clock.press(search.time);
            }
            let score = search.score.map(|score| score.for_white(mover));
            if let Some(spectator) = &self.settings.spectator {
                spectator.show(&position, played, score);
            }
            scores.push(score);
            searches.push((mover, search));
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

/// The move of a search that came in time.
fn accept(search: SearchResult, limits: &MoveLimits) -> Result<(Move, SearchResult), Forfeit> {
    if let Some(allowed) = limits.allowed.filter(|&allowed| search.time > allowed) {
        let detail = format!("a move took {} ms of {}", search.time.as_millis(), allowed.as_millis());
        return Err(Forfeit { reason: ForfeitReason::Time, detail });
    }
    let played = search
        .best()
        .ok_or_else(|| Forfeit { reason: ForfeitReason::IllegalMove, detail: "no move".into() })?;
    Ok((played, search))
}

/// A finished game.
pub(super) struct PlayedGame {
    pub(super) game: Game,
    /// One for each move after the opening.
    pub(super) searches: Vec<(Color, SearchResult)>,
    pub(super) outcome: KnownOutcome,
    pub(super) ending: Ending,
    /// In a forfeit, who was at fault and what happened.
    pub(super) forfeit: Option<(Color, String)>,
}

impl PlayedGame {
    /// `White wins: checkmate`.
    pub(super) fn verdict(&self) -> String {
        let result = self.outcome.winner().map_or("Draw", |side| side.fold_wb("White wins", "Black wins"));
        let detail = self.forfeit.as_ref().map_or(String::new(), |(_, detail)| format!(" ({detail})"));
        format!("{result}: {}{detail}", self.ending)
    }

    pub(super) fn pgn(&self, number: u64, players: ByColor<&Player>) -> String {
        let mut tags = vec![
            ("Event", "Tercet match".to_owned()),
            ("Site", "?".into()),
            ("Date", crate::support::humanize::today()),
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
        let mut comments = vec!["book".to_owned(); self.game.moves.len() - self.searches.len()];
        comments.extend(
            self.searches.iter().map(|(side, search)| comment(search, players[*side].limit().is_timed())),
        );
        chess::write_pgn(&tags, &self.game, &comments, Some(&self.verdict()))
    }

    /// A warning if an outside engine never came near its node limit, as one that ignores it may not.
    pub(super) fn node_limit_warning(&self, side: Color, player: &Player) -> Option<String> {
        const ENOUGH_MOVES: usize = 5;
        let asked = player.limit().nodes.filter(|&nodes| player.limit() == Limit::nodes(nodes))?;
        let own = || self.searches.iter().filter(|(mover, _)| *mover == side);
        let most = own().map(|(_, search)| search.nodes).max()?;
        let went_deep = own().any(|(_, search)| search.depth > 3);
        (player.is_external()
            && own().count() >= ENOUGH_MOVES
            && !went_deep
            && (1..asked / 10).contains(&most))
        .then(|| format!("{} seems to ignore `go nodes`: it searches far fewer than {asked}", player.name()))
    }
}

/// `+0.35/12 0.104s`, from the mover's side, as Cute Chess and fastchess write it. Without a time
/// limit the time is left out, so that such a match always writes the same PGN.
fn comment(search: &SearchResult, is_timed: bool) -> String {
    let score = search.score.map(|score| match score.moves_to_mate() {
        // They count a mate in plies.
        Some(_) => {
            let sign = if score.0 < 0 { '-' } else { '+' };
            format!("{sign}M{}/{}", Score::MATE.0 - score.0.abs(), search.depth)
        }
        None => format!("{score}/{}", search.depth),
    });
    let time = is_timed.then(|| format!("{:.3}s", search.time.as_secs_f64()));
    score.into_iter().chain(time).collect::<Vec<_>>().join(" ")
}
