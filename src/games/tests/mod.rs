//! Tests that cross the files of this module.

use proptest::test_runner::{Config, RngSeed};

/// Property tests that try the same cases on every run.
pub(super) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
