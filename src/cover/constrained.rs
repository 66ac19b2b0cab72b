//! Depth-first branch and bound for a [`Problem`] with side constraints.
//!
//! A capacity makes bounds creep up in tiny steps, which the volume algorithm cannot resolve, so
//! each node solves its LP. Nodes are compacted, and reduced costs fix most columns near the root,
//! so those LPs are small. As in the plain search, only a certificate prunes or fixes.

use std::rc::Rc;

use super::instance::{Cost, pick};
use super::relaxation::{Problem, Relaxed, Surrogate};
use super::root::Root;
use super::solution::Solution;
use crate::{Bounds, Limits};

/// Makes a solution from columns that look good: its columns and its cost.
pub type Repair<'a> = &'a (dyn Fn(&[u32]) -> (Vec<u32>, Cost) + Sync);

/// What is left of the problem once some columns are taken and some dropped.
struct Rest {
    problem: Problem,
    /// Each column's number in the whole problem.
    ids: Vec<u32>,
    taken: Vec<u32>,
    spent: Cost,
}

struct Node {
    parent: Rc<Rest>,
    take: Vec<u32>,
    allowed: Vec<u32>,
    lower_bound: Cost,
}

pub struct Search<'a> {
    pub best: Solution,
    stack: Vec<Node>,
    repair: Repair<'a>,
    /// Columns from this one on follow from the others, and are branched on last.
    decisions: u32,
}

impl<'a> Search<'a> {
    /// Starts from what `repair` makes of `start`, with a first bound that needs no LP.
    pub fn new(
        problem: Problem,
        decisions: u32,
        start: &[u32],
        repair: Repair<'a>,
        limits: &Limits,
    ) -> Self {
        let (columns, cost) = repair(start);
        let mut search = Self {
            best: Solution { columns, cost, lower_bound: 0 },
            stack: Vec::new(),
            repair,
            decisions,
        };
        search.best.lower_bound = search.estimate(&problem, limits);
        let ids: Vec<u32> = problem.instance.all_columns().collect();
        let parent = Rc::new(Rest { problem, ids: ids.clone(), taken: Vec::new(), spent: 0 });
        search.stack.push(Node {
            parent,
            take: Vec::new(),
            allowed: ids,
            lower_bound: search.best.lower_bound,
        });
        search
    }

    /// Bisects on the price of the load, with the plain solver's root for each. This is all the bound
    /// that a problem gets whose LP is too large to solve in time.
    fn estimate(&mut self, problem: &Problem, limits: &Limits) -> Cost {
        const BISECTIONS: usize = 8;

        let typical = (self.best.cost + 1) as f64 / (problem.capacity + 1) as f64;
        let (mut exponent, mut step, mut lower_bound) = (0.0, 4.0, 0);
        let has_loads = problem.loads.iter().any(|&load| load > 0);
        for _ in 0..if has_loads { BISECTIONS } else { 1 } {
            let Some(budget) = self.best.cost.checked_sub(1).filter(|_| !limits.reached()) else {
                break;
            };
            let surrogate = Surrogate::new(problem, budget, typical * 2f64.powf(exponent));
            let root = Root::new(&surrogate.instance, limits);
            lower_bound =
                surrogate.certify(&root.estimate.multipliers, &problem.needs).1.max(lower_bound);
            let load: Cost = pick(&problem.loads, &root.cover).iter().sum();
            self.offer(root.cover);
            exponent += if load > problem.capacity { step } else { -step };
            step /= 2.0;
        }
        lower_bound.min(self.best.cost)
    }

    pub fn is_finished(&self) -> bool {
        self.best.is_optimal()
    }

    /// Expands up to `nodes` nodes.
    pub fn advance(&mut self, nodes: usize, limits: &Limits) {
        for _ in (0..nodes).take_while(|_| !limits.reached()) {
            let Some(node) = self.stack.pop() else { break };
            if node.lower_bound < self.best.cost {
                self.expand(node, limits);
            }
        }
        self.best.lower_bound =
            self.stack.iter().map(|node| node.lower_bound).fold(self.best.cost, Cost::min);
    }

    /// Searches to the end, or to the limit.
    pub fn finish(mut self, limits: &Limits) -> Solution {
        while !self.is_finished() && !limits.reached() {
            limits.report(Bounds { lower: self.best.lower_bound, upper: self.best.cost });
            self.advance(16, limits);
        }
        self.best
    }

    fn offer(&mut self, mut columns: Vec<u32>) {
        columns.retain(|&column| column < self.decisions);
        let (columns, cost) = (self.repair)(&columns);
        if cost < self.best.cost {
            (self.best.columns, self.best.cost) = (columns, cost);
        }
    }

    fn expand(&mut self, node: Node, limits: &Limits) {
        let Some(rest) = node.parent.after(node.take, node.allowed, self.best.cost) else { return };
        let Rest { problem, ids, taken, spent } = &rest;
        let instance = &problem.instance;
        if instance.rows == 0 {
            return self.offer(rest.taken);
        }
        let Relaxed { shares, row_prices, load_price } =
            problem.relax(limits).unwrap_or_else(|| Relaxed {
                shares: vec![0.5; instance.width()],
                row_prices: vec![0.0; instance.rows],
                load_price: 0.0,
            });
        let certify = |limit: Cost| {
            let surrogate = Surrogate::new(problem, limit.checked_sub(1 + spent)?, load_price);
            Some(surrogate.certify(&surrogate.multipliers(&row_prices), &problem.needs))
                .filter(|(own, _)| !own.refutes())
        };
        if certify(self.best.cost).is_none() {
            return;
        } else if !limits.reached() {
            let likely =
                ids.iter().zip(&shares).filter(|&(_, &share)| share > 0.5).map(|(&id, _)| id);
            self.offer(taken.iter().copied().chain(likely).collect());
        }
        let Some((certificate, least)) = certify(self.best.cost) else { return };
        let lower_bound = node.lower_bound.max(spent + least);
        let (take, mut allowed): (Vec<u32>, Vec<u32>) = (instance.all_columns())
            .filter(|&column| !certificate.forbids(column))
            .partition(|&column| certificate.demands(column));
        let score = |column: u32| {
            let (own, share) = (column as usize, shares[column as usize]);
            let size = instance.costs[own] as f64 + load_price * problem.loads[own] as f64;
            (ids[own] < self.decisions, share.min(1.0 - share) * (size + 1e-9))
        };
        let choice = (0..allowed.len()).max_by(|&a, &b| {
            let (a, b) = (score(allowed[a]), score(allowed[b]));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        let (parent, mut takes) = (Rc::new(rest), vec![take]);
        if let Some(column) = choice.map(|position| allowed.remove(position)) {
            let with = [&takes[0][..], &[column]].concat();
            takes.insert(usize::from(shares[column as usize] >= 0.5), with);
        }
        self.stack.extend(takes.into_iter().map(|take| Node {
            parent: parent.clone(),
            take,
            allowed: allowed.clone(),
            lower_bound,
        }));
    }
}

impl Rest {
    /// What is left after `take` and the columns that a row cannot do without, for less than `limit`
    /// in all. `None` if that is plainly impossible.
    fn after(&self, mut take: Vec<u32>, mut allowed: Vec<u32>, limit: Cost) -> Option<Self> {
        let Problem { instance, loads, .. } = &self.problem;
        loop {
            let spent = self.spent + instance.cost_of(&take);
            let budget = limit.checked_sub(1 + spent)?;
            let capacity = self.problem.capacity.checked_sub(pick(loads, &take).iter().sum())?;
            allowed.retain(|&column| {
                instance.costs[column as usize] <= budget && loads[column as usize] <= capacity
            });
            let (part, needs) =
                instance.short_of(&self.problem.needs, &take, allowed.iter().copied());
            let lengths = part.instance.row_lengths();
            if lengths.iter().zip(&needs).any(|(length, need)| length < need) {
                return None;
            }
            let essential = part.original(&part.instance.indispensable(&lengths, &needs));
            if essential.is_empty() {
                let (ids, loads) =
                    (pick(&self.ids, &part.column_ids), pick(loads, &part.column_ids));
                let taken = [self.taken.clone(), pick(&self.ids, &take)].concat();
                return Some(Self {
                    problem: Problem { instance: part.instance, needs, loads, capacity },
                    ids,
                    taken,
                    spent,
                });
            }
            allowed.retain(|column| essential.binary_search(column).is_err());
            take.extend(essential);
        }
    }
}
