//! A complete suite: on every product, every goal that can be reached there is covered.
//!
//! Only the smallest profiles that reach a goal matter. A few of each route are taken as rows and
//! solved. Where the tests then miss a product, it gives a new row, and tests that ask for no more
//! than the route make the suite complete meanwhile. Every row is real, so the bound holds.

use foldhash::HashMap;
use rayon::prelude::*;

use super::ledger::{Entry, Ledger};
use super::net::{Path, score_of};
use super::parts::{Demand, Problem, demands};
use super::result::{PathSuite, Request, Test, least_plan};
use super::runs::fewest_runs;
use super::solve::Answer;
use super::terrain::Terrain;
use super::variants::Variants;
use crate::machine::{Goals, Machine};
use crate::suite::{Objective, Products};
use crate::{Bounds, Limits, OutOfTime, Stop};

/// How many profiles of each route are rows from the start.
const FIRST_PROFILES: usize = 16;

/// New rows are solved this many times at most.
const MAX_ROUNDS: usize = 40;

/// A generated suite, and the goals that it leaves.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The suite.
    pub suite: PathSuite,
    /// The number of goals of the criterion.
    pub goals: usize,
    /// The goals that no product reaches.
    pub unreachable: Vec<String>,
    /// The goals that some product reaches only in more steps than a test may have.
    pub too_far: Vec<String>,
    /// If the variables take too many values to visit all, the number of steps within which
    /// `unreachable` and `too_far` were looked for.
    pub horizon: Option<usize>,
}

/// Builds the best complete suite that it can. At the limit, the suite is still complete.
pub fn generate(
    machine: &Machine,
    products: Products,
    request: &Request,
    limits: &Limits,
) -> Result<Generated, Stop> {
    let goals = Goals::new(machine, request.criterion)?;
    let mut variants = Variants::new(machine, &[], products, limits)?;
    let terrain = Terrain::new(&goals, &mut variants, request.max_length, limits)?;
    let mut job =
        Job { goals: &goals, terrain: &terrain, variants, objective: request.objective, limits };
    let (tests, plan, lower_bound) = match request.objective {
        Objective::Executions => {
            let (paths, plan, lower_bound) =
                fewest_runs(&job.problem(), &job.variants, goals.at_start(), limits)?;
            (job.tests(&paths), Some(plan), lower_bound)
        }
        Objective::Tests | Objective::Cost => {
            let answer = job.least_suite()?;
            let tests = job.tests(&answer.tests);
            let plan = job.variants.table.as_ref().map(|table| least_plan(&tests, table, limits));
            (tests, plan.transpose()?, answer.lower_bound)
        }
    };
    let (objective, max_length, notes) =
        (request.objective, terrain.max_length, terrain.graph.notes.clone());
    let plan = job.variants.table.zip(plan);
    let mut suite =
        PathSuite { value: tests.len(), tests, plan, objective, lower_bound, max_length, notes };
    match (objective, &suite.plan) {
        (Objective::Cost, _) => suite.value = suite.steps().unwrap_or(0),
        (Objective::Executions, Some((_, plan))) => suite.value = plan.executions() as usize,
        _ => {}
    }
    let names = |own: &[u32]| own.iter().map(|&goal| goals.name(goal)).collect();
    let (unreachable, too_far) = (names(&terrain.unreachable), names(&terrain.too_far));
    Ok(Generated {
        suite,
        goals: goals.len(),
        unreachable,
        too_far,
        horizon: terrain.graph.horizon,
    })
}

/// A goal that a suite misses on a profile, though it is reachable there by a route.
struct Gap {
    goal: u32,
    route: u32,
    profile: u32,
}

struct Job<'a> {
    goals: &'a Goals<'a>,
    terrain: &'a Terrain,
    variants: Variants,
    objective: Objective,
    limits: &'a Limits,
}

impl Job<'_> {
    fn problem(&self) -> Problem<'_> {
        self.terrain.problem(&self.variants, self.objective)
    }

    fn tests(&self, paths: &[Path]) -> Vec<Test> {
        let test = |(number, path): (usize, &Path)| {
            Test::of_path(self.goals, format!("t{number}"), None, self.terrain.steps(path))
        };
        (1..).zip(paths).map(test).collect()
    }

    fn least_suite(&mut self) -> Result<Answer, OutOfTime> {
        let (mut rows, mut solved) = (self.first_rows()?, HashMap::default());
        let mut best: Option<Vec<Path>> = None;
        let mut lower_bound = 0;
        for _ in 0..MAX_ROUNDS {
            let answer = self.solve(rows.clone(), &mut solved);
            lower_bound = lower_bound.max(answer.lower_bound);
            let gaps = self.gaps(&answer.tests)?;
            let mut suites = vec![self.completed(answer.tests, &mut solved)?];
            if best.is_none() && !gaps.is_empty() && !self.limits.reached() {
                suites.push(self.completed(Vec::new(), &mut solved)?);
            }
            best =
                best.into_iter().chain(suites).min_by_key(|tests| score_of(self.objective, tests));
            let value = best.as_ref().map_or(0, |tests| score_of(self.objective, tests).0);
            self.limits.report(Bounds { lower: lower_bound as u128, upper: value as u128 });
            if gaps.is_empty() || value == lower_bound || self.limits.reached() {
                break;
            }
            rows.extend(gaps.iter().map(|gap| (gap.goal, gap.profile)));
        }
        let mut tests = best.unwrap_or_default();
        tests.sort();
        Ok(Answer { tests, lower_bound })
    }

    /// Every test covers the start state, so it gets a row only through a gap.
    fn first_rows(&mut self) -> Result<Vec<(u32, u32)>, OutOfTime> {
        let mut profiles_of: HashMap<u32, Vec<u32>> = HashMap::default();
        let mut rows = Vec::new();
        for (goal, routes) in (0..).zip(&self.terrain.routes.of) {
            let mut own = Vec::new();
            for &route in routes.iter().filter(|_| Some(goal) != self.goals.at_start()) {
                let profiles = profiles_of.entry(route).or_default();
                let is_new = profiles.is_empty();
                while is_new
                    && profiles.len() < FIRST_PROFILES
                    && let Some(profile) = self.variants.witness(route, profiles.clone())?
                {
                    profiles.push(profile);
                }
                own.extend_from_slice(profiles);
            }
            let is_smallest = |&&profile: &&u32| {
                !own.iter().any(|&other| other != profile && self.variants.implies(profile, other))
            };
            rows.extend(own.iter().filter(is_smallest).map(|&profile| (goal, profile)));
        }
        Ok(rows)
    }

    /// Tests for (goal, profile) `rows`. Parts that are `solved` already are not solved again.
    fn solve(&self, rows: Vec<(u32, u32)>, solved: &mut HashMap<Vec<Demand>, Answer>) -> Answer {
        let (problem, limits) = (self.problem(), self.limits);
        let parts = problem.split(demands(rows));
        let new = parts.par_iter().with_max_len(1).filter(|part| !solved.contains_key(*part));
        solved.extend(
            new.map(|part| (part.clone(), problem.solve(part, limits))).collect::<Vec<_>>(),
        );
        Answer {
            tests: parts.iter().flat_map(|part| solved[part].tests.clone()).collect(),
            lower_bound: parts.iter().map(|part| solved[part].lower_bound).sum(),
        }
    }

    fn entries(&mut self, tests: &[Path]) -> Result<Vec<Entry>, OutOfTime> {
        let entry = |test: &Path| {
            let entry = Entry::of_path(self.goals, &self.terrain.steps(test), &mut self.variants)?;
            Ok(entry.expect("a test runs on the profile that it was made for"))
        };
        tests.iter().map(entry).collect()
    }

    /// The start state is a gap only where nothing else is, as any other test would cover it.
    fn gaps(&mut self, tests: &[Path]) -> Result<Vec<Gap>, OutOfTime> {
        let ledger = Ledger::new(self.goals.len(), &self.entries(tests)?);
        let mut gaps = Vec::new();
        for (goal, routes) in (0..).zip(&self.terrain.routes.of) {
            for &route in routes {
                let profile = ledger.gap(goal, route, &mut self.variants)?;
                gaps.extend(profile.map(|profile| Gap { goal, route, profile }));
            }
        }
        if gaps.iter().any(|gap| Some(gap.goal) != self.goals.at_start()) {
            gaps.retain(|gap| Some(gap.goal) != self.goals.at_start());
        }
        Ok(gaps)
    }

    /// `tests` with those that close their gaps, and without any that are then needless.
    fn completed(
        &mut self,
        mut tests: Vec<Path>,
        solved: &mut HashMap<Vec<Demand>, Answer>,
    ) -> Result<Vec<Path>, OutOfTime> {
        while let gaps @ [_, ..] = &self.gaps(&tests)?[..] {
            tests.extend(
                self.solve(gaps.iter().map(|gap| (gap.goal, gap.route)).collect(), solved).tests,
            );
        }
        let entries = self.entries(&tests)?;
        let (mut ledger, mut needed) = (Ledger::new(self.goals.len(), &entries), Vec::new());
        for (test, entry) in tests.into_iter().zip(&entries) {
            if !ledger.remove_if_needless(entry, &mut self.variants)? {
                needed.push(test);
            }
        }
        Ok(needed)
    }
}
