//! Runs each test of a project in a process of its own, and stores what it reached.
//!
//! `runners` build and list the tests. `measure` runs one. `carry` keeps what an earlier recording
//! has that a change cannot affect, and `session` puts them together, with a journal to resume from.

mod carry;
mod measure;
mod options;
mod process;
mod recorded;
mod runners;
mod session;
mod sources;
mod template;

pub use options::{Event, Options, Preset};
pub use recorded::{Failure, Recorded};
pub use session::record;
pub use template::Template;
