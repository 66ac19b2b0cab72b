//! The least tests that keep every (goal, product) covered.

use std::time::Duration;

use super::aim::{Aim, Reach};
use super::amount::Amount;
use super::coverage::{Claim, TestId};
use super::demand::Demand;
use super::products::too_many_to_plan;
use super::relation::{Plan, Selection, Suite};
use super::roles::Roles;
use super::rows::{Class, Classes, Rows};
use super::runs::Runs;
use super::ties::break_ties;
use crate::Limits;
use crate::cover::{self, Algorithm, Cost, Solution};
use crate::error::{Error, Result};

/// The time that planning gets even when the search has used it all.
pub(super) const PLANNING_GRACE: Duration = Duration::from_millis(300);

/// What to minimize.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Objective {
    /// The number of tests
    Tests,
    /// The tests' total cost
    Cost,
    /// The runs summed over the products, and then the number of tests
    Executions,
}

/// What to minimize, how, and under which constraints.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// By default the cost if the suite has costs, and else the number of tests.
    pub objective: Option<Objective>,
    /// The algorithm.
    pub algorithm: Algorithm,
    /// Tests that stay, and run on every product that has them.
    pub keep: Vec<TestId>,
    /// Tests that go. Pairs that only they cover are given up.
    pub exclude: Vec<TestId>,
}

/// What is proved about a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No suite is better.
    Optimal,
    /// A better suite may exist.
    Feasible {
        /// No suite's objective is below this. It equals the result's when only the tie between
        /// plans with the fewest runs is still open, or whether a budget could buy more.
        lower_bound: Amount,
    },
}

/// A smaller suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Minimized {
    /// What was minimized.
    pub objective: Objective,
    /// Its value, in the input's own unit.
    pub value: Amount,
    /// What is proved.
    pub status: Status,
    /// The tests, with a plan if the products are listed.
    pub selection: Selection,
    /// Whether it is proved that no plan of these tests has fewer runs.
    pub plan_is_least: bool,
    /// What the suite was to keep.
    pub aim: Aim,
    /// How much it keeps, if the aim allows a loss.
    pub reach: Option<Reach>,
    /// The tests split into jobs, once [`shards`](super::shards) is asked for them.
    pub shards: Vec<Vec<TestId>>,
}

impl Minimized {
    /// No suite's objective is below this.
    pub fn lower_bound(&self) -> &Amount {
        match &self.status {
            Status::Optimal => &self.value,
            Status::Feasible { lower_bound } => lower_bound,
        }
    }

    /// The share of the value by which it may exceed the optimum.
    pub fn gap(&self) -> f64 {
        if *self.lower_bound() == self.value {
            0.0
        } else {
            1.0 - self.lower_bound().to_f64() / self.value.to_f64()
        }
    }
}

impl Request {
    /// The objective that applies to `suite`.
    pub fn objective_for(&self, suite: &Suite) -> Result<Objective> {
        match (self.objective, &suite.costs) {
            (Some(Objective::Cost), None) => {
                Err(Error::new("the objective is `cost`, but the tests have no costs")
                    .with_remedy("add a `cost` column, or pass --costs with JUnit XML or a table"))
            }
            (Some(Objective::Executions), _) if suite.is_unlisted() => Err(too_many_to_plan()),
            (Some(objective), _) => Ok(objective),
            (None, Some(_)) => Ok(Objective::Cost),
            (None, None) => Ok(Objective::Tests),
        }
    }
}

impl Objective {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tests => "tests",
            Self::Cost => "cost",
            Self::Executions => "executions",
        }
    }

    /// A value that the solver reports, in the input's own unit.
    pub fn amount(self, suite: &Suite, value: Cost) -> Amount {
        Amount::from_steps(value, self.decimals(suite))
    }

    pub(crate) fn decimals(self, suite: &Suite) -> i64 {
        if self == Self::Cost { suite.decimals } else { 0 }
    }
}

/// Finds a least suite. At the limit, returns the best valid one found, with a lower bound.
pub fn minimize(suite: &Suite, request: &Request, limits: &Limits) -> Result<Minimized> {
    Ok(Job::new(suite, request, limits)?.run(request.algorithm))
}

/// A result in the solver's whole numbers.
pub(super) struct Found {
    pub value: Cost,
    pub lower_bound: Cost,
    pub ties_are_broken: bool,
    pub selection: Selection,
    pub plan_is_least: bool,
}

pub(super) struct Job<'a> {
    pub suite: &'a Suite,
    pub objective: Objective,
    pub roles: Roles,
    pub classes: Classes,
    pub limits: &'a Limits,
    /// Whether a heuristic's result gets a lower bound, which can take longer than the heuristic.
    pub wants_bound: bool,
}

impl<'a> Job<'a> {
    pub fn new(suite: &'a Suite, request: &Request, limits: &'a Limits) -> Result<Self> {
        let roles = Roles::new(suite, &request.keep, &request.exclude)?;
        Ok(Self {
            suite,
            objective: request.objective_for(suite)?,
            roles,
            classes: Classes::new(suite),
            limits,
            wants_bound: true,
        })
    }

    pub fn run(&self, algorithm: Algorithm) -> Minimized {
        self.minimized(match self.objective {
            Objective::Executions => self.fewest_runs(algorithm),
            Objective::Tests | Objective::Cost => self.least_cover(algorithm),
        })
    }

    pub fn minimized(&self, found: Found) -> Minimized {
        let Found { value, lower_bound, ties_are_broken, selection, plan_is_least } = found;
        let amount = |value| self.objective.amount(self.suite, value);
        let status = match value == lower_bound && ties_are_broken {
            true => Status::Optimal,
            false => Status::Feasible { lower_bound: amount(lower_bound) },
        };
        Minimized {
            objective: self.objective,
            value: amount(value),
            status,
            selection,
            plan_is_least,
            aim: Aim::Everything,
            reach: None,
            shards: Vec::new(),
        }
    }

    fn least_cover(&self, algorithm: Algorithm) -> Found {
        let Self { suite, roles, limits, .. } = self;
        let (kept, wants_bound) = (roles.kept(), self.wants_bound && !algorithm.is_exact());
        if let Some(line) = &suite.line {
            let mut demand = Demand::new(suite, line, roles);
            let mut solution = demand.solve(&self.costs(), algorithm, limits);
            if wants_bound {
                solution.lower_bound = demand.lower_bound(&self.costs(), limits);
            }
            return self.found(solution);
        }
        let Rows { instance, weights, .. } = self.joint_rows();
        if algorithm.is_exact() {
            return self.found(cover::solve_with(&instance, &kept, algorithm, limits));
        }
        let bound = if wants_bound { cover::lower_bound(&instance, &kept, limits) } else { 0 };
        let columns = cover::approximate(&instance, &weights, &kept, algorithm, limits);
        self.found(Solution::new(&instance, columns, bound))
    }

    /// A cover whose columns are the tests, with its plan.
    pub fn found(&self, solution: Solution) -> Found {
        let tests: Vec<TestId> = solution.columns.into_iter().map(TestId).collect();
        let (plan, is_least) = self.suite.products().map(|_| self.least_plan(&tests)).unzip();
        Found {
            value: solution.cost,
            lower_bound: solution.lower_bound,
            ties_are_broken: true,
            selection: Selection { tests, plan },
            plan_is_least: is_least.unwrap_or(true),
        }
    }

    pub fn fewest_runs(&self, algorithm: Algorithm) -> Found {
        let runs = Runs::new(self.suite, &self.classes, &self.roles, self.limits);
        // A heuristic needs only the bound from here, which greedy gives soonest.
        let method = if algorithm.is_exact() { algorithm } else { Algorithm::Greedy };
        let (mut covers, lower_bound) = runs.solve(method, self.limits);
        let mut ties_are_broken = self.classes.len() <= 1;
        let (plan, plan_is_least) = if algorithm.is_exact() {
            let is_least = Cost::from(runs.plan(&covers).executions()) == lower_bound;
            if is_least && !ties_are_broken {
                let (tests, limits) = (self.suite.tests().len(), self.limits.unobserved());
                ties_are_broken = break_ties(&runs, &mut covers, tests, algorithm, &limits);
            }
            (runs.plan(&covers), is_least)
        } else {
            self.least_plan(&self.heuristic_for_runs(algorithm))
        };
        let mut tests = plan.tests();
        tests.extend(self.roles.kept().into_iter().map(TestId));
        tests.sort_unstable();
        tests.dedup();
        let value = plan.executions().into();
        let selection = Selection { tests, plan: self.suite.products().map(|_| plan) };
        Found { value, lower_bound, ties_are_broken, selection, plan_is_least }
    }

    pub fn costs(&self) -> Vec<Cost> {
        let costs = self.suite.costs.as_ref().filter(|_| self.objective == Objective::Cost);
        costs.cloned().unwrap_or_else(|| vec![1; self.suite.tests().len()])
    }

    /// The rows of all products or, where those are not listed, the rows that prove the optimum.
    pub fn joint_rows(&self) -> Rows {
        if let Some(line) = &self.suite.line {
            let mut demand = Demand::new(self.suite, line, &self.roles);
            demand.solve(&self.costs(), Algorithm::Exact, self.limits);
            return demand.into_rows(self.costs());
        }
        let mut rows = Rows::of_suite(self.suite, &self.classes, &self.roles);
        rows.instance.costs = self.costs();
        rows
    }

    /// A plan of `tests` with the fewest runs, and whether that is proved.
    pub fn least_plan(&self, tests: &[TestId]) -> (Plan, bool) {
        let limits = self.limits.extended(PLANNING_GRACE);
        let runs = Runs::new(
            self.suite,
            &self.classes,
            &self.roles.within(&self.suite.mask(tests)),
            &limits,
        );
        let (covers, lower_bound) = runs.solve(Algorithm::Exact, &limits);
        let plan = runs.plan(&covers);
        let is_least = Cost::from(plan.executions()) == lower_bound;
        (plan, is_least)
    }

    /// The removal pass is defined over all products at once. The others cover each product alone.
    fn heuristic_for_runs(&self, algorithm: Algorithm) -> Vec<TestId> {
        let kept = self.roles.kept();
        let cover = |rows: Rows| {
            cover::approximate(&rows.instance, &rows.weights, &kept, algorithm, self.limits)
        };
        let mut tests = Vec::new();
        if algorithm == Algorithm::Removal {
            tests = cover(self.joint_rows());
        } else {
            let of_class = |class: &Class, claims: &[&Claim]| {
                cover(Rows::of_product(self.suite, class.product, claims, &self.roles))
            };
            self.classes.for_each(self.suite, of_class, |_, columns| tests.extend(columns));
        }
        tests.into_iter().map(TestId).collect()
    }
}
