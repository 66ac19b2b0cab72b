//! Covering more or less than once: within a budget, up to a target, or several times over.
//!
//! For a budget or a target, each row gets a column of its own that stands for giving it up. One
//! of cost and loss is then minimized, and the other is a load with a capacity.

use super::algorithm::Algorithm;
use super::constrained::{Repair, Search};
use super::heuristics::approximate;
use super::instance::{Cost, Instance, Part, pick};
use super::reduce::{components, undominated_columns, undominated_rows};
use super::relaxation::Problem;
use super::solution::Solution;
use super::solve::solve;
use super::tally::Tally;
use crate::{Bounds, Limits};

/// Rows that may be given up, each at a loss of its weight.
pub struct Tradeoff {
    part: Part,
    weights: Vec<u64>,
    once: Vec<u32>,
    is_exact: bool,
}

impl Tradeoff {
    /// What the columns `kept` leave to decide. Unless it `is_exact`, it is decided greedily.
    pub fn new(instance: &Instance, weights: &[u64], kept: &[u32], is_exact: bool) -> Self {
        let mut part = instance.left_by(kept);
        if is_exact {
            let columns =
                undominated_columns(&part.instance, &part.instance.by_row(), &mut |_, _| {});
            part = part.nested(part.instance.with_columns(columns));
        }
        Self {
            weights: pick(weights, &part.row_ids),
            once: vec![1; part.row_ids.len()],
            part,
            is_exact,
        }
    }

    /// The columns within `budget` that lose least. The solution's cost and bound are losses.
    pub fn within(&self, budget: Cost, limits: &Limits) -> Solution {
        let repair = |start: &[u32]| {
            let mut tally = self.tally(start);
            tally.shrink(budget, tally.missing);
            tally.grow(budget, 0);
            (tally.columns(), tally.missing.into())
        };
        let (costs, losses) = self.costs_and_losses();
        self.search(losses, costs, budget, &[], &repair, &limits.unobserved())
    }

    /// The cheapest columns that lose at most `loss`, and no dearer than `start` if that does.
    pub fn reaching(&self, loss: u64, start: &[u32], limits: &Limits) -> Solution {
        let repair = |start: &[u32]| {
            let mut tally = self.tally(start);
            tally.grow(Cost::MAX, loss);
            tally.shrink(Cost::MAX, loss);
            (tally.columns(), tally.cost)
        };
        let (costs, losses) = self.costs_and_losses();
        self.search(costs, losses, loss.into(), &self.part.own(start), &repair, limits)
    }

    fn tally(&self, start: &[u32]) -> Tally<'_> {
        Tally::new(&self.part.instance, &self.weights, &self.once, start)
    }

    /// For the instance's columns, and then for those that give up a row.
    fn costs_and_losses(&self) -> (Vec<Cost>, Vec<Cost>) {
        let instance = &self.part.instance;
        let losses = instance
            .all_columns()
            .map(|_| 0)
            .chain(self.weights.iter().map(|&weight| weight.into()));
        ([instance.costs.clone(), vec![0; instance.rows]].concat(), losses.collect())
    }

    fn search(
        &self,
        costs: Vec<Cost>,
        loads: Vec<Cost>,
        capacity: Cost,
        start: &[u32],
        repair: Repair,
        limits: &Limits,
    ) -> Solution {
        let mut instance = Instance { costs, ..self.part.instance.clone() };
        (0..instance.rows as u32).for_each(|row| instance.columns.push([row]));
        let problem = Problem { instance, needs: self.once.clone(), loads, capacity };
        let search = Search::new(problem, self.part.instance.width() as u32, start, repair, limits);
        let found = if self.is_exact {
            search.finish(limits)
        } else {
            let (columns, cost) = repair(start);
            Solution { columns, cost, ..search.best }
        };
        Solution { columns: self.part.original(&found.columns), ..found }
    }
}

/// The cheapest columns, among them `kept`, that cover each row `times` times or as often as all do.
/// A heuristic covers the rows that still fall short again and again, with the columns not yet taken.
pub fn cover_repeatedly(
    instance: &Instance,
    weights: &[u64],
    kept: &[u32],
    times: u32,
    algorithm: Algorithm,
    limits: &Limits,
) -> Solution {
    let needs: Vec<u32> = instance.row_lengths().iter().map(|&length| length.min(times)).collect();
    let short_of = |taken: &[u32]| {
        let mut is_free = vec![true; instance.width()];
        taken.iter().for_each(|&column| is_free[column as usize] = false);
        instance.short_of(
            &needs,
            taken,
            instance.all_columns().filter(|&column| is_free[column as usize]),
        )
    };
    let (rest, lacks) = short_of(kept);
    let mut taken =
        [kept, &rest.original(&rest.instance.indispensable(&rest.instance.row_lengths(), &lacks))]
            .concat();
    let (rest, lacks) = short_of(&taken);
    let spent = instance.cost_of(&taken);
    let found =
        search_repeatedly(&rest.instance, &lacks, algorithm.is_exact(), &limits.offset(spent));
    if algorithm.is_exact() {
        taken.extend(rest.original(&found.columns));
    } else {
        taken.truncate(kept.len());
        while let Some((rest, _)) = Some(short_of(&taken)).filter(|(_, lacks)| !lacks.is_empty()) {
            taken.extend(rest.original(&approximate(
                &rest.instance,
                &pick(weights, &rest.row_ids),
                &[],
                algorithm,
                limits,
            )));
        }
    }
    Solution::new(instance, taken, spent + found.lower_bound)
}

/// All components advance together, so that a hard one cannot use up the others' time.
fn search_repeatedly(
    instance: &Instance,
    needs: &[u32],
    is_exact: bool,
    limits: &Limits,
) -> Solution {
    if needs.iter().all(|&need| need == 1) {
        return solve(
            instance,
            if is_exact { Algorithm::Exact } else { Algorithm::Greedy },
            limits,
        );
    }
    let open =
        undominated_rows(instance, &instance.by_row(), |row, other| needs[row] >= needs[other]);
    let parts = components(&instance.restricted(&open, instance.all_columns()));
    let ones = vec![1; instance.rows];
    let repair_of = |part| {
        let Part { instance, row_ids, .. }: &Part = part;
        let (needs, ones) = (pick(needs, row_ids), &ones[..instance.rows]);
        move |start: &[u32]| {
            let mut tally = Tally::new(instance, ones, &needs, start);
            tally.grow(Cost::MAX, 0);
            tally.shrink(Cost::MAX, 0);
            (tally.columns(), tally.cost)
        }
    };
    let repairs: Vec<_> = parts.iter().map(repair_of).collect();
    let mut searches: Vec<Search> = (parts.iter().zip(&repairs))
        .map(|(part, repair)| {
            let problem = Problem {
                needs: pick(needs, &part.row_ids),
                ..Problem::plain(part.instance.clone())
            };
            Search::new(problem, part.instance.width() as u32, &[], repair, limits)
        })
        .collect();
    loop {
        let total =
            |value: fn(&Solution) -> Cost| searches.iter().map(|own| value(&own.best)).sum();
        let bounds = Bounds { lower: total(|own| own.lower_bound), upper: total(|own| own.cost) };
        if bounds.lower == bounds.upper || !is_exact || limits.reached() {
            let columns = parts
                .iter()
                .zip(&searches)
                .flat_map(|(part, own)| part.original(&own.best.columns));
            return Solution::new(instance, columns.collect(), bounds.lower);
        }
        limits.report(bounds);
        searches
            .iter_mut()
            .filter(|own| !own.is_finished())
            .for_each(|own| own.advance(16, limits));
    }
}
