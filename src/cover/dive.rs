//! Diving, which finds good covers where the columns are very many and the LP bound is close.
//!
//! A dive keeps the columns of the best cover that its multipliers fault least. It covers the rest
//! by ascending on a core, taking what the relaxation takes most of, and ascending again. Source:
//! Caprara, Fischetti and Toth, "A heuristic method for the set covering problem" (1999), with
//! the volume algorithm's shares in place of their greedy choices.

use fastrand::Rng;

use super::certificate::Certificate;
use super::greedy::irredundant;
use super::instance::{Cost, Instance, Part};
use super::root::core;
use super::volume::{Effort, Estimate, ascend, to_float, work_of};
use crate::Limits;

const EFFORT: Effort = Effort::full(100, 0.02, 0.02);

/// A dive keeps up to this share of the cover.
const MOST_KEPT: f32 = 0.7;

/// All columns are priced again once this many are taken.
const TAKEN_PER_CORE: usize = 6;

/// What makes one dive differ from the next.
const FAULT_NOISE: f32 = 0.2;
const SHARE_NOISE: f32 = 0.1;

pub struct Diver {
    /// Close to the optimum of the whole relaxation.
    estimate: Estimate,
    /// The last cover that was no worse than any known. Moving among equals leads to new dives.
    current: Vec<u32>,
    rng: Rng,
    /// The work done beyond what was granted.
    debt: usize,
}

impl Diver {
    pub fn new(estimate: Estimate, cover: Vec<u32>, seed: u64) -> Self {
        Self { estimate, current: cover, rng: Rng::with_seed(seed), debt: 0 }
    }

    /// Dives for about `work` units, and returns a cover that is no dearer than `best`.
    pub fn run(
        &mut self,
        instance: &Instance,
        best: &[u32],
        work: usize,
        limits: &Limits,
    ) -> Vec<u32> {
        if instance.cost_of(best) < instance.cost_of(&self.current) {
            self.current = best.to_vec();
        }
        while self.debt < work && !limits.reached() {
            let kept = self.least_faulted(instance);
            if let Some(cover) = self.dive(instance, kept, limits) {
                self.current = irredundant(instance, cover);
            }
        }
        self.debt = self.debt.saturating_sub(work);
        self.current.clone()
    }

    /// A column's fault is its share of the gap: its reduced cost, and the rows that others cover too.
    fn least_faulted(&mut self, instance: &Instance) -> Vec<u32> {
        let mut covering = vec![0.0f32; instance.rows];
        self.current
            .iter()
            .flat_map(|&column| instance.column(column))
            .for_each(|&row| covering[row as usize] += 1.0);
        let fault = |&column: &u32| {
            let (cost, rows) = (
                to_float(instance.costs[column as usize]),
                instance.column(column).iter().map(|&row| row as usize),
            );
            let prices = rows.map(|row| (self.estimate.multipliers[row], covering[row]));
            let (worth, shared) = prices.fold((0.0, 0.0), |(worth, shared), (price, times)| {
                (worth + price, shared + price * (1.0 - 1.0 / times))
            });
            ((cost - worth).max(0.0) + shared + FAULT_NOISE * cost * self.rng.f32(), column)
        };
        let mut faults: Vec<(f32, u32)> = self.current.iter().map(fault).collect();
        faults.sort_by(|a, b| a.0.total_cmp(&b.0));
        faults.truncate((faults.len() as f32 * MOST_KEPT * self.rng.f32()) as usize);
        faults.into_iter().map(|(_, column)| column).collect()
    }

    /// A cover with the columns `taken` that is no dearer than the current one, if it finds one.
    fn dive(
        &mut self,
        instance: &Instance,
        mut taken: Vec<u32>,
        limits: &Limits,
    ) -> Option<Vec<u32>> {
        let limit = instance.cost_of(&self.current);
        let (mut estimate, mut rest) = (self.estimate.clone(), instance.left_by(&taken));
        self.debt += 8 * instance.columns.entries();
        while rest.instance.rows > 0 {
            let budget = limit.checked_sub(instance.cost_of(&taken))?;
            let certificate =
                Certificate::new(&rest.instance, &estimate.restricted(&rest).multipliers, budget);
            let mut part =
                rest.nested(rest.instance.with_columns(core(&rest.instance, &certificate, &[])));
            self.debt += 30 * rest.instance.columns.entries();
            if certificate.refutes() || part.instance.row_lengths().contains(&0) {
                return None;
            }
            let before = taken.len();
            while part.instance.rows > 0 && taken.len() < before + TAKEN_PER_CORE {
                let budget =
                    limit.checked_sub(instance.cost_of(&taken)).filter(|_| !limits.reached())?;
                let chosen = self.choose(&part, &mut estimate, budget, limits);
                taken.extend(part.original(&chosen));
                part = part.nested(part.instance.left_by(&chosen));
            }
            rest = rest.nested(rest.instance.left_by(&rest.own(&taken[before..])));
        }
        (instance.cost_of(&taken) <= limit).then_some(taken)
    }

    /// Improves `estimate` on `part`, and returns the columns to take next.
    fn choose(
        &mut self,
        part: &Part,
        estimate: &mut Estimate,
        budget: Cost,
        limits: &Limits,
    ) -> Vec<u32> {
        let mut own = estimate.restricted(part);
        self.debt += work_of(
            &part.instance,
            10 + ascend(&part.instance, &mut own, budget + budget / 50 + 1, EFFORT, limits),
        );
        estimate.update(part, &own);
        let mut columns: Vec<(f32, u32)> =
            own.shares.iter().map(|share| share + SHARE_NOISE * self.rng.f32()).zip(0..).collect();
        columns.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let sure =
            columns.iter().take_while(|&&(_, column)| own.shares[column as usize] > 0.9).count();
        columns
            .into_iter()
            .take(sure.clamp(1, 1 + part.instance.rows / 50))
            .map(|(_, column)| column)
            .collect()
    }
}
