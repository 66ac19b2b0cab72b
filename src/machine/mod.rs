//! 150% behaviour models: one state machine for all products, whose transitions have conditions on
//! features, guards and updates. This module knows nothing of tests or costs.

mod counters;
mod goals;
mod graph;
mod model;
mod run;

pub use goals::Criterion;
pub(crate) use goals::Goals;
pub(crate) use graph::{Edge, Graph, NONE, ROOT};
pub use model::{Machine, StateId, Transition, TransitionId};
pub(crate) use model::{MachineBuilder, Rule};
