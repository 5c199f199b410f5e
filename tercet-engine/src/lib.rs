//! Tercet's chess engine: the net, the searches and UCI.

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
