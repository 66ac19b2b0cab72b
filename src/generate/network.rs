//! Minimum-cost flow, by the primal-dual method.
//!
//! Potentials keep every reduced cost at 0 or more. A phase finds the distances by Dijkstra's
//! algorithm and then a maximum flow along the shortest paths by Dinic's. Costs here are a few
//! steps, so phases are few. Source: Ahuja, Magnanti and Orlin, "Network Flows", section 9.8.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::cover::Sets;

pub const UNLIMITED: i64 = i64::MAX / 4;

#[derive(Clone, Copy)]
struct Arc {
    to: u32,
    cost: i64,
    room: i64,
}

/// Arc `2i + 1` is the reverse of arc `2i`.
#[derive(Default)]
pub struct Network {
    arcs: Vec<Arc>,
    leaving: Sets,
    potentials: Vec<i64>,
}

impl Network {
    /// Adds an arc whose `cost` is not negative, and returns its number.
    pub fn add(&mut self, from: u32, to: u32, cost: i64, room: i64) -> usize {
        self.arcs.extend([Arc { to, cost, room }, Arc { to: from, cost: -cost, room: 0 }]);
        self.arcs.len() - 2
    }

    /// Ends the adding of arcs.
    pub fn finish(&mut self, nodes: usize) {
        let tails: Sets = (0..self.arcs.len()).map(|arc| [self.arcs[arc ^ 1].to]).collect();
        (self.leaving, self.potentials) = (tails.transposed(nodes), vec![0; nodes]);
    }

    pub fn flow(&self, arc: usize) -> i64 {
        self.arcs[arc ^ 1].room
    }

    /// Fixes the flow on `arc`.
    pub fn freeze(&mut self, arc: usize) {
        (self.arcs[arc].room, self.arcs[arc ^ 1].room) = (0, 0);
    }

    /// What one more unit from `source` to `sink` costs, if there is room for it.
    pub fn price(&mut self, source: u32, sink: u32) -> Option<i64> {
        let mut distances = vec![i64::MAX; self.potentials.len()];
        let mut heap = BinaryHeap::from([Reverse((0, source))]);
        distances[source as usize] = 0;
        while let Some(Reverse((distance, node))) = heap.pop()
            && distance < distances[sink as usize]
        {
            if distance > distances[node as usize] {
                continue;
            }
            for arc in self.leaving[node as usize].iter().map(|&arc| &self.arcs[arc as usize]) {
                let further = distance + self.reduced_cost(node, arc);
                if arc.room > 0 && further < distances[arc.to as usize] {
                    distances[arc.to as usize] = further;
                    heap.push(Reverse((further, arc.to)));
                }
            }
        }
        let farthest = Some(distances[sink as usize]).filter(|&distance| distance < i64::MAX)?;
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += distance.min(farthest);
        }
        Some(self.potentials[sink as usize] - self.potentials[source as usize])
    }

    /// Sends up to `most` units at the cost that [`Self::price`] just gave. Returns how many.
    pub fn send(&mut self, source: u32, sink: u32, most: i64) -> i64 {
        let mut sent = 0;
        while sent < most
            && let Some(levels) = self.levels(source, sink)
        {
            let (mut tried, mut path) = (vec![0; levels.len()], Vec::new());
            while sent < most {
                let node = path.last().map_or(source, |&arc: &usize| self.arcs[arc].to);
                if node == sink {
                    let room =
                        path.iter().map(|&arc| self.arcs[arc].room).fold(most - sent, i64::min);
                    for arc in path.drain(..) {
                        self.arcs[arc].room -= room;
                        self.arcs[arc ^ 1].room += room;
                    }
                    sent += room;
                } else if let Some(&number) = self.leaving[node as usize].get(tried[node as usize])
                {
                    let arc = &self.arcs[number as usize];
                    if self.is_tight(node, arc)
                        && levels[arc.to as usize] == levels[node as usize] + 1
                    {
                        path.push(number as usize);
                    } else {
                        tried[node as usize] += 1;
                    }
                } else if let Some(arc) = path.pop() {
                    tried[self.arcs[arc ^ 1].to as usize] += 1;
                } else {
                    break;
                }
            }
        }
        sent
    }

    /// The number of tight arcs from `source` to each node, if they lead to `sink`.
    fn levels(&self, source: u32, sink: u32) -> Option<Vec<u32>> {
        let mut levels = vec![u32::MAX; self.potentials.len()];
        let mut queue = std::collections::VecDeque::from([source]);
        levels[source as usize] = 0;
        while let Some(node) = queue.pop_front() {
            for arc in self.leaving[node as usize].iter().map(|&arc| &self.arcs[arc as usize]) {
                if levels[arc.to as usize] == u32::MAX && self.is_tight(node, arc) {
                    levels[arc.to as usize] = levels[node as usize] + 1;
                    queue.push_back(arc.to);
                }
            }
        }
        (levels[sink as usize] != u32::MAX).then_some(levels)
    }

    #[inline]
    fn reduced_cost(&self, from: u32, arc: &Arc) -> i64 {
        arc.cost + self.potentials[from as usize] - self.potentials[arc.to as usize]
    }

    #[inline]
    fn is_tight(&self, from: u32, arc: &Arc) -> bool {
        arc.room > 0 && self.reduced_cost(from, arc) == 0
    }
}
