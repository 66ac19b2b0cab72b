//! `suitecut generate` and `suitecut replace`.

use std::path::PathBuf;

use super::machine::{MachineOptions, read_tests};
use super::output::{self, OutputFile};
use super::search::{Progress, SearchOptions};
use super::{Exit, Stop};
use crate::error::Result;
use crate::formats::write_paths;
use crate::generate::{MaxLength, PathSuite, Request, generate, replace};
use crate::machine::Machine;
use crate::report::{PathsReport, Report, draw_machine};
use crate::suite::Objective;

/// Build a suite that covers a behaviour model on every product
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut generate machine.fsm --model model.uvl -o suite.csv
  suitecut generate login.json --objective cost --max-length none")]
pub struct Generate {
    /// An .fsm file, a VIBeS .fts file or GraphWalker's JSON
    machine: PathBuf,
    /// What to minimize; a test costs its number of steps
    #[arg(long, default_value = "tests", ignore_case = true)]
    objective: Objective,
    #[command(flatten)]
    shared: Shared,
}

/// Replace pairs of tests by one new test each, keeping every goal on every product
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  suitecut replace suite.csv --machine machine.fsm --model model.uvl -o fewer.csv"
)]
pub struct Replace {
    /// A suite table whose goals are the machine's
    input: PathBuf,
    /// An .fsm file, a VIBeS .fts file or GraphWalker's JSON
    #[arg(long, value_name = "FILE")]
    machine: PathBuf,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    #[command(flatten)]
    machine: MachineOptions,
    /// The most steps of a new test, or `none` [default: 50, or as many as a goal needs]
    #[arg(long, value_name = "STEPS")]
    max_length: Option<MaxLength>,
    /// Write the suite: as JSON to *.json, else as a table
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the model with the suite's coverage: as Mermaid to *.mmd, else as DOT
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchOptions,
}

impl Generate {
    pub fn run(&self) -> Result<Exit, Stop> {
        let shared = &self.shared;
        let files = shared.files(&[&self.machine])?;
        let (machine, mut products) = shared.machine.read(&self.machine)?;
        if self.objective == Objective::Executions {
            products.list_up_to = crate::suite::MAX_PLANNED;
        }
        let progress = Progress::new("generating");
        let limits = progress.watching(shared.search.start(), |value| value.to_string());
        let result = generate(&machine, products, &shared.request(self.objective), &limits)?;
        drop(progress);
        let left = result.unreachable.len() + result.too_far.len();
        if left > 0 && files.iter().flatten().any(OutputFile::is_standard_output) {
            let left = format!(
                "{left} of {} goals are unreachable or too far; the report lists them",
                result.goals
            );
            output::tell("note", &left);
        }
        let report =
            PathsReport { machine: &machine, result: &result, list_tests: files[0].is_none() };
        Ok(shared.write(&files, &machine, &result.suite, &report)?)
    }
}

impl Replace {
    pub fn run(&self) -> Result<Exit, Stop> {
        let shared = &self.shared;
        let files = shared.files(&[&self.machine, &self.input])?;
        let (machine, products) = shared.machine.read(&self.machine)?;
        let tests = read_tests(&self.input)?;
        let progress = Progress::new("replacing");
        let result = replace(
            &machine,
            products,
            &tests,
            &shared.request(Objective::Tests),
            &shared.search.start(),
        )?;
        drop(progress);
        let report =
            PathsReport { machine: &machine, result: &result, list_tests: files[0].is_none() };
        Ok(shared.write(&files, &machine, &result.suite, &report)?)
    }
}

impl Shared {
    fn request(&self, objective: Objective) -> Request {
        Request {
            criterion: self.machine.criterion,
            objective,
            max_length: self.max_length.unwrap_or_default(),
        }
    }

    /// The files for the suite and for the drawing.
    fn files(&self, inputs: &[&PathBuf]) -> Result<[Option<OutputFile>; 2]> {
        let target = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| self.machine.target(path, inputs)).transpose()
        };
        Ok([target(&self.output)?, target(&self.draw)?])
    }

    fn write(
        &self,
        files: &[Option<OutputFile>; 2],
        machine: &Machine,
        suite: &PathSuite,
        report: &dyn Report,
    ) -> Result<Exit> {
        output::tell_notes(&suite.notes);
        match &files[0] {
            Some(file) if file.has_extension("json") => file.write(|out| report.write_json(out))?,
            Some(file) => file.write(|out| write_paths(out, machine, &suite.tests))?,
            None => {}
        }
        if let Some(file) = &files[1] {
            file.draw(&draw_machine(machine, Some(&suite.tests)))?;
        }
        if !files.iter().flatten().any(OutputFile::is_standard_output) {
            output::print_report(report, self.json)?;
        }
        Ok(Exit::Done)
    }
}
