//! What is asked for, and suites of paths with their plans.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use crate::Limits;
use crate::error::{Error, Result};
use crate::features::ProductTable;
use crate::machine::{Criterion, Goals, Machine, TransitionId};
use crate::suite::{self, Coverage, Minimized, Objective, Plan, Scope, Suite, minimize};

/// The time that planning gets even when the search has used it all.
const PLANNING_GRACE: Duration = Duration::from_millis(500);

/// How long a test may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MaxLength {
    /// 50 steps, or as many as some goal needs on some product.
    #[default]
    Usual,
    /// This many steps. Goals that need more are given up.
    Steps(NonZeroUsize),
    /// Any length.
    Unbounded,
}

impl FromStr for MaxLength {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "none" | "inf" | "unlimited" | "unbounded" | "0" => Ok(Self::Unbounded),
            steps => {
                steps.parse().map(Self::Steps).or(Err("expected a number of steps, or `none`"))
            }
        }
    }
}

/// What to cover, and what to minimize.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// What to cover.
    pub criterion: Criterion,
    /// What to minimize. The cost of a test is its number of steps.
    pub objective: Objective,
    /// How long a new test may be.
    pub max_length: MaxLength,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            criterion: Criterion::default(),
            objective: Objective::Tests,
            max_length: MaxLength::Usual,
        }
    }
}

/// A test of a machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// Its name.
    pub name: String,
    /// The products on which it runs, as a UVL constraint. Empty for every product.
    pub condition: String,
    /// The goals that it covers.
    pub goals: Vec<String>,
    /// Its steps. A given test may have only goals.
    pub path: Option<Vec<TransitionId>>,
}

impl Test {
    /// The test of `path`, which also needs the condition `first`.
    pub(super) fn of_path(
        goals: &Goals,
        name: String,
        first: Option<&str>,
        path: Vec<TransitionId>,
    ) -> Self {
        let machine: &Machine = goals.machine;
        let conditions =
            first.into_iter().chain(path.iter().filter_map(|&step| machine.condition(step)));
        let conditions: indexmap::IndexSet<&str> = conditions.collect();
        Self {
            name,
            condition: Vec::from_iter(conditions).join(" & "),
            goals: goals.of_path(&path).into_iter().map(|goal| goals.name(goal)).collect(),
            path: Some(path),
        }
    }
}

/// Tests of a machine, and how good they are.
#[derive(Clone, Debug)]
pub struct PathSuite {
    /// The tests. The plan's `TestId`s are positions here.
    pub tests: Vec<Test>,
    /// The products and their tests, if the products are listed or few.
    pub plan: Option<(ProductTable, Plan)>,
    /// What was minimized.
    pub objective: Objective,
    /// Its value.
    pub value: usize,
    /// No suite of paths within `max_length` that covers as much has a lower value.
    pub lower_bound: usize,
    /// The most steps that a new test was allowed.
    pub max_length: Option<usize>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl PathSuite {
    /// Whether it is proved that no suite of paths within `max_length` is better.
    pub fn is_optimal(&self) -> bool {
        self.value == self.lower_bound
    }

    /// The steps of all tests, if each has a path.
    pub fn steps(&self) -> Option<usize> {
        self.tests.iter().map(|test| test.path.as_ref().map(Vec::len)).sum()
    }
}

/// The plan of `tests` on the products of `table` that has fewest runs, and then fewest tests.
pub(super) fn least_plan(tests: &[Test], table: &ProductTable, limits: &Limits) -> Result<Plan> {
    let mut coverage = Coverage::default();
    for Test { name, condition, goals, .. } in tests {
        let scope = if condition.is_empty() { Scope::default() } else { Scope::when(condition) };
        coverage.add(name, scope, goals.iter().map(String::as_str));
    }
    let limits = limits.extended(PLANNING_GRACE);
    let suite = Suite::new(coverage, table.clone().into(), &limits)?;
    let request = suite::Request { objective: Some(Objective::Executions), ..Default::default() };
    let Minimized { selection, .. } = minimize(&suite, &request, &limits)?;
    selection.plan.ok_or_else(|| Error::new("the products are not listed"))
}
