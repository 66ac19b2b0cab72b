//! The report of `verify --rerun`.

use std::io::{self, Write};

use serde::Serialize;

use super::verdict::{NamedPair, coverage_line};
use super::{Report, write_json, write_list};
use crate::error::{counted, some_of};
use crate::suite::{Suite, TestId};
use crate::verify::Rerun;

/// What a real run lost, and the tests to add back.
pub struct RerunReport<'a> {
    /// The full suite.
    pub suite: &'a Suite,
    /// What the check found.
    pub rerun: &'a Rerun,
}

#[derive(Serialize)]
struct Loss<'a> {
    #[serde(flatten)]
    pair: NamedPair<'a>,
    expected_of: Vec<&'a str>,
}

impl RerunReport<'_> {
    fn names(&self, tests: &[TestId]) -> Vec<&str> {
        tests.iter().map(|&test| self.suite.test_name(test)).collect()
    }

    fn losses(&self) -> impl Iterator<Item = Loss<'_>> {
        let losses = self.rerun.verdict.lost.iter().zip(&self.rerun.expected_of);
        losses.map(|(pair, tests)| Loss {
            pair: NamedPair::new(self.suite, pair),
            expected_of: self.names(tests),
        })
    }
}

impl Report for RerunReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}, in a real run", coverage_line(self.suite, &self.rerun.verdict))?;
        let (others, by_chance): (Vec<_>, Vec<_>) =
            self.losses().partition(|loss| loss.expected_of.is_empty());
        let line = |loss: Loss| format!("{}, expected of {}", loss.pair, some_of(loss.expected_of));
        write_list(
            out,
            "lost through order, chance or a failure",
            by_chance.into_iter().map(line),
        )?;
        write_list(
            out,
            "covered by no test that is known to have run",
            others.iter().map(|loss| loss.pair.to_string()),
        )?;
        write_list(out, "tests to add back, with --keep", self.names(&self.rerun.add_back))?;
        if self.rerun.beyond_repair > 0 {
            let count = counted(self.rerun.beyond_repair, "pair");
            writeln!(
                out,
                "\nno other test covers {count} of these; `suitecut record --repeats 3` credits a test only with what it reaches alone and every time"
            )?;
        }
        Ok(())
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Rerun { verdict, add_back, beyond_repair, .. } = self.rerun;
        let lost = Vec::from_iter(self.losses());
        write_json(
            out,
            &serde_json::json!({ "preserved": verdict.is_preserved(), "pairs": verdict.pairs, "lost": lost, "add_back": self.names(add_back), "beyond_repair": beyond_repair }),
        )
    }
}
