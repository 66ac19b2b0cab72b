//! On which products each selected test runs.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::impact::Impact;
use super::variation::sensitive_runs;
use crate::Limits;
use crate::cover::{Algorithm, Instance, solve};
use crate::features::{ProductId, ProductTable};
use crate::suite::{GoalId, Suite, TestId};
use crate::syntax::Outline;

/// The products of some claims.
pub fn products_of(suite: &Suite, claims: impl Iterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(suite.product_count());
    for claim in claims {
        set.extend(suite.scopes[suite.claims[claim].scope as usize].iter().map(ProductId::index));
    }
    set
}

/// What `test` covered on `product`.
fn goals_on(suite: &Suite, test: TestId, product: usize) -> Vec<GoalId> {
    let claims = suite.claims[suite.claims_of(test)].iter();
    let claims = claims
        .filter(|claim| suite.scopes[claim.scope as usize].contains(ProductId(product as u32)));
    let mut goals: Vec<GoalId> = claims.flat_map(|claim| &claim.goals).copied().collect();
    goals.sort_unstable();
    goals.dedup();
    goals
}

/// The tests that break SRTS's assumption, as they ran other code on one product than on another.
/// `None` if no test was measured on two.
pub fn varying_tests(suite: &Suite) -> Option<Vec<TestId>> {
    suite.tests().find(|&test| suite.claims_of(test).len() > 1)?;
    let varies = |&test: &TestId| {
        let products = products_of(suite, suite.claims_of(test));
        let mut all = products.ones().map(|product| goals_on(suite, test, product));
        all.next().is_some_and(|first| all.any(|other| other != first))
    };
    Some(suite.tests().filter(varies).collect())
}

/// Keeps one product of each group that cannot differ for a test: it was measured to run the same
/// lines on them, and no feature in which they differ can reach it.
pub fn drop_equivalent(
    impact: &Impact,
    new: &[(usize, Outline)],
    table: &ProductTable,
    runs: &mut [(Option<TestId>, &mut FixedBitSet)],
) {
    let suite = impact.suite;
    if table.features().len() == 0
        || impact.everything.is_some()
        || runs.iter().all(|(_, products)| products.count_ones(..) < 2)
    {
        return;
    }
    let sensitive: Vec<_> =
        table.features().map(|feature| sensitive_runs(impact, new, feature)).collect();
    for (test, products) in runs {
        let Some(test) = test.filter(|&test| suite.claims_of(test).len() > 1) else { continue };
        let matters = |&feature: &usize| {
            sensitive[feature]
                .as_ref()
                .is_none_or(|own| suite.claims_of(test).any(|claim| own.contains(claim)))
        };
        let features: Vec<usize> = (0..sensitive.len()).filter(matters).collect();
        let mut groups = IndexMap::new();
        for product in products.ones() {
            let values: Vec<bool> = features
                .iter()
                .map(|&feature| table.has(ProductId(product as u32), feature))
                .collect();
            groups.entry((values, goals_on(suite, test, product))).or_insert(product);
        }
        // If every feature matters, two equal rows differ in something that the table does not tell.
        if features.len() < sensitive.len() {
            **products = groups.into_values().collect();
        }
    }
}

/// Leaves each test one product, and as few products in all as can be. Says whether that is proved.
pub fn instrument(
    count: usize,
    runs: &mut [(Option<TestId>, &mut FixedBitSet)],
    limits: &Limits,
) -> bool {
    let column = |product: usize| {
        (
            1,
            (0..)
                .zip(runs.iter())
                .filter(|(_, (_, own))| own.contains(product))
                .map(|(row, _)| row)
                .collect(),
        )
    };
    let instance = Instance::new(runs.len() as u32, (0..count).map(column))
        .expect("each selected test has a product");
    let solution = solve(&instance, Algorithm::Exact, limits);
    for (_, products) in runs {
        **products = solution
            .columns
            .iter()
            .map(|&own| own as usize)
            .filter(|&own| products.contains(own))
            .take(1)
            .collect();
    }
    solution.is_optimal()
}
