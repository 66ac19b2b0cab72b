//! The tests that a change affects, and the products on which they must run.
//!
//! Only a test that is shown to be unaffected is left out. `difference` finds what changed in each
//! file. `impact` follows that through names and through code that ran once, to the tests.

mod alter;
mod change;
mod difference;
mod explore;
mod fit;
mod history;
mod impact;
mod loading;
mod names;
mod once;
mod plan;
mod project;
mod regions;
mod rules;
mod seeds;
mod selection;
mod stores;
mod tests;
mod variation;

pub use change::{Change, ChangedFile};
pub use explore::{Exploration, Probe, Snapshot, Snapshots};
pub use regions::{Binding, Bindings, Region};
pub use rules::Rules;
pub(crate) use selection::tests_using;
pub use selection::{Method, Request, Selected, Selection, select};
