//! Checks that a proof is about this suite: that its rows are real, and its costs and solution match.
//!
//! A lower bound for some real requirements holds for all, so no row need be shown to be missing.

use foldhash::HashMap;

use crate::error::{Result, excerpt};
use crate::features::ProductId;
use crate::sat::{Assignment, Lit, Oracle, Query};
use crate::suite::{Claim, Line, Objective, Outcome, Request, Selection, Suite, TestId};
use crate::{Limits, Stop};

/// What a proof's files say.
#[derive(Clone, Debug, Default)]
pub struct Claimed {
    /// What was asked.
    pub request: Request,
    /// Each variable's test and, for runs, one of the products that it stands for.
    pub variables: Vec<(TestId, Option<ProductId>)>,
    /// The objective's terms: a cost, and a variable from 0.
    pub objective: Vec<(u128, usize)>,
    /// Each constraint's variables, of which one must be true.
    pub constraints: Vec<Vec<usize>>,
    /// What the first constraints stand for. The rest are for kept tests.
    pub rows: Vec<ClaimedRow>,
    /// The features of the product that witnesses differ from, numbered from 1.
    pub base: Vec<usize>,
    /// The conclusion's lower bound.
    pub lower_bound: u128,
    /// Its upper bound.
    pub upper_bound: u128,
    /// The true variables of its solution.
    pub chosen: Vec<usize>,
}

/// A goal on a product.
#[derive(Clone, Debug, Default)]
pub struct ClaimedRow {
    /// The goal's name.
    pub goal: String,
    /// A listed product.
    pub product: Option<ProductId>,
    /// Or else the features in which a witness differs from the base.
    pub differences: Vec<usize>,
}

/// What is wrong with the proof's problem as one about `suite` and `selection`, if anything is.
pub fn check_problem(
    suite: &Suite,
    selection: &Selection,
    claimed: &Claimed,
    limits: &Limits,
) -> Result<Option<String>, Stop> {
    let objective = claimed.request.objective_for(suite)?;
    let products = (0..suite.product_count() as u32).map(ProductId);
    let scopes_on = |product: ProductId| {
        Vec::from_iter(suite.scopes.iter().map(|scope| scope.contains(product)))
    };
    // Products with the same scopes share their variables.
    let mut alike: HashMap<Vec<bool>, Vec<ProductId>> = HashMap::default();
    products
        .filter(|_| objective == Objective::Executions)
        .for_each(|own| alike.entry(scopes_on(own)).or_default().push(own));
    let group = |product: Option<ProductId>| {
        alike.get(&scopes_on(product.unwrap_or(ProductId(0)))).map(Vec::as_slice)
    };
    let groups: HashMap<_, _> = claimed
        .variables
        .iter()
        .map(|own| own.1)
        .collect::<foldhash::HashSet<_>>()
        .into_iter()
        .map(|own| (own, group(own)))
        .collect();
    let cost = |&(test, product): &(TestId, Option<ProductId>)| match (objective, &suite.costs) {
        (Objective::Executions, _) => groups[&product].map_or(0, |own| own.len() as u128),
        (Objective::Cost, Some(costs)) => costs[test.index()],
        _ => 1,
    };
    let key = |test: TestId, group: Option<&[ProductId]>| (test, group.map(|own| own[0]));
    let numbers: HashMap<_, usize> = claimed
        .variables
        .iter()
        .map(|&(test, product)| key(test, groups[&product]))
        .zip(0..)
        .collect();
    let costs: Vec<u128> = claimed.variables.iter().map(cost).collect();
    if numbers.len() != costs.len()
        || !claimed.objective.iter().copied().eq(costs.iter().copied().zip(0..))
    {
        return Ok(Some(
            "the objective does not have each variable once, with its test's cost".to_owned(),
        ));
    }

    let mut rows = Rows::new(suite, claimed);
    for (number, constraint) in claimed.constraints.iter().enumerate() {
        let is_real = match (claimed.rows.get(number), &constraint[..]) {
            (Some(row), _) => rows.tests_of(row, limits)?.is_some_and(|tests| {
                let group = group(row.product);
                let mut wanted: Vec<_> =
                    tests.into_iter().map(|test| numbers.get(&key(test, group)).copied()).collect();
                wanted.sort_unstable();
                !wanted.is_empty() && wanted.into_iter().eq(constraint.iter().copied().map(Some))
            }),
            (None, &[only]) => claimed.variables.get(only).is_some_and(|&(test, product)| {
                let has_it = |claim: &Claim| {
                    product.is_none_or(|own| suite.scopes[claim.scope as usize].contains(own))
                };
                claimed.request.keep.contains(&test)
                    && (product.is_none() || suite.claims[suite.claims_of(test)].iter().any(has_it))
            }),
            (None, _) => false,
        };
        if !is_real {
            let goal = claimed
                .rows
                .get(number)
                .map_or("a kept test".to_owned(), |row| format!("`{}`", excerpt(&row.goal)));
            return Ok(Some(format!("constraint {} is not the requirement of {goal}", number + 1)));
        }
    }

    let value = match (objective, &selection.plan) {
        (Objective::Executions, Some(plan)) => plan.executions().into(),
        (Objective::Executions, None) if suite.products().is_some() => {
            return Ok(Some("the suite has no plan".to_owned()));
        }
        (Objective::Executions, None) => selection.tests.len() as u128,
        _ => selection.tests.iter().map(|&test| cost(&(test, None))).sum(),
    };
    let in_proof = suite.mask(&Vec::from_iter(
        claimed.chosen.iter().filter_map(|&own| Some(claimed.variables.get(own)?.0)),
    ));
    let (in_suite, Request { keep, exclude, .. }) =
        (suite.mask(&selection.tests), &claimed.request);
    // A kept test that no product has is in no plan.
    let is_same = |test: TestId| match keep.contains(&test) {
        true => in_suite[test.index()] || !in_proof[test.index()],
        false => in_suite[test.index()] == in_proof[test.index()],
    };
    let matches = value == claimed.upper_bound
        && suite.tests().all(is_same)
        && !exclude.iter().any(|test| in_suite[test.index()]);
    Ok((!matches).then(|| "the suite is not the solution that the proof concludes with".to_owned()))
}

/// Finds the tests that meet a requirement, from the relation itself.
struct Rows<'a> {
    suite: &'a Suite,
    claims_of: HashMap<&'a str, Vec<&'a Claim>>,
    is_excluded: Vec<bool>,
    /// With the literal of each feature in the base.
    unlisted: Option<(&'a Line, Oracle, Vec<Lit>, Assignment)>,
}

impl<'a> Rows<'a> {
    fn new(suite: &'a Suite, claimed: &'a Claimed) -> Self {
        let wanted: foldhash::HashSet<&str> =
            claimed.rows.iter().map(|row| row.goal.as_str()).collect();
        let mut lists: Vec<Option<Vec<&Claim>>> = suite
            .goals()
            .map(|goal| wanted.contains(suite.goal_name(goal)).then(Vec::new))
            .collect();
        for claim in &suite.claims {
            claim
                .goals
                .iter()
                .for_each(|goal| lists[goal.index()].iter_mut().for_each(|list| list.push(claim)));
        }
        let claims_of = suite
            .goals()
            .zip(lists)
            .filter_map(|(goal, list)| Some((suite.goal_name(goal), list?)))
            .collect();
        let mut unlisted = None;
        if let Some((line, model)) = suite.line.as_ref().zip(suite.model()) {
            let selected: foldhash::HashSet<usize> = claimed.base.iter().copied().collect();
            let literal = |own: usize| Lit::from_index(own, selected.contains(&(own + 1)));
            let base = (0..model.features().len()).map(literal).collect();
            unlisted = Some((line, line.oracle(), base, line.base.clone()));
        }
        Self { suite, claims_of, is_excluded: suite.mask(&claimed.request.exclude), unlisted }
    }

    /// `None` if the goal or the product does not exist.
    fn tests_of(&mut self, row: &ClaimedRow, limits: &Limits) -> Result<Option<Vec<TestId>>, Stop> {
        let suite = self.suite;
        let Some(mut claims) = self.claims_of.get(row.goal.as_str()).cloned() else {
            return Ok(None);
        };
        if let Some((line, oracle, base, values)) = &mut self.unlisted {
            let mut features = base.clone();
            for position in row.differences.iter().map(|number| number.wrapping_sub(1)) {
                let Some(&literal) = base.get(position) else { return Ok(None) };
                features[position] = !literal;
            }
            let Some(flips) = oracle.find(values, Query::assuming(&features), limits)? else {
                return Ok(None);
            };
            values.flip(&flips);
            claims.retain(|claim| {
                line.cube(claim.scope).iter().all(|&literal| values.holds(literal))
            });
        } else {
            claims.retain(|claim| {
                suite.scopes[claim.scope as usize].contains(row.product.unwrap_or(ProductId(0)))
            });
        }
        let has_failed = |claim: &&Claim| suite.outcome(claim.test) == Outcome::Failed;
        if !claims.iter().all(has_failed) {
            claims.retain(|claim| !has_failed(claim));
        }
        let mut tests: Vec<TestId> = claims
            .iter()
            .map(|claim| claim.test)
            .filter(|test| !self.is_excluded[test.index()])
            .collect();
        tests.dedup();
        Ok(Some(tests))
    }
}
