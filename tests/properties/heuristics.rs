//! The greedy heuristics, beside their papers' steps written out plainly on bit masks.

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::{Algorithm, Instance, solve};
use suitecut::suite::{Coverage, Products, Request, Scope, Suite, minimize};

const TESTS: u32 = 12;

/// Each goal is the mask of its tests.
fn random_goals(seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..rng.usize(1..20))
        .map(|_| (0..rng.usize(2..6)).fold(0, |mask, _| mask | 1 << rng.u32(..TESTS)))
        .collect()
}

fn members(mask: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..TESTS).filter(move |test| mask >> test & 1 == 1)
}

fn goals_of(goals: &[u32], test: u32) -> impl Iterator<Item = usize> {
    (0..goals.len()).filter(move |&goal| goals[goal] >> test & 1 == 1)
}

/// Those of `tests` that are in most of `goals`.
fn busiest(goals: &[u32], tests: u32) -> u32 {
    let most = members(tests).map(|test| goals_of(goals, test).count()).max();
    members(tests)
        .filter(|&test| Some(goals_of(goals, test).count()) == most)
        .map(|test| 1 << test)
        .sum()
}

/// Takes the first of the tests that `pick` offers, until no goal is left.
fn cover(mut goals: Vec<u32>, pick: impl Fn(&mut Vec<u32>) -> u32) -> u32 {
    let mut chosen = 0;
    while !goals.is_empty() {
        chosen |= 1 << pick(&mut goals).trailing_zeros();
        goals.retain(|goal| goal & chosen == 0);
    }
    chosen
}

fn select_test(goals: &[u32], size: u32, tests: u32) -> u32 {
    let of_size: Vec<u32> =
        goals.iter().copied().filter(|goal| goal.count_ones() == size).collect();
    if size > TESTS { tests } else { select_test(goals, size + 1, busiest(&of_size, tests)) }
}

fn essential_or_greedy(goals: &mut Vec<u32>, drops_goals: bool) -> u32 {
    loop {
        let live = goals.iter().fold(0, |all, goal| all | goal);
        let is_redundant = |&test: &u32| {
            goals_of(goals, test).fold(live, |all, goal| all & goals[goal]) != 1 << test
        };
        let implies = |goal: usize, other: usize| other != goal && goals[goal] & !goals[other] == 0;
        let implied_by =
            |goal| (0..goals.len()).rev().filter(|&other| implies(goal, other)).collect::<Vec<_>>();
        if let Some(&owner) = goals.iter().find(|goal| goal.count_ones() == 1) {
            return owner;
        } else if let Some(test) = members(live).rfind(is_redundant) {
            goals.iter_mut().for_each(|goal| *goal &= !(1 << test));
        } else if let Some(implied) =
            (0..goals.len()).rev().map(implied_by).find(|own| drops_goals && !own.is_empty())
        {
            implied.into_iter().for_each(|goal| _ = goals.remove(goal));
        } else {
            return busiest(goals, live);
        }
    }
}

fn as_published(algorithm: Algorithm, goals: &[u32]) -> u32 {
    cover(goals.to_vec(), |goals| match algorithm {
        Algorithm::Greedy => busiest(goals, !0),
        Algorithm::Hgs => select_test(goals, 1, !0),
        _ => essential_or_greedy(goals, algorithm == Algorithm::DelayedGreedy),
    })
}

proptest! {
    #![proptest_config(crate::cases(1000))]

    #[test]
    fn each_makes_the_choices_of_its_paper(seed: u64) {
        let goals = random_goals(seed);
        let columns = (0..TESTS).map(|test| (1, goals_of(&goals, test).map(|goal| goal as u32).collect()));
        let instance = Instance::new(goals.len() as u32, columns).unwrap();
        for algorithm in [Algorithm::Greedy, Algorithm::Hgs, Algorithm::Gre, Algorithm::DelayedGreedy] {
            let columns = solve(&instance, algorithm, &Limits::default()).columns;
            prop_assert_eq!(columns, Vec::from_iter(members(as_published(algorithm, &goals))), "{:?}", algorithm);
        }
    }

    #[test]
    fn goals_with_the_same_tests_each_count(seed: u64) {
        let mut goals = random_goals(seed);
        goals.extend(goals[..goals.len() / 3].repeat(3));
        let mut coverage = Coverage::default();
        for test in 0..TESTS {
            let names: Vec<String> = goals_of(&goals, test).map(|goal| goal.to_string()).collect();
            coverage.add(&test.to_string(), Scope::default(), names.iter().map(String::as_str));
        }
        let suite = Suite::new(coverage, Products::default(), &Limits::default()).unwrap();
        for algorithm in [Algorithm::Greedy, Algorithm::Hgs, Algorithm::Gre] {
            let result = minimize(&suite, &Request { algorithm, ..Request::default() }, &Limits::default()).unwrap();
            let chosen: u32 = result.selection.tests.iter().map(|test| 1 << test.index()).sum();
            prop_assert_eq!(chosen, as_published(algorithm, &goals), "{:?}", algorithm);
        }
    }
}
