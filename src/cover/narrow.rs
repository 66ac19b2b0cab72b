//! Closes a small gap on a large, sparse instance, as real suites have them.
//!
//! There the LP is fractional in many small places that have nothing to do with each other, and a
//! tree would multiply them. With exact duals and a budget just above the bound, reduced costs fix
//! nearly every column, and the rest falls into components. The budget grows until a cover fits.

use super::certificate::Certificate;
use super::greedy::irredundant;
use super::instance::{Cost, Instance};
use super::relaxation::Problem;
use super::solution::Solution;
use crate::Limits;

/// The simplex method is quick on columns of at most this mean length, up to this many rows.
const SHORT_COLUMN: usize = 12;
const MAX_ROWS: usize = 50_000;

/// Whether it is worth a try, given what is `known`.
pub fn is_promising(instance: &Instance, known: &Solution) -> bool {
    instance.columns.entries() <= SHORT_COLUMN * instance.width()
        && instance.rows <= MAX_ROWS
        && known.cost - known.lower_bound <= known.cost / 50
}

/// Improves `best` for as long as `solve_briefly` settles what a budget leaves.
pub fn narrow(
    instance: &Instance,
    mut best: Solution,
    solve_briefly: impl Fn(&Instance) -> Solution,
    limits: &Limits,
) -> Solution {
    let Some(relaxed) = Problem::plain(instance.clone()).relax(limits) else { return best };
    let multipliers: Vec<f32> = relaxed.row_prices.iter().map(|&price| price as f32).collect();
    best.lower_bound =
        Certificate::new(instance, &multipliers, best.cost - 1).lower_bound().max(best.lower_bound);
    let mut margin: Cost = best.cost >> 24;
    while !best.is_optimal() && !limits.reached() {
        let budget = (best.lower_bound + margin).min(best.cost - 1);
        let certificate = Certificate::new(instance, &multipliers, budget);
        let (taken, free): (Vec<u32>, Vec<u32>) = instance
            .all_columns()
            .filter(|&column| !certificate.forbids(column))
            .partition(|&column| certificate.demands(column));
        let rest = instance.restricted(&instance.uncovered_by(&taken), free);
        let mut bound = budget + 1;
        if !certificate.refutes() && !rest.instance.row_lengths().contains(&0) {
            let found = solve_briefly(&rest.instance);
            bound = bound.min(instance.cost_of(&taken) + found.lower_bound);
            let cover = irredundant(instance, [taken, rest.original(&found.columns)].concat());
            if instance.cost_of(&cover) < best.cost {
                best = Solution::new(instance, cover, best.lower_bound);
            }
        }
        best.lower_bound = best.lower_bound.max(bound);
        if bound <= budget {
            break;
        }
        margin = 2 * margin + 1;
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cover::{Algorithm, Sets, solve};

    #[test]
    fn it_ends_at_the_optimum_of_the_tree() {
        let (mut rng, limits) = (fastrand::Rng::with_seed(1), Limits::default());
        let exact = |instance: &Instance| solve(instance, Algorithm::Exact, &limits);
        for case in 0..200 {
            let rows: Sets = (0..50).map(|_| rng.choose_multiple(0..30, 2 + case % 3)).collect();
            let costs = (0..30).map(|_| rng.u128(1..=[1, 9, 1000, 1 << 70][case % 4]));
            let instance = Instance::from_rows(&rows, costs.collect());
            let found = narrow(
                &instance,
                Solution::new(&instance, instance.all_columns().collect(), 0),
                exact,
                &limits,
            );
            assert!(!instance.uncovered_by(&found.columns).contains(&true));
            assert_eq!([found.lower_bound, found.cost], [exact(&instance).cost; 2], "case {case}");
        }
    }
}
