//! Whether an engine's file was read as its engine reads it. Any bytes of the right size make a net, and two
//! layouts may have one size, so the main sign of a misreading is that the net knows no chess.

use anyhow::{Result, ensure};
use shakmaty::{Bitboard, Chess, Color, EnPassantMode, FromSetup, Position, Role};

use super::PIECE_INPUTS;
use super::nnue_file::{ALIGNMENT, NnueFile, NnueFormat};
use super::placement::QUEENSIDE;
use crate::chess::parse_fen;

/// With the kings and the number of pieces changed, other buckets are read than at the start.
const MIDDLEGAME: &str = "3qr1k1/pp3ppp/5n2/8/8/5N2/PP3PPP/3QR1K1 w - - 0 1";
/// In centipawns. Both are far looser than any net that plays needs, and loosen further with an unusual SCALE.
const MOST_AT_START: f32 = 300.0;
const LEAST_FOR_QUEEN: f32 = 50.0;
/// A net is taken for a mirrored one if its king's rows on files a-d hold this many times the sum of squares
/// of those on e-h. Without mirroring the two are alike, or the king's usual wing holds more.
const LOPSIDED: f64 = 4.0;

const WHAT_TO_CHECK: &str = "Either it has hardly been trained, or it is misread. Check the activation, the \
                             mirroring, both kinds of bucket, QA, QB and SCALE against the engine's source, \
                             and that the output weights are saved a bucket at a time";

impl NnueFile {
    pub(super) fn check_plausible(&self) -> Result<()> {
        self.check_padding()?;
        let relative_scale = self.format.scale as f32 / NnueFormat::default().scale as f32;
        let start = self.score(&Chess::default());
        ensure!(
            start.abs() as f32 <= MOST_AT_START * relative_scale.max(1.0),
            "read as {}, it scores the start position {start} centipawns, far from level. {WHAT_TO_CHECK}",
            self.shape
        );
        for position in [Chess::default(), parse_fen(MIDDLEGAME)?] {
            for side in Color::ALL {
                let queen = self.queen_worth(&position, side)?;
                ensure!(
                    queen as f32 >= LEAST_FOR_QUEEN * relative_scale.min(1.0),
                    "read as {}, it gives a queen a worth of {queen} centipawns. {WHAT_TO_CHECK}",
                    self.shape
                );
            }
        }
        ensure!(
            self.shape.mirror
                || self.kings_sum_of_squares(QUEENSIDE) <= LOPSIDED * self.kings_sum_of_squares(!QUEENSIDE),
            "it has learned next to nothing of its own king on files e-h, so it was trained with mirroring"
        );
        Ok(())
    }

    /// bullet pads a file with its own name, over and over, which shows where the numbers end.
    fn check_padding(&self) -> Result<()> {
        const NAME: &[u8] = b"bullet";
        let bytes = self.bytes();
        let is_padding = |length: &usize| {
            bytes[bytes.len() - length..].chunks(NAME.len()).all(|part| NAME.starts_with(part))
        };
        let Some(found) = (NAME.len()..ALIGNMENT).rev().find(is_padding) else { return Ok(()) };
        let expected = self.format.padding.as_ref().map_or(0, Vec::len);
        ensure!(
            found == expected,
            "read as {}, it has {expected} bytes of padding, but bullet wrote {found}. Check both kinds of bucket",
            self.shape
        );
        Ok(())
    }

    /// The centipawns that `side` loses with its queen.
    pub fn queen_worth(&self, position: &Chess, side: Color) -> Result<i32> {
        let mut setup = position.to_setup(EnPassantMode::Legal);
        for square in position.board().by_piece(side.queen()) {
            setup.board.discard_piece_at(square);
        }
        let lifted = Chess::from_setup(setup, position.castles().mode())?;
        let loss = self.score(position).saturating_sub(self.score(&lifted));
        Ok(if side == position.turn() { loss } else { loss.saturating_neg() })
    }

    /// The sum of the squared weights for a side's own king on `wing`.
    fn kings_sum_of_squares(&self, wing: Bitboard) -> f64 {
        let width = self.shape.hidden[0];
        let kings_plane = 64 * (Role::King as usize - 1);
        let mut sum = 0.0;
        for bucket in self.tensors[0].chunks(PIECE_INPUTS * width) {
            for square in wing {
                let row = &bucket[(kings_plane + square as usize) * width..][..width];
                sum += row.iter().map(|&weight| f64::from(weight).powi(2)).sum::<f64>();
            }
        }
        sum
    }
}
