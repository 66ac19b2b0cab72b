//! `suitecut select`, and the options of every command that reads a change.

use std::path::PathBuf;

use super::output::{self, OutputFile};
use super::search::SearchOptions;
use super::verify::read;
use super::{Exit, Stop};
use crate::error::Result;
use crate::formats::{
    Criterion, Inputs, read_bindings, read_diff, read_revision, read_rules, write_lines,
};
use crate::report::Report;
use crate::select::{Change, Method, Request, Rules, select};
use crate::suite::Suite;

/// List the tests that a change affects, and leave out only those shown to be unaffected
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut select .coverage --since main
  suitecut select coverage/ --products products.csv --diff change.diff --repo src")]
pub struct Arguments {
    #[command(flatten)]
    change: ChangeOptions,
    /// How to select
    #[arg(long, value_name = "NAME", default_value = "safe", ignore_case = true)]
    method: Method,
    /// A table of which products hold which files and tests
    #[arg(long, value_name = "FILE")]
    bindings: Option<PathBuf>,
    /// Write the selection: as JSON to *.json, else one name a line
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct ChangeOptions {
    /// The git revision that was measured; the change is all since, untracked files included
    #[arg(long, value_name = "REV", required_unless_present = "diff", conflicts_with = "diff")]
    since: Option<String>,
    /// The change as a unified diff, whose old side was measured
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// The project's folder, before or after that diff
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Paths to ignore or map, and tests that always run [default: the project's suitecut.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ChangeOptions {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.diff.iter().chain(&self.config)
    }

    /// Reads the line coverage, the change and the rules. The command's `own` files are no change.
    pub fn read(
        &self,
        inputs: &Inputs,
        own: &[&PathBuf],
        search: &SearchOptions,
    ) -> Result<(Suite, Change, Rules)> {
        let inputs = Inputs { criteria: vec![Criterion::Line], ..inputs.clone() };
        let (suite, change) = rayon::join(
            || read(&inputs, inputs.model.is_some(), search),
            || match &self.diff {
                Some(diff) => read_diff(&self.repo, diff),
                None => read_revision(&self.repo, self.since.as_deref().unwrap_or_default()),
            },
        );
        let (suite, mut change) = (suite?.0, change?);
        let root = change.root.canonicalize().unwrap_or_default();
        let own = inputs.files().chain(self.files()).chain(own.iter().copied());
        let own: Vec<PathBuf> = own
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| !root.starts_with(path))
            .collect();
        change
            .changed
            .retain(|file| !own.iter().any(|path| root.join(&file.path).starts_with(path)));
        let config = self.config.clone().or([&self.repo, &change.root]
            .iter()
            .map(|folder| folder.join("suitecut.toml"))
            .find(|path| path.is_file()));
        Ok((suite, change, config.as_deref().map(read_rules).transpose()?.unwrap_or_default()))
    }
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let inputs = || self.inputs.files().chain(self.change.files()).chain(&self.bindings);
        let file =
            self.output.as_deref().map(|path| OutputFile::new(path, inputs())).transpose()?;
        let bindings = self.bindings.as_deref().map(read_bindings).transpose()?;
        let own = Vec::from_iter(self.bindings.iter().chain(&self.output));
        let (suite, change, rules) = self.change.read(&self.inputs, &own, &self.search)?;
        let selection = select(
            &suite,
            &change,
            &Request { method: self.method, rules, bindings },
            &self.search.limits(),
        )?;
        output::tell_notes(&selection.notes);
        match &file {
            Some(file) if file.has_extension("json") => {
                file.write(|out| selection.write_json(out))?
            }
            Some(file) => file.write(|out| {
                write_lines(out, selection.tests.iter().map(|own| own.name.as_str()))
            })?,
            None => {}
        }
        if !file.is_some_and(|file| file.is_standard_output()) {
            output::print_report(&selection, self.json)?;
        }
        Ok(Exit::Done)
    }
}
