//! Reads and writes files, with a module for each format.
//!
//! [`read_suite`] is the usual way in: it tells each file's kind, and combines them.

mod baseline;
mod change;
mod cobertura;
mod combine;
mod cost_column;
mod costs;
mod coverage_db;
mod coverage_json;
mod coverage_table;
mod data_sets;
mod detect;
mod digest;
mod emit;
mod folder;
mod gcov;
mod go_profile;
mod jacoco;
mod json;
mod junit;
mod lcov;
mod lists;
mod lp;
mod lsc;
mod machine;
mod measurement;
mod model;
mod paths;
mod places;
mod products;
mod proof;
mod recorder;
mod recording;
mod rerun;
mod rules;
mod selection;
mod set_cover;
mod site;
mod snapshots;
mod source;
mod table;
mod words;
mod xml;

pub(crate) use baseline::{Baseline, repository_of};
pub use change::{read_diff, read_revision};
pub use combine::{Inputs, read_suite};
pub use data_sets::{DataSet, find_data_sets, read_manifest};
pub use detect::Format;
pub(crate) use digest::{Digest, md5_of};
pub(crate) use emit::regex_literal;
pub use emit::{Emission, Runner};
pub(crate) use folder::entries;
pub(crate) use junit::read_cases;
pub use lp::write_lp;
pub use lsc::read_spec;
pub use machine::read_machine;
pub(crate) use measurement::read_places;
pub use model::{read_model, write_dimacs};
pub use paths::{read_paths, write_paths, write_sentences};
pub(crate) use places::{Places, Reached, filtered, join};
pub use products::{ProductWriter, read_products};
pub(crate) use proof::proves_runs;
pub use proof::{Writer, problem_files, read_proof};
pub use recorder::Criterion;
pub(crate) use recording::{
    Entry, Header, Recording, Run, VERSION as RECORDING_VERSION, write_line,
};
pub use rerun::read_rerun;
pub(crate) use rules::read_project_rules;
pub use rules::{read_bindings, read_rules};
pub(crate) use selection::holds_plan;
pub use selection::{read_selection, write_names, write_selection_table, write_shard_table};
pub(crate) use site::Site;
pub use snapshots::{parse_snapshot, read_exploration, read_snapshots, write_exploration};
pub(crate) use source::Source;
pub(crate) use table::{Table, TableWriter};

/// What a reader has to tell the user that is not an error.
pub type Notes = Vec<String>;
