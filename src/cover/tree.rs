//! Depth-first branch and bound.
//!
//! Every node is compacted to the rows still open and the columns still allowed, so the ascent,
//! which takes most of the time, gets cheaper with depth. A node is pruned, or a column fixed,
//! only by a [`Certificate`].

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::bitset::{self, Trial};
use super::certificate::Certificate;
use super::instance::{Cost, Instance, Part};
use super::trace::Event;
use super::volume::{Effort, Estimate, ascend, work_of};
use crate::Limits;

pub const LANES: usize = 16;

/// Past this many matrix entries along a branch, a node keeps its own matrix only if that is a
/// good deal smaller than the last one kept. Memory then stays linear at any depth.
const ENTRIES_PER_BRANCH: usize = 1 << 20;

/// Tuned on OR-Library's sets 4 to D and on generated instances of the same kinds.
const NODE_EFFORT: Effort =
    Effort { steps: 55, window: 11, blend: 0.04, stride: 0.11, least_stride: 0.0, hope: 2.5 };

/// A compacted subproblem that nodes refer to.
struct Base {
    part: Part,
    estimate: Estimate,
    /// The columns of the root that were taken on the way here, and their cost.
    taken: Vec<u32>,
    spent: Cost,
    entries_on_branch: usize,
}

/// The covers that extend a base by `take`, and then only by `allowed` columns.
pub struct Node {
    pub id: u64,
    base: Arc<Base>,
    take: Vec<u32>,
    allowed: FixedBitSet,
    /// No cover here that beats the best one known costs less than this.
    pub lower_bound: Cost,
}

impl Node {
    pub fn root(instance: &Instance, estimate: &Estimate, lower_bound: Cost) -> Self {
        let part = instance.with_columns(instance.all_columns());
        let mut allowed = FixedBitSet::with_capacity(part.instance.width());
        allowed.insert_range(..);
        let base = Base {
            estimate: estimate.restricted(&part),
            part,
            taken: Vec::new(),
            spent: 0,
            entries_on_branch: 0,
        };
        Self { id: 0, base: Arc::new(base), take: Vec::new(), allowed, lower_bound }
    }

    /// What is left to cover for less than `limit` in all, with the lengths of its rows, once the
    /// columns that alone cover a row are taken. `None` if that is plainly impossible.
    fn remainder(
        &mut self,
        limit: Cost,
        events: &mut Option<Vec<Event>>,
    ) -> Option<(Part, Vec<u32>, Cost)> {
        let instance = &self.base.part.instance;
        loop {
            let budget = limit.checked_sub(1 + self.base.spent + instance.cost_of(&self.take))?;
            let affordable = self.allowed.ones().filter(|&column| instance.costs[column] <= budget);
            let part = instance.restricted(
                &instance.uncovered_by(&self.take),
                affordable.map(|column| column as u32),
            );
            let row_lengths = part.instance.row_lengths();
            if let Some(events) = events {
                let short =
                    part.row_ids.iter().zip(&row_lengths).filter(|&(_, &length)| length <= 1);
                let rows = short.map(|(&row, _)| self.base.part.row_ids[row as usize]).collect();
                events.push(Event::Short { node: self.id, rows });
            }
            if row_lengths.contains(&0) {
                return None;
            }
            let essential = part.instance.essential(&row_lengths);
            if essential.is_empty() {
                return Some((part, row_lengths, budget));
            }
            self.take.extend(part.original(&essential));
        }
    }

    /// The columns of the root that are taken so far, and `more` of the base.
    fn taken(&self, more: &[u32]) -> Vec<u32> {
        let own =
            self.take.iter().chain(more).map(|&column| self.base.part.column_ids[column as usize]);
        self.base.taken.iter().copied().chain(own).collect()
    }
}

/// One depth-first search, which can be paused and can give work away.
#[derive(Default)]
pub struct Lane {
    /// The open nodes, the deepest last.
    pub stack: Vec<Node>,
    /// The best cover found since it was last taken from here.
    pub found: Option<Vec<u32>>,
    /// What it has done since they were last taken from here, if a proof is being written.
    pub events: Option<Vec<Event>>,
    last_id: u64,
    limit: Cost,
    work: usize,
}

impl Lane {
    /// Lanes number their nodes `number`, plus multiples of [`LANES`].
    pub fn new(number: usize, is_traced: bool) -> Self {
        Self { events: is_traced.then(Vec::new), last_id: number as u64, ..Self::default() }
    }

    fn note(&mut self, event: impl FnOnce() -> Event) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }

    /// Looks for covers that cost less than `limit`, for about `work` units. Returns the work done.
    pub fn run(&mut self, work: usize, limit: Cost, limits: &Limits) -> usize {
        (self.limit, self.work) = (limit, 0);
        while self.work < work
            && !limits.reached()
            && let Some(node) = self.stack.pop()
        {
            let (id, others) = (node.id, self.stack.len());
            if node.lower_bound < self.limit {
                self.expand(node, limits);
            }
            if self.stack.len() == others {
                self.note(|| Event::Closed { node: id });
            }
        }
        self.work
    }

    fn expand(&mut self, mut node: Node, limits: &Limits) {
        self.work += 4 * node.base.part.instance.columns.entries() + 1000;
        let Some((part, row_lengths, budget)) = node.remainder(self.limit, &mut self.events) else {
            return;
        };
        let instance = &part.instance;
        let spent = self.limit - 1 - budget;
        // Trying all covers is fast, but each try would be a step of a proof.
        let may_try_all = self.events.is_none();
        if instance.rows == 0
            || (may_try_all && bitset::is_promising(instance, &row_lengths, budget))
        {
            let Trial { cover, work, gave_up } = match instance.rows {
                0 => Trial { cover: Some(Vec::new()), ..Trial::default() },
                _ => bitset::cheapest_cover(instance, &row_lengths, budget),
            };
            self.work += work;
            if let Some(cover) = cover {
                self.limit = spent + instance.cost_of(&cover);
                self.found = Some(node.taken(&part.original(&cover)));
            }
            if !gave_up {
                return;
            }
        }

        let mut estimate = node.base.estimate.restricted(&part);
        let steps = ascend(instance, &mut estimate, budget, NODE_EFFORT, limits);
        self.work += work_of(instance, steps);
        let certificate = Certificate::new(instance, &estimate.multipliers, budget);
        self.note(|| {
            certificate
                .event(node.id, |row| node.base.part.row_ids[part.row_ids[row as usize] as usize])
        });
        if certificate.refutes() {
            return;
        }
        node.lower_bound = node.lower_bound.max(spent + certificate.lower_bound());
        let (demanded, free): (Vec<u32>, Vec<u32>) = (instance.all_columns())
            .filter(|&column| !certificate.forbids(column))
            .partition(|&column| certificate.demands(column));
        let choice =
            demanded.is_empty().then(|| branching_column(instance, &estimate, &free)).flatten();

        let (base, own_ids) = (&node.base, instance.all_columns().collect());
        let (entries, base_entries) =
            (instance.columns.entries(), base.part.instance.columns.entries());
        let entries_on_branch = base.entries_on_branch + entries;
        let ids: Vec<u32> =
            if entries_on_branch <= ENTRIES_PER_BRANCH || entries <= base_entries / 4 * 3 {
                let base = Base {
                    taken: node.taken(&[]),
                    part: base.part.nested(part),
                    estimate,
                    spent,
                    entries_on_branch,
                };
                (node.base, node.take) = (Arc::new(base), Vec::new());
                own_ids
            } else {
                part.column_ids
            };
        node.take.extend(demanded.iter().map(|&column| ids[column as usize]));
        node.allowed = FixedBitSet::with_capacity(node.base.part.instance.width());
        node.allowed.extend(free.iter().map(|&column| ids[column as usize] as usize));
        if let Some(column) = choice.map(|column| ids[column as usize]) {
            node.allowed.remove(column as usize);
            let (base, take, allowed) =
                (node.base.clone(), node.take.clone(), node.allowed.clone());
            let children = [1, 2].map(|child| self.last_id + child * LANES as u64);
            self.note(|| Event::Split {
                node: node.id,
                column: base.part.column_ids[column as usize],
                children,
            });
            self.stack.push(Node { id: children[0], base, take, allowed, ..node });
            (node.id, self.last_id) = (children[1], children[1]);
            node.take.push(column);
        }
        self.stack.push(node);
    }
}

/// The column whose two branches should both raise the bound most: a dear one that the
/// relaxation takes in part.
fn branching_column(instance: &Instance, estimate: &Estimate, free: &[u32]) -> Option<u32> {
    let score = |column: u32| {
        let share = f64::from(estimate.shares[column as usize]);
        if share < 0.05 {
            return share * 1e-12;
        }
        let worth: f32 =
            instance.column(column).iter().map(|&row| estimate.multipliers[row as usize]).sum();
        share * share * share * (1.02 - share) * (1.02 - share) * f64::from(worth)
    };
    free.iter()
        .map(|&column| (score(column), column))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, column)| column)
}
