//! Compares what a reduced suite reached in a real run with what the full one did when measured.

use std::collections::BTreeSet;

use super::{Verdict, verify};
use crate::error::{Error, Result};
use crate::features::ProductId;
use crate::suite::{
    Coverage, GoalId, Outcome, Pair, Product, Products, Request, Scope, Selection, Suite, TestId,
    minimize,
};
use crate::{Limits, Stop};

/// What a real run lost, and what can be done about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rerun {
    /// The pairs of the full suite, and those that the run did not reach.
    pub verdict: Verdict,
    /// For each lost pair, the tests that ran and were measured to cover it. If there are any, it
    /// was lost through order or chance.
    pub expected_of: Vec<Vec<TestId>>,
    /// The cheapest tests that did not run, and cover the lost pairs as far as any such test does.
    pub add_back: Vec<TestId>,
    /// How many of the lost pairs no such test covers.
    pub beyond_repair: usize,
}

/// Checks the coverage `rerun` against `suite`. Without a `selection`, the tests that ran are those
/// that `rerun` names. A test that fails only now counts for nothing.
pub fn verify_rerun(
    suite: &Suite,
    selection: Option<&Selection>,
    rerun: &Coverage,
    limits: &Limits,
) -> Result<Rerun, Stop> {
    if suite.is_unlisted() {
        return Err(Error::new("a run cannot be on every product of this model")
            .with_remedy("pass those that it was on with --products")
            .into());
    }
    let goals: foldhash::HashMap<&str, GoalId> =
        suite.goals().map(|goal| (suite.goal_name(goal), goal)).collect();
    let goals: Vec<Option<GoalId>> =
        rerun.goals.iter().map(|name| goals.get(name).copied()).collect();
    if goals.iter().all(Option::is_none) {
        return Err(Error::new("the run shares no goal with the inputs")
            .with_remedy("measure both on the same code, with the same kind of goal")
            .into());
    }
    let scopes =
        rerun.scopes.keys().map(|scope| suite.products_in(scope)).collect::<Result<Vec<_>>>()?;
    let (mut reached, mut ran) =
        (vec![vec![false; suite.goal_count()]; suite.product_count()], BTreeSet::new());
    for claim in &rerun.claims {
        let test = suite.test_named(rerun.tests.name(claim.test.0));
        let counts = rerun.outcomes[claim.test.index()] != Outcome::Failed
            || test.is_some_and(|own| suite.outcome(own) == Outcome::Failed);
        for product in scopes[claim.scope as usize].iter() {
            ran.extend(test.map(|test| (product, test)));
            let own = claim.goals.iter().filter_map(|goal| goals[goal.index()]).filter(|_| counts);
            own.for_each(|goal| reached[product.index()][goal.index()] = true);
        }
    }
    for product in (0..suite.product_count() as u32).map(ProductId) {
        let planned = selection
            .map(|own| own.plan.as_ref().map_or(&own.tests[..], |plan| plan.tests_on(product)));
        ran.extend(planned.unwrap_or_default().iter().map(|&test| (product, test)));
    }
    let mut verdict = verify(suite, &Selection::default(), limits)?;
    verdict.lost.retain(|pair| matches!(pair.product, Product::Listed(own) if !reached[own.index()][pair.goal.index()]));
    Ok(repair(suite, verdict, &ran, limits)?)
}

fn repair(
    suite: &Suite,
    verdict: Verdict,
    ran: &BTreeSet<(ProductId, TestId)>,
    limits: &Limits,
) -> Result<Rerun> {
    let (mut expected_of, mut spare) = (vec![Vec::new(); verdict.lost.len()], Coverage::default());
    let mut is_lost = vec![false; suite.goal_count()];
    verdict.lost.iter().for_each(|pair| is_lost[pair.goal.index()] = true);
    for claim in &suite.claims {
        let goals = claim.goals.iter().filter(|goal| is_lost[goal.index()]);
        for (&goal, product) in goals.flat_map(|goal| {
            suite.scopes[claim.scope as usize].iter().map(move |product| (goal, product))
        }) {
            let Ok(number) =
                verdict.lost.binary_search(&Pair { goal, product: Product::Listed(product) })
            else {
                continue;
            };
            if ran.contains(&(product, claim.test)) {
                expected_of[number].push(claim.test);
                expected_of[number].dedup();
            } else {
                let test = spare.add(
                    suite.test_name(claim.test),
                    Scope::default(),
                    [number.to_string().as_str()],
                );
                spare.add_outcome(test, suite.outcome(claim.test));
                suite.cost_of([claim.test]).into_iter().for_each(|cost| spare.set_cost(test, cost));
            }
        }
    }
    let spare = Suite::new(spare, Products::default(), limits)?;
    let cheapest = minimize(&spare, &Request::default(), limits)?.selection.tests;
    let add_back =
        cheapest.into_iter().filter_map(|test| suite.test_named(spare.test_name(test))).collect();
    Ok(Rerun {
        beyond_repair: verdict.lost.len() - spare.goal_count(),
        verdict,
        expected_of,
        add_back,
    })
}
