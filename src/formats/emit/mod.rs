//! A selection as a test runner accepts it. An empty one runs nothing, and where the runner allows,
//! a name that it no longer knows is passed over.

mod arguments;
mod nextest;
mod pytest;

use std::io::{self, Write};

pub(crate) use arguments::literal as regex_literal;

use super::selection::write_lines;

/// Whose selection to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Runner {
    /// For `pytest @FILE`; a *.py is a plugin, for `python -m pytest -p NAME`
    Pytest,
    /// For `cargo nextest run -E "$(cat FILE)"`; a *.toml has the profile `suitecut`
    Nextest,
    /// For `xargs -L1 ctest < FILE`
    Ctest,
    /// For `xargs -L1 go test < FILE`
    Go,
    /// For `xargs -L1 mvn test < FILE`
    Maven,
    /// One name a line
    Names,
}

/// Which tests run.
#[derive(Clone, Debug, Default)]
pub struct Emission<'a> {
    /// The tests that must.
    pub chosen: Vec<&'a str>,
    /// The other tests that are known, none of which is to.
    pub left_out: Vec<&'a str>,
    /// Whether a test that is in neither list runs.
    pub runs_unknown: bool,
}

impl Emission<'_> {
    /// Writes it for `runner`, into a file with this `extension`.
    pub fn write(&self, out: &mut dyn Write, runner: Runner, extension: &str) -> io::Result<()> {
        match (runner, extension) {
            (Runner::Pytest, "py") => pytest::write_plugin(out, self),
            (Runner::Pytest, _) => pytest::write_arguments(out, self),
            (Runner::Nextest, "toml") => nextest::write_profile(out, self),
            (Runner::Nextest, _) => writeln!(out, "{}", nextest::filterset(self)),
            (Runner::Ctest, _) => arguments::write_ctest(out, self),
            (Runner::Go, _) => arguments::write_go(out, self),
            (Runner::Maven, _) => arguments::write_maven(out, self),
            (Runner::Names, _) => write_lines(out, self.chosen.iter().copied()),
        }
    }

    /// The tests that are named to the runner, and the others.
    fn named(&self) -> (&[&str], &[&str]) {
        if self.runs_unknown {
            (&self.left_out, &self.chosen)
        } else {
            (&self.chosen, &self.left_out)
        }
    }
}

/// A Rust test's binary or a Go test's package, if its name starts with one, and the rest.
fn split_name(name: &str) -> (Option<&str>, &str) {
    name.split_once(' ').map_or((None, name), |(group, own)| (Some(group), own))
}
