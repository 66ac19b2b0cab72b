//! The report of `verify`.

use std::io::{self, Write};

use serde::Serialize;

use super::{Report, printable, write_json};
use crate::error::counted;
use crate::suite::{Pair, Selection, Suite};
use crate::verify::Verdict;

/// Whether a selection keeps the coverage, and each pair that it loses.
pub struct VerifyReport<'a> {
    /// The full suite.
    pub suite: &'a Suite,
    /// What was checked.
    pub selection: &'a Selection,
    /// What the check found.
    pub verdict: &'a Verdict,
}

#[derive(Serialize)]
pub(super) struct NamedPair<'a> {
    goal: &'a str,
    product: Option<NamedProduct<'a>>,
}

/// A user's name for a product, or else its features.
#[derive(Serialize)]
#[serde(untagged)]
enum NamedProduct<'a> {
    Name(&'a str),
    Features(Vec<&'a str>),
}

impl<'a> NamedPair<'a> {
    pub fn new(suite: &'a Suite, pair: &Pair) -> Self {
        let features = suite.features_of(&pair.product).map(NamedProduct::Features);
        Self {
            goal: suite.goal_name(pair.goal),
            product: features.or(suite.product_name(&pair.product).map(NamedProduct::Name)),
        }
    }

    pub fn all(suite: &'a Suite, pairs: &[Pair]) -> Vec<Self> {
        pairs.iter().map(|pair| Self::new(suite, pair)).collect()
    }
}

impl std::fmt::Display for NamedPair<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&printable(self.goal))?;
        match &self.product {
            None => Ok(()),
            Some(NamedProduct::Name(name)) => write!(f, " on {}", printable(name)),
            Some(NamedProduct::Features(features)) => {
                write!(f, " on {{{}}}", printable(&features.join(", ")))
            }
        }
    }
}

/// One line on what is kept, and a line for each lost pair.
pub(super) fn write_coverage(
    out: &mut dyn Write,
    suite: &Suite,
    verdict: &Verdict,
) -> io::Result<()> {
    writeln!(out, "{}", coverage_line(suite, verdict))?;
    verdict.lost.iter().try_for_each(|pair| writeln!(out, "  {}", NamedPair::new(suite, pair)))
}

/// What the unit of coverage is called.
pub(super) fn pair_noun(suite: &Suite) -> &'static str {
    if suite.products().is_some() { "(goal, product) pair" } else { "goal" }
}

pub(super) fn coverage_line(suite: &Suite, verdict: &Verdict) -> String {
    let pairs = counted(verdict.pairs, pair_noun(suite));
    let all = match suite.products() {
        Some(table) => format!("{pairs} on {}", counted(table.len(), "product")),
        None if suite.is_unlisted() => format!("{pairs}, checked on every product of the model"),
        None => pairs,
    };
    match verdict.lost.len() {
        0 => format!("preserved: {all}"),
        lost => format!("lost: {lost} of {all}"),
    }
}

impl Report for VerifyReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        write_coverage(out, self.suite, self.verdict)?;
        write!(
            out,
            "checked: {} of {}",
            self.selection.tests.len(),
            counted(self.suite.tests().len(), "test")
        )?;
        if let Some(plan) = &self.selection.plan {
            write!(out, ", in a plan of {}", counted(plan.executions(), "execution"))?;
        }
        writeln!(out)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Json<'a> {
            preserved: bool,
            pairs: u64,
            lost: Vec<NamedPair<'a>>,
        }
        let Verdict { pairs, lost } = self.verdict;
        write_json(
            out,
            &Json {
                preserved: self.verdict.is_preserved(),
                pairs: *pairs,
                lost: NamedPair::all(self.suite, lost),
            },
        )
    }
}
