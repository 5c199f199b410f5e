//! Engines' scores as other programs write them, brought to the store's unit, sign and position.
//!
//! `comment` reads one PGN comment, `stated` holds the scores of one game, and `poll` settles whose
//! point of view they take, from the results of all the games of a file.

mod comment;
mod form;
mod poll;
mod stated;

pub(super) use comment::{Written, value};
pub(super) use form::Form;
pub(crate) use form::Perspective;
pub(super) use poll::{Finding, Poll, ScoreSource, Verdicts};
pub(super) use stated::Stated;
