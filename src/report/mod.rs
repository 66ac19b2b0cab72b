//! Results as text for people and as JSON for scripts: two views of the same values.

mod charts;
mod comparison;
mod diagram;
mod html;
mod machine;
mod minimized;
mod model;
mod paths;
mod plan;
mod proof;
mod recorded;
mod rerun;
mod selection;
mod simulation;
mod verdict;

use std::io::{self, Write};

pub use charts::{draw_system, draw_tree, sequence_diagram};
pub use comparison::CompareReport;
pub use diagram::{Diagram, Notation};
pub use machine::draw_machine;
pub use minimized::MinimizeReport;
pub use model::{AnalysisReport, CheckReport, CountReport};
pub use paths::PathsReport;
pub use proof::ProofReport;
pub use rerun::RerunReport;
pub use simulation::{SentencesReport, SimulationReport};
pub use verdict::VerifyReport;

/// A result that can be shown both ways.
pub trait Report {
    /// Writes it for people.
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;
    /// Writes it as one JSON object.
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()>;
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Writes a titled list, unless it is empty.
fn write_list(
    out: &mut dyn Write,
    title: &str,
    lines: impl IntoIterator<Item: AsRef<str>>,
) -> io::Result<()> {
    let mut lines = lines.into_iter().peekable();
    if lines.peek().is_some() {
        writeln!(out, "\n{title}:")?;
    }
    lines.try_for_each(|line| writeln!(out, "  {}", printable(line.as_ref())))
}

/// A user's name for a terminal, where control characters must not act.
pub(crate) fn printable(name: &str) -> std::borrow::Cow<'_, str> {
    if !name.contains(char::is_control) {
        return name.into();
    }
    name.chars()
        .map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() })
        .collect()
}

/// A decimal that becomes a JSON number digit for digit.
struct Exact<'a>(&'a crate::suite::Amount);

impl serde::Serialize for Exact<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = serde_json::value::RawValue::from_string(self.0.to_string());
        number.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}
