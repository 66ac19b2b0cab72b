//! Satisfiability. `varisat` is the engine; unit propagation answers the easy questions first.

mod cnf;
mod encode;
mod metered;
mod oracle;
mod propagator;
mod refutation;
mod solver;

pub(crate) use cnf::{Assignment, Cnf};
pub use metered::{Answer, Lit as MeteredLit, Metered};
pub(crate) use oracle::{Oracle, Query};
pub(crate) use propagator::Propagator;
pub(crate) use solver::Solver;
pub(crate) use varisat::Lit;
