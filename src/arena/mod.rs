//! Playing games, with clocks and adjudication: `game` plays one, and `schedule` many.

mod book;
pub(crate) mod ending;
mod game;
pub(crate) mod journal;
pub(crate) mod schedule;
pub(crate) mod seats;
pub(crate) mod settings;
pub(crate) mod standings;
mod watch;
mod worker;

pub(crate) use ending::{Ending, Repetitions};
pub(crate) use settings::Settings;
pub(crate) use standings::Endings;
pub(crate) use watch::Screen;
