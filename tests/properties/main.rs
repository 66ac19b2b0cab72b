//! Seeded property tests of the library against brute force.

mod aims;
mod charts;
mod cover;
mod heuristics;
mod machines;
mod models;
mod naive_charts;
mod random_model;
mod suites;
mod unlisted;

use proptest::test_runner::{Config, RngSeed};

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
