//! Rows on demand, for product lines too large to list.
//!
//! Solve with the rows known so far. Then, for each goal, look for a product on which some test
//! covers it and no chosen test does; the tests that cover it there are a new row. When there is
//! none, the suite is valid, and since every row is real, so is the bound.
//!
//! A witness is pushed to leave out as many other tests as it can, so that rows are short. Greedy
//! covers drive the first rounds. Each round also gives a suite that is valid for every product:
//! the chosen tests, and those that were not shown to be covered by them.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::coverage::{GoalId, TestId};
use super::line::{Line, Requirement};
use super::relation::{Pair, Product, Suite, Witness};
use super::roles::{Role, Roles};
use super::rows::Rows;
use crate::cover::{self, Algorithm, Cost, Instance, Sets, Solution};
use crate::sat::{Assignment, Lit, Oracle, Query};
use crate::{Bounds, Limits, OutOfTime};

/// The time that checking the last cover gets once the search has used it all.
const GRACE: Duration = Duration::from_millis(500);

pub struct Demand<'a> {
    line: &'a Line,
    roles: &'a Roles,
    oracle: Oracle,
    scratch: Assignment,
    requirements: Vec<Requirement>,
    /// For each requirement, sets of tests that are known to meet it on every product.
    sufficient: Vec<Vec<Vec<TestId>>>,
    known: HashSet<Vec<u32>>,
    rows: Sets,
    pairs: Vec<Pair>,
}

impl<'a> Demand<'a> {
    pub fn new(suite: &Suite, line: &'a Line, roles: &'a Roles) -> Self {
        let requirements = line.requirements(suite);
        let (oracle, scratch, sufficient) =
            (line.oracle(), line.base.clone(), vec![Vec::new(); requirements.len()]);
        Self {
            line,
            roles,
            oracle,
            scratch,
            requirements,
            sufficient,
            known: HashSet::default(),
            rows: Sets::default(),
            pairs: Vec::new(),
        }
    }

    /// The least cover, or at the limit the best that is valid for every product. A heuristic
    /// works on the rows found so far, and its cover has no bound.
    pub fn solve(&mut self, costs: &[Cost], algorithm: Algorithm, limits: &Limits) -> Solution {
        let (kept, quiet) = (self.roles.kept(), limits.unobserved());
        let cost_of = |tests: &[u32]| tests.iter().map(|&test| costs[test as usize]).sum();
        let columns: Vec<u32> = (0..costs.len() as u32)
            .filter(|&test| self.roles.of(TestId(test)) != Role::Excluded)
            .collect();
        let mut best = Solution { cost: cost_of(&columns), columns, lower_bound: 0 };
        let mut warming_up = algorithm != Algorithm::Greedy;
        loop {
            let instance = Instance::from_rows(&self.rows, costs.to_vec());
            // The last round goes to the solver in any case, for its bound.
            warming_up &= !limits.reached();
            let solution = if warming_up {
                let mut columns = cover::irredundant(&instance, cover::greedy(&instance));
                columns.extend(&kept);
                Solution { cost: 0, columns, lower_bound: 0 }
            } else if algorithm.is_exact() {
                cover::solve_with(&instance, &kept, algorithm, &quiet)
            } else {
                let columns = cover::approximate(
                    &instance,
                    &vec![1; instance.rows],
                    &kept,
                    algorithm,
                    &quiet,
                );
                Solution { cost: 0, columns, lower_bound: 0 }
            };
            best.lower_bound = best.lower_bound.max(solution.lower_bound);
            let (mut chosen, rows_before, is_last) =
                (vec![false; costs.len()], self.rows.len(), limits.reached());
            solution.columns.iter().for_each(|&test| chosen[test as usize] = true);
            let Ok(valid) = self.check(&chosen, &limits.extended(GRACE)) else {
                // The rows of an unfinished round are real too, and give a bound.
                let bound = self.lower_bound(costs, &quiet);
                return Solution { lower_bound: bound.max(best.lower_bound), ..best };
            };
            let columns: Vec<u32> =
                (0..costs.len() as u32).filter(|&test| valid[test as usize]).collect();
            let (cost, is_valid) = (cost_of(&columns), valid == chosen);
            let is_final = is_valid && !warming_up;
            if cost <= best.cost || (is_final && !algorithm.is_exact()) {
                (best.columns, best.cost) = (columns, cost);
            }
            limits.report(Bounds { lower: best.lower_bound, upper: best.cost });
            if is_final || is_last {
                return best;
            }
            warming_up &= 50 * (self.rows.len() - rows_before) > self.rows.len();
        }
    }

    /// What the rows found so far prove at a glance.
    pub fn lower_bound(&self, costs: &[Cost], limits: &Limits) -> Cost {
        cover::lower_bound(
            &Instance::from_rows(&self.rows, costs.to_vec()),
            &self.roles.kept(),
            limits,
        )
    }

    /// The rows found so far.
    pub fn into_rows(self, costs: Vec<Cost>) -> Rows {
        Rows::new(Instance::from_rows(&self.rows, costs), self.pairs)
    }

    /// Adds rows that `chosen` misses. Returns `chosen` with the tests that make it valid.
    fn check(&mut self, chosen: &[bool], limits: &Limits) -> Result<Vec<bool>, OutOfTime> {
        let mut valid = chosen.to_vec();
        for index in 0..self.requirements.len() {
            if self.sufficient[index]
                .iter()
                .any(|tests| tests.iter().all(|test| chosen[test.index()]))
            {
                continue;
            }
            let Requirement { goal, mut options, covered_otherwise } =
                self.requirements[index].clone();
            options.retain(|&(test, _)| self.roles.of(test) != Role::Excluded);
            let (taken, others): (Vec<_>, Vec<_>) =
                options.iter().copied().partition(|(test, _)| chosen[test.index()]);
            let denied =
                self.line.cubes(taken.iter().map(|&(_, scope)| scope).chain(covered_otherwise));
            let mut unwanted = self.line.cubes(others.iter().map(|&(_, scope)| scope));
            // Short conditions are the hardest to make false, so they go first.
            unwanted.sort_by_key(|cube| cube.len());
            let mut missed: Vec<TestId> = Vec::new();
            for &(test, scope) in &others {
                limits.check()?;
                let query =
                    Query { assumed: self.line.cube(scope), denied: &denied, unwanted: &unwanted };
                if !missed.contains(&test)
                    && let Some(flips) = self.oracle.find(&self.line.base, query, limits)?
                {
                    missed.extend(self.add_row(goal, &options, flips));
                }
            }
            missed.iter().for_each(|test| valid[test.index()] = true);
            if missed.is_empty() {
                self.sufficient[index].push(taken.into_iter().map(|(test, _)| test).collect());
            }
        }
        Ok(valid)
    }

    /// Adds the row of `goal` on the product that `flips` give, and returns its tests.
    fn add_row(&mut self, goal: GoalId, options: &[(TestId, u32)], flips: Vec<Lit>) -> Vec<TestId> {
        self.scratch.flip(&flips);
        let holds =
            |scope: u32| self.line.cube(scope).iter().all(|&literal| self.scratch.holds(literal));
        let mut row: Vec<u32> =
            options.iter().filter(|&&(_, scope)| holds(scope)).map(|(test, _)| test.0).collect();
        row.dedup();
        self.scratch.flip(&flips);
        if self.known.insert(row.clone()) {
            self.rows.push(row.iter().copied());
            self.pairs.push(Pair { goal, product: Product::Witness(Witness(Arc::from(flips))) });
        }
        row.into_iter().map(TestId).collect()
    }
}
