//! The heuristics, each as its paper has it: none is followed by a pass that drops needless columns.

use rayon::prelude::*;

use super::algorithm::Algorithm;
use super::greedy::{greedy, hgs, irredundant, removal, weighted_greedy};
use super::implications::{Rules, reduce_and_choose};
use super::instance::{Instance, Part, pick};
use super::local_search::LocalSearch;
use super::reduce::{Keep, reduce};
use super::relaxation::Problem;
use super::search::solve_within;
use crate::Limits;

/// The local search's work: so much per matrix entry, in slices between which it reads the clock.
const WORK_PER_ENTRY: usize = 20_000;
const SLICE: usize = 1 << 22;
const MAX_SLICES: usize = 256;

/// A cover that holds the columns `kept`. A row stands for `weights[row]` goals, which matters to
/// the heuristics that count them.
pub fn approximate(
    instance: &Instance,
    weights: &[u64],
    kept: &[u32],
    algorithm: Algorithm,
    limits: &Limits,
) -> Vec<u32> {
    if !kept.is_empty() {
        let rest = instance.left_by(kept);
        let columns =
            approximate(&rest.instance, &pick(weights, &rest.row_ids), &[], algorithm, limits);
        return [kept, &rest.original(&columns)].concat();
    }
    match algorithm {
        Algorithm::Exact | Algorithm::Ilp => solve_within(instance, usize::MAX, limits).columns,
        Algorithm::Removal => removal(instance, instance.all_columns().collect()),
        Algorithm::Greedy => weighted_greedy(instance, weights),
        Algorithm::Hgs => hgs(instance, weights),
        Algorithm::Gre => reduce_and_choose(instance, weights, Rules::Columns, limits),
        Algorithm::DelayedGreedy => {
            reduce_and_choose(instance, &vec![1; instance.rows], Rules::ColumnsAndRows, limits)
        }
        Algorithm::LocalSearch => {
            by_components(instance, limits, |part| search_locally(part, limits))
        }
        Algorithm::LpRounding => {
            let longest = instance.row_lengths().into_iter().max().unwrap_or(1);
            by_components(instance, limits, |part| round_up(part, longest, limits))
        }
    }
}

/// The reductions keep an optimum of the relaxation too, and the local search's paper starts with them.
fn by_components(
    instance: &Instance,
    limits: &Limits,
    cover: impl Fn(&Instance) -> Vec<u32> + Sync,
) -> Vec<u32> {
    let mut reduced = reduce(instance, Keep::One, None, limits);
    let of_part = |part: &Part| part.original(&cover(&part.instance));
    reduced.forced.par_extend(reduced.components.par_iter().flat_map_iter(of_part));
    reduced.forced
}

fn search_locally(instance: &Instance, limits: &Limits) -> Vec<u32> {
    let mut best = irredundant(instance, greedy(instance));
    let mut search =
        LocalSearch::new(instance.with_columns(instance.all_columns()), &best, limits.seed());
    let work = WORK_PER_ENTRY * instance.columns.entries();
    for _ in (0..work.div_ceil(SLICE).min(MAX_SLICES)).take_while(|_| !limits.reached()) {
        best = search.run(work.min(SLICE), instance.cost_of(&best)).unwrap_or(best);
    }
    best
}

/// No row has more than `longest` columns, so the relaxation takes that share of one in each.
/// Without the relaxation, as when the time runs out, every column stays.
/// Source: Hochbaum, "Approximation algorithms for the set covering and vertex cover problems" (1982).
fn round_up(instance: &Instance, longest: u32, limits: &Limits) -> Vec<u32> {
    let threshold = (1.0 - 1e-6) / f64::from(longest);
    let rounded = Problem::plain(instance.clone()).relax(limits).map(|relaxed| {
        instance
            .all_columns()
            .filter(|&column| relaxed.shares[column as usize] >= threshold)
            .collect::<Vec<u32>>()
    });
    rounded
        .filter(|columns| !instance.uncovered_by(columns).contains(&true))
        .unwrap_or_else(|| instance.all_columns().collect())
}
