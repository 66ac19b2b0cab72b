//! The algorithms, behind one entry point.

use rayon::prelude::*;

use super::algorithm::Algorithm;
use super::heuristics::approximate;
use super::ilp::cover_by_ilp;
use super::instance::{Cost, Instance, Part};
use super::root::Root;
use super::search::solve_within;
use super::solution::Solution;
use super::split::Split;
use crate::Limits;

/// Covers every row. At the limit, returns the best cover found so far.
///
/// An exact algorithm's cover has no needless column, not even one that costs nothing.
pub fn solve(instance: &Instance, algorithm: Algorithm, limits: &Limits) -> Solution {
    if !algorithm.is_exact() {
        let columns = approximate(instance, &vec![1; instance.rows], &[], algorithm, limits);
        return Solution::new(instance, columns, lower_bound(instance, &[], limits));
    }
    if algorithm == Algorithm::Exact {
        return solve_within(instance, usize::MAX, limits);
    }
    let split = Split::new(instance, None, limits);
    let solutions = program_each(&split.components, limits);
    split.join(instance, solutions)
}

/// What the reductions and the root alone prove about the covers that hold the columns `kept`.
pub fn lower_bound(instance: &Instance, kept: &[u32], limits: &Limits) -> Cost {
    let split = Split::new(&instance.left_by(kept).instance, None, limits);
    let roots = bound_each(&split.components, limits);
    instance.cost_of(kept) + split.total(roots.iter().map(|root| root.lower_bound))
}

/// Like [`solve`], for the covers that hold the columns `kept`.
pub fn solve_with(
    instance: &Instance,
    kept: &[u32],
    algorithm: Algorithm,
    limits: &Limits,
) -> Solution {
    if kept.is_empty() {
        return solve(instance, algorithm, limits);
    }
    let rest = instance.left_by(kept);
    let spent = instance.cost_of(kept);
    let solution = solve(&rest.instance, algorithm, &limits.offset(spent));
    Solution::new(
        instance,
        [kept, &rest.original(&solution.columns)].concat(),
        spent + solution.lower_bound,
    )
}

fn bound_each(parts: &[Part], limits: &Limits) -> Vec<Solution> {
    let bound = |part: &Part| {
        let root = Root::new(&part.instance, limits);
        Solution::new(&part.instance, root.cover, root.lower_bound)
    };
    parts.par_iter().map(bound).collect()
}

/// Where the ILP solver ends without a proof, the root's bound and cover stand in.
fn program_each(parts: &[Part], limits: &Limits) -> Vec<Solution> {
    let fallbacks = bound_each(parts, limits);
    (parts.par_iter().map(|part| &part.instance).zip(fallbacks))
        .map(|(part, fallback)| match cover_by_ilp(part, limits) {
            Some((columns, proved)) if part.cost_of(&columns) <= fallback.cost => {
                let lower_bound =
                    if proved { part.cost_of(&columns) } else { fallback.lower_bound };
                Solution::new(part, columns, lower_bound)
            }
            _ => fallback,
        })
        .collect()
}
