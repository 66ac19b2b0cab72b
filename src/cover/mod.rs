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

mod bitset;
mod certificate;
mod containment;
mod greedy;
mod ilp;
mod instance;
mod local_search;
mod proof;
mod reduce;
mod root;
mod search;
mod sets;
mod solve;
mod trace;
mod tree;
mod volume;

pub(crate) use greedy::{greedy, irredundant};
pub use instance::{Cost, Instance, InvalidInstance, MAX_TOTAL_COST};
pub(crate) use proof::{conclude, solve_with_proof};
pub(crate) use reduce::{Keep, reduce};
pub(crate) use sets::{GONE, Sets};
pub(crate) use solve::solve_with;
pub use solve::{Algorithm, Solution, solve};
