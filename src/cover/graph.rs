//! Vertex cover, where each row has two columns and all cost the same: a search for the largest
//! set of columns that can be left out, which is an independent set.
//!
//! Such a set has at most one vertex of a clique. So vertices are put into as many cliques as a
//! better set needs, and only those left over are branched on. One of them is spared if taking it
//! empties a clique by unit propagation, and the cliques involved then serve no other. Source: Li,
//! Jiang and Manyà, "On minimization of the number of branches in branch-and-bound algorithms for
//! the maximum clique problem" (2017).

use super::instance::{Cost, Instance};
use crate::bits::{ones, set};

const WORDS: usize = 4;
const MAX_VERTICES: usize = 64 * WORDS;
const WORK_PER_NODE: usize = 20_000;

/// Vertices, or cliques.
#[derive(Clone, Copy, Default, PartialEq)]
struct Set([u64; WORDS]);

impl Set {
    fn with(mut self, item: usize) -> Self {
        set(&mut self.0, item);
        self
    }

    fn combine(self, other: Self, word: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| word(self.0[index], other.0[index])))
    }

    fn and(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    fn or(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    fn less(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    fn without(self, item: usize) -> Self {
        self.less(Self::default().with(item))
    }

    fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        (0..WORDS).flat_map(move |index| ones(index, self.0[index]))
    }

    fn first(self) -> Option<usize> {
        self.0
            .iter()
            .position(|&word| word != 0)
            .map(|index| 64 * index + self.0[index].trailing_zeros() as usize)
    }
}

pub struct GraphSearch {
    /// Each vertex's column. Those with most neighbours come last, and so are left over.
    columns: Vec<u32>,
    neighbours: Vec<Set>,
    /// Each open node's independent set, and the vertices that may join it.
    stack: Vec<(Set, Set)>,
    cliques: Vec<Set>,
    clique_of: [u8; MAX_VERTICES],
}

impl GraphSearch {
    /// `None` unless the instance is a small graph with costs of 1.
    pub fn new(instance: &Instance) -> Option<Self> {
        let is_graph = instance.row_lengths().iter().all(|&length| length == 2);
        (is_graph
            && instance.width() <= MAX_VERTICES
            && instance.costs.iter().all(|&cost| cost == 1))
        .then_some(())?;
        let (edges, all) =
            (instance.by_row(), (0..instance.width()).fold(Set::default(), Set::with));
        let neighbours_by = |vertex_of: &dyn Fn(u32) -> usize| {
            let mut neighbours = vec![Set::default(); instance.width()];
            for (a, b) in edges.iter().flat_map(|edge| [(edge[0], edge[1]), (edge[1], edge[0])]) {
                neighbours[vertex_of(a)] = neighbours[vertex_of(a)].with(vertex_of(b));
            }
            neighbours
        };
        let (plain, mut left, mut columns) =
            (neighbours_by(&|column| column as usize), all, Vec::new());
        while let Some(busiest) = left.iter().max_by_key(|&own| plain[own].and(left).len()) {
            columns.insert(0, busiest as u32);
            left = left.without(busiest);
        }
        let neighbours =
            neighbours_by(&|column| columns.iter().take_while(|&&own| own != column).count());
        Some(Self {
            columns,
            neighbours,
            stack: vec![(Set::default(), all)],
            cliques: Vec::new(),
            clique_of: [0; MAX_VERTICES],
        })
    }

    /// Looks for covers that cost less than `cost`, for about `work` units. Returns the best, and a
    /// lower bound, which is 0 until the search ends.
    pub fn run(&mut self, work: usize, cost: Cost) -> (Option<Vec<u32>>, Cost) {
        let (mut largest, mut cover) = (self.columns.len() - cost as usize, None);
        for _ in 0..work / WORK_PER_NODE {
            let Some((taken, free)) = self.stack.pop() else {
                return (cover, (self.columns.len() - largest) as Cost);
            };
            let (taken, free) = self.with_leaves(taken, free);
            if taken.len() > largest {
                largest = taken.len();
                cover = Some(
                    (0..self.columns.len())
                        .filter(|&own| taken.with(own) != taken)
                        .map(|own| self.columns[own])
                        .collect(),
                );
            }
            let branches = self.left_over(free, largest - taken.len());
            let mut allowed = free.less(branches);
            for vertex in branches.iter() {
                self.stack.push((taken.with(vertex), allowed.less(self.neighbours[vertex])));
                allowed = allowed.with(vertex);
            }
        }
        (cover, 0)
    }

    /// A vertex with at most one neighbour is in some largest set.
    fn with_leaves(&self, mut taken: Set, mut free: Set) -> (Set, Set) {
        loop {
            let before = free;
            for vertex in before.iter() {
                if self.neighbours[vertex].and(free).len() <= 1 && free.with(vertex) == free {
                    (taken, free) =
                        (taken.with(vertex), free.without(vertex).less(self.neighbours[vertex]));
                }
            }
            if free == before {
                return (taken, free);
            }
        }
    }

    /// Some of `free`, without which it has no independent set of more than `size`.
    fn left_over(&mut self, mut free: Set, size: usize) -> Set {
        self.cliques.clear();
        let (mut usable, mut singles) = (Set::default(), Set::default());
        while self.cliques.len() < size && free != Set::default() {
            let (mut clique, mut candidates) = (Set::default(), free);
            while let Some(vertex) = candidates.first() {
                (clique, candidates) =
                    (clique.with(vertex), candidates.and(self.neighbours[vertex]));
                self.clique_of[vertex] = self.cliques.len() as u8;
            }
            singles = if clique.len() == 1 { singles.or(clique) } else { singles };
            (free, usable) = (free.less(clique), usable.or(clique));
            self.cliques.push(clique);
        }
        for vertex in free.iter() {
            if let Some(involved) = self.conflict(vertex, usable, singles.and(usable)) {
                (free, usable) = (free.without(vertex), usable.less(involved));
            }
        }
        free
    }

    /// The vertices of some cliques that cannot each have one in a set with `start`, if propagation
    /// shows that. `units` are those that are alone in their cliques.
    fn conflict(&self, start: usize, mut alive: Set, mut units: Set) -> Option<Set> {
        let mut trail = Vec::with_capacity(32);
        let mut next = Some(start);
        while let Some(vertex) = next {
            let removed = self.neighbours[vertex].and(alive);
            trail.push((vertex, removed));
            alive = alive.less(removed);
            for clique in removed.iter().map(|other| self.clique(other)) {
                match clique.and(alive).len() {
                    // A vertex is to blame if it removed one of a clique that is involved.
                    0 => {
                        return Some(trail[1..].iter().rev().fold(
                            clique,
                            |all, &(own, removed)| {
                                if removed.and(all) == Set::default() {
                                    all
                                } else {
                                    all.or(self.clique(own))
                                }
                            },
                        ));
                    }
                    1 => units = units.or(clique.and(alive)),
                    _ => {}
                }
            }
            next = units.first();
            units = next.map_or(units, |own| units.without(own));
        }
        None
    }

    fn clique(&self, vertex: usize) -> Set {
        self.cliques[usize::from(self.clique_of[vertex])]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::cover::{Algorithm, Sets, solve};

    #[test]
    fn it_ends_at_the_optimum_of_the_tree() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..400 {
            let width = 10 + case % 30;
            let rows: Sets =
                (0..width * (1 + case % 7)).map(|_| rng.choose_multiple(0..width, 2)).collect();
            let instance = Instance::from_rows(&rows, vec![1; width as usize]);
            let (cover, bound) = GraphSearch::new(&instance).unwrap().run(1 << 50, width.into());
            let (cover, optimum) =
                (cover.unwrap(), solve(&instance, Algorithm::Exact, &Limits::default()).cost);
            assert!(!instance.uncovered_by(&cover).contains(&true));
            assert_eq!([bound, instance.cost_of(&cover)], [optimum; 2], "case {case}");
        }
    }
}
