//! A temporary folder in which to run the binary.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// A folder with these files, each given by its name and content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| sandbox.write(name, content));
        sandbox
    }

    pub fn ticket_machine() -> Self {
        Self::with(&[
            ("suite.csv", include_str!("../../data/ticket-machine/suite.csv")),
            ("machine.fsm", include_str!("../../data/ticket-machine/machine.fsm")),
            ("model.uvl", include_str!("../../data/ticket-machine/model.uvl")),
            ("products.csv", include_str!("../../data/ticket-machine/products.csv")),
        ])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.0.path(), arguments)
    }

    pub fn command(&self, arguments: &str) -> Command {
        command_in(self.0.path(), arguments)
    }

    pub fn json(&self, arguments: &str) -> Value {
        json_in(self.0.path(), arguments)
    }

    /// Checks that the call is refused as bad input, with each of `words` and a remedy.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let run = self.run(arguments);
        assert_eq!((run.code, run.out.as_str()), (2, ""), "{}", run.err);
        assert!(
            words.iter().chain(&["help:"]).all(|word| run.err.contains(word)),
            "{words:?} in {}",
            run.err
        );
    }
}

/// The binary, in `folder`. The arguments are split as a shell would.
fn command_in(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_suitecut"));
    command.current_dir(folder).args(shlex::split(arguments).unwrap());
    command
}

pub fn run_in(folder: &Path, arguments: &str) -> Run {
    let output = command_in(folder, arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn json_in(folder: &Path, arguments: &str) -> Value {
    let run = run_in(folder, &format!("{arguments} --json"));
    serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("`{arguments}` failed: {}", run.err))
}
