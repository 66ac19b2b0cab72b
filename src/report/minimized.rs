//! The report of `minimize`: what was proved, what was saved, and why.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::plan::{named_plan, write_plan};
use super::verdict::{NamedPair, write_coverage};
use super::{Exact, Report, printable, write_json, write_list};
use crate::error::counted;
use crate::suite::{Amount, Minimized, Objective, Outcome, Reason, Status, Suite, TestId, Unit};
use crate::verify::Verdict;

/// A minimized suite, beside the full one.
pub struct MinimizeReport<'a> {
    /// The full suite.
    pub suite: &'a Suite,
    /// The result.
    pub result: &'a Minimized,
    /// The check of the result.
    pub verdict: &'a Verdict,
    /// The reasons that were asked for.
    pub reasons: &'a [(TestId, Reason)],
    /// What the readers had to say.
    pub notes: &'a [String],
    /// Whether the text lists the tests and the plan.
    pub list_tests: bool,
}

impl MinimizeReport<'_> {
    fn names(&self, tests: &[TestId]) -> Vec<&str> {
        tests.iter().map(|&test| self.suite.test_name(test)).collect()
    }

    fn chosen_with(&self, outcome: Outcome) -> Vec<&str> {
        let chosen =
            self.result.selection.tests.iter().filter(|&&test| self.suite.outcome(test) == outcome);
        chosen.map(|&test| self.suite.test_name(test)).collect()
    }

    /// The cost of the result, and of the full suite.
    fn costs(&self) -> Option<(Amount, Amount)> {
        self.suite
            .cost_of(self.result.selection.tests.iter().copied())
            .zip(self.suite.cost_of(self.suite.tests()))
    }

    fn unit(&self) -> &'static str {
        match self.suite.unit() {
            Unit::Unstated => "",
            Unit::Seconds => " s",
            Unit::Milliseconds => " ms",
        }
    }

    fn write_status(&self, out: &mut dyn Write) -> io::Result<()> {
        let result = self.result;
        let phrase = |value: &Amount| match result.objective {
            Objective::Tests => counted(value, "test"),
            Objective::Cost => format!("a cost of {value}{}", self.unit()),
            Objective::Executions => counted(value, "execution"),
        };
        let value = phrase(&result.value);
        match &result.status {
            Status::Optimal => writeln!(out, "optimal: {value}, proved least"),
            Status::Feasible { lower_bound } if *lower_bound == result.value => {
                writeln!(
                    out,
                    "feasible: {value}, proved least; fewer distinct tests may do as well"
                )
            }
            Status::Feasible { lower_bound } => {
                writeln!(
                    out,
                    "feasible: {value}; the lower bound is {lower_bound}, a gap of {:.2}%",
                    100.0 * result.gap()
                )
            }
        }
    }

    fn write_savings(&self, out: &mut dyn Write) -> io::Result<()> {
        let selection = &self.result.selection;
        let count = |count: usize| Amount::from(count as u64);
        let mut rows =
            vec![("tests", count(selection.tests.len()), count(self.suite.tests().len()), "")];
        rows.extend(self.costs().map(|(cost, full)| ("cost", cost, full, self.unit())));
        rows.extend(selection.plan.iter().map(|plan| {
            ("executions", plan.executions().into(), self.suite.executions().into(), "")
        }));
        for (what, now, full, unit) in rows {
            let saved =
                if full == now { 0.0 } else { 100.0 * (1.0 - now.to_f64() / full.to_f64()) };
            writeln!(out, "{what}: {now}{unit} of {full}{unit}, {saved:.1}% saved")?;
        }
        if !self.result.plan_is_least {
            writeln!(out, "a plan of these tests with fewer executions may exist")?;
        }
        Ok(())
    }

    fn write_tests(&self, out: &mut dyn Write) -> io::Result<()> {
        let selection = &self.result.selection;
        write_list(out, "tests to run", &self.names(&selection.tests))?;
        let Some((plan, table)) = selection.plan.as_ref().zip(self.suite.products()) else {
            return Ok(());
        };
        write_plan(out, table, plan, |test| self.suite.test_name(test), "-o plan.csv")
    }

    fn sentence(&self, reason: &Reason) -> String {
        match reason {
            Reason::Needed(pair) => {
                format!("stays: it alone covers {}", NamedPair::new(self.suite, pair))
            }
            Reason::Kept => "stays: --keep".to_owned(),
            Reason::Spare => {
                "stays: the heuristic took it, though others cover its goals".to_owned()
            }
            Reason::Replaced(tests) if tests.is_empty() => {
                "goes: it covers nothing that counts".to_owned()
            }
            Reason::Replaced(tests) => {
                format!("goes: covered by {}", printable(&self.names(tests).join(", ")))
            }
            Reason::Excluded => "goes: --exclude".to_owned(),
        }
    }
}

#[derive(Serialize)]
struct Json<'a> {
    status: &'static str,
    minimized: &'static str,
    objective: Exact<'a>,
    lower_bound: Exact<'a>,
    gap: f64,
    tests: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Exact<'a>>,
    #[serde(flatten)]
    plan: Option<JsonPlan<'a>>,
    full_suite: JsonFullSuite<'a>,
    preserved: bool,
    lost: Vec<NamedPair<'a>>,
    skipped: Vec<&'a str>,
    failed: Vec<&'a str>,
    without_product: Vec<&'a str>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    reasons: IndexMap<&'a str, JsonReason<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct JsonPlan<'a> {
    executions: u64,
    plan_is_least: bool,
    plan: IndexMap<&'a str, Vec<&'a str>>,
}

#[derive(Serialize)]
struct JsonFullSuite<'a> {
    tests: usize,
    pairs: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Exact<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    executions: Option<u64>,
}

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "lowercase")]
enum JsonReason<'a> {
    Needed(NamedPair<'a>),
    Kept,
    Spare,
    Replaced { by: Vec<&'a str> },
    Excluded,
}

impl Report for MinimizeReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_status(out)?;
        write_coverage(out, self.suite, self.verdict)?;
        self.write_savings(out)?;
        if self.list_tests {
            self.write_tests(out)?;
        }
        write_list(
            out,
            "chosen, though skipped or expected to fail when measured",
            &self.chosen_with(Outcome::Skipped),
        )?;
        write_list(
            out,
            "chosen, though they failed when measured",
            &self.chosen_with(Outcome::Failed),
        )?;
        write_list(out, "valid on no product", &self.names(&self.suite.tests_without_product()))?;
        if !self.reasons.is_empty() {
            writeln!(out, "\nreasons:")?;
        }
        let line = |(test, reason): &(TestId, Reason)| {
            writeln!(out, "  {} {}", printable(self.suite.test_name(*test)), self.sentence(reason))
        };
        self.reasons.iter().try_for_each(line)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { suite, result, verdict, .. } = *self;
        let (cost, full_cost) = self.costs().unzip();
        let plan =
            result.selection.plan.as_ref().zip(suite.products()).map(|(plan, table)| JsonPlan {
                executions: plan.executions(),
                plan_is_least: result.plan_is_least,
                plan: named_plan(table, plan, |test| suite.test_name(test)),
            });
        let reason = |reason: &Reason| match reason {
            Reason::Needed(pair) => JsonReason::Needed(NamedPair::new(suite, pair)),
            Reason::Kept => JsonReason::Kept,
            Reason::Spare => JsonReason::Spare,
            Reason::Replaced(tests) => JsonReason::Replaced { by: self.names(tests) },
            Reason::Excluded => JsonReason::Excluded,
        };
        let json = Json {
            status: if result.status == Status::Optimal { "optimal" } else { "feasible" },
            minimized: result.objective.name(),
            objective: Exact(&result.value),
            lower_bound: Exact(result.lower_bound()),
            gap: result.gap(),
            tests: self.names(&result.selection.tests),
            cost: cost.as_ref().map(Exact),
            full_suite: JsonFullSuite {
                tests: suite.tests().len(),
                pairs: verdict.pairs,
                cost: full_cost.as_ref().map(Exact),
                executions: plan.as_ref().map(|_| suite.executions()),
            },
            plan,
            preserved: verdict.is_preserved(),
            lost: NamedPair::all(suite, &verdict.lost),
            skipped: self.chosen_with(Outcome::Skipped),
            failed: self.chosen_with(Outcome::Failed),
            without_product: self.names(&suite.tests_without_product()),
            reasons: self
                .reasons
                .iter()
                .map(|(test, why)| (suite.test_name(*test), reason(why)))
                .collect(),
            notes: self.notes,
        };
        write_json(out, &json)
    }
}
