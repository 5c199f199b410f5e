//! Who plays. A `Spec` is a PLAYER as written, a `Player` has its files loaded, and a `EngineHandle` is
//! one running copy of it.

mod command;
mod external;
mod forfeit;
mod hints;
mod inputs;
mod limit;
mod load;
mod loaded;
mod process;
mod protocol;
mod spec;
mod stopwatch;
mod thinker;
mod thought;
mod timeout;

pub(crate) use forfeit::{Forfeit, ForfeitReason};
pub(crate) use hints::did_you_mean;
pub(crate) use limit::{
    GameClock, Limit, TimeControl, parse_count, parse_depth, parse_movetime, parse_seconds, parse_up_to,
};
pub(crate) use loaded::{Player, copies_that_fit, default_limit};
pub(crate) use spec::{PLAYER_HELP, Spec};
pub(crate) use thinker::EngineHandle;
pub(crate) use thought::{MoveLimits, SearchResult};
pub(crate) use timeout::Timeout;
