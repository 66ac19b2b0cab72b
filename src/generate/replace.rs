//! Drops needless tests, and then replaces pairs of tests by one new test each.
//!
//! Source: Cichos, Lochau, Oster and Schürr's paper on reducing test suites for product lines,
//! figures 5 and 6, with the order of pairs that its discussion proposes.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::enumerate::enumerate;
use super::given::{Given, resolve};
use super::ledger::{Entry, Ledger};
use super::net::{Net, Path};
use super::parts::{Demand, demands};
use super::result::{PathSuite, Request, Test, least_plan};
use super::terrain::Terrain;
use super::tours::{Distances, Tours};
use super::variants::Variants;
use crate::error::some_of;
use crate::machine::{Goals, Machine};
use crate::suite::{Objective, Products};
use crate::{Limits, OutOfTime, Stop};

/// How hard a new test is looked for: rounds of local search, and then, for up to so many goals,
/// an exhaustive search of some effort.
const ROUNDS: usize = 8;
const FEW_GOALS: usize = 16;
const EFFORT: usize = 20_000_000;

/// One step of [`replace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The other tests covered all that this one did.
    Removed(String),
    /// A new test took the place of two.
    Replaced {
        /// The two.
        pair: [String; 2],
        /// The new one.
        by: String,
        /// The goals that it had to cover.
        goals: Vec<String>,
    },
}

/// A suite after [`replace`].
#[derive(Clone, Debug)]
pub struct Replaced {
    /// The suite.
    pub suite: PathSuite,
    /// What was done, in order.
    pub changes: Vec<Change>,
    /// Whether it went on until nothing changed, rather than until the limit.
    pub is_finished: bool,
}

/// Makes `tests` fewer, keeping each goal on each product. The request's objective is not used.
pub fn replace(
    machine: &Machine,
    products: Products,
    tests: &[Given],
    request: &Request,
    limits: &Limits,
) -> Result<Replaced, Stop> {
    let goals = Goals::new(machine, request.criterion)?;
    let (mut variants, resolved) = resolve(&goals, products, tests, limits)?;
    let terrain = Terrain::new(&goals, &mut variants, request.max_length, limits)?;
    let mut notes = terrain.graph.notes.clone();
    let pathless = some_of(
        resolved.iter().filter(|(test, _)| test.path.is_none()).map(|(test, _)| test.name.as_str()),
    );
    if !pathless.is_empty() {
        notes.push(format!("taken as goals, not as paths of the model: {pathless}; `suitecut machine replay` tells why"));
    }
    let (mut changes, mut live) = (Vec::new(), Vec::new());
    for (test, entry) in resolved {
        match entry {
            Some(entry) => live.push(Some((test, entry))),
            None => changes.push(Change::Removed(test.name)),
        }
    }
    let ledger = Ledger::new(goals.len(), live.iter().flatten().map(|(_, entry)| entry));
    let names = tests.iter().map(|test| test.name.clone()).collect();
    let failed = HashMap::default();
    let mut job = Job {
        goals: &goals,
        terrain: &terrain,
        variants,
        live,
        ledger,
        changes,
        names,
        failed,
        limits,
    };
    job.remove()?;
    let lower_bound = job.lower_bound()?;
    while job.replace_pairs()? {
        job.remove()?;
    }
    let is_finished = !limits.reached();
    let tests = job.tests();
    let plan =
        job.variants.table.as_ref().map(|table| least_plan(&tests, table, limits)).transpose()?;
    let suite = PathSuite {
        value: tests.len(),
        tests,
        plan: job.variants.table.zip(plan),
        objective: Objective::Tests,
        lower_bound,
        max_length: terrain.max_length,
        notes,
    };
    Ok(Replaced { suite, changes: job.changes, is_finished })
}

struct Job<'a> {
    goals: &'a Goals<'a>,
    terrain: &'a Terrain,
    variants: Variants,
    /// The tests in the order in which they came, with a gap for each that went.
    live: Vec<Option<(Test, Entry)>>,
    ledger: Ledger,
    changes: Vec<Change>,
    names: foldhash::HashSet<String>,
    /// For each pair that got no new test, the number of goals that this had to cover.
    failed: HashMap<[usize; 2], usize>,
    limits: &'a Limits,
}

/// Tests that run on the same products, and are scheduled on the same.
struct Group {
    set: u32,
    scheduled: FixedBitSet,
    tests: Vec<usize>,
}

impl Job<'_> {
    fn tests(&self) -> Vec<Test> {
        self.live.iter().flatten().map(|(test, _)| test.clone()).collect()
    }

    fn remove(&mut self) -> Result<(), OutOfTime> {
        for slot in &mut self.live {
            if let Some((test, entry)) = slot
                && self.ledger.remove_if_needless(entry, &mut self.variants)?
            {
                self.changes.push(Change::Removed(std::mem::take(&mut test.name)));
                *slot = None;
            }
        }
        Ok(())
    }

    /// It holds only if the given tests are themselves paths within the bound.
    fn lower_bound(&mut self) -> Result<usize, OutOfTime> {
        let mut rows = Vec::new();
        for (test, Entry { set, goals }) in self.live.iter().flatten() {
            if test.path.as_ref().is_none_or(|path| path.len() > self.terrain.bound()) {
                return Ok(1);
            }
            let profile = self.variants.witness(*set, Vec::new())?;
            let goals = goals.iter().filter(|&&goal| Some(goal) != self.goals.at_start());
            rows.extend(goals.filter_map(|&goal| Some((goal, profile?))));
        }
        let problem = self.terrain.problem(&self.variants, Objective::Tests);
        Ok(problem
            .split(demands(rows))
            .iter()
            .map(|part| problem.lower_bound(part, self.limits))
            .sum())
    }

    fn groups(&self) -> Result<Vec<Group>, Stop> {
        let positions: Vec<usize> =
            (0..self.live.len()).filter(|&own| self.live[own].is_some()).collect();
        let mut scheduled = vec![FixedBitSet::new(); positions.len()];
        if let Some(table) = &self.variants.table {
            let plan = least_plan(&self.tests(), table, self.limits)?;
            for product in table.products() {
                plan.tests_on(product)
                    .iter()
                    .for_each(|test| scheduled[test.index()].grow_and_insert(product.index()));
            }
        }
        let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
        for ((position, scheduled), (_, entry)) in
            positions.into_iter().zip(scheduled).zip(self.live.iter().flatten())
        {
            groups.entry((entry.set, scheduled)).or_default().push(position);
        }
        Ok(groups
            .into_iter()
            .map(|((set, scheduled), tests)| Group { set, scheduled, tests })
            .collect())
    }

    /// Tries each pair once, and says whether any was replaced. Where the products are not listed,
    /// pairs with fewer conditions count as more widely scheduled.
    fn replace_pairs(&mut self) -> Result<bool, Stop> {
        let (groups, changes) = (self.groups()?, self.changes.len());
        let mut pairs: Vec<(&Group, &Group)> = (groups.iter().enumerate())
            .flat_map(|(first, a)| {
                groups[first..].iter().filter(|b| a.set == b.set).map(move |b| (a, b))
            })
            .collect();
        let sets = &self.variants.sets;
        pairs.sort_by_key(|(a, b)| {
            (
                Reverse(a.scheduled.intersection_count(&b.scheduled)),
                sets[a.set as usize].count_ones(..),
            )
        });
        for (a, b) in pairs {
            let net = Net::new(
                &self.terrain.graph,
                &self.variants.sets[a.set as usize],
                self.terrain.bound(),
            );
            let mut distances = Distances::new(&net);
            for (position, &first) in a.tests.iter().enumerate() {
                let mut first = first;
                for &second in &b.tests[if std::ptr::eq(a, b) { position + 1 } else { 0 }..] {
                    if self.live[first].as_ref().is_none_or(|(_, entry)| entry.set != a.set) {
                        break;
                    } else if self.replace_pair([first, second], &mut distances)? {
                        first = self.live.len() - 1;
                    }
                }
            }
        }
        Ok(self.changes.len() > changes)
    }

    fn replace_pair(
        &mut self,
        pair: [usize; 2],
        distances: &mut Distances,
    ) -> Result<bool, OutOfTime> {
        let (Some((_, a)), Some((_, b))) = (&self.live[pair[0]], &self.live[pair[1]]) else {
            return Ok(false);
        };
        if self.limits.reached() {
            return Ok(false);
        }
        [a, b].iter().for_each(|entry| self.ledger.remove(entry));
        let mut lost = Vec::new();
        for &goal in a.goals.iter().chain(&b.goals) {
            lost.extend(self.ledger.gap(goal, a.set, &mut self.variants)?.map(|_| goal));
        }
        lost.sort_unstable();
        lost.dedup();
        let is_new = self.failed.insert(pair, lost.len()) != Some(lost.len());
        let demand = Demand { profile: a.set, goals: lost };
        let Some(path) = is_new.then(|| self.one_test(&demand, distances)).flatten() else {
            [a, b].iter().for_each(|entry| self.ledger.add(entry));
            return Ok(false);
        };
        let steps = self.terrain.steps(&path);
        let entry = Entry::of_path(self.goals, &steps, &mut self.variants)?
            .expect("it runs where the pair did");
        let mut names = (self.names.len() + 1..).map(|number| format!("t{number}"));
        let by = names.find(|name| self.names.insert(name.clone())).unwrap_or_default();
        self.ledger.add(&entry);
        self.live.push(Some((Test::of_path(self.goals, by.clone(), None, steps), entry)));
        let pair =
            pair.map(|old| self.live[old].take().map(|(test, _)| test.name).unwrap_or_default());
        let goals = demand.goals.iter().map(|&goal| self.goals.name(goal)).collect();
        self.changes.push(Change::Replaced { pair, by, goals });
        Ok(true)
    }

    /// A path that covers the goals, and asks for no condition that the profile lacks.
    fn one_test(&self, demand: &Demand, distances: &mut Distances) -> Option<Path> {
        let mut demand = demand.clone();
        demand.goals.retain(|&goal| Some(goal) != self.goals.at_start());
        let (net, goals) = (distances.net, &demand.goals);
        if goals.is_empty()
            || goals.len() > net.bound
            || goals.iter().any(|&goal| net.edges_of(goal).next().is_none())
        {
            return None;
        }
        let found = match Tours::new(distances, goals, &[], self.limits.seed()) {
            Some(tours) if !tours.may_join() => return None,
            Some(tours) => tours.join(ROUNDS),
            None => <[Path; 1]>::try_from(net.complete(Vec::new(), goals, Objective::Tests))
                .ok()
                .map(|[path]| path),
        };
        found.or_else(|| {
            let (problem, part) = (
                self.terrain.problem(&self.variants, Objective::Tests),
                std::slice::from_ref(&demand),
            );
            let paths = (goals.len() <= FEW_GOALS)
                .then(|| enumerate(&problem, part, EFFORT, self.limits))??;
            let covers =
                |path: &Path, goal: u32| path.iter().any(|&edge| net.graph.edge(edge).goal == goal);
            paths.into_iter().find(|path| goals.iter().all(|&goal| covers(path, goal)))
        })
    }
}
