//! Who plays. A `Spec` is a PLAYER as written, a `Player` has its files loaded, and a `Thinker` is
//! one running copy of it.

mod external;
mod forfeit;
pub(crate) mod limit;
pub(crate) mod load;
mod process;
mod protocol;
pub(crate) mod spec;
pub(crate) mod thinker;
mod timeout;

pub(crate) use forfeit::Forfeit;
pub(crate) use limit::{Limit, parse_count};
pub(crate) use load::Player;
pub(crate) use spec::Spec;
pub(crate) use thinker::Thought;
pub(crate) use timeout::Timeout;

/// How many players of this many threads the machine can run at once.
pub(crate) fn copies_that_fit(threads: usize) -> u64 {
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
