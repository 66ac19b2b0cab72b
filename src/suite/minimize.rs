//! The least tests that keep every (goal, product) covered.

use std::time::Duration;

use super::amount::Amount;
use super::coverage::{Claim, TestId};
use super::demand::Demand;
use super::relation::{Pair, Plan, Selection, Suite};
use super::roles::{Role, Roles};
use super::rows::{Class, Classes, Rows};
use super::runs::Runs;
use super::ties::break_ties;
use crate::Limits;
use crate::cover::{self, Algorithm, Cost, Instance};
use crate::error::{Error, Result};

/// The time that planning gets even when the search has used it all.
const PLANNING_GRACE: Duration = Duration::from_millis(300);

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
        /// plans with the fewest runs is still open.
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
            (Some(Objective::Executions), _) if suite.is_unlisted() => Err(Error::new(
                "the products are too many to list, so their executions cannot be counted",
            )
            .with_remedy(
                "choose some with `suitecut model sample`, and pass them with --products",
            )),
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
    let job = Job::new(suite, request, limits)?;
    let algorithm = request.algorithm;
    let (selection, plan_is_least, value, lower_bound, ties_broken);
    if job.objective == Objective::Executions {
        let runs = Runs::new(suite, &job.classes, &job.roles, limits);
        let (mut covers, bound) = runs.solve(algorithm, limits);
        let (mut plan, mut least) = (runs.plan(&covers), true);
        if !algorithm.is_exact() {
            (plan, least) = job.least_plan(&job.heuristic_for_runs(algorithm));
        }
        (value, lower_bound) = (Cost::from(plan.executions()), bound);
        ties_broken = value == bound
            && (job.classes.len() <= 1
                || algorithm.is_exact()
                    && break_ties(
                        &runs,
                        &mut covers,
                        suite.tests().len(),
                        algorithm,
                        &limits.unobserved(),
                    ));
        if algorithm.is_exact() {
            (plan, least) = (runs.plan(&covers), value == bound);
        }
        let mut tests = plan.tests();
        tests.extend(&request.keep);
        tests.sort_unstable();
        tests.dedup();
        (selection, plan_is_least) =
            (Selection { tests, plan: suite.products().map(|_| plan) }, least);
    } else {
        let solution = match &suite.line {
            Some(line) => {
                Demand::new(suite, line, &job.roles).solve(&job.costs(), algorithm, limits)
            }
            None => {
                cover::solve_with(&job.joint_rows().instance, &job.roles.kept(), algorithm, limits)
            }
        };
        let tests: Vec<TestId> = solution.columns.into_iter().map(TestId).collect();
        let (plan, least) = suite.products().map(|_| job.least_plan(&tests)).unzip();
        (value, lower_bound, ties_broken) = (solution.cost, solution.lower_bound, true);
        (selection, plan_is_least) = (Selection { tests, plan }, least.unwrap_or(true));
    }
    let amount = |value| job.objective.amount(suite, value);
    let proved = value == lower_bound && ties_broken;
    let status = if proved {
        Status::Optimal
    } else {
        Status::Feasible { lower_bound: amount(lower_bound) }
    };
    Ok(Minimized {
        objective: job.objective,
        value: amount(value),
        status,
        selection,
        plan_is_least,
    })
}

struct Job<'a> {
    suite: &'a Suite,
    objective: Objective,
    roles: Roles,
    classes: Classes,
    limits: &'a Limits,
}

impl<'a> Job<'a> {
    fn new(suite: &'a Suite, request: &Request, limits: &'a Limits) -> Result<Self> {
        let roles = Roles::new(suite, &request.keep, &request.exclude)?;
        Ok(Self {
            suite,
            objective: request.objective_for(suite)?,
            roles,
            classes: Classes::new(suite),
            limits,
        })
    }

    fn costs(&self) -> Vec<Cost> {
        let costs = self.suite.costs.as_ref().filter(|_| self.objective == Objective::Cost);
        costs.cloned().unwrap_or_else(|| vec![1; self.suite.tests().len()])
    }

    /// The rows of all products or, where those are not listed, the rows that prove the optimum.
    fn joint_rows(&self) -> Rows {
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
    fn least_plan(&self, tests: &[TestId]) -> (Plan, bool) {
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
            cover::solve_with(&rows.instance, &kept, algorithm, &self.limits.unobserved()).columns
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

/// A request as one set-cover ILP, before any reasoning beyond merging equal rows.
pub(crate) struct Program {
    pub objective: Objective,
    pub instance: Instance,
    /// Each column's test. For `executions` a column is a run, and also has its product.
    pub columns: Vec<(TestId, Option<crate::features::ProductId>)>,
    pub pairs: Vec<Pair>,
    /// The columns that must be chosen.
    pub kept: Vec<u32>,
}

pub(crate) fn program(suite: &Suite, request: &Request, limits: &Limits) -> Result<Program> {
    let job = Job::new(suite, request, limits)?;
    let (instance, columns, pairs) = (Instance::default(), Vec::new(), Vec::new());
    let mut program =
        Program { objective: job.objective, instance, columns, pairs, kept: Vec::new() };
    if job.objective == Objective::Executions {
        let of_class = |class: &Class, claims: &[&Claim]| {
            let mut tests: Vec<TestId> = claims.iter().map(|claim| claim.test).collect();
            tests.dedup();
            (Rows::of_product(suite, class.product, claims, &job.roles), tests)
        };
        job.classes.for_each(suite, of_class, |class, (rows, tests)| {
            let first_row = program.instance.rows as u32;
            for test in tests {
                program
                    .instance
                    .columns
                    .push(rows.instance.column(test.0).iter().map(|row| first_row + row));
                program.instance.costs.push(class.size.into());
                program.columns.push((test, Some(class.product)));
            }
            program.instance.rows += rows.pairs.len();
            program.pairs.extend(rows.pairs);
        });
    } else {
        let rows = job.joint_rows();
        (program.instance, program.pairs) = (rows.instance, rows.pairs);
        program.columns = suite.tests().map(|test| (test, None)).collect();
    }
    let columns = (0..).zip(&program.columns);
    program.kept = columns
        .filter(|(_, (test, _))| job.roles.of(*test) == Role::Kept)
        .map(|(column, _)| column)
        .collect();
    Ok(program)
}
