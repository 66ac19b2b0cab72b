//! Turns the relation into set cover: a column per test, and a row per distinct set of tests
//! that cover some (goal, product).
//!
//! Equal rows are found without building them. Each test has a random 96-bit key, and a goal's
//! fingerprint is the sum of its tests' keys. A collision could only drop a row, which leaves
//! every lower bound true and is caught when the result is verified.

use foldhash::HashMap;
use rayon::prelude::*;

use super::coverage::{Claim, GoalId, Outcome, TestId};
use super::relation::{Pair, Product, Suite};
use super::roles::{Role, Roles};
use crate::cover::{GONE, Instance, Sets};
use crate::features::ProductId;

/// Products on which the same scopes hold, and which therefore have the same rows.
pub struct Classes {
    classes: Vec<Class>,
    /// For each product, its class.
    pub class_of: Vec<u32>,
    claims_by_scope: Sets,
}

pub struct Class {
    /// The first of its products.
    pub product: ProductId,
    pub size: u64,
    scopes: Vec<u64>,
}

impl Classes {
    pub fn new(suite: &Suite) -> Self {
        let mut scopes_of = vec![vec![0; suite.scopes.len().div_ceil(64)]; suite.product_count()];
        let scope_count =
            suite.line.as_ref().map_or(suite.scopes.len(), |line| line.possible.len());
        for (scope, products) in suite.scopes.iter().enumerate() {
            products
                .iter()
                .for_each(|product| crate::bits::set(&mut scopes_of[product.index()], scope));
        }
        let mut classes: Vec<Class> = Vec::new();
        let mut numbers = HashMap::default();
        let class_of = (scopes_of.iter().zip(0..))
            .map(|(scopes, product)| {
                let number = *numbers.entry(scopes).or_insert_with(|| {
                    classes.push(Class {
                        product: ProductId(product),
                        size: 0,
                        scopes: scopes.clone(),
                    });
                    classes.len() - 1
                });
                classes[number].size += 1;
                number as u32
            })
            .collect();
        let scope_by_claim: Sets = suite.claims.iter().map(|claim| [claim.scope]).collect();
        Self { classes, class_of, claims_by_scope: scope_by_claim.transposed(scope_count) }
    }

    /// The same, with each product in a class of its own.
    pub fn apart(self) -> Self {
        let alone = |(product, &class): (u32, &u32)| Class {
            product: ProductId(product),
            size: 1,
            scopes: self.classes[class as usize].scopes.clone(),
        };
        let classes: Vec<Class> = (0..).zip(&self.class_of).map(alone).collect();
        Self { class_of: (0..classes.len() as u32).collect(), classes, ..self }
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Gives `consume` what `work` makes of each class's claims, in order. Only a few classes are
    /// in memory at once.
    pub fn for_each<T: Send>(
        &self,
        suite: &Suite,
        work: impl Fn(&Class, &[&Claim]) -> T + Sync,
        mut consume: impl FnMut(&Class, T),
    ) {
        for batch in self.classes.chunks(8 * rayon::current_num_threads()) {
            let results: Vec<T> =
                batch.par_iter().map(|class| work(class, &self.claims(suite, class))).collect();
            batch.iter().zip(results).for_each(|(class, result)| consume(class, result));
        }
    }

    fn claims<'a>(&self, suite: &'a Suite, class: &Class) -> Vec<&'a Claim> {
        let scopes = class
            .scopes
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| crate::bits::ones(index, word));
        let mut claims: Vec<u32> =
            scopes.flat_map(|scope| &self.claims_by_scope[scope]).copied().collect();
        claims.sort_unstable();
        claims.into_iter().map(|claim| &suite.claims[claim as usize]).collect()
    }
}

/// A set-cover instance whose columns are the suite's tests, each at cost 1.
#[derive(Default)]
pub struct Rows {
    pub instance: Instance,
    /// For each row, one of the pairs that it stands for.
    pub pairs: Vec<Pair>,
    /// For each row, how many pairs it stands for.
    pub weights: Vec<u64>,
    fingerprints: Vec<Fingerprint>,
}

type Fingerprint = (u64, u32);

#[derive(Clone, Copy)]
struct Mark {
    sum: u64,
    check: u32,
    last_test: u32,
}

impl Rows {
    pub fn new(instance: Instance, pairs: Vec<Pair>) -> Self {
        Self { weights: vec![1; pairs.len()], instance, pairs, fingerprints: Vec::new() }
    }

    /// The rows of one product, from the `claims` that hold on it. A pair that only excluded tests
    /// cover has none.
    pub fn of_product(suite: &Suite, product: ProductId, claims: &[&Claim], roles: &Roles) -> Self {
        let without_failures = discount_failures(suite, claims);
        let counted: Vec<(TestId, &[GoalId])> = (claims.iter().enumerate())
            .filter(|(_, claim)| roles.of(claim.test) != Role::Excluded)
            .map(|(index, claim)| {
                (claim.test, without_failures.get(&index).unwrap_or(&claim.goals).as_slice())
            })
            .collect();

        let mut marks = vec![Mark { sum: 0, check: 0, last_test: GONE }; suite.goal_count()];
        for &(test, goals) in &counted {
            let mut keys = fastrand::Rng::with_seed(test.0.into());
            let (key, check) = (keys.u64(..), keys.u32(..));
            for goal in goals {
                let mark = &mut marks[goal.index()];
                if mark.last_test != test.0 {
                    *mark = Mark {
                        sum: mark.sum.wrapping_add(key),
                        check: mark.check ^ check,
                        last_test: test.0,
                    };
                }
            }
        }
        let mut rows = Self::default();
        let mut numbers = HashMap::default();
        // Only the first goal of each row gets its number, and only once for each test.
        let mut slots = vec![(GONE, GONE); marks.len()];
        for (goal, mark) in (0..).zip(marks).filter(|(_, mark)| mark.last_test != GONE) {
            let pair = || Pair { goal: GoalId(goal), product: Product::Listed(product) };
            slots[goal as usize].0 = rows.count(&mut numbers, (mark.sum, mark.check), 1, pair);
        }
        let mut columns = Sets::default();
        let mut counted = counted.chunk_by(|a, b| a.0 == b.0).peekable();
        for test in suite.tests() {
            let own = counted.next_if(|claims| claims[0].0 == test).unwrap_or_default();
            columns.push_renumbered(own.iter().map(|&(_, goals)| goals), |goal: GoalId| {
                let (row, last_test) = &mut slots[goal.index()];
                if std::mem::replace(last_test, test.0) == test.0 { GONE } else { *row }
            });
        }
        rows.instance = Instance { rows: rows.pairs.len(), costs: vec![1; columns.len()], columns };
        rows
    }

    /// Adds `weight` to the row with this fingerprint. Returns its number if it is new, else [`GONE`].
    fn count(
        &mut self,
        numbers: &mut HashMap<Fingerprint, u32>,
        fingerprint: Fingerprint,
        weight: u64,
        pair: impl FnOnce() -> Pair,
    ) -> u32 {
        let next = self.pairs.len() as u32;
        let row = *numbers.entry(fingerprint).or_insert(next);
        if row != next {
            self.weights[row as usize] += weight;
            return GONE;
        }
        self.pairs.push(pair());
        self.weights.push(weight);
        self.fingerprints.push(fingerprint);
        row
    }

    /// The distinct rows of all products.
    pub fn of_suite(suite: &Suite, classes: &Classes, roles: &Roles) -> Self {
        let (mut joint, mut known) = (Self::default(), HashMap::default());
        let mut columns = vec![Vec::new(); suite.tests().len()];
        let of_class = |class: &Class, claims: &[&Claim]| {
            let mut rows = Self::of_product(suite, class.product, claims, roles);
            rows.weights.iter_mut().for_each(|weight| *weight *= class.size);
            rows
        };
        if let [class] = &classes.classes[..] {
            return of_class(class, &classes.claims(suite, class));
        }
        classes.for_each(suite, of_class, |_, rows| {
            let numbers: Vec<u32> = (rows.fingerprints.iter().zip(rows.weights).zip(rows.pairs))
                .map(|((&fingerprint, weight), pair)| {
                    joint.count(&mut known, fingerprint, weight, || pair)
                })
                .collect();
            for (column, own) in columns.iter_mut().zip(rows.instance.columns.iter()) {
                column.extend(
                    own.iter().map(|&row| numbers[row as usize]).filter(|&row| row != GONE),
                );
            }
        });
        let costs = vec![1; columns.len()];
        joint.instance =
            Instance { rows: joint.pairs.len(), columns: columns.into_iter().collect(), costs };
        joint
    }
}

/// For each claim of a failed test, by position, the goals that only failed tests reach.
fn discount_failures(suite: &Suite, claims: &[&Claim]) -> HashMap<usize, Vec<GoalId>> {
    let failed = |claim: &Claim| suite.outcome(claim.test) == Outcome::Failed;
    if !claims.iter().any(|claim| failed(claim)) {
        return HashMap::default();
    }
    let mut reached = vec![false; suite.goal_count()];
    for claim in claims.iter().filter(|claim| !failed(claim)) {
        claim.goals.iter().for_each(|goal| reached[goal.index()] = true);
    }
    (claims.iter().enumerate())
        .filter(|(_, claim)| failed(claim))
        .map(|(index, claim)| {
            (index, claim.goals.iter().copied().filter(|goal| !reached[goal.index()]).collect())
        })
        .collect()
}
