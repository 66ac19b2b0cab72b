//! Set cover as an integer program, through `good_lp`: the cross-check of the specialised search.
//!
//! An ILP solver computes in floating point, where 10^15 and 10^15 + 1 are equal within its
//! tolerances. So large costs are minimized digit by digit, the most significant first. Cutting
//! off the lower digits lowers a cover's cost by less than one per column, so a true optimum is
//! within that many units of each stage's optimum. An integer variable carries that excess into
//! the next stage, and no coefficient is ever large.

use good_lp::{
    Expression, ProblemVariables, Solution, SolutionStatus, SolverModel, WithTimeLimit, variable,
};

use super::instance::{Cost, Instance};
use crate::Limits;

/// Costs of up to this many bits are handed to the solver as they are.
const PLAIN_BITS: u32 = 18;
const DIGIT_BITS: u32 = 10;

/// A cover, and whether the solver proved it optimal. `None` if it found none in time, or failed.
pub fn cover_by_ilp(instance: &Instance, limits: &Limits) -> Option<(Vec<u32>, bool)> {
    let bits = Cost::BITS - instance.costs.iter().max()?.leading_zeros();
    let (stages, digit_bits) =
        if bits <= PLAIN_BITS { (1, PLAIN_BITS) } else { (bits.div_ceil(DIGIT_BITS), DIGIT_BITS) };
    let mut program =
        Program { instance: instance.clone(), digit_bits, digits: Vec::new(), optima: Vec::new() };
    let (mut cover, mut optimum_so_far) = (None, 0);
    for shift in (0..stages).rev().map(|stage| stage * digit_bits) {
        program.digits.push(
            instance
                .costs
                .iter()
                .map(|cost| ((cost >> shift) % (1 << digit_bits)) as f64)
                .collect(),
        );
        // Stop the solver a little early, so that it can hand over its best cover.
        let seconds = limits.remaining().map_or(1e9, |time| time.as_secs_f64() * 0.95);
        let stage = program.clone();
        let answer = limits.abandoning(move || stage.solve(seconds)).ok().flatten();
        match answer.filter(|(columns, _)| !instance.uncovered_by(columns).contains(&true)) {
            Some((columns, true)) => {
                let optimum: Cost =
                    columns.iter().map(|&column| instance.costs[column as usize] >> shift).sum();
                program.optima.push(optimum.checked_sub(optimum_so_far << digit_bits)? as f64);
                (cover, optimum_so_far) = (Some(columns), optimum);
            }
            Some(unproved) => return Some(unproved),
            None => return cover.map(|columns| (columns, false)),
        }
    }
    cover.map(|columns| (columns, true))
}

#[derive(Clone)]
struct Program {
    instance: Instance,
    digit_bits: u32,
    /// Each column's digit, for the stages up to this one.
    digits: Vec<Vec<f64>>,
    /// The optima of the earlier stages.
    optima: Vec<f64>,
}

impl Program {
    fn solve(&self, seconds: f64) -> Option<(Vec<u32>, bool)> {
        let instance = &self.instance;
        let mut variables = ProblemVariables::new();
        let chosen = variables.add_vector(variable().binary(), instance.width());
        let mut constraints: Vec<_> = (instance.by_row().iter())
            .map(|row| row.iter().map(|&column| chosen[column as usize]).sum::<Expression>().geq(1))
            .collect();
        let mut objective = Expression::default();
        for (stage, digits) in self.digits.iter().enumerate() {
            objective += digits
                .iter()
                .zip(&chosen)
                .map(|(&digit, &column)| digit * column)
                .sum::<Expression>();
            if let Some(&optimum) = self.optima.get(stage) {
                let excess = variables.add(variable().integer().clamp(0, instance.width() as u32));
                constraints.push((objective - excess).leq(optimum));
                objective = f64::from(1u32 << self.digit_bits) * excess;
            }
        }
        let problem = variables.minimise(objective);
        #[cfg(feature = "highs")]
        let model = problem.using(good_lp::highs).set_mip_rel_gap(0.0).ok()?;
        #[cfg(not(feature = "highs"))]
        let model = problem.using(good_lp::microlp);
        let solution = model.with_time_limit(seconds).with_all(constraints).solve().ok()?;
        let columns =
            instance.all_columns().filter(|&column| solution.value(chosen[column as usize]) > 0.5);
        // The gap that is allowed is 0, but HiGHS reports a rounding error in its bound as a gap.
        let proved =
            matches!(solution.status(), SolutionStatus::Optimal | SolutionStatus::GapLimit);
        Some((columns.collect(), proved))
    }
}
