//! The flags of commands that play games.
