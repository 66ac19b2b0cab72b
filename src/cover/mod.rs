//! Weighted set cover: choose the cheapest columns that cover every row.
//!
//! This module knows nothing of tests or products.
//!
//! ```
//! use suitecut::Limits;
//! use suitecut::cover::{Algorithm, Instance, solve};
//!
//! let instance = Instance::new(3, [(2, vec![0, 1]), (2, vec![1, 2]), (3, vec![0, 1, 2])])?;
//! let solution = solve(&instance, Algorithm::Exact, &Limits::default());
//! assert_eq!((solution.columns, solution.cost, solution.lower_bound), (vec![2], 3, 3));
//! # Ok::<(), suitecut::cover::InvalidInstance>(())
//! ```

mod algorithm;
mod bitset;
mod certificate;
mod constrained;
mod containment;
mod cores;
mod dive;
mod graph;
mod greedy;
mod heuristics;
mod ilp;
mod implications;
mod instance;
mod local_search;
mod narrow;
mod patch;
mod proof;
mod reduce;
mod relaxation;
mod root;
mod search;
mod sets;
mod solution;
mod solve;
mod specialists;
mod split;
mod tally;
mod trace;
mod tradeoff;
mod tree;
mod volume;

pub use algorithm::Algorithm;
pub(crate) use greedy::{greedy, irredundant, weighted_greedy};
pub(crate) use heuristics::approximate;
pub use instance::{Cost, Instance, InvalidInstance, MAX_TOTAL_COST};
pub(crate) use proof::{conclude, solve_with_proof};
pub(crate) use reduce::{Keep, reduce};
pub(crate) use sets::{GONE, Sets};
pub use solution::Solution;
pub use solve::solve;
pub(crate) use solve::{lower_bound, solve_with};
pub(crate) use tradeoff::{Tradeoff, cover_repeatedly};
