//! Tercet's chess engine: the net, the searches and UCI. The `tercet` crate adds training and matches.
//!
//! An [`Evaluator`] judges positions: a trained [`Net`], [`Material`], [`Heuristic`], or one of your own. A
//! [`Search`] chooses moves with it. Positions and moves are [`shakmaty`]'s.
//!
//! ```
//! use tercet_engine::shakmaty::Chess;
//! use tercet_engine::{Evaluator, Limit, Net, Search};
//!
//! let mut net = Net::shipped()?;
//! println!("the start is worth {}", net.evaluate(&Chess::default()));
//!
//! let line = Search::new(net)?.run(&Chess::default(), Limit::Depth(5));
//! assert_eq!(line.depth, 5);
//! println!("and the best move is {}", line.moves[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[allow(missing_docs, reason = "public only to the other crate")]
mod chess;
#[allow(missing_docs, reason = "public only to the other crate")]
mod engine;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
#[allow(missing_docs, reason = "public only to the other crate")]
mod net;
#[allow(missing_docs, reason = "public only to the other crate")]
mod support;

pub use engine::eval::{Evaluator, Heuristic, Material, Net, NetError, Score};
pub use engine::search::{Algorithm, Limit, Line, Search, SearchError, SearchOptions};
pub use shakmaty;

/// What the `tercet` crate builds on. It is no part of this crate's interface, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub mod chess {
        pub use crate::chess::*;
    }
    pub mod engine {
        pub use crate::engine::*;
    }
    pub mod net {
        pub use crate::net::*;
    }
    pub mod support {
        pub use crate::support::*;
    }
}

/// Runs the `tercet-uci` program, whose name is the first of the `arguments`, and returns its exit status.
pub fn uci_main(arguments: Vec<std::ffi::OsString>) -> u8 {
    engine::uci::main(arguments)
}
