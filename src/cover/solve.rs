//! The algorithms, behind one entry point.

use num_integer::Integer;
use rayon::prelude::*;

use super::greedy::irredundant;
use super::heuristics::approximate;
use super::ilp::cover_by_ilp;
use super::instance::{Cost, Instance, Part};
use super::reduce::{Keep, Reduced, Swap, reduce};
use super::root::Root;
use super::search::Search;
use super::trace::Trace;
use crate::{Bounds, Limits};

/// How to find a cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Algorithm {
    /// Branch and bound, built for set cover
    #[default]
    Exact,
    /// The same problem through a general ILP solver
    Ilp,
    /// In input order, drop each test that the remaining ones make needless
    Removal,
    /// Take the test that adds most per cost, until all is covered
    Greedy,
    /// Harrold, Gupta and Soffa: first the goals that fewest tests cover
    Hgs,
    /// Chen and Lau: essential tests, then redundant ones out, then a greedy choice
    Gre,
    /// Tallam and Gupta: like gre, and goals that others imply go too
    DelayedGreedy,
    /// Row-weighting local search, for a fixed number of steps
    LocalSearch,
    /// Hochbaum: round the LP relaxation up
    LpRounding,
}

impl Algorithm {
    /// Those that prove nothing.
    pub const HEURISTICS: [Self; 7] = [
        Self::Removal,
        Self::Greedy,
        Self::Hgs,
        Self::Gre,
        Self::DelayedGreedy,
        Self::LocalSearch,
        Self::LpRounding,
    ];

    /// Its name on the command line.
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|own| own.get_name().to_owned())
            .unwrap_or_default()
    }

    /// Whether it returns an optimum when given the time.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::Ilp)
    }
}

/// A cover, and how far from optimal it can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// The chosen columns, in ascending order.
    pub columns: Vec<u32>,
    /// Their total cost.
    pub cost: Cost,
    /// It is proved that no cover costs less than this.
    pub lower_bound: Cost,
}

impl Solution {
    /// Whether it is proved that no cover is cheaper.
    pub fn is_optimal(&self) -> bool {
        self.cost == self.lower_bound
    }

    pub(crate) fn new(instance: &Instance, mut columns: Vec<u32>, lower_bound: Cost) -> Self {
        columns.sort_unstable();
        Self { cost: instance.cost_of(&columns), columns, lower_bound }
    }
}

/// Covers every row. At the limit, returns the best cover found so far.
///
/// An exact algorithm's cover has no needless column, not even one that costs nothing.
pub fn solve(instance: &Instance, algorithm: Algorithm, limits: &Limits) -> Solution {
    if !algorithm.is_exact() {
        let columns = approximate(instance, &vec![1; instance.rows], &[], algorithm, limits);
        return Solution::new(instance, columns, lower_bound(instance, &[], limits));
    }
    let split = Split::new(instance, None, limits);
    let solutions = if algorithm == Algorithm::Ilp {
        program_each(&split.components, limits)
    } else {
        let found = search_each(&split, split.components.iter().map(|_| None).collect(), limits);
        found.into_iter().map(|(solution, _)| solution).collect()
    };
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
    fn total(&self, values: impl Iterator<Item = Cost>) -> Cost {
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

/// All components advance together, so that a hard one cannot use up the others' time.
pub(super) fn search_each(
    split: &Split,
    traces: Vec<Option<Trace>>,
    limits: &Limits,
) -> Vec<(Solution, Option<Trace>)> {
    let parts = split.components.par_iter().zip(traces);
    let mut searches: Vec<Search> =
        parts.map(|(part, trace)| Search::new(&part.instance, trace, limits)).collect();
    loop {
        let lower = split.total(searches.iter().map(Search::lower_bound));
        limits.report(Bounds {
            lower,
            upper: split.total(searches.iter().map(|search| search.cost)),
        });
        let unfinished: Vec<&mut Search> =
            searches.iter_mut().filter(|search| !search.is_finished()).collect();
        if unfinished.is_empty() || limits.reached() {
            let result = |(part, search): (&Part, Search)| {
                let (lower_bound, (cover, trace)) = (search.lower_bound(), search.finish());
                (Solution::new(&part.instance, cover, lower_bound), trace)
            };
            return split.components.iter().zip(searches).map(result).collect();
        }
        unfinished.into_par_iter().for_each(|search| search.advance(limits));
    }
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
