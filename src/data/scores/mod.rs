//! Scores and results as other programs write them, brought to the store's unit, sign and position.
//!
//! A label is read by its format's convention or by the user's word, and is never flipped on a guess.
//! `comment` reads one PGN comment, and `game_scores` all those of a game. Then `witness` holds each
//! game's labels against the built-in net, `evidence` adds that up, and `check` refuses a file that
//! clearly contradicts its reading. `pgn_check` does so for each form of score in a PGN file.
//! `pv` makes games of the lines that stand beside the scores.

mod check;
mod comment;
mod evidence;
mod game_scores;
mod perspective;
mod pgn_check;
mod pv;
mod unread;
mod witness;

pub(super) use check::{BlockCheck, Claim, Claims};
pub(super) use comment::{RawScore, value};
pub(super) use evidence::Evidence;
pub(super) use game_scores::GameScores;
pub(crate) use perspective::Perspective;
pub(super) use pgn_check::{FormReport, PgnCheck, PgnEvidence};
pub(super) use pv::variations;
pub(super) use unread::UnreadScores;
pub(super) use witness::{Labelled, Witness, is_same_game};
