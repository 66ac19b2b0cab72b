//! `suitecut machine`, and the options of every command that reads a behaviour model.

use std::path::{Path, PathBuf};

use super::output::{self, OutputFile};
use super::{Exit, Stop};
use crate::error::Result;
use crate::formats::{Notes, read_machine, read_model, read_paths, read_products, write_paths};
use crate::generate::{Given, replay};
use crate::machine::{Criterion, Machine};
use crate::report::{Notation, draw_machine};
use crate::suite::Products;

/// Draw a behaviour model, or replay paths on it
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  suitecut machine draw machine.fsm")]
pub enum Command {
    /// Draw the model, with a suite's coverage if one is given
    #[command(
        after_help = "Example:\n  suitecut machine draw machine.fsm --suite suite.csv | dot -Tsvg > machine.svg"
    )]
    Draw {
        /// An .fsm file, a VIBeS .fts file or GraphWalker's JSON
        machine: PathBuf,
        /// Mark what the paths of this table cover
        #[arg(long, value_name = "FILE")]
        suite: Option<PathBuf>,
        /// The diagram's language [default: mermaid for -o *.mmd, else dot]
        #[arg(long = "as", alias = "format", value_name = "NAME", ignore_case = true)]
        notation: Option<Notation>,
        /// Write the diagram here
        #[arg(short, long, value_name = "FILE", default_value = "-")]
        output: PathBuf,
    },
    /// Print the suite table of given paths, with their conditions and goals
    #[command(
        after_help = "Example:\n  suitecut machine replay machine.fsm paths.csv -o suite.csv"
    )]
    Replay {
        /// An .fsm file, a VIBeS .fts file or GraphWalker's JSON
        machine: PathBuf,
        /// A table with `test` and `path`, or a line such as `t1: a b f` for each test
        paths: PathBuf,
        /// Write the table here
        #[arg(short, long, value_name = "FILE", default_value = "-")]
        output: PathBuf,
        #[command(flatten)]
        options: MachineOptions,
    },
}

#[derive(clap::Args, Default)]
pub struct MachineOptions {
    /// What to cover
    #[arg(
        long,
        alias = "goal",
        alias = "goals",
        value_name = "KIND",
        default_value = "transitions",
        ignore_case = true
    )]
    pub criterion: Criterion,
    /// A feature model, whose products are covered
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A product table; with --model, each row is checked against it
    #[arg(long, value_name = "FILE")]
    products: Option<PathBuf>,
}

impl MachineOptions {
    /// A file to write, which is none of these options' and none of `inputs`.
    pub fn target(&self, path: &Path, inputs: &[&PathBuf]) -> Result<OutputFile> {
        OutputFile::new(path, self.model.iter().chain(&self.products).chain(inputs.iter().copied()))
    }

    /// Reads the machine and its products, and passes on what the readers have to say.
    pub fn read(&self, machine: &Path) -> Result<(Machine, Products)> {
        let mut notes = Notes::new();
        let machine = read_machine(machine, &mut notes)?;
        let model = self.model.as_deref().map(|path| read_model(path, &mut notes)).transpose()?;
        let table = self.products.as_deref().map(read_products).transpose()?;
        let products = Products { table, model, list_up_to: 0 };
        notes.extend(products.note(machine.conditions.len() > 0));
        output::tell_notes(&notes);
        Ok((machine, products))
    }
}

pub fn read_tests(path: &Path) -> Result<Vec<Given>> {
    let mut notes = Notes::new();
    let tests = read_paths(path, &mut notes)?;
    output::tell_notes(&notes);
    Ok(tests)
}

pub fn run(command: &Command) -> Result<Exit, Stop> {
    match command {
        Command::Draw { machine, suite, notation, output } => {
            let file = OutputFile::new(output, suite.iter().chain([machine]))?;
            let machine = read_machine(machine, &mut Notes::new())?;
            let replayed = |path| {
                replay(&machine, Products::default(), Criterion::Transitions, &read_tests(path)?)
            };
            let diagram =
                draw_machine(&machine, suite.as_deref().map(replayed).transpose()?.as_deref());
            file.write(|out| diagram.write(out, notation.unwrap_or(Notation::of_file(output))))?;
        }
        Command::Replay { machine, paths, output, options } => {
            let file = options.target(output, &[machine, paths])?;
            let (machine, products) = options.read(machine)?;
            let tests = replay(&machine, products, options.criterion, &read_tests(paths)?)?;
            file.write(|out| write_paths(out, &machine, &tests))?;
        }
    }
    Ok(Exit::Done)
}
