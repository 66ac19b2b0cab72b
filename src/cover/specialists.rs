//! The methods that join a search once it has proved hard, chosen by the instance's shape.
//!
//! The time that each takes varies widely with small choices, so dives and cores come in pairs that differ in them.

use rayon::prelude::*;

use super::certificate::Certificate;
use super::cores::Cores;
use super::dive::Diver;
use super::graph::GraphSearch;
use super::greedy::irredundant;
use super::instance::{Cost, Instance};
use super::patch::{self, Patcher};
use super::root::is_wide;
use super::solution::Solution;
use super::volume::{Effort, Estimate, ascend};
use crate::Limits;

/// Rows of at most this mean length count as short.
const SHORT_ROW: usize = 8;

/// With this many columns an instance has neighbourhoods.
const MANY_COLUMNS: usize = 400;

/// The long ascent passes over about this many matrix entries, in stages.
const POLISH_ENTRIES: usize = 1 << 30;
const POLISH_STAGES: usize = 8;

/// They count as gaining while the rounds since their last gain are at most this many times those before it.
const PATIENCE: usize = 12;

#[derive(Default)]
pub struct Specialists {
    all: Vec<Specialist>,
    rounds: usize,
    /// The last round in which one found a better cover or bound than was known.
    last_gain: usize,
}

enum Specialist {
    Dives(Diver),
    Cores(Box<Cores>),
    Graph(Box<GraphSearch>),
    Patches(Patcher),
}

impl Specialists {
    /// Those that suit `instance`, if any do. A bound without steps is no use to a proof.
    pub fn of(
        instance: &Instance,
        estimate: &Estimate,
        cover: &[u32],
        is_traced: bool,
        seed: u64,
    ) -> Self {
        let mut all = Vec::new();
        if instance.columns.entries() <= SHORT_ROW * instance.rows {
            let graph = GraphSearch::new(instance)
                .filter(|_| !is_traced)
                .map(|own| Specialist::Graph(Box::new(own)));
            let cores = [false, true]
                .into_iter()
                .filter(|_| !is_traced)
                .map(|order| Specialist::Cores(Box::new(Cores::new(instance, order))));
            all.extend(graph.into_iter().chain(cores).take(2));
            all.extend(
                (instance.width() >= MANY_COLUMNS)
                    .then(|| Specialist::Patches(Patcher::new(instance, cover.to_vec(), seed))),
            );
        } else if is_wide(instance) {
            all.extend(
                [seed, !seed].map(|seed| {
                    Specialist::Dives(Diver::new(estimate.clone(), cover.to_vec(), seed))
                }),
            );
        }
        Self { all, ..Self::default() }
    }

    /// Runs a round in which the tree does `work` units. Raises `floor`, and returns covers, which
    /// may be worse than `best`.
    pub fn run(
        &mut self,
        instance: &Instance,
        best: &[u32],
        floor: &mut Cost,
        work: usize,
        solve_within: impl Fn(&Instance, usize) -> Solution + Sync,
        limits: &Limits,
    ) -> Vec<Vec<u32>> {
        let (cost, is_gaining) =
            (instance.cost_of(best), self.rounds <= PATIENCE * self.last_gain.max(1));
        let (steady, work) = (work, if is_gaining { 3 * work } else { work / 4 });
        let run = |specialist: &mut Specialist| match specialist {
            Specialist::Dives(diver) => (Some(diver.run(instance, best, work, limits)), 0),
            // It shows no gain before its end.
            Specialist::Graph(search) => search.run(4 * steady, cost),
            Specialist::Patches(patcher) => {
                let patches = (0..steady.div_ceil(patch::WORK)).take_while(|_| !limits.reached());
                (
                    patches.fold(None, |_, _| {
                        Some(patcher.run(instance, best, |rest| solve_within(rest, patch::WORK)))
                    }),
                    0,
                )
            }
            Specialist::Cores(cores) => (
                cores.run(work, cost, limits).map(|cover| irredundant(instance, cover)),
                cores.lower_bound,
            ),
        };
        let (covers, bounds): (Vec<_>, Vec<Cost>) = self.all.par_iter_mut().map(run).unzip();
        let (covers, bound) = (
            Vec::from_iter(covers.into_iter().flatten()),
            bounds.into_iter().fold(*floor, Cost::max),
        );
        self.rounds += 1;
        if bound > *floor || covers.iter().any(|cover| instance.cost_of(cover) < cost) {
            self.last_gain = self.rounds;
        }
        *floor = bound;
        covers
    }
}

/// Brings `estimate` close to the LP's optimum, with ever longer averages. Returns its bound.
pub fn polish(instance: &Instance, estimate: &mut Estimate, budget: Cost, limits: &Limits) -> Cost {
    let steps = (POLISH_ENTRIES / POLISH_STAGES / instance.columns.entries()).clamp(20, 300);
    for blend in std::iter::successors(Some(0.05), |blend| Some(0.7 * blend))
        .take(POLISH_STAGES)
        .take_while(|_| !limits.reached())
    {
        ascend(instance, estimate, budget, Effort::full(steps, blend, 0.1), limits);
    }
    Certificate::new(instance, &estimate.multipliers, budget).lower_bound()
}
