//! Suites that keep less than everything, or more: a budget, a target, or redundancy.

use super::aim::{Aim, Reach};
use super::amount::Amount;
use super::coverage::TestId;
use super::minimize::{Found, Job, Minimized, Objective, PLANNING_GRACE, Request};
use super::products::too_many_to_count;
use super::program::Program;
use super::relation::{Plan, Selection, Suite};
use super::roles::Roles;
use super::rows::Rows;
use crate::Limits;
use crate::cover::{self, Algorithm, Solution, Tradeoff};
use crate::error::{Error, Result};

/// Like [`minimize`](super::minimize), for any aim. Other than [`Aim::Everything`] they need
/// listed products, and a budget or target an exact algorithm or `greedy`.
pub fn pursue(suite: &Suite, request: &Request, aim: &Aim, limits: &Limits) -> Result<Minimized> {
    Job::new(suite, request, limits)?.pursue(aim, request.algorithm)
}

/// Like [`pursue`], without the time that bounding a heuristic's result takes.
pub(crate) fn pursue_unbounded(
    suite: &Suite,
    request: &Request,
    aim: &Aim,
    limits: &Limits,
) -> Result<Minimized> {
    Job { wants_bound: false, ..Job::new(suite, request, limits)? }.pursue(aim, request.algorithm)
}

impl Job<'_> {
    fn pursue(mut self, aim: &Aim, algorithm: Algorithm) -> Result<Minimized> {
        if !aim.allows_loss() && aim.redundancy() == 1 {
            return Ok(self.run(algorithm));
        } else if self.suite.is_unlisted() {
            return Err(too_many_to_count());
        } else if aim.allows_loss() && !algorithm.is_exact() && algorithm != Algorithm::Greedy {
            return Err(Error::new(format!("`{}` knows no budget or target", algorithm.name()))
                .with_remedy("use `exact` or `greedy`"));
        } else if aim.allows_loss() && self.objective == Objective::Executions {
            // Of two equal products, one may be given up.
            self.classes = self.classes.apart();
        }
        let program = self.program();
        let (solution, reach) = match aim {
            Aim::Budget(budget) => self.within(&program, budget, algorithm)?,
            Aim::Target(percent) => self.reaching(&program, percent, algorithm)?,
            _ => (program.cover_repeatedly(aim.redundancy(), algorithm, self.limits), None),
        };
        let mut found = self.planned(&program, solution, aim.redundancy());
        found.ties_are_broken =
            reach.is_none_or(|own| own.upper_bound.is_none_or(|most| most == own.covered));
        Ok(Minimized { aim: aim.clone(), reach, ..self.minimized(found) })
    }

    fn within(
        &self,
        program: &Program,
        budget: &Amount,
        algorithm: Algorithm,
    ) -> Result<(Solution, Option<Reach>)> {
        let Program { instance, weights, kept, .. } = program;
        let (steps, spent) =
            (budget.whole_steps(self.objective.decimals(self.suite)), instance.cost_of(kept));
        let left = steps.checked_sub(spent).ok_or_else(|| {
            let spent = self.objective.amount(self.suite, spent);
            Error::new(format!("the tests to keep take {spent} of a budget of {budget}"))
                .with_remedy("raise --budget, or narrow --keep")
        })?;
        let pairs: u64 = weights.iter().sum();
        // Each stage leaves time for the next.
        let first = self.limits.share(0.25);
        let may_buy_all = cover::lower_bound(instance, kept, &first) <= steps;
        let whole = may_buy_all.then(|| cover::solve_with(instance, kept, algorithm, &first));
        if let Some(whole) = whole.filter(|whole| whole.cost <= steps) {
            return Ok((whole, Some(Reach { covered: pairs, upper_bound: Some(pairs) })));
        }
        let tradeoff = Tradeoff::new(instance, weights, kept, algorithm.is_exact());
        let most = tradeoff.within(left, &self.limits.share(0.75));
        let cheapest = program.with_kept(tradeoff.reaching(
            most.cost as u64,
            &most.columns,
            &self.limits.offset(spent),
        ));
        let covered = program.covered_by(&cheapest.columns);
        Ok((cheapest, Some(Reach { covered, upper_bound: Some(pairs - most.lower_bound as u64) })))
    }

    fn reaching(
        &self,
        program: &Program,
        percent: &Amount,
        algorithm: Algorithm,
    ) -> Result<(Solution, Option<Reach>)> {
        let Program { instance, weights, kept, .. } = program;
        let all = Rows::of_suite(self.suite, &self.classes, &Roles::new(self.suite, &[], &[])?);
        let (wanted, within_reach) =
            (percent.percent_of(all.weights.iter().sum()), weights.iter().sum::<u64>());
        let solution = match within_reach.checked_sub(wanted) {
            Some(0) => cover::solve_with(instance, kept, algorithm, self.limits),
            Some(loss) => {
                let tradeoff = Tradeoff::new(instance, weights, kept, algorithm.is_exact());
                program.with_kept(tradeoff.reaching(
                    loss,
                    &[],
                    &self.limits.offset(instance.cost_of(kept)),
                ))
            }
            None => {
                return Err(Error::new(format!(
                    "{percent}% is {wanted} pairs, but the tests allowed cover {within_reach}"
                ))
                .with_remedy("lower --target, or exclude less"));
            }
        };
        let covered = program.covered_by(&solution.columns);
        Ok((solution, Some(Reach { covered, upper_bound: None })))
    }

    /// The tests of `solution`, with the fewest runs that cover as much as they do, up to `times` times.
    fn planned(&mut self, program: &Program, solution: Solution, times: u32) -> Found {
        let of_column = |&column: &u32| program.columns[column as usize].0;
        let mut tests: Vec<TestId> = solution
            .columns
            .iter()
            .map(of_column)
            .chain(self.roles.kept().into_iter().map(TestId))
            .collect();
        tests.sort_unstable();
        tests.dedup();
        let (plan, plan_is_least) = if self.suite.products().is_none() {
            (None, true)
        } else if self.objective == Objective::Executions {
            (Some(self.plan_of(program, &solution)), solution.is_optimal())
        } else {
            self.roles = self.roles.within(&self.suite.mask(&tests));
            let runs = self.program_of_runs();
            let least = runs.cover_repeatedly(
                times,
                Algorithm::Exact,
                &self.limits.extended(PLANNING_GRACE),
            );
            (Some(self.plan_of(&runs, &least)), least.is_optimal())
        };
        Found {
            value: solution.cost,
            lower_bound: solution.lower_bound,
            ties_are_broken: true,
            selection: Selection { tests, plan },
            plan_is_least,
        }
    }

    fn plan_of(&self, runs: &Program, solution: &Solution) -> Plan {
        let mut plan = Plan {
            lists: vec![Vec::new(); self.classes.len()],
            list_of: self.classes.class_of.clone(),
        };
        for &(test, product) in
            solution.columns.iter().map(|&column| &runs.columns[column as usize])
        {
            product
                .into_iter()
                .for_each(|own| plan.lists[plan.list_of[own.index()] as usize].push(test));
        }
        plan
    }
}

impl Program {
    fn cover_repeatedly(&self, times: u32, algorithm: Algorithm, limits: &Limits) -> Solution {
        cover::cover_repeatedly(&self.instance, &self.weights, &self.kept, times, algorithm, limits)
    }

    fn with_kept(&self, rest: Solution) -> Solution {
        let spent = self.instance.cost_of(&self.kept);
        Solution::new(
            &self.instance,
            [&self.kept[..], &rest.columns].concat(),
            spent + rest.lower_bound,
        )
    }

    fn covered_by(&self, columns: &[u32]) -> u64 {
        let open = self.instance.uncovered_by(columns);
        self.weights
            .iter()
            .zip(open)
            .filter(|&(_, is_open)| !is_open)
            .map(|(weight, _)| weight)
            .sum()
    }
}
