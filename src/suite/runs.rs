//! The fewest runs: a cover of its own for each product.
//!
//! Each product's problem is reduced, keeping all its optima, and falls into small components.
//! Products of a line differ little, so most components recur, and each distinct one is solved
//! once. They go to the solver as one instance, in which a column costs as many runs as there are
//! products with its component.

use indexmap::IndexMap;

use super::coverage::{Claim, TestId};
use super::relation::{Plan, Suite};
use super::roles::{Role, Roles};
use super::rows::{Class, Classes, Rows};
use crate::Limits;
use crate::cover::{self, Algorithm, Cost, Instance, Keep, reduce};

/// Rows that some products must cover, and the tests that can.
#[derive(PartialEq, Eq, Hash)]
pub struct Component {
    pub instance: Instance,
    /// The test of each column.
    pub tests: Vec<u32>,
}

pub struct Runs<'a> {
    classes: &'a Classes,
    /// Each distinct component, with the number of products that have it.
    components: IndexMap<Component, Cost, foldhash::fast::RandomState>,
    /// For each class, the tests that it must run, and its components.
    needs: Vec<(Vec<u32>, Vec<usize>)>,
    /// The runs of those tests.
    pub forced: Cost,
}

/// For each component, the tests that cover it.
pub type Covers = Vec<Vec<u32>>;

impl<'a> Runs<'a> {
    /// A kept test runs on every product that has it.
    pub fn new(suite: &Suite, classes: &'a Classes, roles: &Roles, limits: &Limits) -> Self {
        let mut runs =
            Self { classes, components: IndexMap::default(), needs: Vec::new(), forced: 0 };
        let reduced = |class: &Class, claims: &[&Claim]| {
            let instance = Rows::of_product(suite, class.product, claims, roles).instance;
            let mut forced: Vec<u32> = claims
                .iter()
                .filter(|claim| roles.of(claim.test) == Role::Kept)
                .map(|claim| claim.test.0)
                .collect();
            forced.dedup();
            let rest = instance.left_by(&forced);
            let reduced = reduce(&rest.instance, Keep::All, None, limits);
            forced.extend(rest.original(&reduced.forced));
            let components = reduced.components.into_iter();
            let components = components.map(|part| Component {
                tests: rest.original(&part.column_ids),
                instance: part.instance,
            });
            (forced, components.collect::<Vec<_>>())
        };
        classes.for_each(suite, reduced, |class, (forced, components)| {
            runs.forced += Cost::from(class.size) * forced.len() as Cost;
            let numbers = components.into_iter().map(|component| {
                let entry = runs.components.entry(component);
                let number = entry.index();
                *entry.or_default() += Cost::from(class.size);
                number
            });
            runs.needs.push((forced, numbers.collect()));
        });
        runs
    }

    pub fn components(&self) -> impl ExactSizeIterator<Item = &Component> {
        self.components.keys()
    }

    /// The tests that every least plan runs somewhere. They may repeat.
    pub fn forced_tests(&self) -> impl Iterator<Item = u32> {
        self.needs.iter().flat_map(|(forced, _)| forced).copied()
    }

    /// Covers every component. Also returns a lower bound on all runs.
    pub fn solve(&self, algorithm: Algorithm, limits: &Limits) -> (Covers, Cost) {
        let mut union = Instance::default();
        let mut owners = Vec::new();
        for (number, (component, &products)) in self.components.iter().enumerate() {
            union.append(&component.instance, products);
            owners.extend(component.tests.iter().map(|&test| (number, test)));
        }
        let solution = cover::solve(&union, algorithm, &limits.offset(self.forced));
        let mut covers = vec![Vec::new(); self.components.len()];
        for (number, test) in solution.columns.iter().map(|&column| owners[column as usize]) {
            covers[number].push(test);
        }
        (covers, self.forced + solution.lower_bound)
    }

    pub fn plan(&self, covers: &Covers) -> Plan {
        let list = |(forced, components): &(Vec<u32>, Vec<usize>)| {
            let chosen = components.iter().flat_map(|&component| &covers[component]);
            let mut tests: Vec<TestId> = forced.iter().chain(chosen).copied().map(TestId).collect();
            tests.sort_unstable();
            tests
        };
        Plan {
            lists: self.needs.iter().map(list).collect(),
            list_of: self.classes.class_of.clone(),
        }
    }
}
