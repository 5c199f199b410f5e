//! Who plays. A `Spec` is a PLAYER as written, a `Player` has its files loaded, and an `EngineHandle` is
//! one running copy of it.
//!
//! A `function` is a model of the user's. `probes` find what its values mean, `scale` turns them into
//! centipawns, and `batch` gathers its positions from many searches.

mod answer;
mod batch;
mod command;
mod external;
mod files;
mod function;
mod handle;
mod limit;
mod load;
mod loaded;
mod parallel;
mod probes;
mod process;
mod protocol;
mod scale;
mod setup;
mod spec;

pub(crate) use answer::{Forfeit, ForfeitReason, SearchResult};
pub(crate) use external::Timeout;
pub(crate) use function::Function;
pub(crate) use handle::EngineHandle;
pub use limit::TimeControl;
pub(crate) use limit::{
    GameClock, Limit, MOST_CONCURRENCY, MOST_COUNT, MOST_DEPTH, MOST_MILLISECONDS, MoveLimits, parse_count,
    parse_depth, parse_movetime, parse_seconds, parse_up_to,
};
pub(crate) use loaded::{Player, default_concurrency, default_limit};
pub(crate) use parallel::{Parallelism, most_threads};
pub(crate) use probes::brief;
pub(crate) use spec::{PLAYER_HELP, Spec, did_you_mean};
