//! What a search asks about a position.

use shakmaty::{Chess, Position};

use super::score::Score;

/// Judges positions. It may keep state to make a position cheap when a similar one came just
/// before, but the value must depend on the position alone. Each thread and each game gets a clone.
///
/// ```
/// use tercet_engine::shakmaty::{Chess, Position};
/// use tercet_engine::{Evaluator, Score};
///
/// #[derive(Clone)]
/// struct Mobility;
///
/// impl Evaluator for Mobility {
///     fn evaluate(&mut self, position: &Chess) -> Score {
///         Score(position.legal_moves().len() as i32)
///     }
/// }
///
/// assert_eq!(Mobility.evaluate(&Chess::default()), Score(20));
/// ```
pub trait Evaluator: Clone + Send {
    /// The static value of `position`, in centipawns for the side to move. Mates and draws are the caller's job.
    fn evaluate(&mut self, position: &Chess) -> Score;

    /// The score to show for any position, ended games included. It stays within 20 pawns unless it is a mate.
    fn judge(&mut self, position: &Chess) -> Score {
        if position.is_checkmate() {
            return Score::mated_in(0);
        }
        if position.is_stalemate() || position.is_insufficient_material() || position.halfmoves() >= 100 {
            return Score::DRAW;
        }
        self.evaluate(position).capped()
    }

    /// What `tercet eval` prints, but for the side to move. It is [`judge`](Self::judge), except that a net
    /// imported from another engine gives that engine's own integer, with no limit and no rule on top.
    fn static_value(&mut self, position: &Chess) -> Score {
        self.judge(position)
    }
}
