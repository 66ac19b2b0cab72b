//! pytest, through a plugin that lists the ids, runs one, and measures it with coverage.py.
//!
//! A test's time is its own, without the interpreter's start, since a real run starts only once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::{Ran, Setting, Tests, documents, tool};
use crate::error::{Error, Result};
use crate::formats::Criterion;
use crate::record::process::output_of;
use crate::suite::Outcome;

const PLUGIN: &str = "suitecut_recorder";

pub struct Pytest<'a> {
    setting: &'a Setting<'a>,
    plugins: PathBuf,
    /// Each id, with the file that has it.
    tests: indexmap::IndexMap<String, String>,
}

#[derive(Deserialize)]
struct Verdict {
    outcome: Outcome,
    seconds: f64,
}

impl<'a> Pytest<'a> {
    pub fn new(setting: &'a Setting) -> Result<Self> {
        let plugins = setting.work.join("plugins");
        std::fs::create_dir_all(&plugins)?;
        std::fs::write(
            plugins.join(PLUGIN).with_extension("py"),
            include_str!("suitecut_recorder.py"),
        )?;
        let (mut pytest, out) =
            (Self { setting, plugins, tests: Default::default() }, setting.work.join("runs"));
        output_of(pytest.start(&out).args(["--collect-only", "-q"]))
            .map_err(|error| error.with_remedy("pytest must find tests and no errors; it and coverage must be installed for `python3`, or for $PYTHON"))?;
        pytest.tests = read(&out.join("tests"))?;
        Ok(pytest)
    }

    fn start(&self, out: &Path) -> Command {
        let inherited: Vec<PathBuf> =
            std::env::var_os("PYTHONPATH").iter().flat_map(std::env::split_paths).collect();
        let mut command = self.setting.command(tool("PYTHON", "python3"));
        command.envs(
            std::env::join_paths(inherited.iter().chain([&self.plugins]))
                .ok()
                .map(|paths| ("PYTHONPATH", paths)),
        );
        command
            .args(["-m", "pytest", "-p", PLUGIN])
            .arg(format!("--suitecut-out={}", out.display()))
            .args(&self.setting.options.arguments);
        command
    }
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    documents(&text)?.pop().ok_or_else(|| {
        Error::new("pytest ended without a report").with_remedy("check its arguments")
    })
}

impl Tests for Pytest<'_> {
    fn names(&self) -> Vec<String> {
        self.tests.keys().cloned().collect()
    }

    fn command(&self, test: &str, out: &Path) -> Command {
        let mut command = self.start(out);
        command.args([
            format!("--suitecut-test={test}"),
            format!("--suitecut-file={}", self.tests[test]),
        ]);
        command.args(
            self.setting.options.goals.contains(&Criterion::Branch).then_some("--suitecut-branch"),
        );
        command
    }

    fn collect(&self, ran: &mut Ran) -> Result<()> {
        let Ok(Verdict { outcome, seconds }) = read(&ran.out.join("verdict")) else {
            ran.outcome = Outcome::Failed;
            return Ok(());
        };
        (ran.outcome, ran.time) =
            (outcome, Duration::try_from_secs_f64(seconds).unwrap_or(ran.time));
        Ok(())
    }

    fn names_the_test(&self) -> bool {
        true
    }
}
