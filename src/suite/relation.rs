//! The one relation behind every job: a test covers a goal on a set of products.

use super::amount::{Amount, Unit};
use super::coverage::{Claim, Coverage, GoalId, Outcome, Scope, TestId};
use crate::cover::Cost;
use crate::error::{Error, Result, counted, excerpt, some_of};
use crate::expr::{Dialect, Expr};
use crate::features::{ProductId, ProductSet, ProductTable};
use crate::names::Names;

/// Where the products come from.
#[derive(Clone, Debug, Default)]
pub enum Products {
    /// Those that the coverage names, or a single one if it names none.
    #[default]
    Implied,
    /// Those of a table.
    Listed(ProductTable),
}

/// A goal on a product: the unit of coverage that must be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// The goal.
    pub goal: GoalId,
    /// The product.
    pub product: ProductId,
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
    /// The tests, in input order.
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
}

impl Suite {
    /// Resolves the product names and conditions of `coverage`, and checks its costs.
    pub fn new(coverage: Coverage, products: Products) -> Result<Self> {
        let table = match products {
            Products::Listed(table) => Some(table),
            Products::Implied => implied_products(&coverage)?,
        };
        let scopes = (coverage.scopes.iter())
            .map(|(scope, place)| match &table {
                Some(table) => resolve(scope, table).map_err(|error| error.at(place)),
                None => Ok(ProductSet::all(1)),
            })
            .collect::<Result<_>>()?;
        let (costs, decimals) = exact_costs(&coverage)?.unzip();
        let Coverage { tests, goals, outcomes, unit, mut claims, .. } = coverage;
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

    /// A goal's name.
    pub fn goal_name(&self, goal: GoalId) -> &str {
        self.goals.name(goal.0)
    }

    /// The products, if they are listed.
    pub fn products(&self) -> Option<&ProductTable> {
        self.table.as_ref()
    }

    /// A suite without products counts as having one.
    pub(crate) fn product_count(&self) -> usize {
        self.table.as_ref().map_or(1, ProductTable::len)
    }

    /// A product's name, unless the suite has no products.
    pub fn product_name(&self, product: ProductId) -> Option<&str> {
        self.table.as_ref().map(|table| table.name(product))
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

    /// The runs of the full suite: each test on every product that has it.
    pub fn executions(&self) -> u64 {
        let runs = |claims: &[Claim], word| {
            claims
                .iter()
                .fold(0u64, |any, claim| any | self.scopes[claim.scope as usize].word(word))
                .count_ones()
        };
        let words = 0..self.product_count().div_ceil(64);
        self.claims_by_test()
            .flat_map(|claims| words.clone().map(move |word| u64::from(runs(claims, word))))
            .sum()
    }

    /// The tests whose conditions hold on no product.
    pub fn tests_without_product(&self) -> Vec<TestId> {
        self.claims_by_test()
            .filter(|claims| {
                claims.iter().all(|claim| self.scopes[claim.scope as usize].is_empty())
            })
            .map(|claims| claims[0].test)
            .collect()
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

fn implied_products(coverage: &Coverage) -> Result<Option<ProductTable>> {
    let mut table = ProductTable::default();
    for (scope, place) in &coverage.scopes {
        if scope.condition.is_some() {
            return Err(Error::new("this test has a condition, but no products are given")
                .with_remedy("pass a product table with --products")
                .at(place));
        }
        if let Some(name) = scope.product.as_deref().filter(|name| !table.has_product(name)) {
            table.push(name, [])?;
        }
    }
    Ok((!table.is_empty()).then_some(table))
}

fn resolve(scope: &Scope, table: &ProductTable) -> Result<ProductSet> {
    let satisfying = scope
        .condition
        .as_deref()
        .map(|text| table.satisfying(&parse_condition(text)?))
        .transpose()?;
    let Some(name) = &scope.product else {
        return Ok(satisfying.unwrap_or_else(|| ProductSet::all(table.len())));
    };
    let product = table.find(name)?;
    let mut only = ProductSet::default();
    if satisfying.is_none_or(|set| set.contains(product)) {
        only.insert(product);
    }
    Ok(only)
}

fn parse_condition(text: &str) -> Result<Expr> {
    Expr::parse(text, Dialect::Uvl).map_err(|error| {
        Error::new(format!("in the condition `{}`: {}", excerpt(text), error.message()))
            .with_remedy(
                error.remedy().unwrap_or(
                    "join features with ! & | => <=> and brackets, as in `A & !(B | C)`",
                ),
            )
    })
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
