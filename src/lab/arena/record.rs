//! A finished game, and its PGN.

use shakmaty::{ByColor, Color, KnownOutcome};

use super::ending::Ending;
use crate::chess::{self, Game};
use crate::lab::player::{Limit, Player, SearchResult};

/// A finished game.
pub(super) struct PlayedGame {
    pub(super) game: Game,
    /// One for each move after the opening.
    pub(super) thoughts: Vec<(Color, SearchResult)>,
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
            ("Date", chess::today()),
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
        chess::write_pgn(&tags, &self.game, &comments, Some(&self.verdict()))
    }

    /// A warning if an outside engine never came near its node limit, as one that ignores it may not.
    pub(super) fn doubt(&self, side: Color, player: &Player) -> Option<String> {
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

/// `+0.35/12 0.104s`, from the mover's side, as Cute Chess and fastchess write it. Without a time
/// limit the time is left out, so that such a match always writes the same PGN.
fn comment(thought: &SearchResult, is_timed: bool) -> String {
    let score = thought.score.map(|score| format!("{score}/{}", thought.depth));
    let time = is_timed.then(|| format!("{:.3}s", thought.time.as_secs_f64()));
    score.into_iter().chain(time).collect::<Vec<_>>().join(" ")
}
