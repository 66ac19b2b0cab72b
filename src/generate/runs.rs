//! The fewest runs. Each product can have tests of its own, so these are each profile's fewest
//! tests. The profiles then choose again, as few tests as before, but ones that others run too.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::enumerate::enumerate;
use super::net::Path;
use super::parts::{Demand, Problem};
use super::solve::Answer;
use super::variants::Variants;
use crate::Limits;
use crate::cover::{self, Algorithm, Cost};
use crate::error::Result;
use crate::suite::{Plan, TestId, too_many_to_plan};

/// Tests are shared if there are at most so many paths, and so many goals over all profiles.
const MAX_PATHS: usize = 1000;
const MAX_ROWS: usize = 10_000;

const LISTING_EFFORT: usize = 50_000_000;

/// The tests, their plan, and a lower bound on its runs. Every test covers the goal `at_start`.
pub fn fewest_runs(
    problem: &Problem,
    variants: &Variants,
    at_start: Option<u32>,
    limits: &Limits,
) -> Result<(Vec<Path>, Plan, usize)> {
    let demand = |profile| {
        let is_reachable = |&goal: &u32| problem.routes_on(goal, profile).next().is_some();
        let mut goals: Vec<u32> =
            (0..problem.routes.of.len() as u32).filter(is_reachable).collect();
        if goals.len() > 1 {
            goals.retain(|&goal| Some(goal) != at_start);
        }
        Demand { profile, goals }
    };
    let all: Vec<Demand> =
        variants.listed_profiles().ok_or_else(too_many_to_plan)?.map(demand).collect();
    let answers: Vec<Answer> = all.par_chunks(1).map(|own| problem.solve(own, limits)).collect();
    let list_of = variants.profile_of.clone();
    let lower_bound = list_of.iter().map(|&profile| answers[profile as usize].lower_bound).sum();

    let mut paths = IndexSet::new();
    let mut number = |path: Path| TestId(paths.insert_full(path).0 as u32);
    let lists =
        answers.into_iter().map(|answer| answer.tests.into_iter().map(&mut number).collect());
    let mut plan = Plan { lists: lists.collect(), list_of };
    let rows: usize = all.iter().map(|demand| demand.goals.len()).sum();
    if all.len() > 1 && paths.len() <= MAX_PATHS && rows <= MAX_ROWS {
        let others = enumerate(problem, &all, LISTING_EFFORT, limits);
        paths.extend(
            others.and_then(|others| undominated(problem, &all, others)).unwrap_or_default(),
        );
        share(problem, &all, &paths, &mut plan.lists, limits);
    }
    let used = plan.tests();
    for list in &mut plan.lists {
        list.iter_mut()
            .for_each(|test| *test = TestId(used.partition_point(|other| other < test) as u32));
        list.sort_unstable();
    }
    Ok((used.iter().map(|test| paths[test.index()].clone()).collect(), plan, lower_bound))
}

/// Those of `paths` whose rows no other has too, unless they are many.
fn undominated(problem: &Problem, all: &[Demand], paths: Vec<Path>) -> Option<Vec<Path>> {
    let rows =
        |path: &Path| problem.rows_covered(all, path).into_iter().map(|row| row as usize).collect();
    let mut ranked: Vec<(fixedbitset::FixedBitSet, Path)> =
        paths.into_iter().map(|path| (rows(&path), path)).collect();
    ranked.sort_by_cached_key(|(rows, _)| std::cmp::Reverse(rows.count_ones(..)));
    let mut kept: Vec<(fixedbitset::FixedBitSet, Path)> = Vec::new();
    for (rows, path) in ranked {
        if kept.len() == MAX_PATHS {
            return None;
        } else if !kept.iter().any(|(others, _)| rows.is_subset(others)) {
            kept.push((rows, path));
        }
    }
    Some(kept.into_iter().map(|(_, path)| path).collect())
}

/// A run costs more than all else. Next comes a test that no other profile has, and then one that
/// is of use to few.
fn share(
    problem: &Problem,
    all: &[Demand],
    paths: &IndexSet<Path>,
    lists: &mut [Vec<TestId>],
    limits: &Limits,
) {
    let uses: Vec<usize> = paths
        .iter()
        .map(|path| problem.rows_covered(all, path).into_iter().collect::<IndexSet<_>>().len())
        .collect();
    let most = uses.iter().copied().max().unwrap_or(0) as Cost;
    let mut takers = vec![0; paths.len()];
    for turn in (0..2 * all.len()).take_while(|_| !limits.reached()) {
        let profile = turn % all.len();
        let list = &mut lists[profile];
        list.iter().filter(|_| turn > profile).for_each(|test| takers[test.index()] -= 1);
        let size = list.len() as Cost + 1;
        let cost = |path: usize| {
            size * (2 * most + 1) + if takers[path] > 0 { 0 } else { 2 * most - uses[path] as Cost }
        };
        let instance =
            problem.instance(&all[profile..=profile], (0..paths.len()).map(cost).zip(paths));
        let solution = cover::solve(&instance, Algorithm::Exact, &limits.unobserved());
        if solution.columns.len() <= list.len() {
            *list = solution.columns.into_iter().map(TestId).collect();
        }
        list.iter().for_each(|test| takers[test.index()] += 1);
    }
}
