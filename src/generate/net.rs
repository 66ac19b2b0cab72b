//! The part of the graph that one set of conditions leaves, and greedy paths in it.

use std::cmp::Reverse;

use super::variants::Conditions;
use crate::machine::{Edge, Graph, NONE, ROOT};
use crate::suite::Objective;

/// Edges of the graph, from the root.
pub type Path = Vec<u32>;

/// The edges that one search for a next goal may read: a share of what is left of a total, but
/// never very few. So extending takes linear time.
const TOTAL_LOOK_AHEAD: usize = 1 << 26;
const LOOK_AHEAD_SHARE: usize = 64;
const LEAST_LOOK_AHEAD: usize = 1000;

/// What `objective` minimizes about `tests`, and then what breaks ties.
pub fn score(objective: Objective, tests: usize, steps: usize) -> (usize, usize) {
    if objective == Objective::Cost { (steps, tests) } else { (tests, steps) }
}

pub fn score_of(objective: Objective, tests: &[Path]) -> (usize, usize) {
    score(objective, tests.len(), tests.iter().map(Vec::len).sum())
}

pub struct Net<'a> {
    pub graph: &'a Graph,
    conditions: Conditions,
    /// The most steps of a path.
    pub bound: usize,
    /// The nodes that such a path reaches.
    pub nodes: Vec<u32>,
    depths: Vec<usize>,
    parents: Vec<u32>,
}

impl<'a> Net<'a> {
    pub fn new(graph: &'a Graph, conditions: &Conditions, bound: usize) -> Self {
        let (depths, parents) =
            (vec![usize::MAX; graph.node_count()], vec![NONE; graph.node_count()]);
        let mut net = Self {
            graph,
            conditions: conditions.clone(),
            bound,
            nodes: vec![ROOT],
            depths,
            parents,
        };
        net.depths[ROOT as usize] = 0;
        let mut next = 0;
        while let Some(&node) = net.nodes.get(next) {
            next += 1;
            for (number, edge) in graph.exits(node) {
                if net.depths[edge.to as usize] == usize::MAX && net.has(edge) {
                    net.depths[edge.to as usize] = net.depths[node as usize] + 1;
                    net.parents[edge.to as usize] = number;
                    net.nodes.push(edge.to);
                }
            }
        }
        net
    }

    #[inline]
    fn has(&self, edge: &Edge) -> bool {
        self.depths[edge.from as usize] < self.bound
            && (edge.condition == NONE || self.conditions.contains(edge.condition as usize))
    }

    #[inline]
    pub fn exits(&self, node: u32) -> impl Iterator<Item = (u32, &Edge)> {
        self.graph.exits(node).filter(|(_, edge)| self.has(edge))
    }

    pub fn edges_of(&self, goal: u32) -> impl Iterator<Item = u32> {
        let edges = self.graph.edges_of[goal as usize].iter().copied();
        edges.filter(|&edge| self.has(self.graph.edge(edge)))
    }

    /// The steps of a shortest path that ends with `edge`.
    pub fn steps_to(&self, edge: u32) -> usize {
        self.depths[self.graph.edge(edge).from as usize] + 1
    }

    /// The edge that ends a shortest path to `goal`, which is reachable.
    pub fn nearest_edge(&self, goal: u32) -> u32 {
        self.edges_of(goal).min_by_key(|&edge| self.steps_to(edge)).expect("the goal is reachable")
    }

    /// A shortest path that ends with `edge`.
    pub fn path_to(&self, edge: u32) -> Path {
        trace(self.graph, &self.parents, edge, ROOT)
    }

    /// Cuts `walks` to what fits the bound and covers something, and adds paths for the `goals`
    /// that they then miss, the farthest first.
    pub fn complete(&self, walks: Vec<Path>, goals: &[u32], objective: Objective) -> Vec<Path> {
        let mut walker = Walker::new(self, goals);
        let mut tests = walks;
        for test in &mut tests {
            test.truncate(self.bound);
            test.truncate(walker.tick_off(test));
        }
        tests.retain(|test| !test.is_empty());
        tests.iter_mut().for_each(|test| walker.extend(test, objective));
        let open = goals.iter().filter(|&&goal| walker.is_open[goal as usize]);
        let mut edges: Vec<u32> = open.map(|&goal| self.nearest_edge(goal)).collect();
        edges.sort_by_key(|&edge| Reverse(self.steps_to(edge)));
        for edge in edges {
            if walker.wants(self.graph.edge(edge)) {
                let mut test = self.path_to(edge);
                walker.tick_off(&test);
                walker.extend(&mut test, objective);
                tests.push(test);
            }
        }
        tests
    }
}

/// The edges from `start` up to `last`, given the edge by which each node was reached.
fn trace(graph: &Graph, parents: &[u32], last: u32, start: u32) -> Path {
    let before = |&edge: &u32| {
        Some(graph.edge(edge).from).filter(|&node| node != start).map(|node| parents[node as usize])
    };
    let mut path: Path = std::iter::successors(Some(last), before).collect();
    path.reverse();
    path
}

/// Extends paths towards the goals that are still open.
pub struct Walker<'a> {
    net: &'a Net<'a>,
    is_open: Vec<bool>,
    open: usize,
    look_ahead: usize,
    parents: Vec<u32>,
}

impl<'a> Walker<'a> {
    pub fn new(net: &'a Net, goals: &[u32]) -> Self {
        let mut is_open = vec![false; net.graph.edges_of.len()];
        goals.iter().for_each(|&goal| is_open[goal as usize] = true);
        Self {
            net,
            is_open,
            open: goals.len(),
            look_ahead: TOTAL_LOOK_AHEAD,
            parents: vec![NONE; net.graph.node_count()],
        }
    }

    fn wants(&self, edge: &Edge) -> bool {
        edge.goal != NONE && self.is_open[edge.goal as usize]
    }

    /// Closes the goals of `edges`. Returns how many edges it takes to do so.
    pub fn tick_off(&mut self, edges: &[u32]) -> usize {
        let mut needed = 0;
        for (position, edge) in edges.iter().map(|&edge| self.net.graph.edge(edge)).enumerate() {
            if self.wants(edge) {
                self.is_open[edge.goal as usize] = false;
                self.open -= 1;
                needed = position + 1;
            }
        }
        needed
    }

    /// Goes on to the nearest open goal, again and again. Steps are not spent where a new test
    /// would need fewer, if they are the objective.
    pub fn extend(&mut self, test: &mut Path, objective: Objective) {
        while self.open > 0
            && let Some(more) = self.continuation(
                test,
                LEAST_LOOK_AHEAD + self.look_ahead / LOOK_AHEAD_SHARE,
                |this, number, steps| {
                    this.wants(this.net.graph.edge(number))
                        && (objective != Objective::Cost || steps <= this.net.steps_to(number))
                },
            )
        {
            self.tick_off(&more);
            test.extend(more);
        }
    }

    /// The shortest continuation of `test` within the bound whose last edge and number of steps are
    /// `wanted`, if it is found among `effort` edges.
    pub fn continuation(
        &mut self,
        test: &[u32],
        effort: usize,
        wanted: impl Fn(&Self, u32, usize) -> bool,
    ) -> Option<Path> {
        let net = self.net;
        let start = test.last().map_or(ROOT, |&edge| net.graph.edge(edge).to);
        let (mut queue, mut next, mut found, mut read) = (vec![(start, 1)], 0, None, 0);
        while let Some(&(node, steps)) = queue.get(next)
            && found.is_none()
            && read < effort
            && test.len() + steps <= net.bound
        {
            next += 1;
            for (number, edge) in net.exits(node) {
                read += 1;
                if wanted(self, number, steps) {
                    found = Some(trace(net.graph, &self.parents, number, start));
                    break;
                } else if edge.to != start && self.parents[edge.to as usize] == NONE {
                    self.parents[edge.to as usize] = number;
                    queue.push((edge.to, steps + 1));
                }
            }
        }
        self.look_ahead = self.look_ahead.saturating_sub(read);
        queue.iter().for_each(|&(node, _)| self.parents[node as usize] = NONE);
        found
    }
}
