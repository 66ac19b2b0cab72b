//! Covering with side constraints, and its LP relaxation through `good_lp`.
//!
//! The relaxation is solved in floating point, so it only guides: its prices go into a
//! [`Certificate`], which proves in integers whatever they are worth.

use good_lp::{
    DualValues, Expression, ProblemVariables, Solution, SolutionWithDual, SolverModel,
    WithTimeLimit, variable,
};

use super::certificate::Certificate;
use super::instance::{Cost, Instance};
use crate::Limits;

/// Past this many matrix entries the solver gets a thread, which the limit can abandon.
const QUICK_ENTRIES: usize = 5_000;

/// Costs and loads go to the solver in units that keep them below this.
const LARGEST: f64 = 1e4;

/// The cheapest columns with `needs[row]` of them in each row, and loads within the capacity.
#[derive(Clone)]
pub struct Problem {
    pub instance: Instance,
    pub needs: Vec<u32>,
    pub loads: Vec<Cost>,
    pub capacity: Cost,
}

/// A solution of the relaxation, and of its dual.
pub struct Relaxed {
    /// How much of each column is taken, from 0 to 1.
    pub shares: Vec<f64>,
    pub row_prices: Vec<f64>,
    pub load_price: f64,
}

impl Problem {
    pub fn plain(instance: Instance) -> Self {
        Self {
            needs: vec![1; instance.rows],
            loads: vec![0; instance.width()],
            capacity: 0,
            instance,
        }
    }

    /// `None` if the limit comes first, or the solver fails.
    pub fn relax(&self, limits: &Limits) -> Option<Relaxed> {
        let seconds = limits.remaining().map_or(1e9, |time| time.as_secs_f64());
        if self.instance.columns.entries() <= QUICK_ENTRIES {
            return self.solve(seconds);
        }
        let problem = self.clone();
        limits.abandoning(move || problem.solve(seconds)).ok()?
    }

    fn solve(&self, seconds: f64) -> Option<Relaxed> {
        let Self { instance, needs, loads, capacity } = self;
        let unit = |values: &[Cost]| {
            values.iter().max().map_or(1.0, |&most| (most as f64 / LARGEST).max(1.0))
        };
        let (cost_unit, load_unit) = (unit(&instance.costs), unit(loads));
        let mut variables = ProblemVariables::new();
        let shares = variables.add_vector(variable().clamp(0, 1), instance.width());
        let total = |values: &[Cost], unit: f64| -> Expression {
            let terms = values.iter().zip(&shares).filter(|&(&value, _)| value > 0);
            terms.map(|(&value, &share)| value as f64 / unit * share).sum()
        };
        // The load may overflow at a steep price, so that there are prices even where nothing fits.
        let overflow = variables.add(variable().min(0));
        let objective = total(&instance.costs, cost_unit) + 100.0 * LARGEST * overflow;
        let mut model =
            variables.minimise(objective).using(good_lp::microlp).with_time_limit(seconds);
        let rows: Vec<_> = (instance.by_row().iter().zip(needs))
            .map(|(row, &need)| {
                model.add_constraint(
                    row.iter()
                        .map(|&column| shares[column as usize])
                        .sum::<Expression>()
                        .geq(f64::from(need)),
                )
            })
            .collect();
        let load = model
            .add_constraint((total(loads, load_unit) - overflow).leq(*capacity as f64 / load_unit));
        let mut solution = model
            .solve()
            .ok()
            .filter(|own| matches!(own.status(), good_lp::SolutionStatus::Optimal))?;
        let shares = shares.iter().map(|&share| solution.value(share)).collect();
        let duals = solution.compute_dual();
        Some(Relaxed {
            shares,
            row_prices: rows.into_iter().map(|row| duals.dual(row) * cost_unit).collect(),
            load_price: -duals.dual(load) * cost_unit / load_unit,
        })
    }
}

/// The capacity folded into the costs: whatever fits both it and a budget fits this one budget.
pub struct Surrogate {
    pub instance: Instance,
    budget: Cost,
    /// The part of the budget that stands for the capacity.
    allowance: Cost,
    /// A cost loses this many low bits, and is then multiplied by 2 to the power of `lift`.
    dropped: u32,
    lift: u32,
}

impl Surrogate {
    pub fn new(problem: &Problem, budget: Cost, load_price: f64) -> Self {
        const KEPT_BITS: u32 = 50;
        const LIFTED_BITS: u32 = 80;
        const MAX_BITS: u32 = 110;

        // Rounding each term down keeps a sum within its limit rounded down.
        let bits = |value: Cost| Cost::BITS - (value + 1).leading_zeros();
        let [dropped, load_dropped] =
            [budget, problem.capacity].map(|limit| bits(limit).saturating_sub(KEPT_BITS));
        let (lift, capacity) =
            (LIFTED_BITS - bits(budget >> dropped), problem.capacity >> load_dropped);
        let price = load_price * 2f64.powi((lift + load_dropped) as i32 - dropped as i32);
        let price = (price as Cost).min(1 << (MAX_BITS - bits(capacity)));
        let fold = |(&cost, &load): (&Cost, &Cost)| {
            (cost.min(budget + 1) >> dropped << lift)
                + (load.min(problem.capacity + 1) >> load_dropped) * price
        };
        let costs = problem.instance.costs.iter().zip(&problem.loads).map(fold).collect();
        let instance = Instance {
            rows: problem.instance.rows,
            columns: problem.instance.columns.clone(),
            costs,
        };
        Self {
            instance,
            budget: (budget >> dropped << lift) + capacity * price,
            allowance: capacity * price,
            dropped,
            lift,
        }
    }

    /// Prices in the problem's unit, as multipliers of this instance.
    pub fn multipliers(&self, prices: &[f64]) -> Vec<f32> {
        let factor = 2f64.powi(self.lift as i32 - self.dropped as i32);
        prices.iter().map(|price| (price * factor) as f32).collect()
    }

    /// What `multipliers` prove, and the least cost that this leaves in the problem's unit.
    pub fn certify(&self, multipliers: &[f32], needs: &[u32]) -> (Certificate, Cost) {
        let certificate =
            Certificate::new(&self.instance, multipliers, self.budget).with_needs(needs);
        let least = certificate.lower_bound().saturating_sub(self.allowance);
        (certificate, least.div_ceil(1 << self.lift) << self.dropped)
    }
}
