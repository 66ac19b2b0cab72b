//! Live sequence charts, checked against a grammar of external events.
//!
//! ```
//! use suitecut::lsc::{Bound, Verdict, simulate};
//! use suitecut::{Limits, formats};
//!
//! let spec = formats::read_spec("data/flights/flights.lsc".as_ref(), &mut Vec::new())?;
//! let result = simulate(&spec, Bound::default(), &Limits::default());
//! assert_eq!((result.verdict, result.states), (Verdict::Inconsistent, 6));
//! assert_eq!(result.conflicts[0].trace, ["order(0)", "orderAbort(0)", "abortConfirm(0)"]);
//! # Ok::<(), suitecut::Error>(())
//! ```

mod chart;
mod conflict;
mod copy;
mod count;
mod forms;
mod grammar;
mod keys;
mod play;
mod reach;
mod sentences;
mod simulate;
mod spec;
mod system;
mod tree;
mod world;

pub(crate) use chart::{Argument, Block, Chart, Element, Kind, Occurrence};
pub use conflict::{Action, Conflict, ConflictKind};
pub use count::Counts;
pub(crate) use grammar::{Grammar, Production, Symbol};
pub use sentences::{Derivation, all_sentences, production_cover};
pub use simulate::{Bound, Simulation, Verdict, Witness, simulate};
pub use spec::Spec;
pub(crate) use spec::{Event, Message};
pub use system::{Cover, Covering, System, covering_sentences, transition_system};
pub use tree::{TreeNode, simulation_tree};
pub use world::Halt;
