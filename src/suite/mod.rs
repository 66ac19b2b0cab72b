//! Tests, the goals that they cover on each product, and the least of them that keep it all.
//!
//! [`Coverage`] collects what inputs say. [`Suite::new`] resolves it against the products.
//! [`minimize`] turns it into set-cover problems and solves them.

mod amount;
mod coverage;
mod demand;
mod explain;
mod line;
mod minimize;
mod products;
mod program;
mod prove;
mod relation;
mod roles;
mod rows;
mod runs;
mod ties;

pub use amount::{Amount, Unit};
pub(crate) use coverage::{Claim, ClaimId};
pub use coverage::{Coverage, GoalId, Outcome, Scope, TestId};
pub use explain::{Reason, explain};
pub(crate) use line::Line;
pub use minimize::{Minimized, Objective, Request, Status, minimize};
pub use products::Products;
pub(crate) use products::{Space, too_many_to_plan};
pub use program::Program;
pub(crate) use program::program;
pub use prove::prove;
pub use relation::{Pair, Plan, Product, Selection, Suite, Witness};
