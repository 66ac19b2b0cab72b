//! An order of tests in which coverage comes early.
//!
//! The next test is the one that adds most pairs per cost. No order's mean wait for a pair is
//! below a quarter of this one's. Source: Feige, Lovász and Tetali, "Approximating min sum set
//! cover" (2004).

use super::coverage::{Claim, TestId};
use super::relation::{Selection, Suite};
use super::roles::Roles;
use super::rows::{Classes, Rows};
use crate::cover::weighted_greedy;
use crate::features::ProductId;

/// A test's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The test.
    pub test: TestId,
    /// The pairs that no earlier test covers, or the goals if the products are not listed.
    pub adds: u64,
}

/// `tests`, each on every product that has it, with those that add most per cost first.
pub fn order(suite: &Suite, tests: &[TestId]) -> Vec<Step> {
    let mut is_waiting = suite.mask(tests);
    let mut rows = rows_of(suite, &is_waiting);
    if let Some(costs) = &suite.costs {
        rows.instance.costs.clone_from(costs);
    }
    let useful = weighted_greedy(&rows.instance, &rows.weights).into_iter().map(TestId);
    let turns = useful
        .chain(tests.iter().copied())
        .filter(|test| std::mem::take(&mut is_waiting[test.index()]));
    steps(rows, turns.collect())
}

/// What each of `tests` adds in the order given.
pub(crate) fn steps_of(suite: &Suite, tests: Vec<TestId>) -> Vec<Step> {
    steps(rows_of(suite, &suite.mask(&tests)), tests)
}

fn rows_of(suite: &Suite, mask: &[bool]) -> Rows {
    let roles = Roles::only(mask);
    if !suite.is_unlisted() {
        return Rows::of_suite(suite, &Classes::new(suite), &roles);
    }
    let claims: Vec<&Claim> =
        suite.claims.iter().filter(|claim| suite.has_product(claim)).collect();
    Rows::of_product(suite, ProductId(0), &claims, &roles)
}

fn steps(Rows { instance, mut weights, .. }: Rows, tests: Vec<TestId>) -> Vec<Step> {
    let step = |test: TestId| {
        let new =
            instance.column(test.0).iter().map(|&row| std::mem::take(&mut weights[row as usize]));
        Step { test, adds: new.sum() }
    };
    tests.into_iter().map(step).collect()
}

impl Selection {
    /// Puts the tests, and those of each product, in the [`order`] in which coverage comes early.
    pub fn rearrange(&mut self, suite: &Suite) {
        self.tests = order(suite, &self.tests).into_iter().map(|step| step.test).collect();
        let mut turns = vec![0; suite.tests().len()];
        self.tests.iter().enumerate().for_each(|(turn, test)| turns[test.index()] = turn);
        for list in self.plan.iter_mut().flat_map(|plan| &mut plan.lists) {
            list.sort_by_key(|test| turns[test.index()]);
        }
    }
}
