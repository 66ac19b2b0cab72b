//! Each objective on small product lines, with failed, kept and excluded tests.

use std::collections::BTreeSet;

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::Algorithm;
use suitecut::features::ProductTable;
use suitecut::suite::{
    Amount, Coverage, Objective, Outcome, Product, Reason, Request, Scope, Selection, Status,
    Suite, TestId, explain, minimize,
};
use suitecut::verify::verify;

pub const TESTS: usize = 9;
const GOALS: usize = 6;
pub const PRODUCTS: usize = 4;

/// Conditions over A and B, with the products that satisfy them. Product `p` has A if `p & 1`.
const CONDITIONS: [(&str, u8); 7] = [
    ("true", 15),
    ("A | !A", 15),
    ("A", 10),
    ("!B", 3),
    ("A => B", 13),
    ("A <=> B", 9),
    ("A && !B || B && !A", 6),
];

/// Sets of tests are bit masks.
pub struct Case {
    pub suite: Suite,
    /// In units of 10^-9.
    pub costs: Vec<u128>,
    /// For each product and goal, the tests that count for it.
    pub rows: [[u32; GOALS]; PRODUCTS],
    /// For each product, the tests that it has.
    pub present: [u32; PRODUCTS],
    pub kept: u32,
    pub excluded: u32,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut table = ProductTable::new(["A", "B"]).unwrap();
        for product in 0..PRODUCTS {
            table.push(&format!("p{product}"), [product & 1 != 0, product & 2 != 0]).unwrap();
        }
        let (mut coverage, mut costs) = (Coverage::default(), Vec::new());
        let (mut rows, mut present, mut failed) = ([[0; GOALS]; PRODUCTS], [0; PRODUCTS], 0);
        for test in 0..TESTS {
            costs.push(
                rng.choice([0, 1, 2, 10u128.pow(9), 10u128.pow(24), 10u128.pow(24) + 1]).unwrap(),
            );
            for _ in 0..2 {
                let (condition, products) = rng.choice(CONDITIONS).unwrap();
                let goals: Vec<usize> = (0..rng.usize(..4)).map(|_| rng.usize(..GOALS)).collect();
                let names: Vec<String> = goals.iter().map(usize::to_string).collect();
                let id = coverage.add(
                    &format!("t{test}"),
                    Scope::when(condition),
                    names.iter().map(String::as_str),
                );
                coverage.set_cost(id, format!("{}e-9", costs[test]).parse().unwrap());
                if rng.u8(..20) == 0 {
                    coverage.add_outcome(id, Outcome::Failed);
                    failed |= 1 << test;
                }
                for product in (0..PRODUCTS).filter(|product| products >> product & 1 == 1) {
                    present[product] |= 1 << test;
                    goals.iter().for_each(|&goal| rows[product][goal] |= 1 << test);
                }
            }
        }
        rows.iter_mut()
            .flatten()
            .filter(|row| **row & !failed != 0)
            .for_each(|row| *row &= !failed);
        let mut maybe_one = || if rng.u8(..4) == 0 { 1 << rng.usize(..TESTS) } else { 0 };
        let (kept, excluded) = (maybe_one(), maybe_one());
        let suite = Suite::new(coverage, table.into(), &Limits::default()).unwrap();
        Self { suite, costs, rows, present, kept, excluded: excluded & !kept }
    }

    pub fn ids(&self, tests: u32) -> Vec<TestId> {
        self.suite.tests().filter(|test| tests >> test.index() & 1 == 1).collect()
    }

    fn covers(&self, product: usize, tests: u32) -> bool {
        self.rows[product].iter().all(|row| row & !self.excluded == 0 || row & tests != 0)
    }

    fn is_valid(&self, tests: u32) -> bool {
        tests & self.kept == self.kept
            && tests & self.excluded == 0
            && (0..PRODUCTS).all(|product| self.covers(product, tests))
    }

    fn least_runs(&self, tests: u32) -> u32 {
        let on = |product: usize| {
            let kept = self.kept & self.present[product];
            let subsets =
                (0..=tests).filter(|subset| subset & !tests == 0 && subset & kept == kept);
            subsets
                .filter(|&subset| self.covers(product, subset))
                .map(u32::count_ones)
                .min()
                .unwrap()
        };
        (0..PRODUCTS).map(on).sum()
    }

    /// The objective's value, and what breaks its ties.
    pub fn value(&self, objective: Objective, tests: u32) -> (Amount, u32) {
        let cost: u128 = self.ids(tests).iter().map(|test| self.costs[test.index()]).sum();
        match objective {
            Objective::Tests => (u64::from(tests.count_ones()).into(), 0),
            Objective::Cost => (format!("{cost}e-9").parse().unwrap(), 0),
            Objective::Executions => (u64::from(self.least_runs(tests)).into(), tests.count_ones()),
        }
    }

    pub fn request(&self, objective: Objective, algorithm: Algorithm) -> Request {
        Request {
            objective: Some(objective),
            algorithm,
            keep: self.ids(self.kept),
            exclude: self.ids(self.excluded),
        }
    }
}

fn number(product: &Product) -> usize {
    let Product::Listed(product) = product else { panic!("the products are listed") };
    product.index()
}

pub fn mask(tests: &[TestId]) -> u32 {
    tests.iter().fold(0, |mask, test| mask | 1 << test.index())
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn every_objective_equals_brute_force(seed: u64) {
        let case = Case::new(seed);
        for objective in [Objective::Tests, Objective::Cost, Objective::Executions] {
            let valid = (0..1 << TESTS).filter(|&tests| case.is_valid(tests));
            let best = valid.map(|tests| case.value(objective, tests)).min().unwrap();
            for algorithm in Algorithm::HEURISTICS.into_iter().chain([Algorithm::Exact, Algorithm::Ilp]) {
                let result = minimize(&case.suite, &case.request(objective, algorithm), &Limits::default()).unwrap();
                let (tests, plan) = (mask(&result.selection.tests), result.selection.plan.as_ref().unwrap());
                prop_assert!(case.is_valid(tests));
                for product in case.suite.products().unwrap().products() {
                    prop_assert!(case.covers(product.index(), mask(plan.tests_on(product))));
                }
                prop_assert_eq!(plan.executions(), u64::from(case.least_runs(tests)));
                prop_assert_eq!(&result.value, &case.value(objective, tests).0);
                prop_assert!(*result.lower_bound() <= best.0);
                if algorithm.is_exact() || result.status == Status::Optimal {
                    prop_assert_eq!((&result.status, &case.value(objective, tests)), (&Status::Optimal, &best));
                }
                if algorithm.is_exact() && objective != Objective::Executions {
                    prop_assert!((0..TESTS).all(|test| tests >> test & 1 == 0 || !case.is_valid(tests ^ 1 << test)));
                }
            }
        }
    }

    #[test]
    fn verify_names_exactly_the_lost_pairs(seed: u64, tests in 0..1u32 << TESTS) {
        let case = Case::new(seed);
        let verdict = verify(&case.suite, &Selection { tests: case.ids(tests), plan: None }, &Limits::default()).unwrap();
        let found: BTreeSet<(usize, usize)> =
            verdict.lost.iter().map(|pair| (number(&pair.product), case.suite.goal_name(pair.goal).parse().unwrap())).collect();
        let pairs = (0..PRODUCTS).flat_map(|product| (0..GOALS).map(move |goal| (product, goal)));
        let lost = pairs.filter(|&(product, goal)| case.rows[product][goal] != 0 && case.rows[product][goal] & tests == 0);
        prop_assert_eq!(found, lost.collect());
    }

    #[test]
    fn reasons_are_true(seed: u64) {
        let case = Case::new(seed);
        let request = case.request(Objective::Tests, Algorithm::Exact);
        let result = minimize(&case.suite, &request, &Limits::default()).unwrap();
        let (all, chosen) = (case.ids(!0), mask(&result.selection.tests));
        for (&test, reason) in all.iter().zip(explain(&case.suite, &request, &result, &all, &Limits::default()).unwrap().unwrap()) {
            let own = mask(&[test]);
            let holds = match reason {
                Reason::Needed(pair) => {
                    let goal: usize = case.suite.goal_name(pair.goal).parse().unwrap();
                    case.rows[number(&pair.product)][goal] & chosen == own
                }
                Reason::Replaced(others) => {
                    mask(&others) & !chosen == 0 && case.rows.iter().flatten().all(|row| row & own == 0 || row & mask(&others) != 0)
                }
                Reason::Kept => own == case.kept,
                Reason::Excluded => own == case.excluded,
                _ => false,
            };
            prop_assert!(holds);
        }
    }
}
