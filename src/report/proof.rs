//! The report of `verify --proof`.

use std::io::{self, Write};
use std::path::Path;

use super::verdict::{NamedPair, write_coverage};
use super::{Exact, Report, printable, write_json, write_list};
use crate::error::counted;
use crate::suite::{Objective, Suite, TestId};
use crate::verify::{Claimed, Verdict};

/// What was rechecked of a proof, and what is left to VeriPB.
pub struct ProofReport<'a> {
    /// The full suite.
    pub suite: &'a Suite,
    /// The proof's folder.
    pub folder: &'a Path,
    /// What its files say.
    pub claimed: &'a Claimed,
    /// The check of the suite, in which excluded tests' own pairs do not count as lost.
    pub verdict: &'a Verdict,
    /// What is wrong with the proof, if anything is.
    pub flaw: Option<&'a str>,
}

impl ProofReport<'_> {
    fn objective(&self) -> Objective {
        self.claimed.request.objective_for(self.suite).unwrap_or(Objective::Tests)
    }

    fn command(&self) -> String {
        let quoted = |name: &str| {
            shlex::try_quote(&self.folder.join(name).to_string_lossy())
                .unwrap_or_default()
                .into_owned()
        };
        format!("veripb {} {}", quoted("problem.opb"), quoted("proof.pbp"))
    }

    fn names(&self, tests: &[TestId]) -> Vec<&str> {
        tests.iter().map(|&test| self.suite.test_name(test)).collect()
    }
}

impl Report for ProofReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (Self { suite, claimed, .. }, objective) = (self, self.objective());
        if claimed.request.exclude.is_empty() || !self.verdict.is_preserved() {
            write_coverage(out, suite, self.verdict)?;
        } else {
            writeln!(out, "kept: all that the tests cover that are not excluded")?;
        }
        if let Some(flaw) = self.flaw {
            return writeln!(out, "rejected: {}", printable(flaw));
        }
        let [lower, upper] =
            [claimed.lower_bound, claimed.upper_bound].map(|own| objective.amount(suite, own));
        writeln!(
            out,
            "checked: the {} are real requirements, and the costs and the suite match",
            counted(claimed.rows.len(), "row")
        )?;
        if suite.is_unlisted() {
            writeln!(out, "checked: varisat's proof that no product loses a goal")?;
        }
        writeln!(
            out,
            "left to VeriPB: that no suite's `{}` is below {lower}, where this one's is {upper}",
            objective.name()
        )?;
        writeln!(out, "  {}", printable(&self.command()))?;
        write_list(out, "among the suites that keep", self.names(&claimed.request.keep))?;
        write_list(out, "among the suites without", self.names(&claimed.request.exclude))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (Self { suite, claimed, verdict, flaw, .. }, objective) = (self, self.objective());
        let [lower, upper] =
            [claimed.lower_bound, claimed.upper_bound].map(|own| objective.amount(suite, own));
        #[derive(serde::Serialize)]
        struct Json<'a> {
            preserved: bool,
            lost: Vec<NamedPair<'a>>,
            proof_matches: bool,
            flaw: Option<&'a str>,
            minimized: &'a str,
            objective: Exact<'a>,
            claimed_lower_bound: Exact<'a>,
            keep: Vec<&'a str>,
            exclude: Vec<&'a str>,
            left_to_check: String,
        }
        let json = Json {
            preserved: verdict.is_preserved(),
            lost: NamedPair::all(suite, &verdict.lost),
            proof_matches: flaw.is_none(),
            flaw: *flaw,
            minimized: objective.name(),
            objective: Exact(&upper),
            claimed_lower_bound: Exact(&lower),
            keep: self.names(&claimed.request.keep),
            exclude: self.names(&claimed.request.exclude),
            left_to_check: self.command(),
        };
        write_json(out, &json)
    }
}
