//! The Lagrangian bound in integers: the only place where a bound decides.
//!
//! For any multipliers `u ≥ 0` and any cover `x`,
//! `cost(x) ≥ Σ u[i] + Σ reduced[j] x[j]`, where `reduced[j] = cost[j] − Σ u[i]` over `j`'s rows.
//! Everything is scaled by a power of two and rounded down, which only weakens the bound.

use super::instance::{Cost, Instance};
use super::trace::Event;

/// The scaled budget has this many bits. No multiplier exceeds it, so with fewer than 2^32 rows
/// a column's sum fits in an `i64`.
const PRECISION: i32 = 30;

pub struct Certificate {
    /// Each column's scaled reduced cost.
    pub reduced: Vec<i64>,
    /// Each row's scaled multiplier.
    prices: Vec<i64>,
    /// The scaled budget less the scaled bound.
    slack: i128,
    budget: Cost,
    shift: i32,
}

impl Certificate {
    /// What `multipliers` prove about the covers that cost at most `budget`.
    pub fn new(instance: &Instance, multipliers: &[f32], budget: Cost) -> Self {
        let shift = PRECISION - (Cost::BITS - (budget + 1).leading_zeros()) as i32;
        // A cost above the budget counts as the budget plus one: lower, so still valid.
        let scaled = |cost: Cost| shifted(cost.min(budget + 1), shift) as i64;
        let factor = 2f64.powi(shift);
        let prices: Vec<i64> = multipliers
            .iter()
            .map(|&u| ((f64::from(u) * factor) as i64).clamp(0, 1 << PRECISION))
            .collect();
        let reduced: Vec<i64> = (instance.columns.iter().zip(&instance.costs))
            .map(|(rows, &cost)| {
                scaled(cost) - rows.iter().map(|&row| prices[row as usize]).sum::<i64>()
            })
            .collect();
        let bound = i128::from(prices.iter().sum::<i64>())
            + reduced.iter().map(|&cost| i128::from(cost.min(0))).sum::<i128>();
        Self { reduced, prices, slack: i128::from(scaled(budget)) - bound, budget, shift }
    }

    /// The same for covers that hold `needs[row]` columns of each row.
    pub fn with_needs(mut self, needs: &[u32]) -> Self {
        let more = self
            .prices
            .iter()
            .zip(needs)
            .map(|(&price, &need)| i128::from(price) * i128::from(need - 1));
        self.slack -= more.sum::<i128>();
        self
    }

    /// This certificate as a step of a proof. `row_id` gives a row's number in the component.
    pub fn event(&self, node: u64, row_id: impl Fn(u32) -> u32) -> Event {
        let prices = (0..)
            .zip(&self.prices)
            .filter(|&(_, &price)| price > 0)
            .map(|(row, &price)| (row_id(row), price));
        Event::Bound { node, prices: prices.collect(), shift: self.shift }
    }

    /// Whether no cover fits the budget.
    pub fn refutes(&self) -> bool {
        self.slack < 0
    }

    /// Whether no cover within the budget has `column`.
    pub fn forbids(&self, column: u32) -> bool {
        i128::from(self.reduced[column as usize]) > self.slack
    }

    /// Whether every cover within the budget has `column`.
    pub fn demands(&self, column: u32) -> bool {
        -i128::from(self.reduced[column as usize]) > self.slack
    }

    /// No cover costs less than this, which is at most the budget plus one.
    pub fn lower_bound(&self) -> Cost {
        if self.refutes() {
            return self.budget + 1;
        }
        let scaled = shifted(self.budget, self.shift).saturating_sub(self.slack as Cost);
        if self.shift > 0 { scaled.div_ceil(1 << self.shift) } else { scaled << -self.shift }
    }
}

/// `cost · 2^shift`, rounded down.
fn shifted(cost: Cost, shift: i32) -> Cost {
    if shift >= 0 { cost << shift } else { cost >> -shift }
}
