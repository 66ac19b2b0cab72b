//! What is known of one run.

use std::fmt;
use std::str::FromStr;

use crate::suite::Amount;

/// One algorithm on one data set, with one seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The data set's name.
    pub dataset: String,
    /// The objective's name. Empty if it is left to a data set that cannot be read.
    pub minimized: String,
    /// The algorithm's name.
    pub algorithm: String,
    /// The seed.
    pub seed: u64,
    /// What came of it, or why nothing did.
    pub result: Result<Measured, String>,
    /// How far it is from the best possible, once the data set's rows are [`complete`](super::complete).
    pub gap: Option<Gap>,
    /// The best objective that is published.
    pub best_known: Option<Amount>,
    /// A manifest's other columns, with their cells.
    pub carried: Vec<(String, String)>,
    /// The hash of its inputs and settings.
    pub run: String,
    /// Where it belongs.
    pub position: Position,
}

/// A run's suite, once it has been checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// The objective's value.
    pub objective: Amount,
    /// No suite that keeps the coverage is better.
    pub lower_bound: Amount,
    /// What is proved.
    pub standing: Standing,
    /// The number of tests.
    pub kept: u64,
    /// Their runs, if the products are listed.
    pub executions: Option<u64>,
    /// The pairs that it loses.
    pub lost: u64,
    /// The faults that it detects, and those that the full suite does.
    pub faults: Option<(u64, u64)>,
    /// The algorithm's time, without reading and checking.
    pub seconds: f64,
    /// Whether the time limit ended it.
    pub timed_out: bool,
}

/// What is proved about a run's suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It meets its lower bound.
    Optimal,
    /// It keeps the coverage.
    Feasible,
    /// It loses coverage.
    Lossy,
}

impl Standing {
    /// Its name in the results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Feasible => "feasible",
            Self::Lossy => "lossy",
        }
    }
}

/// By how much an objective exceeds the best lower bound of its data set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// As a share of that bound. Infinite if only the bound is 0.
    pub share: f64,
    /// Whether some run meets the bound, so that it is the optimum.
    pub is_to_optimum: bool,
}

/// A row's place in its batch, by which shards are put together and checked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The hash of the batch's settings and of its data sets' names.
    pub batch: String,
    /// The number of its data set, from 1.
    pub set: usize,
    /// Its own number, from 1.
    pub row: usize,
    /// The rows of the whole batch.
    pub rows: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}:{}", self.batch, self.set, self.row, self.rows)
    }
}

impl FromStr for Position {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let [batch, set, row, rows] = text.split(':').collect::<Vec<_>>()[..] else {
            return Err(());
        };
        let number = |text: &str| text.parse().map_err(drop);
        Ok(Self {
            batch: batch.to_owned(),
            set: number(set)?,
            row: number(row)?,
            rows: number(rows)?,
        })
    }
}
