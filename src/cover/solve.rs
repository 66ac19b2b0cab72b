//! The algorithms, behind one entry point.

use num_integer::Integer;
use rayon::prelude::*;

use super::greedy::{greedy, irredundant, removal};
use super::ilp::cover_by_ilp;
use super::instance::{Cost, Instance};
use super::reduce::{Keep, reduce};
use super::root::Root;
use super::search::Search;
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
}

impl Algorithm {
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

    fn new(instance: &Instance, mut columns: Vec<u32>, lower_bound: Cost) -> Self {
        columns.sort_unstable();
        Self { cost: instance.cost_of(&columns), columns, lower_bound }
    }
}

/// Covers every row. At the limit, returns the best cover found so far.
///
/// An exact algorithm's cover has no needless column, not even one that costs nothing.
pub fn solve(instance: &Instance, algorithm: Algorithm, limits: &Limits) -> Solution {
    let heuristic = |columns| {
        let (_, lower_bound) =
            by_components(instance, limits, |parts, _| bound_each(parts, limits));
        (columns, lower_bound)
    };
    let (mut columns, lower_bound) = match algorithm {
        Algorithm::Exact => {
            by_components(instance, limits, |parts, report| search_each(parts, limits, report))
        }
        Algorithm::Ilp => by_components(instance, limits, |parts, _| program_each(parts, limits)),
        Algorithm::Removal => heuristic(removal(instance, instance.all_columns().collect())),
        Algorithm::Greedy => heuristic(greedy(instance)),
    };
    if algorithm.is_exact()
        && (instance.cost_of(&columns) > lower_bound || instance.costs.contains(&0))
    {
        columns = irredundant(instance, columns);
    }
    Solution::new(instance, columns, lower_bound)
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
    let rest = instance.restricted(&instance.uncovered_by(kept), instance.all_columns());
    let spent = instance.cost_of(kept);
    let solution = solve(&rest.instance, algorithm, &limits.offset(spent));
    Solution::new(
        instance,
        [kept, &rest.original(&solution.columns)].concat(),
        spent + solution.lower_bound,
    )
}

/// Reduces `instance`, and joins the solutions that `solve_each` finds for its components.
/// `solve_each` also gets a function that reports the components' bounds so far.
fn by_components(
    instance: &Instance,
    limits: &Limits,
    solve_each: impl FnOnce(&[&Instance], &dyn Fn(&[Bounds])) -> Vec<Solution>,
) -> (Vec<u32>, Cost) {
    let mut reduced = reduce(instance, Keep::One, limits);
    // Bounds round up to whole units, so the largest possible unit prunes most.
    let units: Vec<Cost> = (reduced.components.iter_mut())
        .map(|part| {
            let costs = &mut part.instance.costs;
            let unit = costs
                .iter()
                .fold(0, |unit: Cost, cost| if unit == 1 { 1 } else { unit.gcd(cost) })
                .max(1);
            costs.iter_mut().for_each(|cost| *cost /= unit);
            unit
        })
        .collect();
    let forced_cost = instance.cost_of(&reduced.forced);
    let total = |values: &mut dyn Iterator<Item = Cost>| {
        forced_cost + values.zip(&units).map(|(value, unit)| value * unit).sum::<Cost>()
    };
    let report = |parts: &[Bounds]| {
        let lower = total(&mut parts.iter().map(|part| part.lower));
        limits.report(Bounds { lower, upper: total(&mut parts.iter().map(|part| part.upper)) });
    };
    let parts: Vec<&Instance> = reduced.components.iter().map(|part| &part.instance).collect();
    let solutions = solve_each(&parts, &report);
    let lower_bound = total(&mut solutions.iter().map(|solution| solution.lower_bound));
    let mut columns = reduced.forced;
    for (part, solution) in reduced.components.iter().zip(solutions) {
        columns.extend(part.original(&solution.columns));
    }
    (columns, lower_bound)
}

/// All components advance together, so that a hard one cannot use up the others' time.
fn search_each(parts: &[&Instance], limits: &Limits, report: &dyn Fn(&[Bounds])) -> Vec<Solution> {
    let mut searches: Vec<Search> =
        parts.par_iter().map(|part| Search::new(part, limits)).collect();
    loop {
        let bounds: Vec<Bounds> = searches
            .iter()
            .map(|search| Bounds { lower: search.lower_bound(), upper: search.cost })
            .collect();
        report(&bounds);
        let unfinished: Vec<&mut Search> =
            searches.iter_mut().filter(|search| !search.is_finished()).collect();
        if unfinished.is_empty() || limits.reached() {
            let results = parts.iter().zip(searches).zip(bounds);
            return results
                .map(|((part, search), bounds)| Solution::new(part, search.cover, bounds.lower))
                .collect();
        }
        unfinished.into_par_iter().for_each(|search| search.advance(limits));
    }
}

fn bound_each(parts: &[&Instance], limits: &Limits) -> Vec<Solution> {
    parts.par_iter().map(|part| root_solution(part, limits)).collect()
}

fn root_solution(part: &Instance, limits: &Limits) -> Solution {
    let root = Root::new(part, limits);
    Solution::new(part, root.cover, root.lower_bound)
}

/// Where the ILP solver ends without a proof, the root's bound and cover stand in.
fn program_each(parts: &[&Instance], limits: &Limits) -> Vec<Solution> {
    let fallbacks = bound_each(parts, limits);
    (parts.par_iter().zip(fallbacks))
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
