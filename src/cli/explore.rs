//! `suitecut explore`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::output::{self, OutputFile};
use super::search::SearchOptions;
use super::select::ChangeOptions;
use super::{Exit, Stop};
use crate::error::{Error, Result, excerpt, some_of};
use crate::formats::{Inputs, parse_snapshot, read_exploration, read_snapshots, write_exploration};
use crate::select::{Exploration, Request, Snapshot, select, tests_using};

/// Find the states that only a new version reaches, and probe them with composed tests
#[derive(clap::Args)]
#[command(after_help = "Example:
  suitecut explore .coverage --since main --old old.csv --new new.csv -- python run_tests.py

The command gets the tests to run as further arguments. It prints a line NAME=VALUE for each
variable, and fails if a test does. Exit 1: a composed test failed. Exit 3: new states are left.")]
pub struct Arguments {
    /// The old version's states: a row for each test and for `initial`, a column for each variable
    #[arg(long, value_name = "FILE")]
    old: PathBuf,
    /// The new version's states
    #[arg(long, value_name = "FILE")]
    new: PathBuf,
    /// No further work is possible in a state with these values, such as mode=off,error=1
    #[arg(long, value_name = "VALUES")]
    terminal: Vec<String>,
    /// Stop after this many rounds
    #[arg(long, value_name = "N", default_value_t = 5)]
    rounds: usize,
    /// Save the progress here, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    change: ChangeOptions,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    search: SearchOptions,
    /// Runs a sequence of tests; without it, the first round's are only listed
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit, Stop> {
        let inputs = self.inputs.files().chain(self.change.files()).chain([&self.old, &self.new]);
        let file = self.resume.as_deref().map(|path| OutputFile::new(path, inputs)).transpose()?;
        let mut exploration = self.begin()?;
        if let Some(path) = self.resume.as_ref().filter(|path| path.exists()) {
            let saved = read_exploration(path)?;
            let same = |own: &Exploration| {
                (own.initial.clone(), own.terminal.clone(), own.affected.clone(), own.users.clone())
            };
            if same(&saved) != same(&exploration) || !saved.seen.is_superset(&exploration.seen) {
                return Err(Error::new("this exploration was begun on other inputs")
                    .with_remedy("remove it to start anew")
                    .in_file(path)
                    .into());
            }
            exploration = saved;
        }
        let last_round = exploration.rounds
            - usize::from(!exploration.pending.is_empty() && exploration.rounds > 0)
            + self.rounds;
        while !exploration.is_finished()
            && (exploration.rounds < last_round || !exploration.pending.is_empty())
        {
            match exploration.pending.first() {
                None => exploration.begin_round(),
                Some(_) if self.command.is_empty() => break,
                Some(tests) => {
                    let (state, has_passed) = self.run_tests(tests, &exploration.initial)?;
                    exploration.record(state, has_passed);
                }
            }
            file.iter()
                .try_for_each(|file| file.write(|out| write_exploration(out, &exploration)))?;
        }
        output::print_report(&exploration, self.json)?;
        Ok(match exploration.failures[..] {
            [_, ..] => Exit::CheckFailed,
            [] if exploration.is_finished() || self.command.is_empty() => Exit::Done,
            [] => Exit::NoVerdict,
        })
    }

    fn begin(&self) -> Result<Exploration> {
        let (old, new) = (read_snapshots(&self.old)?, read_snapshots(&self.new)?);
        if !old.initial.keys().eq(new.initial.keys()) {
            return Err(Error::new("its variables are not those of --old")
                .with_remedy("give both tables the same columns")
                .in_file(&self.new));
        }
        let terminal = |text: &String| {
            let values = parse_snapshot(text.split(','), &new.initial);
            let known = some_of(new.initial.keys().map(String::as_str));
            let error =
                Error::new(format!("`{}` does not give values to variables", excerpt(text)))
                    .with_remedy(format!("write NAME=VALUE, for {known}"));
            if values.len() == text.split(',').count() { Ok(values) } else { Err(error) }
        };
        let terminal = self.terminal.iter().map(terminal).collect::<Result<_>>()?;
        let own = Vec::from_iter(self.resume.iter().chain([&self.old, &self.new]));
        let (suite, change, rules) = self.change.read(&self.inputs, &own, &self.search)?;
        let variables: Vec<&str> = new.initial.keys().map(String::as_str).collect();
        let users = new
            .initial
            .keys()
            .cloned()
            .zip(tests_using(&suite, &change, &rules, &variables)?)
            .collect();
        let selection = select(
            &suite,
            &change,
            &Request { rules, ..Request::default() },
            &self.search.limits(),
        )?;
        let affected = selection.tests.into_iter().map(|own| own.name).collect();
        let mut exploration = Exploration { terminal, affected, users, ..Exploration::default() };
        exploration.compare(&old, &new);
        Ok(exploration)
    }

    fn run_tests(&self, tests: &[String], variables: &Snapshot) -> Result<(Snapshot, bool)> {
        let mut command = Command::new(&self.command[0]);
        let output = command.args(&self.command[1..]).args(tests).stdin(Stdio::null()).output();
        let output =
            output.map_err(|error| Error::from(error).in_file(self.command[0].as_ref()))?;
        let state = parse_snapshot(String::from_utf8_lossy(&output.stdout).lines(), variables);
        match variables.keys().find(|name| !state.contains_key(*name)) {
            Some(name) if output.status.success() || state.is_empty() && self.fails_alone() => {
                Err(Error::new(format!(
                    "the command printed no value of `{}` for {}: {}",
                    excerpt(name),
                    tests.join(" + "),
                    excerpt(output.stderr.trim_ascii())
                ))
                .with_remedy("have it print a line NAME=VALUE for each variable"))
            }
            _ => Ok((state, output.status.success())),
        }
    }

    /// A command that fails without any test is broken, and has found nothing.
    fn fails_alone(&self) -> bool {
        let output =
            Command::new(&self.command[0]).args(&self.command[1..]).stdin(Stdio::null()).output();
        !output.is_ok_and(|output| output.status.success())
    }
}
