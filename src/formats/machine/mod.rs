//! Behaviour models: `.fsm`, VIBeS's featured transition systems, and GraphWalker's JSON.

mod fsm;
mod fts;
mod graphwalker;
mod script;

use std::path::Path;

use super::Notes;
use super::source::Source;
use crate::error::Result;
use crate::machine::{Machine, MachineBuilder};

/// Reads a behaviour model, whose format is told from its content.
pub fn read_machine(path: &Path, notes: &mut Notes) -> Result<Machine> {
    Source::read(path, |source| {
        let (text, mut machine) = (source.into_text()?, MachineBuilder::default());
        let start_remedy = if text.trim_start().starts_with('<') {
            fts::read(&text, &mut machine)?;
            "add a <start> element"
        } else if let Some(start) = graphwalker::start_of_json(&text) {
            let note = graphwalker::read(&text, start, &mut machine)?;
            notes.extend(note.map(|note| format!("{}: {note}", path.display())));
            "give a model a `startElementId`"
        } else {
            fsm::read(&text, &mut machine)?;
            "add a line such as `start Idle`"
        };
        machine.finish(path, start_remedy)
    })
}
