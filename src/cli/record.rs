//! `suitecut record`.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use super::output::{self, OutputFile};
use super::search::{Progress, interruptible, parse_seconds};
use super::{Exit, Stop};
use crate::Limits;
use crate::formats::{Criterion, read_products};
use crate::record::{Event, Options, Preset, Template, record};

/// Run each test in its own process, and store its coverage, duration and outcome
#[derive(clap::Args)]
#[command(after_help = "Examples:
  suitecut record pytest -- tests/unit
  suitecut record ctest --products products.csv
  suitecut record --build 'make CFLAGS=--coverage' --list './tests --list' --run './tests {test}'

The same command resumes after a kill, and later runs only the tests that a change affects.")]
pub struct Arguments {
    /// The test runner; for any other, pass --list and --run
    #[arg(value_name = "RUNNER", ignore_case = true, required_unless_present = "run")]
    preset: Option<Preset>,
    /// More arguments for the runner
    #[arg(last = true, value_name = "ARGUMENT", requires = "preset")]
    arguments: Vec<String>,
    /// Write the recording here
    #[arg(short, long, value_name = "FILE", default_value = "coverage.suitecut")]
    output: PathBuf,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Record each product of this table, such as `model sample` prints
    #[arg(long, value_name = "FILE")]
    products: Option<PathBuf>,
    /// What to record beside lines
    #[arg(long, alias = "goals", value_name = "KIND", value_delimiter = ',', ignore_case = true)]
    goal: Vec<Criterion>,
    /// Only these files or folders have goals [default: the project's, less its tests]
    #[arg(long, value_name = "PATTERN")]
    source: Vec<String>,
    /// These files or folders have none
    #[arg(long, value_name = "PATTERN")]
    omit: Vec<String>,
    /// Run each test this often, and credit it only with what it reaches every time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Kill a test after this long; it counts as failed [default: no limit]
    #[arg(long, alias = "timeout", value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// Run this many tests at once, if they share no files or ports
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// Run every test, as after an upgrade of a dependency
    #[arg(long)]
    fresh: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Builds a product; it may have {product}, {features}, -D{feature} or -D{option}={value}
    #[arg(long, value_name = "COMMAND", help_heading = "Commands")]
    build: Vec<Template>,
    /// Prints a test's name on each line
    #[arg(
        long,
        value_name = "COMMAND",
        help_heading = "Commands",
        requires = "run",
        conflicts_with = "preset"
    )]
    list: Option<Template>,
    /// Runs {test}, and leaves its coverage in the folder {out}
    #[arg(long, value_name = "COMMAND", help_heading = "Commands", requires = "list")]
    run: Option<Template>,
    /// Then converts that coverage, outside the test's time
    #[arg(long, value_name = "COMMAND", help_heading = "Commands", requires = "run")]
    collect: Vec<Template>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit, Stop> {
        let file = OutputFile::new(&self.output, &self.products)?;
        let Self {
            preset,
            arguments,
            build,
            list,
            run,
            collect,
            source,
            omit,
            repeats,
            time_limit,
            fresh,
            ..
        } = self;
        let (products, jobs) =
            (self.products.as_deref().map(read_products).transpose()?, self.jobs.into());
        let options = Options {
            folder: self.repo,
            goals: self.goal,
            preset,
            arguments,
            build,
            list,
            run,
            collect,
            products,
            source,
            omit,
            repeats,
            time_limit,
            jobs,
            fresh,
        };
        let shown = Mutex::new((None, Vec::new()));
        let observe = |event: Event| {
            let (progress, notes): &mut (Option<Progress>, Vec<String>) =
                &mut shown.lock().expect("showing progress does not panic");
            match event {
                Event::Ran(test) => progress.iter().for_each(|own| own.advance(test)),
                Event::Note(note) if notes.iter().any(|own| own == note) => {}
                Event::Note(note) => {
                    *progress = None;
                    output::tell("note", note);
                    notes.push(note.to_owned());
                }
                Event::Building(product) => {
                    *progress = None;
                    *progress = Some(Progress::new(format!(
                        "building and listing {}",
                        product.unwrap_or("the tests")
                    )));
                }
                Event::Running(tests) => {
                    *progress = None;
                    *progress = Some(Progress::counting(tests));
                }
            }
        };
        let result = record(&options, &self.output, &interruptible(Limits::default()), &observe);
        drop(shown);
        let recorded = match result {
            Err(Stop::NoVerdict(_)) => {
                output::tell(
                    "stopped",
                    "the recording is unfinished\n  help: the same command resumes it",
                );
                return Ok(Exit::NoVerdict);
            }
            other => other?,
        };
        file.write(|out| recorded.write(out))?;
        recorded.close();
        if !file.is_standard_output() {
            output::print_report(&recorded, self.json)?;
        }
        Ok(Exit::Done)
    }
}
