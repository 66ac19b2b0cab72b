//! The report of `record`.

use std::io::{self, Write};

use serde_json::json;

use super::{Report, write_json, write_list};
use crate::error::counted;
use crate::record::{Failure, Recorded};
use crate::suite::Outcome;

impl Recorded {
    fn count(&self, outcome: Outcome) -> usize {
        self.recording.runs.iter().filter(|run| run.outcome == outcome).count()
    }

    fn tests(&self) -> usize {
        foldhash::HashSet::from_iter(self.recording.runs.iter().map(|run| &run.test)).len()
    }

    /// The tests that passed, and reached no goal on any product.
    fn idle(&self) -> indexmap::IndexSet<&str> {
        let runs = || self.recording.runs.iter();
        let useful = foldhash::HashSet::from_iter(
            runs().filter(|run| !run.reached.is_empty()).map(|run| &run.test),
        );
        runs()
            .filter(|run| run.outcome == Outcome::Passed && !useful.contains(&run.test))
            .map(|run| run.test.as_str())
            .collect()
    }
}

impl Report for Recorded {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (header, runs) = (&self.recording.header, self.recording.runs.len());
        write!(out, "recorded: {}", counted(self.tests(), "test"))?;
        if !header.products.is_empty() {
            write!(
                out,
                ", in {} on {}",
                counted(runs, "run"),
                counted(header.products.len(), "product")
            )?;
        }
        let [passed, skipped, failed] =
            [Outcome::Passed, Outcome::Skipped, Outcome::Failed].map(|own| self.count(own));
        writeln!(out, "\noutcomes: {passed} passed, {skipped} skipped, {failed} failed")?;
        if self.made < runs {
            writeln!(
                out,
                "ran: {}; the other {} were recorded and are unaffected",
                self.made,
                runs - self.made
            )?;
        }
        let line = |Failure { test, product, timed_out, log }: &Failure| {
            let parts = [
                product.as_ref().map(|own| format!(" on {own}")),
                timed_out.then(|| ", at the time limit".to_owned()),
                log.as_ref().map(|own| format!(": {}", own.display())),
            ];
            parts.into_iter().flatten().fold(test.clone(), |line, part| line + &part)
        };
        write_list(
            out,
            "failed, so they stand in for no other test",
            self.failures.iter().map(line),
        )?;
        write_list(
            out,
            "reached some goals only sometimes, and are not credited with those",
            &self.varying,
        )?;
        write_list(
            out,
            "reached no goal, so `minimize` drops them unless they are kept",
            self.idle(),
        )
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let failure = |own: &Failure| json!({ "test": own.test, "product": own.product, "timed_out": own.timed_out, "log": own.log.as_ref().map(|path| path.to_string_lossy()) });
        let json = json!({
            "commit": self.recording.header.baseline.commit, "tests": self.tests(), "runs": self.recording.runs.len(), "ran": self.made,
            "passed": self.count(Outcome::Passed), "skipped": self.count(Outcome::Skipped),
            "failed": Vec::from_iter(self.failures.iter().map(failure)), "varying": self.varying, "without_goals": self.idle(),
        });
        write_json(out, &json)
    }
}
