//! Splits the (goal, profile) rows that must be covered into parts that no test can share.
//!
//! A test that covers rows of two profiles runs on both, so both goals have a route that holds on
//! both. Where each profile is just the route of its goals, every profile is a part of its own.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::net::Path;
use super::routes::Routes;
use super::variants::{ConditionSets, Conditions};
use crate::cover::{Cost, Instance};
use crate::machine::{Graph, NONE};
use crate::suite::Objective;

/// What every search shares.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub graph: &'a Graph,
    pub routes: &'a Routes,
    pub sets: &'a ConditionSets,
    pub bound: usize,
    pub objective: Objective,
}

/// Goals, in ascending order, that must be covered on a profile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    pub profile: u32,
    pub goals: Vec<u32>,
}

/// Groups (goal, profile) `rows` by profile.
pub fn demands(rows: impl IntoIterator<Item = (u32, u32)>) -> Vec<Demand> {
    let mut by_profile: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    rows.into_iter().for_each(|(goal, profile)| by_profile.entry(profile).or_default().push(goal));
    let demand = |(profile, mut goals): (u32, Vec<u32>)| {
        goals.sort_unstable();
        goals.dedup();
        Demand { profile, goals }
    };
    by_profile.into_iter().map(demand).collect()
}

impl Problem<'_> {
    pub fn set(&self, set: u32) -> &Conditions {
        &self.sets[set as usize]
    }

    pub fn is_within(&self, set: u32, larger: u32) -> bool {
        self.set(set).is_subset(self.set(larger))
    }

    /// The routes of `goal` that hold on `profile`.
    pub fn routes_on(&self, goal: u32, profile: u32) -> impl Iterator<Item = u32> {
        self.routes.of[goal as usize]
            .iter()
            .copied()
            .filter(move |&route| self.is_within(route, profile))
    }

    /// The distinct routes by which a demand can be met.
    fn routes_of(&self, demand: &Demand) -> Vec<u32> {
        let routes = demand.goals.iter().flat_map(|&goal| self.routes_on(goal, demand.profile));
        let routes: std::collections::BTreeSet<u32> = routes.collect();
        routes.into_iter().collect()
    }

    pub fn split(&self, demands: Vec<Demand>) -> Vec<Vec<Demand>> {
        let routes: Vec<Vec<u32>> = demands.iter().map(|demand| self.routes_of(demand)).collect();
        let reaches = |a: usize, b: usize| {
            routes[a].iter().any(|&route| self.is_within(route, demands[b].profile))
        };
        let mut groups = UnionFind::new(demands.len());
        for a in (0..demands.len()).filter(|&a| routes[a] != [demands[a].profile]) {
            for b in (0..demands.len()).filter(|&b| reaches(a, b) && reaches(b, a)) {
                groups.union(a, b);
            }
        }
        let mut parts: indexmap::IndexMap<usize, Vec<Demand>> = Default::default();
        for (demand, group) in demands.into_iter().zip(groups.into_labeling()) {
            parts.entry(group).or_default().push(demand);
        }
        parts.into_values().collect()
    }

    /// Some of the rows of `part`, such that no test covers rows of two profiles. Those with the
    /// most conditions get in first, as they exclude fewest others.
    pub fn apart(&self, part: &[Demand]) -> Vec<Demand> {
        let mut rows: Vec<(Vec<u32>, u32, u32)> = (part.iter())
            .flat_map(|Demand { profile, goals }| {
                goals.iter().map(|&goal| (self.routes_on(goal, *profile).collect(), *profile, goal))
            })
            .collect();
        let size =
            |routes: &[u32]| routes.iter().map(|&route| self.set(route).count_ones(..)).min();
        rows.sort_by_cached_key(|(routes, profile, _)| {
            (std::cmp::Reverse(size(routes)), *profile, routes.clone())
        });
        let mut taken: Vec<&[(Vec<u32>, u32, u32)]> = Vec::new();
        let reaches =
            |routes: &[u32], profile| routes.iter().any(|&route| self.is_within(route, profile));
        for alike in rows.chunk_by(|a, b| (&a.0, a.1) == (&b.0, b.1)) {
            let (routes, profile, _) = &alike[0];
            let mut others =
                taken.iter().map(|others| &others[0]).filter(|other| other.1 != *profile);
            if !others.any(|other| reaches(routes, other.1) && reaches(&other.0, *profile)) {
                taken.push(alike);
            }
        }
        demands(taken.into_iter().flatten().map(|&(_, profile, goal)| (goal, profile)))
    }

    /// Set cover of the rows of `part`, by `paths` that cover them all, each with its cost.
    pub fn instance<'p>(
        &self,
        part: &[Demand],
        paths: impl Iterator<Item = (Cost, &'p Path)>,
    ) -> Instance {
        let height = part.iter().map(|demand| demand.goals.len() as u32).sum();
        let columns = paths.map(|(cost, path)| (cost, self.rows_covered(part, path)));
        Instance::new(height, columns).expect("the paths cover every row")
    }

    /// The rows of `part` that `test` covers, numbered in order. They may repeat.
    pub fn rows_covered(&self, part: &[Demand], test: &Path) -> Vec<u32> {
        let edges = || test.iter().map(|&edge| self.graph.edge(edge));
        let (mut rows, mut first) = (Vec::new(), 0);
        for Demand { profile, goals } in part {
            let holds = |condition: u32| {
                condition == NONE || self.set(*profile).contains(condition as usize)
            };
            if edges().all(|edge| holds(edge.condition)) {
                let positions = edges().filter_map(|edge| goals.binary_search(&edge.goal).ok());
                rows.extend(positions.map(|position| (first + position) as u32));
            }
            first += goals.len();
        }
        rows
    }
}
