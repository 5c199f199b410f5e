//! Playing games, with clocks and adjudication: `game` plays one, and `schedule` many.

mod adjudication;
mod book;
mod ending;
mod game;
mod journal;
mod pairings;
mod players;
mod schedule;
mod settings;
mod standings;
mod worker;

pub(crate) use adjudication::Adjudication;
pub use adjudication::Rule;
pub(crate) use book::Book;
pub(crate) use ending::{Ending, Repetitions};
pub(crate) use journal::{describe_games, describe_players};
pub(crate) use pairings::gcd;
pub(crate) use players::{load_all, load_outside_match};
pub(crate) use schedule::Schedule;
pub(crate) use settings::{Host, Settings, Spectator};
pub(crate) use standings::{Endings, Pair, SeenGames, Standings, Tally, list_endings};
