//! The exact search of one component, in rounds.
//!
//! In a round, a fixed number of lanes each search their own subtrees for a counted amount of
//! work, beside the local search. They share covers and nodes only between rounds, in a fixed
//! order. So the result is the same on any number of threads, however they are scheduled.

use rayon::prelude::*;

use super::certificate::Certificate;
use super::instance::{Cost, Instance, Part};
use super::local_search::LocalSearch;
use super::narrow::{self, narrow};
use super::root::{Root, core, is_wide};
use super::solution::Solution;
use super::specialists::{Specialists, polish};
use super::split::Split;
use super::trace::{Event, Trace};
use super::tree::{LANES, Lane, Node};
use super::volume::Estimate;
use crate::{Bounds, Limits};

/// The most work that a lane does in a round. A unit is about a third of a nanosecond.
const MAX_SLICE: usize = 1 << 23;

/// The local search's work before the tree starts, per entry of its matrix.
const WARM_UP_PER_ENTRY: usize = 240;

/// How many times more work the tree then gets than the local search.
const TREE_PER_LOCAL: usize = 15;

/// After this much work the search counts as hard.
const HARD_SEARCH: usize = 1 << 29;

/// After this much work a proof is unlikely to be near, and the local search gets half the time.
const LONG_SEARCH: usize = 1 << 33;

pub struct Search<'a> {
    instance: &'a Instance,
    pub cover: Vec<u32>,
    pub cost: Cost,
    lanes: Vec<Lane>,
    local: Option<LocalSearch>,
    /// The root's, until the search has proved hard.
    estimate: Option<Estimate>,
    specialists: Specialists,
    /// A bound from outside the tree.
    floor: Cost,
    trace: Option<Trace>,
    work: usize,
}

impl<'a> Search<'a> {
    pub fn new(instance: &'a Instance, mut trace: Option<Trace>, limits: &Limits) -> Self {
        let Root { cover, lower_bound, estimate, budget } = Root::new(instance, limits);
        if let Some(trace) = &mut trace {
            trace.extend([
                Certificate::new(instance, &estimate.multipliers, budget).event(0, |row| row)
            ]);
        }
        let cost = instance.cost_of(&cover);
        let mut search = Self {
            instance,
            cover,
            cost,
            lanes: Vec::new(),
            local: None,
            estimate: None,
            specialists: Specialists::default(),
            floor: 0,
            trace,
            work: 0,
        };
        if lower_bound < cost {
            let mut local = search.local_search(&estimate, limits);
            if !limits.reached() {
                search.offer(
                    local.run((WARM_UP_PER_ENTRY * local.entries()).min(MAX_SLICE * LANES), cost),
                );
            }
            search.local = Some(local);
            search.lanes = (0..LANES).map(|lane| Lane::new(lane, search.trace.is_some())).collect();
            search.lanes[0].stack.push(Node::root(instance, &estimate, lower_bound));
            search.estimate = Some(estimate);
        }
        search
    }

    /// One on the core that `estimate` gives.
    fn local_search(&self, estimate: &Estimate, limits: &Limits) -> LocalSearch {
        let certificate = Certificate::new(self.instance, &estimate.multipliers, self.cost - 1);
        let part = self.instance.with_columns(core(self.instance, &certificate, &self.cover));
        let start = part.own(&self.cover);
        LocalSearch::new(part, &start, limits.seed())
    }

    /// Spends on the root what an easy search could not afford.
    fn take_as_hard(&mut self, mut estimate: Estimate, limits: &Limits) {
        let (instance, is_traced) = (self.instance, self.trace.is_some());
        let known = Solution::new(instance, self.cover.clone(), self.lower_bound());
        if !is_traced && !is_wide(instance) && narrow::is_promising(instance, &known) {
            let solve_briefly =
                |rest: &Instance| solve_within(rest, HARD_SEARCH, &limits.unobserved());
            let found = narrow(instance, known, solve_briefly, limits);
            self.floor = found.lower_bound;
            self.offer(Some(found.columns));
        }
        if self.is_finished() {
            return;
        }
        let bound = polish(instance, &mut estimate, self.cost - 1, limits);
        self.floor = if is_traced { 0 } else { bound.max(self.floor) };
        if is_wide(instance) {
            self.local = Some(self.local_search(&estimate, limits));
        }
        self.specialists =
            Specialists::of(instance, &estimate, &self.cover, is_traced, limits.seed());
    }

    pub fn lower_bound(&self) -> Cost {
        let open = self.lanes.iter().flat_map(|lane| &lane.stack);
        open.map(|node| node.lower_bound).fold(self.cost, Cost::min).max(self.floor.min(self.cost))
    }

    pub fn is_finished(&self) -> bool {
        self.lower_bound() == self.cost
    }

    /// Runs one round.
    pub fn advance(&mut self, limits: &Limits) {
        let is_hard = self.work > HARD_SEARCH
            || (is_wide(self.instance) && self.work > 100 * self.instance.columns.entries());
        if let Some(estimate) = self.estimate.take_if(|_| is_hard) {
            return self.take_as_hard(estimate, limits);
        }
        // Rounds start short, so that an easy search soon has the best cover in every lane.
        let slice = (self.work / (8 * LANES)).clamp(1 << 19, MAX_SLICE);
        let busy = self.lanes.iter().filter(|lane| !lane.stack.is_empty()).count();
        let local_work = busy * slice / if self.work < LONG_SEARCH { TREE_PER_LOCAL } else { 1 };
        let Self { instance, cost, lanes, local, specialists, cover, floor, .. } = self;
        let (mut improved, mut found, mut work) = (None, Vec::new(), 0);
        let run = |lane: &mut Lane| lane.run(slice, *cost, limits);
        let solve_part = |part: &Instance, work| solve_within(part, work, &limits.unobserved());
        // The longest jobs come first, and the lanes fill the threads' gaps.
        rayon::in_place_scope_fifo(|scope| {
            scope.spawn_fifo(|_| {
                found = specialists.run(instance, cover, floor, busy * slice, solve_part, limits)
            });
            scope.spawn_fifo(|_| {
                improved = local.as_mut().and_then(|local| local.run(local_work, *cost))
            });
            scope.spawn_fifo(|_| work = lanes.par_iter_mut().with_max_len(1).map(run).sum());
        });
        self.work += work;
        improved.into_iter().chain(found).for_each(|cover| self.offer(Some(cover)));
        for lane in 0..self.lanes.len() {
            let found = self.lanes[lane].found.take();
            self.offer(found);
            if let Some((trace, events)) = self.trace.as_mut().zip(self.lanes[lane].events.as_mut())
            {
                trace.extend(events.drain(..));
            }
        }
        self.share_nodes();
    }

    /// The best cover, and the trace. What is still open there is closed by the bound that it has.
    pub fn finish(mut self) -> (Vec<u32>, Option<Trace>) {
        let open = self.lanes.iter().flat_map(|lane| &lane.stack).map(|node| node.id);
        if let Some(trace) = &mut self.trace {
            trace.extend(
                open.chain(self.lanes.is_empty().then_some(0)).map(|node| Event::Closed { node }),
            );
        }
        (self.cover, self.trace)
    }

    fn offer(&mut self, cover: Option<Vec<u32>>) {
        if let Some(cover) = cover.filter(|cover| self.instance.cost_of(cover) < self.cost) {
            self.cost = self.instance.cost_of(&cover);
            self.cover = cover;
        }
    }

    /// Gives each idle lane the shallowest node of the lane that has most.
    fn share_nodes(&mut self) {
        while let Some(idle) = self.lanes.iter().position(|lane| lane.stack.is_empty())
            && let Some(donor) = self
                .lanes
                .iter_mut()
                .filter(|lane| lane.stack.len() > 1)
                .max_by_key(|lane| lane.stack.len())
        {
            let node = donor.stack.remove(0);
            self.lanes[idle].stack.push(node);
        }
    }
}

/// All components advance together, so that a hard one cannot use up the others' time.
pub(super) fn search_each(
    split: &Split,
    traces: Vec<Option<Trace>>,
    work: usize,
    limits: &Limits,
) -> Vec<(Solution, Option<Trace>)> {
    let parts = split.components.par_iter().zip(traces);
    let mut searches: Vec<Search> =
        parts.map(|(part, trace)| Search::new(&part.instance, trace, limits)).collect();
    loop {
        let lower = split.total(searches.iter().map(Search::lower_bound));
        limits.report(Bounds {
            lower,
            upper: split.total(searches.iter().map(|search| search.cost)),
        });
        let unfinished: Vec<&mut Search> = searches
            .iter_mut()
            .filter(|search| !search.is_finished() && search.work < work)
            .collect();
        if unfinished.is_empty() || limits.reached() {
            let result = |(part, search): (&Part, Search)| {
                let (lower_bound, (cover, trace)) = (search.lower_bound(), search.finish());
                (Solution::new(&part.instance, cover, lower_bound), trace)
            };
            return split.components.iter().zip(searches).map(result).collect();
        }
        unfinished.into_par_iter().for_each(|search| search.advance(limits));
    }
}

/// Searches each component for up to about `work` units.
pub fn solve_within(instance: &Instance, work: usize, limits: &Limits) -> Solution {
    let split = Split::new(instance, None, limits);
    let found = search_each(&split, split.components.iter().map(|_| None).collect(), work, limits);
    split.join(instance, found.into_iter().map(|(solution, _)| solution).collect())
}
