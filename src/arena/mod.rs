//! Players, games between them, and what the results mean.
//!
//! A `Spec` is a PLAYER as written, a `Player` has its files loaded, and a `Thinker` is one running
//! copy of it. `game` plays one game and `schedule` many, for a match (`duel`) or a `tournament`.
//! `agreement` and `suite` measure a player without games.

mod agreement;
mod book;
mod comparison;
mod duel;
mod ending;
mod external;
mod game;
mod journal;
mod limit;
mod pgn;
mod player;
mod process;
mod protocol;
mod schedule;
mod settings;
mod spec;
mod standings;
mod stats;
mod suite;
mod survey;
mod thinker;
mod tournament;
mod watch;
mod worker;

pub(crate) use agreement::{Agreement, Sampling, measure_agreement};
pub(crate) use comparison::{Comparison, Rated, SavedComparison};
pub(crate) use duel::{Length, MatchResult, play_match};
pub(crate) use ending::{Ending, History};
pub(crate) use limit::{Limit, parse_count};
pub(crate) use pgn::{today, write_pgn};
pub(crate) use player::Player;
pub(crate) use settings::{Settings, Timeout};
pub(crate) use spec::Spec;
pub(crate) use standings::Endings;
pub(crate) use stats::{Decision, EloModel, Sprt};
pub(crate) use suite::{SuiteResult, run_suite};
pub(crate) use thinker::Thought;
pub(crate) use tournament::Tournament;
pub(crate) use watch::Screen;

/// The stack of a thread that searches.
const STACK_BYTES: usize = 32 << 20;

/// How many players of this many threads the machine can run at once.
fn copies_that_fit(threads: usize) -> u64 {
    (std::thread::available_parallelism().map_or(1, usize::from) / threads).max(1) as u64
}

/// What `--help` says about players.
pub(crate) const PLAYER_HELP: &str = "\
A PLAYER is default (the shipped net), material, heuristic, random, a checkpoint, a run folder or
uci:COMMAND, then any of these, each after a comma:
  name=TEXT                 what results call it
  search=NAME               full (the default), basic, alphabeta, minimax, policy, topk or mcts
  depth=, nodes=, movetime=, tc=
                            its own limit, in place of the command's
  policy=CHECKPOINT, k=N    the policy net of policy, topk and mcts; the moves that topk keeps
  without=GROUP+GROUP       parts of the full search to leave out
  option.NAME=VALUE         a UCI option; built-in players have Threads, Hash and SyzygyPath
For example: material,search=minimax,depth=2   \"uci:stockfish,option.Use NNUE=false,nodes=1000\"";

/// What `--help` says about the limit that holds when none is given.
pub(crate) const LIMIT_HELP: &str =
    "With no limit given, players get 5000 nodes a move, or 100 ms if an outside engine is among them.";
