//! Which moves are mistakes, and how annotated games mark them.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use crate::engine::eval::Score;

/// The worst first.
const GRADES: [Grade; 2] = [
    Grade { loss: 0.25, mark: "??", nag: "$4", word: "Blunder" },
    Grade { loss: 0.10, mark: "?", nag: "$2", word: "Mistake" },
];
/// Centipawns that multiply the odds of the result by e. A net's values flatten in won positions, so that
/// two or three of its pawns decide a game, and what is lost beyond them must count for little.
const CENTIPAWNS_PER_LOGIT: f64 = 100.0;
/// Near a level score the curve is so steep that a matter of taste would pass for a mistake.
const LEAST_CENTIPAWNS_LOST: i32 = 60;
const VARIATION_PLIES: usize = 4;

/// How bad a move is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Grade {
    /// The least that it takes off the mover's expected result, which runs from 0 to 1.
    loss: f64,
    mark: &'static str,
    nag: &'static str,
    word: &'static str,
}

impl Grade {
    /// Of a move that leads to the score `played`, where `best` was to be had. Both are the mover's.
    pub(super) fn of(best: Score, played: Score) -> Option<Self> {
        if best.0 - played.0 < LEAST_CENTIPAWNS_LOST {
            return None;
        }
        let expected = |score: Score| (1.0 + (-f64::from(score.0) / CENTIPAWNS_PER_LOGIT).exp()).recip();
        GRADES.into_iter().find(|grade| expected(best) - expected(played) >= grade.loss)
    }
}

/// A bad move, and what was better.
pub(super) struct Mistake {
    grade: Grade,
    /// In SAN.
    better: String,
    /// The line that begins with it, with its move numbers.
    variation: String,
}

impl Mistake {
    /// `line` is what should have been played in `position`, and is not empty.
    pub(super) fn new(grade: Grade, position: &Chess, line: &[Move]) -> Self {
        let better = SanPlus::from_move(position.clone(), line[0]).to_string();
        let mut position = position.clone();
        let word = |(ply, &played): (usize, &Move)| {
            let number = match position.turn().is_white() {
                true => format!("{}. ", position.fullmoves()),
                false if ply == 0 => format!("{}... ", position.fullmoves()),
                false => String::new(),
            };
            format!("{number}{}", SanPlus::from_move_and_play_unchecked(&mut position, played))
        };
        let words: Vec<_> = line.iter().take(VARIATION_PLIES).enumerate().map(word).collect();
        Self { grade, better, variation: words.join(" ") }
    }

    /// `Blunder. Nf6 was best.`
    pub(super) fn comment(&self) -> String {
        format!("{}. {} was best.", self.grade.word, self.better)
    }

    /// The mark and the variation for the move that ends `text`, unless someone has marked it already.
    pub(super) fn additions(&self, text: &[u8]) -> Option<[String; 2]> {
        let text = String::from_utf8_lossy(text);
        let own = text.rsplit(['}', ')', ']', '\n']).next().unwrap_or_default();
        let nags = own.split('$').skip(1).filter_map(|nag| nag.split(' ').next()?.parse::<u8>().ok());
        if own.contains(['!', '?', '‼', '⁇', '⁈', '⁉']) || nags.into_iter().any(|nag| (1..=6).contains(&nag))
        {
            return None;
        }
        // A suffix must touch its move, so after any other sign the NAG stands in.
        let last = own.rsplit(' ').next().unwrap_or_default().trim_end_matches(['+', '#']);
        let is_move =
            last.len() > 1 && !last.contains('$') && last.ends_with(|c: char| c.is_ascii_alphanumeric());
        let mark = if is_move { self.grade.mark.into() } else { format!(" {}", self.grade.nag) };
        Some([mark, format!(" ({})", self.variation)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_counts_by_what_it_does_to_the_result() {
        let mark = |best, played| Grade::of(Score(best), Score(played)).map(|grade| grade.mark);
        assert_eq!(mark(25, -25), None);
        assert_eq!(mark(20, -70), Some("?"));
        assert_eq!(mark(-120, -220), Some("?"));
        assert_eq!(mark(20, -200), Some("??"));
        assert_eq!(mark(31_995, 0), Some("??"));
        // The game is decided either way.
        assert_eq!(mark(-210, -360), None);
        assert_eq!(mark(-400, -31_990), None);
        assert_eq!(mark(2_000, 400), None);
    }

    #[test]
    fn an_annotators_mark_stands() {
        let mistake = Mistake::new(GRADES[0], &Chess::new(), &Chess::new().legal_moves()[..1]);
        let mark = |text: &str| mistake.additions(text.as_bytes()).map(|[mark, _]| mark).unwrap_or_default();
        let moves = ["{why?} 1. e4", "Qh5+", "e4 $14", "e4 +-", "e4!", "e4 $1 $14"];
        assert_eq!(moves.map(mark), ["??", "??", " $4", " $4", "", ""]);
    }
}
