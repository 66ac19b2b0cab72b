//! The one relation behind every job: a test covers a goal on a set of products.

use std::sync::Arc;

use super::amount::{Amount, Unit};
use super::coverage::{Claim, Coverage, GoalId, Outcome, Provenance, Scope, TestId};
use super::line::Line;
use super::products::{Products, Space, resolve};
use crate::Limits;
use crate::cover::Cost;
use crate::error::{Error, Result, counted, excerpt, some_of};
use crate::features::{FeatureModel, ProductId, ProductSet, ProductTable};
use crate::names::Names;
use crate::sat::Lit;

/// A product of a suite.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    /// One of [`Suite::products`], or the only one of a suite without products.
    Listed(ProductId),
    /// One of a model whose products are not listed. [`Suite::features_of`] tells which.
    Witness(Witness),
}

/// A product, as its differences from one that the suite holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Witness(pub(crate) Arc<[Lit]>);

/// A goal on a product: the unit of coverage that must be kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// The goal.
    pub goal: GoalId,
    /// The product.
    pub product: Product,
}

/// Which tests run on which product.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Products that run the same tests share a list.
    pub(crate) lists: Vec<Vec<TestId>>,
    pub(crate) list_of: Vec<u32>,
}

impl Plan {
    /// A plan from each product's tests, in the products' order.
    pub fn new(lists: Vec<Vec<TestId>>) -> Self {
        Self { list_of: (0..lists.len() as u32).collect(), lists }
    }

    /// The tests that run on `product`.
    pub fn tests_on(&self, product: ProductId) -> &[TestId] {
        self.list_of.get(product.index()).map_or(&[], |&list| &self.lists[list as usize])
    }

    /// The number of runs, summed over the products.
    pub fn executions(&self) -> u64 {
        self.list_of.iter().map(|&list| self.lists[list as usize].len() as u64).sum()
    }

    /// The tests that run anywhere, in input order.
    pub fn tests(&self) -> Vec<TestId> {
        let mut tests = self.lists.concat();
        tests.sort_unstable();
        tests.dedup();
        tests
    }
}

/// Some of a suite's tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The tests, in input order until they are [rearranged](Self::rearrange).
    pub tests: Vec<TestId>,
    /// Where they run. Without a plan, each runs on every product that has it.
    pub plan: Option<Plan>,
}

/// A full test suite, with what each test covers on each product.
#[derive(Clone, Debug)]
pub struct Suite {
    tests: Names,
    goals: Names,
    outcomes: Vec<Outcome>,
    /// In steps of 10 to the power of minus `decimals`.
    pub(crate) costs: Option<Vec<Cost>>,
    pub(crate) decimals: i64,
    unit: Unit,
    /// In the order of their tests.
    pub(crate) claims: Vec<Claim>,
    pub(crate) scopes: Vec<ProductSet>,
    table: Option<ProductTable>,
    model: Option<FeatureModel>,
    /// Takes the place of `scopes` when the products are too many to list.
    pub(crate) line: Option<Line>,
    pub(crate) provenance: Provenance,
}

impl Suite {
    /// Resolves the product names and conditions of `coverage`, and checks its costs.
    pub fn new(coverage: Coverage, products: Products, limits: &Limits) -> Result<Self> {
        let Space { table, scopes, model, line } = Space::new(&coverage, products, limits)?;
        let (costs, decimals) = exact_costs(&coverage)?.unzip();
        let Coverage { tests, goals, outcomes, unit, mut claims, provenance, .. } = coverage;
        claims.sort_by_key(|claim| claim.test);
        Ok(Self {
            tests,
            goals,
            outcomes,
            costs,
            decimals: decimals.unwrap_or(0),
            unit,
            claims,
            scopes,
            table,
            model,
            line,
            provenance,
        })
    }

    /// Every test, in input order.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = TestId> + Clone + use<> {
        (0..self.tests.len() as u32).map(TestId)
    }

    /// A test's name.
    pub fn test_name(&self, test: TestId) -> &str {
        self.tests.name(test.0)
    }

    /// The test of this name.
    pub fn find_test(&self, name: &str) -> Result<TestId> {
        self.test_named(name).ok_or_else(|| {
            Error::new(format!("the coverage has no test `{}`", excerpt(name))).suggesting(
                name,
                self.tests.iter(),
                "check the name, or measure the coverage again",
            )
        })
    }

    pub(crate) fn test_named(&self, name: &str) -> Option<TestId> {
        self.tests.find(name).map(TestId)
    }

    /// How a test ended when it was measured.
    pub fn outcome(&self, test: TestId) -> Outcome {
        self.outcomes[test.index()]
    }

    /// The number of distinct goals.
    pub fn goal_count(&self) -> usize {
        self.goals.len()
    }

    pub(crate) fn goals(&self) -> impl Iterator<Item = GoalId> + use<> {
        (0..self.goals.len() as u32).map(GoalId)
    }

    /// The positions of a test's claims.
    pub(crate) fn claims_of(&self, test: TestId) -> std::ops::Range<usize> {
        self.claims.partition_point(|claim| claim.test < test)
            ..self.claims.partition_point(|claim| claim.test <= test)
    }

    /// A goal's name.
    pub fn goal_name(&self, goal: GoalId) -> &str {
        self.goals.name(goal.0)
    }

    /// The products, if they are listed.
    pub fn products(&self) -> Option<&ProductTable> {
        self.table.as_ref()
    }

    /// The listed products in `scope`. A suite without products has one in every scope.
    pub(crate) fn products_in(&self, scope: &Scope) -> Result<ProductSet> {
        self.products().map_or(Ok(ProductSet::all(1)), |table| resolve(scope, table))
    }

    /// A suite without products counts as having one.
    pub(crate) fn product_count(&self) -> usize {
        self.table.as_ref().map_or(1, ProductTable::len)
    }

    /// Whether the products are those of a model, and too many to list.
    pub fn is_unlisted(&self) -> bool {
        self.line.is_some()
    }

    /// A product's name, if it has one.
    pub fn product_name(&self, product: &Product) -> Option<&str> {
        let Product::Listed(product) = product else { return None };
        self.table.as_ref().map(|table| table.name(*product))
    }

    /// A product's features, if the products are those of a model.
    pub fn features_of(&self, product: &Product) -> Option<Vec<&str>> {
        let model = self.model.as_ref()?;
        let mut features: Vec<_> = model.features().collect();
        match product {
            Product::Listed(product) => {
                let table = self.table.as_ref()?;
                features.retain(|feature| table.has(*product, feature.index()));
            }
            Product::Witness(Witness(flips)) => {
                let mut values = self.line.as_ref()?.base.clone();
                values.flip(flips);
                features.retain(|feature| values.holds(feature.literal()));
            }
        }
        Some(features.into_iter().map(|feature| model.name(feature)).collect())
    }

    pub(crate) fn model(&self) -> Option<&FeatureModel> {
        self.model.as_ref()
    }

    /// The features, numbered from 1, of the product that witnesses are differences from.
    pub(crate) fn base_features(&self) -> Vec<usize> {
        let Some((line, model)) = self.line.as_ref().zip(self.model()) else { return Vec::new() };
        model
            .features()
            .filter(|own| line.base.holds(own.literal()))
            .map(|own| own.index() + 1)
            .collect()
    }

    /// The features, numbered from 1, in which a witness differs from that product.
    pub(crate) fn differences_of(&self, product: &Product) -> Vec<usize> {
        let (Product::Witness(Witness(flips)), Some(model)) = (product, &self.model) else {
            return Vec::new();
        };
        flips
            .iter()
            .map(|flip| flip.index() + 1)
            .filter(|&own| own <= model.features().len())
            .collect()
    }

    /// The total cost of `tests`, if the suite has costs.
    pub fn cost_of(&self, tests: impl IntoIterator<Item = TestId>) -> Option<Amount> {
        let costs = self.costs.as_ref()?;
        Some(Amount::from_steps(
            tests.into_iter().map(|test| costs[test.index()]).sum(),
            self.decimals,
        ))
    }

    /// What the costs are measured in.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The runs of the full suite: each test on every product that has it. The products are listed.
    pub(crate) fn executions(&self) -> u64 {
        self.executions_of(&vec![true; self.tests.len()])
    }

    /// The same for the tests in `mask`.
    pub(crate) fn executions_of(&self, mask: &[bool]) -> u64 {
        let own = self.presence().filter(|(test, ..)| mask[test.index()]);
        own.map(|(.., products)| u64::from(products.count_ones())).sum()
    }

    /// For each listed product, the number of tests that it has.
    pub(crate) fn tests_per_product(&self) -> Vec<u64> {
        let mut counts = vec![0; self.product_count()];
        self.presence()
            .flat_map(|(_, word, products)| crate::bits::ones(word, products))
            .for_each(|own| counts[own] += 1);
        counts
    }

    /// Each test with the number of each word of 64 products, and those of them that have it.
    fn presence(&self) -> impl Iterator<Item = (TestId, usize, u64)> {
        self.claims_by_test().flat_map(move |claims| {
            (0..self.product_count().div_ceil(64)).map(move |word| {
                let scopes =
                    claims.iter().map(|claim| self.scopes[claim.scope as usize].word(word));
                (claims[0].test, word, scopes.fold(0, |any, own| any | own))
            })
        })
    }

    /// The tests whose conditions hold on no product.
    pub fn tests_without_product(&self) -> Vec<TestId> {
        self.claims_by_test()
            .filter(|claims| claims.iter().all(|claim| !self.has_product(claim)))
            .map(|claims| claims[0].test)
            .collect()
    }

    /// The same suite as a minimizer sees it that knows of no products: what a test covers
    /// anywhere, it covers.
    pub(crate) fn without_products(&self) -> Self {
        let mut claims = self.claims.clone();
        claims.retain(|claim| self.has_product(claim));
        claims.iter_mut().for_each(|claim| claim.scope = 0);
        Self {
            tests: self.tests.clone(),
            goals: self.goals.clone(),
            outcomes: self.outcomes.clone(),
            costs: self.costs.clone(),
            claims,
            scopes: vec![ProductSet::all(1)],
            table: None,
            model: None,
            line: None,
            provenance: Provenance::default(),
            ..*self
        }
    }

    pub(crate) fn has_product(&self, claim: &Claim) -> bool {
        let scope = claim.scope as usize;
        self.line
            .as_ref()
            .map_or_else(|| !self.scopes[scope].is_empty(), |line| line.possible[scope])
    }

    fn claims_by_test(&self) -> impl Iterator<Item = &[Claim]> {
        self.claims.chunk_by(|a, b| a.test == b.test)
    }

    /// For each test, whether it is one of `tests`.
    pub(crate) fn mask(&self, tests: &[TestId]) -> Vec<bool> {
        let mut mask = vec![false; self.tests.len()];
        tests.iter().for_each(|test| mask[test.index()] = true);
        mask
    }
}

fn exact_costs(coverage: &Coverage) -> Result<Option<(Vec<Cost>, i64)>> {
    let known: Vec<&Amount> = coverage.costs.iter().flatten().collect();
    match coverage.costs.len() - known.len() {
        _ if known.is_empty() => Ok(None),
        0 => Amount::to_steps(&known).map(Some),
        missing => {
            let names =
                coverage.tests.iter().zip(&coverage.costs).filter(|(_, cost)| cost.is_none());
            let names = some_of(names.map(|(name, _)| name));
            Err(Error::new(format!("no cost is given for {}: {names}", counted(missing, "test")))
                .with_remedy("give every test a cost, or pass --default-cost"))
        }
    }
}
