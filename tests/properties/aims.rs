//! Budgets, targets, redundancy, order and shards, beside brute force.

use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::Algorithm;
use suitecut::suite::{
    Aim, Amount, Minimized, Objective, Selection, Status, order, pursue, shards,
};
use suitecut::verify::verify_redundancy;

use crate::suites::{Case, PRODUCTS, TESTS, mask};

const OBJECTIVES: [Objective; 3] = [Objective::Tests, Objective::Cost, Objective::Executions];

impl Case {
    fn allowed(&self) -> impl Iterator<Item = u32> {
        (0..1 << TESTS).filter(|tests| tests & self.kept == self.kept && tests & self.excluded == 0)
    }

    fn covered_on(&self, product: usize, tests: u32) -> usize {
        self.rows[product].iter().filter(|&row| row & tests != 0).count()
    }

    fn covered(&self, tests: u32) -> usize {
        (0..PRODUCTS).map(|product| self.covered_on(product, tests)).sum()
    }

    fn runs_on(&self, product: usize, tests: u32) -> u64 {
        (tests & self.present[product]).count_ones().into()
    }

    /// The objective and the pairs covered, of every suite or at least of the best for each number.
    fn outcomes(&self, objective: Objective) -> Vec<(Amount, usize)> {
        if objective != Objective::Executions {
            return self
                .allowed()
                .map(|tests| (self.value(objective, tests).0, self.covered(tests)))
                .collect();
        }
        let mut sums = std::collections::BTreeSet::from([(0, 0)]);
        for product in 0..PRODUCTS {
            let own: std::collections::BTreeSet<_> = self
                .allowed()
                .map(|tests| (self.runs_on(product, tests), self.covered_on(product, tests)))
                .collect();
            sums = sums
                .iter()
                .flat_map(|(runs, pairs)| own.iter().map(move |own| (runs + own.0, pairs + own.1)))
                .collect();
        }
        sums.into_iter().map(|(runs, pairs)| (runs.into(), pairs)).collect()
    }

    /// The goals of `product` that `tests` cover less often than `times`, and than `all` do.
    fn short_on(&self, product: usize, tests: u32, all: u32, times: u32) -> usize {
        self.rows[product]
            .iter()
            .filter(|&row| (row & tests).count_ones() < (row & all).count_ones().min(times))
            .count()
    }

    fn pursue(&self, objective: Objective, algorithm: Algorithm, aim: Aim) -> Option<Minimized> {
        pursue(&self.suite, &self.request(objective, algorithm), &aim, &Limits::default()).ok()
    }

    /// The tests that `result` runs on each product.
    fn planned(&self, result: &Minimized) -> Vec<u32> {
        let plan = result.selection.plan.as_ref().unwrap();
        self.suite
            .products()
            .unwrap()
            .products()
            .map(|product| mask(plan.tests_on(product)))
            .collect()
    }

    fn covered_by(&self, result: &Minimized) -> usize {
        self.planned(result)
            .into_iter()
            .enumerate()
            .map(|(product, tests)| self.covered_on(product, tests))
            .sum()
    }
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn a_budget_buys_the_most_and_spends_the_least(seed: u64, pick: usize) {
        let case = Case::new(seed);
        for objective in OBJECTIVES {
            let outcomes = case.outcomes(objective);
            let budget = &outcomes[pick % outcomes.len() / (1 + pick % 7)].0;
            let affordable = outcomes.iter().filter(|(value, _)| value <= budget);
            let (least, most) = affordable.max_by_key(|(value, pairs)| (pairs, std::cmp::Reverse(value))).unwrap();
            let result = case.pursue(objective, Algorithm::Exact, Aim::Budget(budget.clone())).unwrap();
            prop_assert_eq!((&result.status, &result.value, case.covered_by(&result)), (&Status::Optimal, least, *most));
            let greedy = case.pursue(objective, Algorithm::Greedy, Aim::Budget(budget.clone())).unwrap();
            let reach = greedy.reach.unwrap();
            prop_assert!(greedy.value <= *budget && reach.upper_bound.unwrap() >= *most as u64);
            prop_assert_eq!(reach.covered, case.covered_by(&greedy) as u64);
        }
    }

    #[test]
    fn a_target_is_reached_at_the_least_cost(seed: u64, percent in 0..=100usize) {
        let case = Case::new(seed);
        let wanted = (percent * case.covered(!0)).div_ceil(100);
        for objective in OBJECTIVES {
            let least = case.outcomes(objective).into_iter().filter(|&(_, pairs)| pairs >= wanted).map(|(value, _)| value).min();
            let result = case.pursue(objective, Algorithm::Exact, Aim::Target((percent as u64).into()));
            prop_assert_eq!(result.as_ref().map(|own| &own.value), least.as_ref());
            prop_assert!(result.is_none_or(|own| own.status == Status::Optimal && case.covered_by(&own) >= wanted));
        }
    }

    #[test]
    fn redundancy_equals_brute_force(seed: u64, times in 2..5u32) {
        let case = Case::new(seed);
        let holds = |product, tests| case.short_on(product, tests, !case.excluded, times) == 0;
        for objective in OBJECTIVES {
            let least_runs = |product| case.allowed().filter(|&tests| holds(product, tests)).map(|tests| case.runs_on(product, tests)).min().unwrap();
            let valid = case.allowed().filter(|&tests| (0..PRODUCTS).all(|product| holds(product, tests)));
            let least = match objective {
                Objective::Executions => (0..PRODUCTS).map(least_runs).sum::<u64>().into(),
                _ => valid.map(|tests| case.value(objective, tests).0).min().unwrap(),
            };
            for algorithm in Algorithm::HEURISTICS.into_iter().chain([Algorithm::Exact]) {
                let result = case.pursue(objective, algorithm, Aim::Redundancy(times)).unwrap();
                prop_assert!(case.planned(&result).into_iter().enumerate().all(|(product, tests)| holds(product, tests)));
                prop_assert!(*result.lower_bound() <= least && least <= result.value);
                prop_assert!(!algorithm.is_exact() || result.status == Status::Optimal);
            }
        }
    }

    #[test]
    fn verify_counts_how_often_a_pair_is_covered(seed: u64, tests in 0..1u32 << TESTS, times in 1..7u32) {
        let case = Case::new(seed);
        let selection = Selection { tests: case.ids(tests), plan: None };
        let verdict = verify_redundancy(&case.suite, &selection, times, &Limits::default()).unwrap();
        let short: usize = (0..PRODUCTS).map(|product| case.short_on(product, tests, !0, times)).sum();
        prop_assert_eq!((verdict.lost.len(), verdict.pairs), (short, case.covered(!0) as u64));
    }

    #[test]
    fn the_next_test_adds_most_per_cost(seed: u64, tests in 0..1u32 << TESTS) {
        let (case, mut done) = (Case::new(seed), 0);
        for step in order(&case.suite, &case.ids(tests)) {
            let adds = |test: usize| (case.covered(done | 1 << test) - case.covered(done)) as f64;
            let (own, cost) = (step.test.index(), |test: usize| case.costs[test] as f64);
            prop_assert_eq!(step.adds as f64, adds(own));
            prop_assert!(case.ids(tests).iter().all(|other| adds(other.index()) * cost(own) <= adds(own) * cost(other.index()) * 1.000001));
            done |= 1 << own;
        }
        prop_assert_eq!(done, tests);
    }

    #[test]
    fn shards_share_out_the_tests_within_grahams_bound(seed: u64) {
        let case = Case::new(seed);
        let total = |tests: u32| case.ids(tests).iter().map(|test| case.costs[test.index()]).sum::<u128>();
        let [first, second] = &shards(&case.suite, &case.ids(!0), 2)[..] else { panic!("two were asked for") };
        prop_assert_eq!((mask(first) | mask(second), first.len() + second.len()), ((1 << TESTS) - 1, TESTS));
        let longest = |tests: u32| total(tests).max(total(!tests));
        prop_assert!(6 * longest(mask(first)) <= 7 * (0..1 << TESTS).map(longest).min().unwrap());
    }
}
