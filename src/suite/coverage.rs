//! What the inputs say about tests, before it is resolved against products.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::amount::{Amount, Unit};
use crate::error::{Error, Place, Result, excerpt};
use crate::features::ProductTable;
use crate::names::{Names, id};

id! {
    /// A test of a [`Coverage`], and of the [`Suite`](super::Suite) made from it.
    TestId
}

id! {
    /// Something to keep covered: a line, a branch, a mutant, a requirement.
    GoalId
}

id! {
    /// A [`Claim`] of a [`Coverage`].
    ClaimId
}

/// How a test ended when it was measured. A worse outcome is greater.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It passed, or nothing is known.
    #[default]
    Passed,
    /// It was skipped or expected to fail. It is a candidate like any other.
    Skipped,
    /// It failed, and counts only for goals that no other kind of test reaches.
    Failed,
}

/// The products on which a test covers some goals. The default is every product.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scope {
    /// Only the product of this name.
    pub product: Option<String>,
    /// Only the products that satisfy this UVL constraint.
    pub condition: Option<String>,
}

impl Scope {
    /// The product of this name.
    pub fn product(name: &str) -> Self {
        Self { product: Some(name.to_owned()), condition: None }
    }

    /// The products that satisfy `condition`.
    pub fn when(condition: &str) -> Self {
        Self { product: None, condition: Some(condition.to_owned()) }
    }
}

/// A test covers these goals, which may repeat, on the products of a scope.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub test: TestId,
    pub scope: u32,
    pub goals: Vec<GoalId>,
}

/// What measured coverage says of the sources, beyond its tests' goals. Lines are (path, number).
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    /// The lines that ran outside every test, as at import time.
    pub outside: Vec<(String, u64)>,
    /// LCOV's checksums of lines.
    pub checksums: Vec<((String, u64), String)>,
    /// A recording's MD5 of each file.
    pub digests: Vec<(String, String)>,
    pub test_code: Vec<TestCode>,
    /// The products that were recorded.
    pub products: Option<ProductTable>,
}

/// Lines that a test ran, and that are no goals.
#[derive(Clone, Debug)]
pub(crate) struct TestCode {
    pub test: String,
    pub path: String,
    pub lines: Vec<u32>,
}

/// Which tests cover which goals on which products, and what the tests cost.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub(crate) tests: Names,
    pub(crate) goals: Names,
    /// Each scope, with where it was first written.
    pub(crate) scopes: IndexMap<Scope, Place, foldhash::fast::RandomState>,
    pub(crate) claims: Vec<Claim>,
    pub(crate) costs: Vec<Option<Amount>>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) unit: Unit,
    pub(crate) provenance: Provenance,
    claim_ids: HashMap<(TestId, u32), ClaimId>,
}

impl Coverage {
    /// Records that `test` covers `goals` on the products of `scope`.
    pub fn add<'a>(
        &mut self,
        test: &str,
        scope: Scope,
        goals: impl IntoIterator<Item = &'a str>,
    ) -> TestId {
        let test = self.test(test);
        let scope = self.scope(scope, Place::default);
        let goals: Vec<GoalId> = goals.into_iter().map(|goal| self.goal(goal)).collect();
        let claim = self.claim(test, scope);
        self.extend(claim, &goals);
        test
    }

    /// Sets what it costs to run `test`.
    pub fn set_cost(&mut self, test: TestId, cost: Amount) {
        self.costs[test.index()] = Some(cost);
    }

    /// Gives `cost` to every test that has none.
    pub fn set_default_cost(&mut self, cost: &Amount) {
        self.costs
            .iter_mut()
            .filter(|slot| slot.is_none())
            .for_each(|slot| *slot = Some(cost.clone()));
    }

    /// Records how `test` ended. Of several outcomes the worst counts.
    pub fn add_outcome(&mut self, test: TestId, outcome: Outcome) {
        self.outcomes[test.index()] = outcome.max(self.outcomes[test.index()]);
    }

    pub(crate) fn test(&mut self, name: &str) -> TestId {
        let test = TestId(self.tests.intern(name));
        self.costs.resize(self.tests.len(), None);
        self.outcomes.resize(self.tests.len(), Outcome::Passed);
        test
    }

    pub(crate) fn goal(&mut self, name: &str) -> GoalId {
        GoalId(self.goals.intern(name))
    }

    pub(crate) fn scope(&mut self, scope: Scope, place: impl FnOnce() -> Place) -> u32 {
        let entry = self.scopes.entry(scope);
        let index = entry.index();
        entry.or_insert_with(place);
        index as u32
    }

    pub(crate) fn claim(&mut self, test: TestId, scope: u32) -> ClaimId {
        *self.claim_ids.entry((test, scope)).or_insert_with(|| {
            self.claims.push(Claim { test, scope, goals: Vec::new() });
            ClaimId(self.claims.len() as u32 - 1)
        })
    }

    /// The claim of `test` on every product.
    pub(crate) fn claim_everywhere(&mut self, test: TestId) -> ClaimId {
        let scope = self.scope(Scope::default(), Place::default);
        self.claim(test, scope)
    }

    #[inline]
    pub(crate) fn extend(&mut self, claim: ClaimId, goals: &[GoalId]) {
        self.claims[claim.index()].goals.extend_from_slice(goals);
    }

    /// Sets the cost of `test`, which must agree with any that it has.
    pub(crate) fn state_cost(&mut self, test: TestId, cost: Amount) -> Result<()> {
        match &self.costs[test.index()] {
            Some(earlier) if *earlier != cost => {
                let name = excerpt(self.tests.name(test.0));
                Err(Error::new(format!("the test `{name}` costs {cost} here and {earlier} elsewhere")).with_remedy(
                    "give a test one cost; for costs that add up over products, pass --costs a table with a `product` column",
                ))
            }
            _ => {
                self.set_cost(test, cost);
                Ok(())
            }
        }
    }

    /// Sets the unit of the costs, which must agree with any that they have.
    pub(crate) fn state_unit(&mut self, unit: Unit) -> Result<()> {
        match (self.unit, unit) {
            (_, Unit::Unstated) => {}
            (Unit::Unstated, _) => self.unit = unit,
            (own, _) if own == unit => {}
            _ => {
                return Err(Error::new("some costs are in seconds and some in milliseconds")
                    .with_remedy("give all costs in one unit"));
            }
        }
        Ok(())
    }

    /// Whether any of it holds on some products only.
    pub(crate) fn is_scoped(&self) -> bool {
        self.scopes.keys().any(|scope| *scope != Scope::default())
    }

    /// Adds all of `other`, limited to `product` if one is given. Equal names mean the same thing.
    pub fn merge(&mut self, other: Self, product: Option<&str>) -> Result<()> {
        if self.tests.len() == 0 && product.is_none() {
            *self = other;
            return Ok(());
        }
        self.state_unit(other.unit)?;
        self.provenance.outside.extend(other.provenance.outside);
        self.provenance.checksums.extend(other.provenance.checksums);
        self.provenance.digests.extend(other.provenance.digests);
        self.provenance.test_code.extend(other.provenance.test_code);
        // Another input may have other products, so their names have to do.
        self.provenance.products = None;
        let tests: Vec<TestId> = other.tests.iter().map(|name| self.test(name)).collect();
        for ((&test, cost), outcome) in tests.iter().zip(other.costs).zip(other.outcomes) {
            self.add_outcome(test, outcome);
            match (cost, &mut self.costs[test.index()]) {
                (Some(cost), Some(total)) if product.is_some() => total.add(&cost),
                (Some(cost), _) => self.state_cost(test, cost)?,
                (None, _) => {}
            }
        }
        let goals: Vec<GoalId> = other.goals.iter().map(|name| self.goal(name)).collect();
        let scopes: Vec<u32> = (other.scopes.into_iter())
            .map(|(Scope { product: own, condition }, place)| {
                self.scope(Scope { product: own.or(product.map(str::to_owned)), condition }, || {
                    place
                })
            })
            .collect();
        for Claim { test, scope, goals: mut covered } in other.claims {
            covered.iter_mut().for_each(|goal| *goal = goals[goal.index()]);
            let claim = self.claim(tests[test.index()], scopes[scope as usize]);
            match &mut self.claims[claim.index()].goals {
                own if own.is_empty() => *own = covered,
                own => own.extend(covered),
            }
        }
        Ok(())
    }
}
