//! Playing games, with clocks and adjudication: `game` plays one, and `fixtures` many.

mod adjudication;
mod book;
mod cautions;
mod crew;
mod ending;
mod fixtures;
mod game;
mod journal;
mod pairings;
mod preamble;
mod record;
mod seats;
mod settings;
mod spectator;
mod standings;
mod tally;
mod worker;

pub(crate) use adjudication::{Adjudication, Rule};
pub(crate) use book::Book;
pub(crate) use cautions::idle_timeout;
pub(crate) use crew::Pool;
pub(crate) use ending::{Ending, Repetitions};
pub(crate) use fixtures::Schedule;
pub(crate) use pairings::common_divisor;
pub(crate) use preamble::{Conditions, JournalHeader};
pub(crate) use seats::load_all;
pub(crate) use settings::Settings;
pub(crate) use spectator::Spectator;
pub(crate) use standings::{Endings, Standings};
pub(crate) use tally::Tally;
