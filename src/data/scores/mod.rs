//! Engines' scores as other programs write them, brought to the store's unit, sign and position.
//!
//! `comment` reads one PGN comment, `game_scores` holds the scores of one game, and `perspective`
//! settles whose they are, from the results of all the games of a file.

mod comment;
mod game_scores;
mod perspective;

pub(super) use comment::{Form, RawScore, value};
pub(super) use game_scores::GameScores;
pub(crate) use perspective::Perspective;
pub(super) use perspective::{PerspectiveReport, PerspectiveVotes, ScoreSource, SignFlips};
