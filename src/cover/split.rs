//! An instance in components, and their solutions as one.

use num_integer::Integer;

use super::greedy::irredundant;
use super::instance::{Cost, Instance, Part};
use super::reduce::{Keep, Reduced, Swap, reduce};
use super::solution::Solution;
use crate::Limits;

/// An instance after its reductions: forced columns, and components with costs in units of their own.
pub(super) struct Split {
    pub forced: Vec<u32>,
    pub components: Vec<Part>,
    pub units: Vec<Cost>,
    forced_cost: Cost,
}

impl Split {
    pub fn new(instance: &Instance, swaps: Option<&mut Vec<Swap>>, limits: &Limits) -> Self {
        let Reduced { forced, mut components } = reduce(instance, Keep::One, swaps, limits);
        // Bounds round up to whole units, so the largest possible unit prunes most.
        let divide = |part: &mut Part| {
            let costs = &mut part.instance.costs;
            let unit = costs
                .iter()
                .fold(0, |unit: Cost, cost| if unit == 1 { 1 } else { unit.gcd(cost) })
                .max(1);
            costs.iter_mut().for_each(|cost| *cost /= unit);
            unit
        };
        let units = components.iter_mut().map(divide).collect();
        Self { forced_cost: instance.cost_of(&forced), forced, components, units }
    }

    /// The whole's cost, from each component's.
    pub fn total(&self, values: impl Iterator<Item = Cost>) -> Cost {
        self.forced_cost + values.zip(&self.units).map(|(value, unit)| value * unit).sum::<Cost>()
    }

    /// The whole's solution, from each component's. It has no needless column.
    pub fn join(self, instance: &Instance, solutions: Vec<Solution>) -> Solution {
        let lower_bound = self.total(solutions.iter().map(|solution| solution.lower_bound));
        let mut columns = self.forced;
        for (part, solution) in self.components.iter().zip(solutions) {
            columns.extend(part.original(&solution.columns));
        }
        if instance.cost_of(&columns) > lower_bound || instance.costs.contains(&0) {
            columns = irredundant(instance, columns);
        }
        Solution::new(instance, columns, lower_bound)
    }
}
