//! Reads and writes files, with a module for each format.
//!
//! [`read_suite`] is the usual way in: it tells each file's kind, and combines them.

mod combine;
mod cost_column;
mod costs;
mod coverage_db;
mod coverage_json;
mod coverage_table;
mod detect;
mod folder;
mod junit;
mod lcov;
mod lists;
mod lp;
mod lsc;
mod machine;
mod model;
mod paths;
mod products;
mod recorder;
mod selection;
mod set_cover;
mod source;
mod table;
mod words;
mod xml;

pub use combine::{Inputs, read_suite};
pub use detect::Format;
pub use lp::write_lp;
pub use lsc::read_spec;
pub use machine::read_machine;
pub use model::{read_model, write_dimacs};
pub use paths::{read_paths, write_paths, write_sentences};
pub use products::{ProductWriter, read_products};
pub use recorder::Criterion;
pub(crate) use selection::holds_plan;
pub use selection::{read_selection, write_names, write_selection_table};

/// What a reader has to tell the user that is not an error.
pub type Notes = Vec<String>;
