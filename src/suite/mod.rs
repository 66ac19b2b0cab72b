//! Tests, the goals that they cover on each product, and the least of them that keep it all.
//!
//! [`Coverage`] collects what inputs say. [`Suite::new`] resolves it against the products.
//! [`minimize`] turns it into set-cover problems and solves them.

mod aim;
mod amount;
mod coverage;
mod demand;
mod explain;
mod line;
mod minimize;
mod order;
mod products;
mod program;
mod prove;
mod pursue;
mod relation;
mod roles;
mod rows;
mod runs;
mod shards;
mod ties;

pub use aim::{Aim, Reach};
pub use amount::{Amount, Unit};
pub(crate) use coverage::{Claim, ClaimId, TestCode};
pub use coverage::{Coverage, GoalId, Outcome, Scope, TestId};
pub use explain::{Reason, explain};
pub(crate) use line::Line;
pub use minimize::{Minimized, Objective, Request, Status, minimize};
pub(crate) use order::steps_of;
pub use order::{Step, order};
pub use products::Products;
pub(crate) use products::{MAX_PLANNED, Space, too_many_to_count, too_many_to_plan};
pub use program::Program;
pub(crate) use program::program;
pub use prove::prove;
pub use pursue::pursue;
pub(crate) use pursue::pursue_unbounded;
pub use relation::{Pair, Plan, Product, Selection, Suite, Witness};
pub use shards::shards;
