//! Searches for good Lagrangian multipliers, in floating point. Nothing here decides anything:
//! [`Certificate`](super::certificate::Certificate) recomputes the bound in integers.
//!
//! The volume algorithm steps along an average of past subgradients, so it does not zigzag as
//! the subgradient method does, and the same average of past solutions estimates the LP optimum,
//! which guides branching. A step costs one pass over the matrix, against a simplex pivot's
//! factorization update, and a child needs few steps from its parent's result.
//! Source: Barahona and Anbil, "The volume algorithm" (2000).

use super::instance::{Cost, Instance, Part, pick};
use crate::Limits;

/// Columns priced side by side. Their sums are independent, so the processor overlaps them.
const LANES: usize = 8;

/// Steps aim at this multiple of the budget, so that they do not vanish just below it.
const TARGET: f32 = 1.018;

/// How the stride changes after a step that raised the bound, and after one that did not.
const GROWTH: f32 = 1.07;
const SHRINKAGE: f32 = 0.855;

/// Approximate solutions of the LP relaxation and its dual.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// A price for each row.
    pub multipliers: Vec<f32>,
    /// How much of each column the relaxation takes, from 0 to 1.
    pub shares: Vec<f32>,
}

impl Estimate {
    /// Prices each row at the least cost per row among its columns.
    pub fn initial(instance: &Instance) -> Self {
        let mut multipliers = vec![f32::MAX; instance.rows];
        for (rows, &cost) in instance.columns.iter().zip(&instance.costs) {
            let price = to_float(cost) / rows.len() as f32;
            for &row in rows {
                multipliers[row as usize] = multipliers[row as usize].min(price);
            }
        }
        Self { multipliers, shares: vec![0.0; instance.width()] }
    }

    /// Takes over what `own` has for `part`.
    pub fn update(&mut self, part: &Part, own: &Self) {
        part.row_ids
            .iter()
            .zip(&own.multipliers)
            .for_each(|(&row, &value)| self.multipliers[row as usize] = value);
        part.column_ids
            .iter()
            .zip(&own.shares)
            .for_each(|(&column, &value)| self.shares[column as usize] = value);
    }

    pub fn restricted(&self, part: &Part) -> Self {
        Self {
            multipliers: pick(&self.multipliers, &part.row_ids),
            shares: pick(&self.shares, &part.column_ids),
        }
    }
}

/// The work of this many steps.
pub fn work_of(instance: &Instance, steps: usize) -> usize {
    steps * (instance.columns.entries() / 2 + 2 * (instance.rows + instance.width()))
}

/// How long to ascend.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Stop after this many steps,
    pub steps: usize,
    /// or sooner if at the pace of this many the bound will not pass the budget.
    pub window: usize,
    /// The weight of the newest solution in the averages.
    pub blend: f32,
    /// The first step's length, as a share of the one that would reach the budget.
    pub stride: f32,
    /// No step is shorter. A long ascent would otherwise come to a halt at its first plateau.
    pub least_stride: f32,
    /// How many times the pace is trusted to continue.
    pub hope: f32,
}

impl Effort {
    /// For multipliers that are worth all these steps.
    pub const fn full(steps: usize, blend: f32, stride: f32) -> Self {
        Self { steps, window: steps, blend, stride, least_stride: 0.002, hope: f32::MAX }
    }
}

/// Improves `estimate` until its bound passes `budget` or stalls. Returns the steps taken.
pub fn ascend(
    instance: &Instance,
    estimate: &mut Estimate,
    budget: Cost,
    effort: Effort,
    limits: &Limits,
) -> usize {
    // Working in units of the budget keeps every sum in range, whatever the costs.
    let unit = to_float(budget + 1);
    let enough = to_float(budget) / unit + 2e-5;
    let mut pricer = Pricer::new(instance, unit);
    let height = (instance.rows + 1).next_multiple_of(LANES);

    let mut best = vec![0.0; height];
    for (slot, &multiplier) in best.iter_mut().zip(&estimate.multipliers) {
        *slot = (multiplier / unit).min(1.0);
    }
    let mut trial = best.clone();
    let mut demand = vec![0.0; height];
    demand[..instance.rows].fill(1.0);
    let mut subgradient = demand.clone();
    let mut direction = demand.clone();
    let shares = &mut estimate.shares;
    for (rows, &share) in
        instance.columns.iter().zip(shares.iter()).filter(|&(_, &share)| share > 1e-3)
    {
        rows.iter().for_each(|&row| direction[row as usize] -= share);
    }

    let (mut bound, mut earlier_bound) = (f32::MIN, f32::MIN);
    let mut stride = effort.stride;
    // On a small matrix the whole ascent is too short to be worth reading the clock.
    let is_large = instance.columns.entries() > 100_000;
    let mut steps = 0;
    while steps < effort.steps {
        steps += 1;
        let value = sum(&trial, &trial, |u, _| u) + pricer.price(&trial);
        subgradient.copy_from_slice(&demand);
        // The tiny terms keep decaying averages clear of subnormal numbers, which are slow.
        shares.iter_mut().for_each(|share| *share = *share * (1.0 - effort.blend) + 1e-20);
        for &column in pricer.profitable() {
            shares[column as usize] += effort.blend;
            instance.column(column).iter().for_each(|&row| subgradient[row as usize] -= 1.0);
        }
        for (average, &newest) in direction.iter_mut().zip(&subgradient) {
            *average += effort.blend * (newest - *average + 1e-15);
        }
        if value > bound {
            bound = value;
            std::mem::swap(&mut best, &mut trial);
            stride = (stride * GROWTH).min(2.0);
        } else {
            stride = (stride * SHRINKAGE).max(effort.least_stride);
        }
        if bound > enough || (is_large && limits.reached()) {
            break;
        }
        if steps % effort.window == 0 {
            if bound + effort.hope * (bound - earlier_bound) < enough {
                break;
            }
            earlier_bound = bound;
        }
        let norm = sum(&best, &direction, |u, v| if u > 0.0 || v > 0.0 { v * v } else { 0.0 });
        let length = stride * (TARGET - bound) / norm.max(1e-3);
        for ((next, &u), &v) in trial.iter_mut().zip(&best).zip(&direction) {
            let moved = u + length * v;
            *next = if moved > 1e-12 { moved } else { 0.0 };
        }
    }
    for (multiplier, &found) in estimate.multipliers.iter_mut().zip(&best) {
        *multiplier = found * unit;
    }
    steps
}

/// The sum of `term` over two vectors, in an order that vectorizes.
#[inline]
fn sum(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; LANES];
    for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += term(left[lane], right[lane]);
        }
    }
    lanes.iter().sum()
}

/// Converting 128 bits is a library call, which nearly all costs can skip.
#[inline]
pub fn to_float(cost: Cost) -> f32 {
    #[cold]
    fn wide(cost: Cost) -> f32 {
        cost as f32
    }
    i64::try_from(cost).map_or_else(|_| wide(cost), |cost| cost as f32)
}

/// The matrix in slices of [`LANES`] columns of like length, padded with a row whose price is 0.
struct Pricer {
    slices: Vec<Slice>,
    rows: Vec<[u32; LANES]>,
    profitable: Vec<u32>,
    count: usize,
}

struct Slice {
    columns: [u32; LANES],
    costs: [f32; LANES],
    length: usize,
}

impl Pricer {
    fn new(instance: &Instance, unit: f32) -> Self {
        let mut order: Vec<u64> = (instance.all_columns())
            .map(|column| (instance.column(column).len() as u64) << 32 | u64::from(column))
            .collect();
        order.sort_unstable();
        let mut rows = Vec::with_capacity(instance.columns.entries() / LANES + instance.rows);
        let slices = order.chunks(LANES).map(|members| {
            let length = (members[members.len() - 1] >> 32) as usize;
            let mut slice = Slice { columns: [0; LANES], costs: [0.0; LANES], length };
            let start = rows.len();
            rows.resize(start + length, [instance.rows as u32; LANES]);
            for (lane, column) in members.iter().map(|&key| key as u32).enumerate() {
                slice.columns[lane] = column;
                slice.costs[lane] = to_float(instance.costs[column as usize]) / unit;
                for (slot, &row) in rows[start..].iter_mut().zip(instance.column(column)) {
                    slot[lane] = row;
                }
            }
            slice
        });
        Self {
            slices: slices.collect(),
            rows,
            profitable: vec![0; instance.width() + LANES],
            count: 0,
        }
    }

    /// Finds the columns whose rows are worth more than they cost, and sums those reduced costs.
    fn price(&mut self, multipliers: &[f32]) -> f32 {
        let mut total = [0.0f32; LANES];
        let mut rows = self.rows.as_slice();
        let mut count = 0;
        for slice in &self.slices {
            let (own, rest) = rows.split_at(slice.length);
            rows = rest;
            let mut reduced = slice.costs;
            for line in own {
                for lane in 0..LANES {
                    reduced[lane] -= multipliers[line[lane] as usize];
                }
            }
            for lane in 0..LANES {
                total[lane] += if reduced[lane] < 0.0 { reduced[lane] } else { 0.0 };
                self.profitable[count] = slice.columns[lane];
                count += usize::from(reduced[lane] < 0.0);
            }
        }
        self.count = count;
        total.iter().sum()
    }

    fn profitable(&self) -> &[u32] {
        &self.profitable[..self.count]
    }
}
