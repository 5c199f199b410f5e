//! A few fixed positions that show what an evaluator's numbers mean, and how large they are.
//!
//! The search's margins are in centipawns, so the same evaluator plays worse in any other unit. As in
//! training, the scale is the one at which a pawn is worth 100.

use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use shakmaty::{Bitboard, CastlingMode, Chess, Color, EnPassantMode, Position};
use xxhash_rust::xxh3::Xxh3;

use super::function::Output;
use crate::chess::Game;
use crate::data::first_bundled;
use crate::engine::eval::{Material, worth};

/// Each gives a position, which also counts with the colours swapped.
const GAMES: usize = 64;
const FIRST_PLY: usize = 16;
const PAWN: f64 = 100.0;
/// A pawn's worth is lost in the noise if, fitted to it, the values would spread this much wider than material's.
const WIDEST_SPREAD: f64 = 4.0;
/// An evaluator plainly has a view of material if this share of the lifted pieces move its value the same way.
const PLAIN_SHARE: f64 = 0.8;
/// A regression on results overshoots 0 and 1 a little.
const PROBABILITY_SLACK: f64 = 0.25;
/// White's chance to win a level game is well below a half where draws count as no win.
const LEVEL_PROBABILITY: std::ops::Range<f64> = 0.1..0.9;

/// A quiet position, and the same without a pawn and without a piece of one side; or a value for each.
#[derive(Clone, Copy)]
struct Probe<T> {
    whole: T,
    less_pawn: T,
    less_piece: T,
}

/// A probe's positions, and the side that loses the pawn and the piece.
type Boards = (Probe<Chess>, Color);

fn all_boards() -> Result<&'static [Boards]> {
    static MADE: OnceLock<Vec<Boards>> = OnceLock::new();
    if let Some(made) = MADE.get() {
        return Ok(made);
    }
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut boards = Vec::new();
    for (number, game) in first_bundled(GAMES)?.iter().enumerate() {
        let Some(whole) = quiet_positions(game).into_iter().choose(&mut rng) else { continue };
        let loser = whole.turn() ^ number.is_multiple_of(2);
        let mirrored = mirror(&whole).context("a position has no mirror image")?;
        if let Some(first) = lift(whole, loser, &mut rng)
            && let Some(second) = lift(mirrored, !loser, &mut rng)
        {
            boards.extend([first, second]);
        }
    }
    Ok(MADE.get_or_init(|| boards))
}

/// Those past the opening with no check, and no capture just before or after.
fn quiet_positions(game: &Game) -> Vec<Chess> {
    let mut quiet = Vec::new();
    let mut position = game.start.clone();
    for (ply, pair) in game.moves.windows(2).enumerate() {
        position.play_unchecked(pair[0]);
        if ply >= FIRST_PLY && !position.is_check() && !pair[0].is_capture() && !pair[1].is_capture() {
            quiet.push(position.clone());
        }
    }
    quiet
}

/// The same position with the colours swapped.
fn mirror(position: &Chess) -> Option<Chess> {
    position.to_setup(EnPassantMode::Legal).into_mirrored().position(CastlingMode::Standard).ok()
}

fn lift(whole: Chess, loser: Color, rng: &mut Xoshiro256PlusPlus) -> Option<Boards> {
    let board = whole.board();
    let mut without_one_of = |squares: Bitboard| {
        let square = (squares & board.by_color(loser)).into_iter().choose(rng)?;
        let lifted = worth::edited(&whole, |board| board.discard_piece_at(square))?;
        // A function need not know what to say of a game that is over.
        (!lifted.is_check() && !lifted.is_game_over()).then_some(lifted)
    };
    let less_pawn = without_one_of(board.pawns())?;
    let less_piece = without_one_of(!board.pawns() & !board.kings())?;
    Some((Probe { whole, less_pawn, less_piece }, loser))
}

/// The values that an evaluator gives to the probes, and what they mean.
pub(super) struct Readings {
    boards: &'static [Boards],
    values: Vec<Probe<f64>>,
    output: Output,
}

/// How to turn an evaluator's lead into centipawns.
pub(super) struct Fit {
    pub(super) scale: f64,
    /// If not, its values were made to spread as material's do.
    pub(super) is_by_pawn: bool,
}

impl Readings {
    pub(super) fn take(output: Output, values: impl FnOnce(&[Chess]) -> Vec<f64>) -> Result<Self> {
        let boards = all_boards()?;
        let mut positions = Vec::new();
        for (probe, _) in boards {
            positions.extend([probe.whole.clone(), probe.less_pawn.clone(), probe.less_piece.clone()]);
        }
        let values = values(&positions);
        let probe = |&[whole, less_pawn, less_piece]: &[f64; 3]| Probe { whole, less_pawn, less_piece };
        Ok(Self { boards, values: values.as_chunks().0.iter().map(probe).collect(), output })
    }

    /// The leads of the side that gains the pawn and the piece. A certain result has no size, and is left out.
    fn leads(&self) -> Vec<Probe<f64>> {
        let mut leads = Vec::new();
        for ((boards, loser), values) in self.boards.iter().zip(&self.values) {
            let sign = if boards.whole.turn() == *loser { -1.0 } else { 1.0 };
            let all = [values.whole, values.less_pawn, values.less_piece];
            let all = all.map(|value| sign * self.output.lead(value, &boards.whole));
            if all.iter().all(|lead| lead.is_finite()) {
                let [whole, less_pawn, less_piece] = all;
                leads.push(Probe { whole, less_pawn, less_piece });
            }
        }
        leads
    }

    /// The root mean square of the leads with a piece lifted.
    fn spread(&self) -> f64 {
        let leads = self.leads();
        // Unlike a sum of squares, this neither overflows nor vanishes in any unit.
        let length = leads.iter().fold(0.0, |length, probe| probe.less_piece.hypot(length));
        length / (leads.len().max(1) as f64).sqrt()
    }

    /// Any positive multiple of the values gives the same centipawns.
    pub(super) fn fit(&self) -> Result<Fit> {
        let count = |positions: &[Chess]| positions.iter().map(|it| Material::balance(it).into()).collect();
        let by_spread = Self::take(Output::MoverScore, count)?.spread() / self.spread();
        if !by_spread.is_finite() {
            return Ok(Fit { scale: 1.0, is_by_pawn: false });
        }
        let by_pawn = PAWN / mean(self.leads().iter().map(|probe| probe.less_pawn - probe.whole));
        let is_by_pawn = by_pawn > 0.0 && by_pawn <= WIDEST_SPREAD * by_spread;
        Ok(Fit { scale: if is_by_pawn { by_pawn } else { by_spread }, is_by_pawn })
    }

    /// What tells one evaluator from another. It is too coarse for the last digits of a float to matter.
    pub(super) fn hash(&self, scale: f64) -> u64 {
        // No simple values fall on the edge of such a step.
        const STEP_CENTIPAWNS: f64 = std::f64::consts::TAU;
        let mut hash = Xxh3::new();
        for probe in self.leads() {
            for lead in [probe.whole, probe.less_pawn, probe.less_piece] {
                hash.update(&((scale * lead / STEP_CENTIPAWNS).round() as i64).to_le_bytes());
            }
        }
        hash.digest()
    }

    /// The mean lead of the side to move, in positions that are level on average.
    pub(super) fn tempo(&self) -> f64 {
        let pairs = self.boards.iter().zip(&self.values);
        let leads = pairs.map(|((boards, _), values)| self.output.lead(values.whole, &boards.whole));
        mean(leads.filter(|lead| lead.is_finite()))
    }

    /// With `turn` to move, how often the value rises when White gains a piece, or falls when Black does.
    fn agreement_with_white(&self, turn: Color) -> f64 {
        let pairs =
            self.boards.iter().zip(&self.values).filter(|((boards, _), _)| boards.whole.turn() == turn);
        mean(pairs.map(|((_, loser), values)| {
            if values.less_piece == values.whole {
                return 0.5;
            }
            f64::from((values.less_piece > values.whole) == loser.is_black())
        }))
    }

    /// Refuses values that plainly mean something else than was declared, and says what they look like.
    pub(super) fn ensure_as_declared(&self) -> Result<()> {
        let declared = self.output;
        if declared == Output::Unchecked {
            return Ok(());
        }
        let all = || self.values.iter().flat_map(|probe| [probe.whole, probe.less_pawn, probe.less_piece]);
        let least = all().fold(f64::INFINITY, f64::min);
        let most = all().fold(f64::NEG_INFINITY, f64::max);
        // A position and its mirror image cancel out, and leave the value of a level game.
        let level = mean(self.values.iter().map(|probe| probe.whole).filter(|value| value.is_finite()));
        let is_within = |slack: f64| least >= -slack && most <= 1.0 + slack;
        let slack = if declared.is_probability() { PROBABILITY_SLACK } else { PROBABILITY_SLACK / 5.0 };
        let is_probability = is_within(slack) && LEVEL_PROBABILITY.contains(&level);

        let white_moving = self.agreement_with_white(Color::White);
        let black_moving = self.agreement_with_white(Color::Black);
        let as_declared = if declared.is_for_mover() { 1.0 - black_moving } else { black_moving };
        let has_wrong_view = white_moving.min(as_declared) <= 1.0 - PLAIN_SHARE;
        let mut is_for_mover = declared.is_for_mover();
        if has_wrong_view {
            is_for_mover = (white_moving > 0.5) != (black_moving > 0.5);
        }
        let (kind, looks_like) = match (is_probability, is_for_mover) {
            (false, false) => ("a score", Output::Score),
            (false, true) => ("a score", Output::MoverScore),
            (true, false) => ("a probability", Output::Probability),
            (true, true) => ("a probability", Output::MoverProbability),
        };
        let seen = format!("its values run from {} to {}, about {}", brief(least), brief(most), brief(level));

        if has_wrong_view && white_moving <= 0.5 {
            let side = if is_for_mover { "the side that has just moved" } else { "Black" };
            let mend = if is_probability { "return 1 minus it" } else { "negate it" };
            bail!(
                "its function has the wrong sign: it looks like {kind} for {side}, and output is `{declared}`. \
                 To play it, {mend} and give output=\"{looks_like}\"; if it is meant to lose, output=\"unchecked\""
            );
        }
        let knows_material = white_moving >= PLAIN_SHARE;
        ensure!(
            is_probability || !knows_material || (least < 0.0 && most > 0.0),
            "its function has the same sign whoever is a piece ahead: {seen}. A score is 0 when the game is \
             level, so subtract that; a probability runs from 0 to 1, and needs output=\"probability\""
        );
        let side = if is_for_mover { "the side to move" } else { "White" };
        ensure!(
            looks_like == declared,
            "its function looks like {kind} for {side} ({seen}), but output is `{declared}`. \
             If that is what it gives, say output=\"{looks_like}\""
        );
        Ok(())
    }
}

/// NaN of no values.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// A number to three digits.
pub(crate) fn brief(number: f64) -> String {
    let scientific = format!("{number:.2e}");
    match scientific.parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) => rounded.to_string(),
        _ => scientific,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::eval::{Evaluator, Heuristic};

    /// Of a function of the centipawns that `evaluator` gives White and the side to move.
    fn read(output: Output, mut evaluator: impl Evaluator, value: impl Fn(f64, f64) -> f64) -> Readings {
        let mut one = |position: &Chess| {
            let score = evaluator.evaluate(position);
            value(score.for_white(position.turn()).0.into(), score.0.into())
        };
        Readings::take(output, |positions| positions.iter().map(&mut one).collect()).unwrap()
    }

    fn chance(centipawns: f64) -> f64 {
        1.0 / (1.0 + (-centipawns / 400.0).exp())
    }

    #[test]
    fn the_scale_undoes_any_unit() {
        assert!(all_boards().unwrap().len() > 3 * GAMES / 2);
        assert_eq!(read(Output::Score, Material, |white, _| white).fit().unwrap().scale, 1.0);
        let logits = read(Output::MoverProbability, Material, |_, mover| chance(mover)).fit().unwrap();
        assert!((logits.scale - 400.0).abs() < 1e-6);

        let scale =
            |factor: f64| read(Output::Score, Heuristic, |white, _| factor * white).fit().unwrap().scale;
        for factor in [1e-200, 0.01, 4.0, 1e200] {
            assert!((factor * scale(factor) / scale(1.0) - 1.0).abs() < 1e-9, "{factor}");
        }
    }

    #[test]
    fn without_a_worth_for_pawns_the_spread_is_materials() {
        let fit = read(Output::Unchecked, Material, |white, _| -white / 8.0).fit().unwrap();
        assert!(!fit.is_by_pawn && (fit.scale - 8.0).abs() < 1e-9);
        assert_eq!(read(Output::Score, Material, |_, _| 0.0).fit().unwrap().scale, 1.0);
    }

    #[test]
    fn each_output_is_told_from_every_other() {
        type Value = fn(f64, f64) -> f64;
        let kinds: [(Output, Value); 4] = [
            (Output::Score, |white, _| white * 1e-6),
            (Output::MoverScore, |_, mover| mover),
            (Output::Probability, |white, _| chance(white)),
            (Output::MoverProbability, |_, mover| chance(mover)),
        ];
        for (truth, value) in kinds {
            for (declared, _) in kinds {
                let advice = format!("output=\"{truth}\"");
                match read(declared, Heuristic, value).ensure_as_declared() {
                    Ok(()) => assert_eq!(declared, truth),
                    Err(error) => {
                        assert!(declared != truth && error.to_string().ends_with(&advice), "{error}")
                    }
                }
                let reversed = read(declared, Heuristic, |white, mover| value(-white, -mover));
                let error = reversed.ensure_as_declared().unwrap_err().to_string();
                assert!(error.contains("wrong sign") && error.contains(&advice), "{error}");
            }
        }
        let percent = read(Output::Score, Heuristic, |white, _| 100.0 * chance(white));
        assert!(percent.ensure_as_declared().unwrap_err().to_string().contains("same sign"));
        read(Output::Score, Material, |_, _| 0.0).ensure_as_declared().unwrap();
    }
}
