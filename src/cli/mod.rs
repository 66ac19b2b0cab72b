//! The command line: the only code that prints or decides an exit code.

mod compare;
mod emit;
mod explore;
mod generate;
mod machine;
mod manual;
mod minimize;
mod model;
mod output;
mod proof;
mod record;
mod search;
mod select;
mod simulate;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::Stop;
use crate::error::{Error, Result};

/// Which tests must run, on which products?
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Example:
  suitecut record pytest
  suitecut minimize coverage.suitecut --emit pytest -o keep.txt

Exit codes: 0 done, 1 the check failed, 2 bad call or input, 3 no verdict within the limits."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use this many threads; the result does not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Arguments),
    Minimize(minimize::Arguments),
    Verify(verify::Arguments),
    Compare(compare::Arguments),
    #[command(subcommand)]
    Model(model::Command),
    Generate(generate::Generate),
    Replace(generate::Replace),
    #[command(subcommand)]
    Machine(machine::Command),
    Select(select::Arguments),
    Explore(explore::Arguments),
    Simulate(simulate::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// How a command ended, if its input was sound.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    CheckFailed = 1,
    NoVerdict = 3,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(Stop::BadInput(error)) => {
            output::tell("error", &error.to_string());
            ExitCode::from(2)
        }
        Err(Stop::NoVerdict(_)) => {
            output::tell(
                "unknown",
                "the search ended before it had an answer\n  help: raise --time-limit",
            );
            ExitCode::from(Exit::NoVerdict as u8)
        }
    }
}

fn run(arguments: Arguments) -> Result<Exit, Stop> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()
        .map_err(|error| Error::new(error.to_string()).with_remedy("lower --threads"))?;
    match arguments.command {
        Command::Record(arguments) => arguments.run(),
        Command::Minimize(arguments) => arguments.run(),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Compare(arguments) => arguments.run(),
        Command::Model(command) => model::run(&command),
        Command::Generate(arguments) => arguments.run(),
        Command::Replace(arguments) => arguments.run(),
        Command::Machine(command) => machine::run(&command),
        Command::Select(arguments) => arguments.run(),
        Command::Explore(arguments) => arguments.run(),
        Command::Simulate(arguments) => arguments.run(),
        Command::Completions(arguments) => arguments.run(Arguments::command()),
        Command::Man(arguments) => arguments.run(Arguments::command()),
    }
}
