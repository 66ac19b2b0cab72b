//! Reads and writes files, with a module for each format.
//!
//! [`read_suite`] is the usual way in: it tells each file's kind, and combines them.

mod change;
mod combine;
mod cost_column;
mod costs;
mod coverage_db;
mod coverage_json;
mod coverage_table;
mod data_sets;
mod detect;
mod digest;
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
mod proof;
mod recorder;
mod rules;
mod selection;
mod set_cover;
mod snapshots;
mod source;
mod table;
mod words;
mod xml;

pub use change::{read_diff, read_revision};
pub use combine::{Inputs, read_suite};
pub use data_sets::{DataSet, find_data_sets, read_manifest};
pub use detect::Format;
pub(crate) use digest::Digest;
pub use lp::write_lp;
pub use lsc::read_spec;
pub use machine::read_machine;
pub use model::{read_model, write_dimacs};
pub use paths::{read_paths, write_paths, write_sentences};
pub use products::{ProductWriter, read_products};
pub(crate) use proof::proves_runs;
pub use proof::{Writer, problem_files, read_proof};
pub use recorder::Criterion;
pub use rules::{read_bindings, read_rules};
pub(crate) use selection::{holds_plan, write_lines};
pub use selection::{read_selection, write_names, write_selection_table, write_shard_table};
pub use snapshots::{parse_snapshot, read_exploration, read_snapshots, write_exploration};
pub(crate) use source::Source;
pub(crate) use table::{Table, TableWriter};

/// What a reader has to tell the user that is not an error.
pub type Notes = Vec<String>;
