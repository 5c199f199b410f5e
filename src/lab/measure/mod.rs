//! What games and positions say about a player: matches, tournaments, suites, agreement and
//! annotated games.

mod agreement;
mod annotate;
mod conditions;
mod matches;
mod mistakes;
mod positions;
mod saved;
mod static_eval;
mod suite;
mod tournament;

pub(crate) use agreement::{Agreement, Sampling, TrainingGames, measure_agreement};
pub(crate) use annotate::{Annotated, annotate};
pub(crate) use conditions::Rules;
pub(crate) use matches::{Length, MatchResult, play_match};
pub(crate) use positions::search_position;
pub(crate) use saved::{ResultKind, SavedComparison, kept_files, saved_results};
pub(crate) use static_eval::{score_fens, static_evaluator, static_value};
pub(crate) use suite::{SuiteResult, run_suite};
pub(crate) use tournament::Tournament;
pub(crate) use tournament::{Comparison, Rated};
