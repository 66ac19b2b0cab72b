//! Which tests must run, on which products?
//!
//! A test covers a goal on the products that satisfy a condition. [`suite::minimize`] finds the
//! least tests that keep every (goal, product) of the full suite covered, and proves that none
//! fewer will do. [`verify::verify`] checks a result with code of its own.
//!
//! ```
//! use suitecut::Limits;
//! use suitecut::features::ProductTable;
//! use suitecut::suite::{Coverage, Request, Scope, Status, Suite, minimize};
//! use suitecut::verify::verify;
//!
//! let mut products = ProductTable::new(["Cash"])?;
//! products.push("basic", [false])?;
//! products.push("full", [true])?;
//!
//! let mut coverage = Coverage::default();
//! coverage.add("browse", Scope::default(), ["menu"]);
//! coverage.add("pay by cash", Scope::when("Cash"), ["menu", "pay", "change"]);
//! coverage.add("pay by card", Scope::default(), ["menu", "pay"]);
//! let suite = Suite::new(coverage, products.into(), &Limits::default())?;
//!
//! let result = minimize(&suite, &Request::default(), &Limits::default())?;
//! assert_eq!(result.status, Status::Optimal);
//! let names: Vec<&str> = result.selection.tests.iter().map(|&test| suite.test_name(test)).collect();
//! // Paying by cash covers every goal, but not on the product without that feature.
//! assert_eq!(names, ["pay by cash", "pay by card"]);
//! assert!(verify(&suite, &result.selection, &Limits::default())?.is_preserved());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To start from files, call [`formats::read_suite`]. For set cover alone, see [`cover`].

#![warn(missing_docs)]

pub mod batch;
pub mod cli;
pub mod cover;
pub mod features;
pub mod formats;
pub mod generate;
pub mod lsc;
pub mod machine;
pub mod record;
pub mod report;
pub mod select;
pub mod suite;
pub mod verify;

mod bits;
mod error;
mod expr;
mod limits;
mod names;
mod sat;
mod syntax;

pub use error::{Error, Place, Result};
pub use limits::{Bounds, Limits, OutOfTime, Stop};
