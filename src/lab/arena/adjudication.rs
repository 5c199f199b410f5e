//! Ending a game early by the players' scores.

use std::fmt;
use std::num::NonZeroU32;

use anyhow::{Context, Result, bail};
use shakmaty::{Chess, Position};

use super::ending::Ending;
use crate::engine::eval::Score;

/// Ends a game early once both players have reported a score for some moves in a row. The default never does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rule(Option<Threshold>);

#[derive(Debug, Clone, Copy, PartialEq)]
struct Threshold {
    centipawns: u32,
    moves: u32,
    from_move: u32,
}

impl Rule {
    /// For `moves` moves, from the move numbered `from_move` on. To resign, the scores must be beyond
    /// `centipawns`, and to draw within them.
    pub fn new(centipawns: u32, moves: NonZeroU32, from_move: u32) -> Self {
        Self(Some(Threshold { centipawns, moves: moves.get(), from_move }))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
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

/// When a game is ended early. A rule needs the scores of both players, so that neither one's
/// silence can cost the other a game.
///
/// No rule holds unless it is given: two weak evaluators agree on scores that mean nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Adjudication {
    pub(crate) resign: Rule,
    pub(crate) draw: Rule,
    /// By each player, not counting the opening.
    pub(crate) max_moves: Option<NonZeroU32>,
}

impl Adjudication {
    pub(super) fn reads_scores(&self) -> bool {
        self.resign.0.is_some() || self.draw.0.is_some()
    }

    /// The verdict, given White's score at each move since the opening. An adjudicated win goes to
    /// the side that the last score favours.
    pub(super) fn verdict(&self, scores: &[Option<Score>], position: &Chess) -> Option<Ending> {
        let Self { resign, draw, .. } = self;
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
        let Self { resign, draw, .. } = self;
        write!(f, "--resign {resign} --draw {draw}")?;
        self.max_moves.map_or(Ok(()), |moves| write!(f, " --max-moves {moves}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::parse_fen;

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
        let rules = Adjudication {
            resign: Rule::parse("600,3").unwrap(),
            draw: Rule::parse("20,8,34").unwrap(),
            max_moves: None,
        };
        assert_eq!(verdict(rules, [Some(-600), Some(-900)], 3, 20), Some(Ending::AdjudicatedWin));
        assert_eq!(verdict(rules, [Some(-600), Some(-900)], 2, 20), None);
        assert_eq!(verdict(rules, [Some(0), Some(-20)], 8, 34), Some(Ending::AdjudicatedDraw));
        assert_eq!(verdict(rules, [Some(0), Some(-20)], 8, 33), None);
        for (one, other) in [(5000, Some(300)), (5000, Some(-5000)), (5000, None), (0, Some(50)), (0, None)] {
            assert_eq!(verdict(rules, [Some(one), other], 40, 50), None);
        }
        for score in [0, 900] {
            assert_eq!(verdict(Adjudication::default(), [Some(score); 2], 40, 50), None);
        }
        let short = Adjudication { max_moves: NonZeroU32::new(40), ..Adjudication::default() };
        assert_eq!(verdict(short, [None; 2], 40, 50), Some(Ending::MoveLimit));
        assert_eq!(verdict(short, [None; 2], 39, 50), None);
    }
}
