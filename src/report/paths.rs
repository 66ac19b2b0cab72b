//! The reports of `generate` and `replace`.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::plan::{named_plan, named_products, write_plan};
use super::{Report, printable, write_json, write_list};
use crate::error::counted;
use crate::generate::{Change, Generated, PathSuite, Replaced};
use crate::machine::{Machine, TransitionId};
use crate::suite::Objective;

/// The text lists this many goals that are not covered.
const MAX_GOALS_SHOWN: usize = 40;

/// A result about a machine, which is [`Generated`] or [`Replaced`].
pub struct PathsReport<'a, T> {
    /// The machine.
    pub machine: &'a Machine,
    /// The result.
    pub result: &'a T,
    /// Whether the text lists the tests and the plan.
    pub list_tests: bool,
}

#[derive(Serialize)]
struct Json<'a, T> {
    status: &'static str,
    minimized: &'static str,
    objective: usize,
    lower_bound: usize,
    max_length: Option<usize>,
    tests: Vec<&'a str>,
    steps: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    executions: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<IndexMap<&'a str, Vec<&'a str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    products: Option<IndexMap<&'a str, Vec<&'a str>>>,
    conditions: IndexMap<&'a str, &'a str>,
    paths: IndexMap<&'a str, Vec<Step<'a>>>,
    #[serde(flatten)]
    own: T,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Step<'a> {
    id: &'a str,
    from: &'a str,
    action: &'a str,
    to: &'a str,
}

impl<T> PathsReport<'_, T> {
    fn write_suite(
        &self,
        out: &mut dyn Write,
        suite: &PathSuite,
        coverage: &str,
    ) -> io::Result<()> {
        let noun = match suite.objective {
            Objective::Tests => "test",
            Objective::Cost => "step",
            Objective::Executions => "execution",
        };
        let value = counted(suite.value, noun);
        let paths = suite.max_length.map_or("all paths".to_owned(), |most| {
            format!("paths of up to {}", counted(most, "step"))
        });
        if suite.is_optimal() {
            writeln!(out, "optimal: {value}, proved least over {paths}")?;
        } else {
            writeln!(
                out,
                "feasible: {value}; the lower bound over {paths} is {}",
                suite.lower_bound
            )?;
        }
        writeln!(out, "{coverage}\ntests: {}", suite.tests.len())?;
        suite.steps().map_or(Ok(()), |steps| writeln!(out, "steps: {steps}"))?;
        suite.plan.as_ref().map_or(Ok(()), |(table, plan)| {
            writeln!(
                out,
                "executions: {} on {}",
                plan.executions(),
                counted(table.len(), "product")
            )
        })
    }

    fn write_tests(&self, out: &mut dyn Write, suite: &PathSuite) -> io::Result<()> {
        if !self.list_tests {
            return Ok(());
        }
        let lines = suite.tests.iter().map(|test| {
            let ids =
                |path: &Vec<TransitionId>| path.iter().map(|&step| self.machine.id(step)).collect();
            let words: Vec<&str> =
                test.path.as_ref().map_or(test.goals.iter().map(String::as_str).collect(), ids);
            let condition = if test.condition.is_empty() {
                String::new()
            } else {
                format!(" for {}", test.condition)
            };
            format!("{}{condition}: {}", test.name, words.join(" "))
        });
        write_list(out, "tests", lines)?;
        let name = |test: crate::suite::TestId| suite.tests[test.index()].name.as_str();
        suite
            .plan
            .as_ref()
            .map_or(Ok(()), |(table, plan)| write_plan(out, table, plan, name, "--json"))
    }

    fn write_suite_json(
        &self,
        out: &mut dyn Write,
        suite: &PathSuite,
        own: impl Serialize,
    ) -> io::Result<()> {
        let machine = self.machine;
        let step = |&step: &TransitionId| {
            let own = machine.transition(step);
            let (from, to) = (machine.state_name(own.from), machine.state_name(own.to));
            Step { id: machine.id(step), from, action: &own.action, to }
        };
        let tests = || suite.tests.iter();
        let json = Json {
            status: if suite.is_optimal() { "optimal" } else { "feasible" },
            minimized: suite.objective.name(),
            objective: suite.value,
            lower_bound: suite.lower_bound,
            max_length: suite.max_length,
            tests: tests().map(|test| test.name.as_str()).collect(),
            steps: suite.steps(),
            executions: suite.plan.as_ref().map(|(_, plan)| plan.executions()),
            plan: (suite.plan.as_ref()).map(|(table, plan)| {
                named_plan(table, plan, |test| &suite.tests[test.index()].name)
            }),
            products: suite.plan.as_ref().map(|(table, _)| named_products(table)),
            conditions: tests().map(|test| (&*test.name, &*test.condition)).collect(),
            paths: tests()
                .filter_map(|test| {
                    Some((&*test.name, test.path.as_ref()?.iter().map(step).collect()))
                })
                .collect(),
            own,
            notes: &suite.notes,
        };
        write_json(out, &json)
    }
}

impl Report for PathsReport<'_, Generated> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Generated { suite, goals, unreachable, too_far, horizon } = self.result;
        let reached =
            format!("{} of {}", goals - unreachable.len() - too_far.len(), counted(goals, "goal"));
        let word = if too_far.is_empty() && (horizon.is_none() || unreachable.is_empty()) {
            "complete"
        } else {
            "covered"
        };
        self.write_suite(
            out,
            suite,
            &format!("{word}: {reached}, on every product that reaches them"),
        )?;
        let within =
            horizon.map_or(String::new(), |steps| format!(" within {}", counted(steps, "step")));
        for (title, goals) in [
            (format!("reached by no product{within}"), unreachable),
            ("too far for --max-length on some product".to_owned(), too_far),
        ] {
            let more = goals
                .len()
                .checked_sub(MAX_GOALS_SHOWN + 1)
                .map(|more| format!("and {} more; --json lists all", more + 1));
            write_list(out, &title, goals.iter().take(MAX_GOALS_SHOWN).cloned().chain(more))?;
        }
        self.write_tests(out, suite)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Generated { suite, goals, unreachable, too_far, horizon } = self.result;
        let own = serde_json::json!({ "goals": goals, "unreachable": unreachable, "too_far": too_far, "horizon": horizon });
        self.write_suite_json(out, suite, own)
    }
}

impl Report for PathsReport<'_, Replaced> {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Replaced { suite, changes, is_finished } = self.result;
        let removed = changes.iter().filter(|change| matches!(change, Change::Removed(_))).count();
        let cut_short = if *is_finished { "" } else { ", until the time ran out" };
        let summary = format!(
            "changed: {removed} removed, {} replaced{cut_short}",
            counted(changes.len() - removed, "pair")
        );
        self.write_suite(out, suite, &summary)?;
        let sentence = |change: &Change| match change {
            Change::Removed(test) => format!("{test} is removed"),
            Change::Replaced { pair: [a, b], by, goals } => {
                format!("{a} and {b} are replaced by {by}, for {}", printable(&goals.join(" ")))
            }
        };
        write_list(out, "changes", changes.iter().map(sentence))?;
        self.write_tests(out, suite)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let Replaced { suite, changes, is_finished } = self.result;
        let (mut removed, mut replacements) = (Vec::new(), Vec::new());
        for change in changes {
            match change {
                Change::Removed(test) => removed.push(test),
                Change::Replaced { pair, by, goals } => {
                    replacements
                        .push(serde_json::json!({ "pair": pair, "by": by, "goals": goals }));
                }
            }
        }
        let own = serde_json::json!({ "removed": removed, "replacements": replacements, "finished": is_finished });
        self.write_suite_json(out, suite, own)
    }
}
