//! Engines' scores as other programs write them, brought to the store's unit, sign and position.
//!
//! `comment` reads one PGN comment, `game_scores` holds the scores of one game, and `perspective`
//! settles whose they are, from the results and the `material` of all the games of a file.

mod comment;
mod game_scores;
mod material;
mod perspective;

pub(super) use comment::{RawScore, value};
pub(super) use game_scores::{GameScores, UnreadScores};
pub(super) use material::material_lead;
pub(crate) use perspective::Perspective;
pub(super) use perspective::{AS_WRITTEN, PerspectiveReport, PerspectiveVotes, ScoreSource, SignFlips};
