//! Reads any PGN, filters and de-duplicates games, and keeps them in a memory-mapped store.
