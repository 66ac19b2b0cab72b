//! The report of `minimize`: what was proved, what was saved, and why.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::plan::{named_plan, write_plan};
use super::verdict::{NamedPair, coverage_line, pair_noun};
use super::{Exact, Report, printable, write_json, write_list};
use crate::error::counted;
use crate::suite::{
    Aim, Amount, Minimized, Objective, Outcome, Reach, Reason, Status, Suite, TestId, Unit,
};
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

/// One measure of the result, beside that of the full suite.
pub(super) struct Saving {
    pub what: &'static str,
    pub now: Amount,
    pub full: Amount,
    pub unit: &'static str,
}

impl Saving {
    pub fn percent(&self) -> f64 {
        if self.full == self.now {
            0.0
        } else {
            100.0 * (1.0 - self.now.to_f64() / self.full.to_f64())
        }
    }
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

    pub(super) fn unit(&self) -> &'static str {
        match self.suite.unit() {
            Unit::Unstated => "",
            Unit::Seconds => " s",
            Unit::Milliseconds => " ms",
        }
    }

    /// What is proved, in one line.
    pub(crate) fn status(&self) -> String {
        let result = self.result;
        let phrase = |value: &Amount| match result.objective {
            Objective::Tests => counted(value, "test"),
            Objective::Cost => format!("a cost of {value}{}", self.unit()),
            Objective::Executions => counted(value, "execution"),
        };
        let value = phrase(&result.value);
        if let (Aim::Budget(budget), Some(Reach { covered, upper_bound: Some(most) })) =
            (&result.aim, result.reach)
        {
            let kept = format!(
                "{covered} of {} within {}",
                counted(self.verdict.pairs, pair_noun(self.suite)),
                phrase(budget)
            );
            return match &result.status {
                Status::Optimal => {
                    format!("optimal: {kept}, proved most, for {value}, proved least")
                }
                Status::Feasible { lower_bound } if covered == most => format!(
                    "feasible: {kept}, proved most, for {value}; the lower bound is {lower_bound}"
                ),
                Status::Feasible { .. } => format!("feasible: {kept}; the upper bound is {most}"),
            };
        }
        match &result.status {
            Status::Optimal => format!("optimal: {value}, proved least"),
            Status::Feasible { lower_bound } if *lower_bound == result.value => {
                format!("feasible: {value}, proved least; fewer distinct tests may do as well")
            }
            Status::Feasible { lower_bound } => {
                format!(
                    "feasible: {value}; the lower bound is {lower_bound}, a gap of {:.2}%",
                    100.0 * result.gap()
                )
            }
        }
    }

    /// How much coverage is kept, in one line.
    pub(super) fn coverage(&self) -> String {
        let Self { suite, verdict, .. } = *self;
        match &self.result.aim {
            _ if verdict.is_preserved() && self.result.aim.redundancy() > 1 => {
                format!(
                    "{}, each {} times or as often as the full suite",
                    coverage_line(suite, verdict),
                    self.result.aim.redundancy()
                )
            }
            aim if aim.allows_loss() && !verdict.is_preserved() => {
                let kept = verdict.pairs - verdict.lost.len() as u64;
                // Rounded down, so that a loss never shows as 100%.
                let percent =
                    (10_000 * u128::from(kept) / u128::from(verdict.pairs)) as f64 / 100.0;
                format!("{}; {percent}% kept", coverage_line(suite, verdict))
            }
            _ => coverage_line(suite, verdict),
        }
    }

    /// The tests, cost and executions, as far as they apply.
    pub(super) fn savings(&self) -> Vec<Saving> {
        let selection = &self.result.selection;
        let count = |count: usize| Amount::from(count as u64);
        let mut rows =
            vec![("tests", count(selection.tests.len()), count(self.suite.tests().len()), "")];
        rows.extend(self.costs().map(|(cost, full)| ("cost", cost, full, self.unit())));
        rows.extend(selection.plan.iter().map(|plan| {
            ("executions", plan.executions().into(), self.suite.executions().into(), "")
        }));
        rows.into_iter().map(|(what, now, full, unit)| Saving { what, now, full, unit }).collect()
    }

    fn write_savings(&self, out: &mut dyn Write) -> io::Result<()> {
        for saving @ Saving { what, now, full, unit } in &self.savings() {
            writeln!(out, "{what}: {now}{unit} of {full}{unit}, {:.1}% saved", saving.percent())?;
        }
        if !self.result.plan_is_least {
            writeln!(out, "a plan of these tests with fewer executions may exist")?;
        }
        Ok(())
    }

    fn write_tests(&self, out: &mut dyn Write) -> io::Result<()> {
        let selection = &self.result.selection;
        if self.result.shards.is_empty() {
            write_list(out, "tests to run", &self.names(&selection.tests))?;
        }
        for (number, tests) in (1..).zip(&self.result.shards) {
            write_list(out, &format!("tests to run in shard {number}"), &self.names(tests))?;
        }
        let Some((plan, table)) = selection.plan.as_ref().zip(self.suite.products()) else {
            return Ok(());
        };
        write_plan(out, table, plan, |test| self.suite.test_name(test), "-o plan.csv")
    }

    pub(super) fn sentence(&self, reason: &Reason) -> String {
        match reason {
            Reason::Needed(pair) if self.result.aim.redundancy() > 1 => {
                format!("stays: too few others cover {}", NamedPair::new(self.suite, pair))
            }
            Reason::GivenUp(pair) => {
                format!("goes: {} is given up", NamedPair::new(self.suite, pair))
            }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    covered: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covered_upper_bound: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shards: Vec<Vec<&'a str>>,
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
    Replaced {
        by: Vec<&'a str>,
    },
    Excluded,
    #[serde(rename = "given_up")]
    GivenUp(NamedPair<'a>),
}

impl Report for MinimizeReport<'_> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n{}", self.status(), self.coverage())?;
        self.write_savings(out)?;
        for (number, tests) in (1..).zip(&self.result.shards) {
            let cost = self
                .suite
                .cost_of(tests.iter().copied())
                .map(|cost| format!(", {cost}{}", self.unit()));
            writeln!(
                out,
                "shard {number}: {}{}",
                counted(tests.len(), "test"),
                cost.unwrap_or_default()
            )?;
        }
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
        let lost =
            self.verdict.lost.iter().map(|pair| NamedPair::new(self.suite, pair).to_string());
        write_list(out, "given up", lost)?;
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
            Reason::GivenUp(pair) => JsonReason::GivenUp(NamedPair::new(suite, pair)),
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
            covered: result.reach.map(|reach| reach.covered),
            covered_upper_bound: result.reach.and_then(|reach| reach.upper_bound),
            shards: result.shards.iter().map(|tests| self.names(tests)).collect(),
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
