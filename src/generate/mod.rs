//! Tests from behaviour models: a complete suite, or fewer tests in place of given ones.
//!
//! ```
//! use suitecut::generate::{Request, generate};
//! use suitecut::{Limits, formats};
//!
//! let machine = formats::read_machine("data/ticket-machine/machine.fsm".as_ref(), &mut Vec::new())?;
//! let result = generate(&machine, Default::default(), &Request::default(), &Limits::default())?;
//! assert_eq!((result.suite.tests.len(), result.suite.lower_bound), (5, 5));
//! # Ok::<(), suitecut::Stop>(())
//! ```

mod balance;
mod complete;
mod enumerate;
mod flow;
mod given;
mod ledger;
mod net;
mod network;
mod parts;
mod replace;
mod result;
mod routes;
mod runs;
mod solve;
mod terrain;
mod tours;
mod variants;

pub use complete::{Generated, generate};
pub use given::{Given, replay};
pub use replace::{Change, Replaced, replace};
pub use result::{MaxLength, PathSuite, Request, Test};
