//! The best tests for one part, by ever dearer methods until one meets the lower bound: a flow,
//! local search, and set cover over every path that could be needed.

use std::cmp::Reverse;

use super::balance::balance;
use super::enumerate::enumerate;
use super::flow::Flow;
use super::net::{Net, Path, Walker, score, score_of};
use super::parts::{Demand, Problem, demands};
use super::tours::{Distances, Tours};
use crate::Limits;
use crate::cover::{self, Algorithm, Cost};
use crate::suite::Objective;

/// The local search's effort, for each goal and at most.
const SEARCH_PER_GOAL: usize = 100_000;
const MAX_SEARCH: usize = 200_000_000;

/// While it gains, the search is repeated with twice the effort, up to this many times in all.
const SEARCHES: usize = 4;

/// The effort of listing paths: for few goals, where it may well end, and for more.
const FEW_GOALS: usize = 64;
const LISTING: (usize, usize) = (2_000_000_000, 50_000_000);

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub tests: Vec<Path>,
    /// No tests within the bound cover the part for less.
    pub lower_bound: usize,
}

impl Problem<'_> {
    pub fn solve(&self, part: &[Demand], limits: &Limits) -> Answer {
        let mut answer = match part {
            [only] => self.search(only, limits),
            _ => Answer {
                tests: self.by_routes(part, limits),
                lower_bound: self.lower_bound(part, limits),
            },
        };
        if self.score(&answer.tests).0 > answer.lower_bound
            && let Some(paths) = self.list_paths(part, limits)
        {
            let exact = self.choose(part, paths, limits);
            answer.lower_bound = answer.lower_bound.max(exact.lower_bound);
            if self.score(&exact.tests) < self.score(&answer.tests) {
                answer.tests = exact.tests;
            }
        }
        answer
    }

    fn list_paths(&self, part: &[Demand], limits: &Limits) -> Option<Vec<Path>> {
        let goals: foldhash::HashSet<_> = part.iter().flat_map(|demand| &demand.goals).collect();
        enumerate(self, part, if goals.len() <= FEW_GOALS { LISTING.0 } else { LISTING.1 }, limits)
    }

    /// A bound from flows: the best of any one profile's, and the sum over rows that lie apart.
    pub fn lower_bound(&self, part: &[Demand], limits: &Limits) -> usize {
        let bound = |demand: &Demand| {
            let net = self.net(demand.profile);
            let flow = Flow::new(&net, &demand.goals, self.objective, limits).ok();
            self.least(&net, &demand.goals, flow.as_ref()).0
        };
        let sum = if part.len() > 1 { self.apart(part).iter().map(bound).sum() } else { 0 };
        part.iter().map(bound).fold(sum, usize::max)
    }

    fn net(&self, set: u32) -> Net<'_> {
        Net::new(self.graph, self.set(set), self.bound)
    }

    fn score(&self, tests: &[Path]) -> (usize, usize) {
        score_of(self.objective, tests)
    }

    /// No tests of `goals` have a better score.
    fn least(&self, net: &Net, goals: &[u32], flow: Option<&Flow>) -> (usize, usize) {
        let farthest = goals.iter().map(|&goal| net.steps_to(net.nearest_edge(goal))).max();
        let (tests, steps) = flow.map_or((goals.len().div_ceil(self.bound), goals.len()), |flow| {
            (flow.tests, flow.steps)
        });
        score(self.objective, tests, steps.max(farthest.unwrap_or(0)))
    }

    /// Good tests for one profile.
    fn search(&self, Demand { profile, goals }: &Demand, limits: &Limits) -> Answer {
        let (net, objective) = (self.net(*profile), self.objective);
        let mut flow = Flow::new(&net, goals, objective, limits).ok();
        let least = self.least(&net, goals, flow.as_ref());
        let mut tests = net.complete(Vec::new(), goals, objective);
        let (mut random, mut more) = (fastrand::Rng::with_seed(limits.seed()), 1);
        // More tests than the flow's least leave more room to even out their lengths.
        while let Some(flow) = &mut flow
            && score(objective, flow.tests, flow.steps) < self.score(&tests)
            && !limits.reached()
            && let Some(walks) = flow.walks(&mut random)
        {
            let walks = balance(&net, walks, &mut random, limits);
            let all_fit = walks.iter().all(|walk| walk.len() <= self.bound);
            let found = net.complete(walks, goals, objective);
            if self.score(&found) < self.score(&tests) {
                tests = found;
            }
            if all_fit {
                break;
            }
            flow.add_tests(more.max(flow.tests / 200));
            more *= 2;
        }
        let mut distances = Distances::new(&net);
        let mut effort = (SEARCH_PER_GOAL * goals.len()).min(MAX_SEARCH);
        for _ in 0..SEARCHES {
            let before = self.score(&tests);
            if before > least
                && !limits.reached()
                && let Some(tours) = Tours::new(&mut distances, goals, &tests, random.u64(..))
            {
                tests = tours.improve(objective, least, effort, limits);
            }
            if [before.0, least.0].contains(&self.score(&tests).0) {
                break;
            }
            effort *= 2;
        }
        Answer { tests, lower_bound: least.0 }
    }

    /// Good tests for several profiles. Goals are covered route by route, the most conditions first,
    /// and those tests go on to whatever else they can do, which may spare later ones.
    fn by_routes(&self, part: &[Demand], limits: &Limits) -> Vec<Path> {
        let rows: Vec<(u32, u32)> =
            part.iter().flat_map(|own| own.goals.iter().map(|&goal| (goal, own.profile))).collect();
        let route_of = |&(goal, profile): &(u32, u32)| {
            self.routes_on(goal, profile).next().expect("a row's goal is reachable")
        };
        let mut classes = demands((0..).zip(rows.iter().map(route_of)));
        classes.sort_by_key(|class| Reverse(self.set(class.profile).count_ones(..)));
        let (mut is_open, mut pool) = (vec![true; rows.len()], Vec::new());
        for Demand { profile: route, goals: own_rows } in classes {
            let all = demands(own_rows.iter().map(|&row| (rows[row as usize].0, route)));
            let plain = self.search(&all[0], limits).tests;
            let open = own_rows.iter().filter(|&&row| is_open[row as usize]);
            let open = demands(open.map(|&row| (rows[row as usize].0, route)));
            let mut tests = match open.first() {
                _ if open == all => plain.clone(),
                Some(open) => self.search(open, limits).tests,
                None => Vec::new(),
            };
            pool.extend(plain.into_iter().chain(tests.clone()));
            let others = rows
                .iter()
                .zip(&is_open)
                .filter(|&(row, &open)| open && self.is_within(route, row.1));
            let (net, others) = (self.net(route), demands(others.map(|(row, _)| (row.0, route))));
            let mut walker = Walker::new(&net, others.first().map_or(&[], |others| &others.goals));
            tests.iter().for_each(|test| _ = walker.tick_off(test));
            for test in &mut tests {
                walker.extend(test, self.objective);
                self.rows_covered(part, test)
                    .into_iter()
                    .for_each(|row| is_open[row as usize] = false);
            }
            pool.append(&mut tests);
        }
        pool.extend(part.iter().flat_map(|demand| self.search(demand, limits).tests));
        pool.sort_by_key(Vec::len);
        self.choose(part, pool, limits).tests
    }

    /// The best cover of `part` among `paths`, which are in order of length.
    fn choose(&self, part: &[Demand], paths: Vec<Path>, limits: &Limits) -> Answer {
        let cost =
            |path: &Path| if self.objective == Objective::Cost { path.len() as Cost } else { 1 };
        let instance = self.instance(part, paths.iter().map(|path| (cost(path), path)));
        let mut solution = cover::solve(&instance, Algorithm::Exact, &limits.unobserved());
        // Each test gives way to the shortest path that does its share.
        for position in (0..solution.columns.len()).take_while(|_| !limits.reached()) {
            let own = solution.columns.remove(position);
            let open = instance.uncovered_by(&solution.columns);
            let share = |column: u32| {
                instance.column(column).iter().filter(|&&row| open[row as usize]).count()
            };
            let needed = share(own);
            solution
                .columns
                .insert(position, (0..own).find(|&column| share(column) == needed).unwrap_or(own));
        }
        let tests = solution.columns.iter().map(|&column| paths[column as usize].clone()).collect();
        Answer { tests, lower_bound: solution.lower_bound as usize }
    }
}
