//! Players, games between them, and the statistics of the results.
