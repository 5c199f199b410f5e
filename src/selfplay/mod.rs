//! A player against itself, into a store with scores.
