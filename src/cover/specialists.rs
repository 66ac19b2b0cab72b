//! The methods that join a search once it has proved hard, chosen by the instance's shape.
//!
//! The time that each takes varies widely with small choices, so two run side by side that differ in them.

use rayon::prelude::*;

use super::certificate::Certificate;
use super::cores::Cores;
use super::dive::Diver;
use super::greedy::irredundant;
use super::instance::{Cost, Instance};
use super::root::is_wide;
use super::volume::{Effort, Estimate, ascend};
use crate::Limits;

/// Rows of at most this mean length count as short.
const SHORT_ROW: usize = 8;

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
}

impl Specialists {
    /// Those that suit `instance`, if any do. A SAT solver's bound is no use to a proof.
    pub fn of(
        instance: &Instance,
        estimate: &Estimate,
        cover: &[u32],
        is_traced: bool,
        seed: u64,
    ) -> Self {
        let one = |is_second: bool| {
            if instance.columns.entries() <= SHORT_ROW * instance.rows && !is_traced {
                return Some(Specialist::Cores(Box::new(Cores::new(instance, is_second))));
            }
            let seed = if is_second { !seed } else { seed };
            is_wide(instance)
                .then(|| Specialist::Dives(Diver::new(estimate.clone(), cover.to_vec(), seed)))
        };
        Self { all: [false, true].into_iter().filter_map(one).collect(), ..Self::default() }
    }

    /// Runs a round in which the tree does `work` units. Raises `floor`, and returns covers, which
    /// may be worse than `best`.
    pub fn run(
        &mut self,
        instance: &Instance,
        best: &[u32],
        floor: &mut Cost,
        work: usize,
        limits: &Limits,
    ) -> Vec<Vec<u32>> {
        let (cost, is_gaining) =
            (instance.cost_of(best), self.rounds <= PATIENCE * self.last_gain.max(1));
        let work = if is_gaining { 3 * work } else { work / 4 };
        let run = |specialist: &mut Specialist| match specialist {
            Specialist::Dives(diver) => (Some(diver.run(instance, best, work, limits)), 0),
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
