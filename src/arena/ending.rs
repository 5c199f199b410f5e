//! How games end: by the rules, by adjudication, or by forfeit.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::chess::Game;
use crate::eval::Score;

/// Why a game ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
    AdjudicatedWin,
    AdjudicatedDraw,
    MoveLimit,
    Crash,
    Hang,
    IllegalMove,
    Time,
}

impl Ending {
    /// The value of PGN's `Termination` tag.
    pub(crate) fn termination(self) -> &'static str {
        match self {
            Self::AdjudicatedWin | Self::AdjudicatedDraw | Self::MoveLimit => "adjudication",
            Self::Crash | Self::Hang => "abandoned",
            Self::IllegalMove => "rules infraction",
            Self::Time => "time forfeit",
            _ => "normal",
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::Repetition => "threefold repetition",
            Self::FiftyMoves => "fifty-move rule",
            Self::InsufficientMaterial => "insufficient material",
            Self::AdjudicatedWin => "adjudicated win",
            Self::AdjudicatedDraw => "adjudicated draw",
            Self::MoveLimit => "move limit",
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::IllegalMove => "illegal move",
            Self::Time => "loss on time",
        })
    }
}

/// The positions of a game so far.
#[derive(Default)]
pub(crate) struct Repetitions(Vec<Zobrist64>);

impl Repetitions {
    /// Where `game` stands, how it got there, and whether the rules end it there.
    pub(crate) fn of(game: &Game) -> (Chess, Self, Option<Ending>) {
        let (mut position, mut history) = (game.start.clone(), Self::default());
        for &played in &game.moves {
            history.0.push(position.zobrist_hash(EnPassantMode::Legal));
            position.play_unchecked(played);
        }
        let ending = history.reach(&position);
        (position, history, ending)
    }

    /// Adds the next position, and says whether the rules end the game there.
    pub(crate) fn reach(&mut self, position: &Chess) -> Option<Ending> {
        let key = position.zobrist_hash(EnPassantMode::Legal);
        self.0.push(key);
        if position.legal_moves().is_empty() {
            Some(if position.is_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmoves() >= 100 {
            Some(Ending::FiftyMoves)
        } else {
            (self.0.iter().filter(|&&seen| seen == key).count() >= 3).then_some(Ending::Repetition)
        }
    }
}

/// A score that both players must report for some moves in a row; `None` is `off`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Rule(Option<Threshold>);

#[derive(Debug, Clone, Copy, PartialEq)]
struct Threshold {
    centipawns: u32,
    moves: u32,
    from_move: u32,
}

impl FromStr for Rule {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "write CENTIPAWNS,MOVES[,FROM_MOVE] with at least one move, or `off`";
        if text == "off" {
            return Ok(Self(None));
        }
        let numbers = text.split(',').map(|number| number.trim().parse().ok());
        let (centipawns, moves, from_move) = match numbers.collect::<Option<Vec<u32>>>().context(FORM)?[..] {
            [centipawns, moves @ (1..)] => (centipawns, moves, 1),
            [centipawns, moves @ (1..), from_move] => (centipawns, moves, from_move),
            _ => bail!(FORM),
        };
        Ok(Self(Some(Threshold { centipawns, moves, from_move })))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.write_str("off"),
            Some(Threshold { centipawns, moves, from_move: 1 }) => write!(f, "{centipawns},{moves}"),
            Some(Threshold { centipawns, moves, from_move }) => write!(f, "{centipawns},{moves},{from_move}"),
        }
    }
}

impl Rule {
    /// Whether the latest scores are all there, and each passes `test(score, centipawns)`.
    fn holds(self, scores: &[Option<Score>], position: &Chess, test: impl Fn(i64, i64) -> bool) -> bool {
        let Some(Threshold { centipawns, moves, from_move }) = self.0 else { return false };
        let Some(first) = scores.len().checked_sub(2 * moves as usize) else { return false };
        let passes =
            |score: &Option<Score>| score.is_some_and(|score| test(score.0.into(), centipawns.into()));
        position.fullmoves().get() >= from_move && scores[first..].iter().all(passes)
    }
}

const RESIGN: Rule = Rule(Some(Threshold { centipawns: 600, moves: 3, from_move: 1 }));
const DRAW: Rule = Rule(Some(Threshold { centipawns: 20, moves: 8, from_move: 34 }));

/// When a game is ended early. A rule needs the scores of both players, so neither a player's own
/// scale nor its silence can cost the other one a game.
#[derive(Debug, Clone, Copy, PartialEq, clap::Args)]
pub(crate) struct Adjudication {
    /// End a game that both players have scored as won by CP for MOVES moves; or `off`
    #[arg(long, value_name = "CP,MOVES", default_value_t = RESIGN)]
    resign: Rule,
    /// From move FROM, draw a game that both have scored within CP for MOVES moves; or `off`
    #[arg(long, value_name = "CP,MOVES,FROM", default_value_t = DRAW)]
    draw: Rule,
    /// Draw a game after this many moves by each player, not counting the opening
    #[arg(long, value_name = "N")]
    max_moves: Option<NonZeroU32>,
    /// Short for --resign off --draw off
    #[arg(long, conflicts_with_all = ["resign", "draw"])]
    no_adjudication: bool,
}

impl Default for Adjudication {
    fn default() -> Self {
        Self { resign: RESIGN, draw: DRAW, max_moves: None, no_adjudication: false }
    }
}

impl Adjudication {
    /// Every game is played to its end.
    const OFF: Self = Self { resign: Rule(None), draw: Rule(None), max_moves: None, no_adjudication: true };

    fn rules(&self) -> (Rule, Rule) {
        let Self { resign, draw, .. } = if self.no_adjudication { Self::OFF } else { *self };
        (resign, draw)
    }

    /// The verdict, given White's score at each move since the opening. An adjudicated win goes to
    /// the side that the last score favours.
    pub(crate) fn verdict(&self, scores: &[Option<Score>], position: &Chess) -> Option<Ending> {
        let (resign, draw) = self.rules();
        let won = |sign: i64| resign.holds(scores, position, |score, least| sign * score >= least.max(1));
        if won(1) || won(-1) {
            Some(Ending::AdjudicatedWin)
        } else if position.halfmoves() > 0 && draw.holds(scores, position, |score, most| score.abs() <= most)
        {
            Some(Ending::AdjudicatedDraw)
        } else {
            self.max_moves.filter(|most| scores.len() / 2 >= most.get() as usize).map(|_| Ending::MoveLimit)
        }
    }
}

impl fmt::Display for Adjudication {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (resign, draw) = self.rules();
        write!(f, "--resign {resign} --draw {draw}")?;
        self.max_moves.map_or(Ok(()), |moves| write!(f, " --max-moves {moves}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::{parse_fen, parse_move};

    fn verdict(
        rules: Adjudication,
        two_scores: [Option<i32>; 2],
        moves: usize,
        number: u32,
    ) -> Option<Ending> {
        let position = parse_fen(&format!("4k3/4p3/8/8/8/8/4P3/4K3 w - - 9 {number}")).unwrap();
        rules.verdict(&two_scores.map(|score| score.map(Score)).repeat(moves), &position)
    }

    #[test]
    fn adjudication_needs_both_players() {
        let rules = Adjudication::default();
        assert_eq!(verdict(rules, [Some(-600), Some(-900)], 3, 20), Some(Ending::AdjudicatedWin));
        assert_eq!(verdict(rules, [Some(-600), Some(-900)], 2, 20), None);
        assert_eq!(verdict(rules, [Some(0), Some(-20)], 8, 34), Some(Ending::AdjudicatedDraw));
        assert_eq!(verdict(rules, [Some(0), Some(-20)], 8, 33), None);
        for (one, other) in [(5000, Some(300)), (5000, Some(-5000)), (5000, None), (0, Some(50)), (0, None)] {
            assert_eq!(verdict(rules, [Some(one), other], 40, 50), None);
        }
        assert_eq!(verdict(Adjudication::OFF, [Some(900); 2], 40, 50), None);
        let short = Adjudication { max_moves: NonZeroU32::new(40), ..Adjudication::OFF };
        assert_eq!(verdict(short, [None; 2], 40, 50), Some(Ending::MoveLimit));
        assert_eq!(verdict(short, [None; 2], 39, 50), None);
    }

    #[test]
    fn the_rules_end_a_game_at_the_right_move() {
        for (fen, moves, ending) in [
            ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", Ending::Checkmate),
            ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra7", Ending::FiftyMoves),
            ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", Ending::Stalemate),
            ("7k/6R1/8/8/8/8/8/KB6 b - - 0 1", "Kxg7", Ending::InsufficientMaterial),
            ("7k/8/8/8/8/8/8/KR6 w - - 0 1", "Rc1 Kh7 Rb1 Kh8 Rc1 Kh7 Rb1 Kh8", Ending::Repetition),
        ] {
            let (mut position, mut history) = (parse_fen(fen).unwrap(), Repetitions::default());
            for text in moves.split(' ') {
                assert_eq!(history.reach(&position), None);
                position.play_unchecked(parse_move(&position, text).unwrap());
            }
            assert_eq!(history.reach(&position), Some(ending));
        }
    }
}
