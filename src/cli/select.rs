//! `suitecut select`, and the options of every command that reads a change.

use std::path::PathBuf;

use super::emit::Emitted;
use super::output::{self, OutputFile};
use super::search::SearchOptions;
use super::verify::read;
use super::{Exit, Stop};
use crate::error::{Error, Result};
use crate::formats::{
    Criterion, Emission, Header, Inputs, Runner, read_bindings, read_diff, read_project_rules,
    read_revision, read_rules,
};
use crate::report::Report;
use crate::select::{Change, Method, Request, Rules, select};
use crate::suite::Suite;

/// List the tests that a change affects, and leave out only those shown to be unaffected
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut select coverage.suitecut --emit pytest -o affected.txt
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
    /// Write the tests as this runner accepts them, to -o or else in place of the report
    #[arg(long, value_name = "RUNNER", ignore_case = true)]
    emit: Option<Runner>,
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
    /// [default: what a recording was made on]
    #[arg(long, value_name = "REV", conflicts_with = "diff")]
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
        let (suite, change) =
            rayon::join(|| read(&inputs, inputs.model.is_some(), search), || self.change(&inputs));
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
        let rules = self
            .config
            .as_deref()
            .map_or_else(|| read_project_rules(&[&self.repo, &change.root]), read_rules)?;
        Ok((suite, change, rules))
    }

    fn change(&self, inputs: &Inputs) -> Result<Change> {
        match (&self.diff, &self.since) {
            (Some(diff), _) => return read_diff(&self.repo, diff),
            (None, Some(revision)) => return read_revision(&self.repo, revision),
            (None, None) => {}
        }
        let mut baselines: Vec<_> =
            inputs.coverage.iter().map(|path| Header::of(path).map(|own| own.baseline)).collect();
        baselines.dedup();
        match &baselines[..] {
            [Some(baseline)] => baseline.change(&self.repo),
            _ => Err(Error::new("the inputs do not say which one version they were measured on")
                .with_remedy("pass --since REV or --diff FILE")),
        }
    }
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let inputs = || self.inputs.files().chain(self.change.files()).chain(&self.bindings);
        let file = self.output.clone().or(self.emit.map(|_| "-".into()));
        let file = file.as_deref().map(|path| OutputFile::new(path, inputs())).transpose()?;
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
            Some(file) if self.emit.is_none() && file.has_extension("json") => {
                file.write(|out| selection.write_json(out))?
            }
            Some(file) => {
                let on = |product: Option<&str>| {
                    let tests = selection.tests.iter().filter(|own| {
                        product.is_none_or(|name| own.products.iter().any(|own| own == name))
                    });
                    tests.map(|own| own.name.as_str()).collect()
                };
                let table =
                    suite.products().filter(|_| self.emit.is_some() && suite.model().is_none());
                let products =
                    table.into_iter().flat_map(|table| table.products().map(|own| table.name(own)));
                let whole = Emission {
                    chosen: on(None),
                    left_out: selection.unaffected.iter().map(String::as_str).collect(),
                    runs_unknown: true,
                };
                let parts = products.map(|name| (name.to_owned(), on(Some(name)))).collect();
                Emitted { runner: self.emit.unwrap_or(Runner::Names), whole, parts }
                    .write(file, inputs())?;
            }
            None => {}
        }
        if !file.is_some_and(|file| file.is_standard_output()) {
            output::print_report(&selection, self.json)?;
        }
        Ok(Exit::Done)
    }
}
