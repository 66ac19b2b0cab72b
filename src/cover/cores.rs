//! Lower bounds from unsatisfiable cores, for short rows, where the LP takes a half or a third of
//! every column and proves little.
//!
//! Leaving each column out is a wish with a weight. A SAT solver finds wishes that cannot all
//! hold. Their least weight is then certain to be paid, and the new wish is that only one of them
//! fails. Sources: Morgado, Dodaro and Marques-Silva, "Core-guided MaxSAT with soft cardinality
//! constraints" (2014); Berg and Järvisalo, "Weight-aware core extraction" (2017).

use std::collections::BTreeMap;

use super::instance::{Cost, Instance};
use crate::Limits;
use crate::sat::{Answer, Metered, MeteredLit as Lit};

/// A core is shrunk by trying to do without each of its wishes, for this much work each.
const SHRINKING_WORK: usize = 1 << 23;

/// Once this many wishes are needed, the rest are taken to be.
const MAX_SHRUNK: usize = 300;

/// A core may be shown to fail more than once, with this much work for each time.
const EXHAUSTING_WORK: usize = 1 << 24;

pub struct Cores {
    solver: Metered,
    /// For each column, that it is taken.
    taken: Vec<Lit>,
    /// Each literal that costs something if it holds.
    penalties: BTreeMap<Lit, Penalty>,
    sums: Vec<Sum>,
    /// Cores whose weight is paid, and whose wish waits until the others can hold.
    waiting: Vec<(Vec<Lit>, Cost)>,
    /// Only wishes of this weight or more are asked for.
    level: Cost,
    is_newest_first: bool,
    /// Where in the wishes to start. A call that found nothing is followed by one from elsewhere.
    turn: usize,
    pub lower_bound: Cost,
}

#[derive(Clone, Copy)]
struct Penalty {
    weight: Cost,
    /// If it says that at least so many terms of a sum hold: that sum, and the number.
    count: Option<(usize, usize)>,
}

/// A node of a totalizer. Its outputs are made when they are first needed.
struct Sum {
    /// At position `n`: more than `n` terms hold.
    outputs: Vec<Lit>,
    halves: Option<[usize; 2]>,
    terms: usize,
    weight: Cost,
}

impl Cores {
    /// The order in which wishes are made decides which cores come, and that decides the time.
    pub fn new(instance: &Instance, is_newest_first: bool) -> Self {
        let mut solver = Metered::default();
        let taken: Vec<Lit> = instance.all_columns().map(|_| solver.new_literal()).collect();
        let by_row = instance.by_row();
        by_row.iter().for_each(|row| solver.add(row.iter().map(|&column| taken[column as usize])));
        let penalties = taken
            .iter()
            .zip(&instance.costs)
            .filter(|&(_, &weight)| weight > 0)
            .map(|(&own, &weight)| (own, Penalty { weight, count: None }))
            .collect();
        let level = instance.costs.iter().copied().max().unwrap_or(0);
        let mut cores = Self {
            solver,
            taken,
            penalties,
            sums: Vec::new(),
            waiting: Vec::new(),
            level,
            is_newest_first,
            turn: 0,
            lower_bound: 0,
        };
        cores.pay_for_cliques(instance, by_row.iter());
        cores
    }

    /// Of columns that pairwise make up a row, all but one are taken. Cores would find that slowly.
    fn pay_for_cliques<'a>(&mut self, instance: &Instance, rows: impl Iterator<Item = &'a [u32]>) {
        let mut neighbours = vec![std::collections::BTreeSet::new(); instance.width()];
        for pair in rows.filter(|row| row.len() == 2) {
            neighbours[pair[0] as usize].insert(pair[1] as usize);
            neighbours[pair[1] as usize].insert(pair[0] as usize);
        }
        let mut order: Vec<usize> = (0..instance.width()).collect();
        order.sort_by_key(|&column| neighbours[column].len());
        for first in order {
            let is_free = |column: &usize| self.penalties.contains_key(&self.taken[*column]);
            if !is_free(&first) {
                continue;
            }
            let (mut clique, mut candidates) =
                (vec![first], Vec::from_iter(neighbours[first].iter().copied().filter(is_free)));
            while let Some(&next) = candidates.iter().take(64).max_by_key(|&&own| {
                candidates.iter().take(64).filter(|other| neighbours[own].contains(other)).count()
            }) {
                clique.push(next);
                candidates.retain(|other| neighbours[next].contains(other));
            }
            if clique.len() > 2 {
                let (literals, all) = (
                    Vec::from_iter(clique.iter().map(|&column| self.taken[column])),
                    self.solver.new_literal(),
                );
                let weight = self.pay(&literals);
                self.lower_bound += weight * (literals.len() as Cost - 2);
                self.solver.add(literals.iter().map(|&own| !own).chain([all]));
                self.penalties.insert(all, Penalty { weight, count: None });
            }
        }
    }

    /// Does about `work` units of work, and returns the last cover that it came across.
    pub fn run(&mut self, work: usize, upper_bound: Cost, limits: &Limits) -> Option<Vec<u32>> {
        let (end, mut cover) = (self.solver.work() + work, None);
        while self.lower_bound < upper_bound
            && self.solver.work() < end
            && self.level > 0
            && !limits.reached()
        {
            let mut wishes: Vec<Lit> = self
                .penalties
                .iter()
                .filter(|(_, own)| own.weight >= self.level)
                .map(|(&own, _)| !own)
                .collect();
            if self.is_newest_first {
                wishes.reverse();
            }
            let turn = self.turn % wishes.len().max(1);
            wishes.rotate_left(turn);
            match self.solver.solve(&wishes, end - self.solver.work()) {
                Answer::Unknown => self.turn += wishes.len() / 3 + 1,
                Answer::Core(core) => {
                    let core = self.shrunk(core, limits);
                    let weight = self.pay(&core);
                    self.waiting.push((core, weight));
                }
                Answer::Model => {
                    cover = Some(
                        (0..)
                            .zip(&self.taken)
                            .filter(|&(_, &own)| self.solver.holds(own))
                            .map(|(column, _)| column)
                            .collect(),
                    );
                    if self.waiting.is_empty() {
                        let lighter = self
                            .penalties
                            .values()
                            .map(|own| own.weight)
                            .filter(|&weight| weight < self.level)
                            .max();
                        self.level = lighter.map_or(0, |weight| weight.min(self.level.div_ceil(2)));
                    }
                    std::mem::take(&mut self.waiting)
                        .into_iter()
                        .for_each(|(core, weight)| self.relax(&core, weight, limits));
                }
            }
        }
        cover
    }

    /// `core` has penalties of which one holds. So does the result. Sums, which are the newest, are
    /// the first to be done without: sums of sums make the next cores hard to find.
    fn shrunk(&mut self, mut core: Vec<Lit>, limits: &Limits) -> Vec<Lit> {
        core.sort_unstable();
        let mut needed = Vec::new();
        while let Some(doubted) = core.pop_if(|_| needed.len() < MAX_SHRUNK && !limits.reached()) {
            let wishes: Vec<Lit> = needed.iter().chain(&core).map(|&own: &Lit| !own).collect();
            match self.solver.solve(&wishes, SHRINKING_WORK) {
                Answer::Core(mut smaller) => {
                    smaller.sort_unstable();
                    core.retain(|own| smaller.binary_search(own).is_ok());
                }
                _ => needed.push(doubted),
            }
        }
        [needed, core].concat()
    }

    /// Moves the least weight of `core` into the bound, and returns it.
    fn pay(&mut self, core: &[Lit]) -> Cost {
        let weight = core.iter().map(|own| self.penalties[own].weight).min().unwrap_or(0);
        self.lower_bound += weight;
        for &literal in core {
            let Some(mut penalty) = self.penalties.remove(&literal) else { continue };
            penalty.weight -= weight;
            if let Some((sum, count)) = penalty.count.take() {
                self.penalize(sum, count + 1);
            }
            self.penalties.extend((penalty.weight > 0).then_some((literal, penalty)));
        }
        weight
    }

    /// Makes each failure in `core` after the first cost `weight`.
    fn relax(&mut self, core: &[Lit], weight: Cost, limits: &Limits) {
        let (sum, mut certain) = (self.add_sum(core, weight), 1);
        while let Some(more) = self.at_least(sum, certain + 1)
            && !limits.reached()
            && matches!(self.solver.solve(&[!more], EXHAUSTING_WORK), Answer::Core(_))
        {
            (self.lower_bound, certain) = (self.lower_bound + weight, certain + 1);
        }
        self.penalize(sum, certain + 1);
    }

    fn penalize(&mut self, sum: usize, count: usize) {
        if let Some(literal) = self.at_least(sum, count) {
            self.penalties.insert(
                literal,
                Penalty { weight: self.sums[sum].weight, count: Some((sum, count)) },
            );
        }
    }

    fn add_sum(&mut self, terms: &[Lit], weight: Cost) -> usize {
        let (left, right) = terms.split_at(terms.len() / 2);
        let halves =
            (terms.len() > 1).then(|| [left, right].map(|half| self.add_sum(half, weight)));
        self.sums.push(Sum {
            outputs: if halves.is_some() { Vec::new() } else { terms.to_vec() },
            halves,
            terms: terms.len(),
            weight,
        });
        self.sums.len() - 1
    }

    /// What holds if `count` terms of `sum` do. `None` if it has fewer.
    fn at_least(&mut self, sum: usize, count: usize) -> Option<Lit> {
        while let Sum { outputs, halves: Some([left, right]), terms, .. } = &self.sums[sum]
            && outputs.len() < count.min(*terms)
        {
            let (next, halves, output) =
                (outputs.len() + 1, [*left, *right], self.solver.new_literal());
            for split in 0..=next {
                let parts =
                    halves.into_iter().zip([split, next - split]).filter(|&(_, count)| count > 0);
                if let Some(causes) = parts
                    .map(|(half, count)| self.at_least(half, count))
                    .collect::<Option<Vec<Lit>>>()
                {
                    self.solver.add(causes.into_iter().map(|own| !own).chain([output]));
                }
            }
            self.sums[sum].outputs.push(output);
        }
        self.sums[sum].outputs.get(count - 1).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cover::{Algorithm, Sets, solve};

    #[test]
    fn the_bound_ends_at_the_optimum_of_the_tree() {
        let (mut rng, limits) = (fastrand::Rng::with_seed(1), Limits::default());
        for case in 0..400 {
            let row = |_| rng.clone().choose_multiple(0..18, rng.fork().usize(2..4));
            let rows: Sets = (0..10 + case % 70).map(row).collect();
            let costs =
                (0..18).map(|_| rng.u128(u128::from(case % 5 > 0)..=[1, 3, 1 << 70][case % 3]));
            let instance = Instance::from_rows(&rows, costs.collect());
            let mut cores = Cores::new(&instance, case % 2 == 0);
            let cover = cores.run(1 << 40, Cost::MAX, &limits).unwrap_or_default();
            let optimum = solve(&instance, Algorithm::Exact, &limits).cost;
            assert_eq!(
                (cores.lower_bound, instance.cost_of(&cover)),
                (optimum, optimum),
                "case {case}"
            );
        }
    }
}
