//! Among the plans with the fewest runs, one with the fewest distinct tests.
//!
//! The tests must hold a least cover of every component. That is set cover again, with rows found
//! on demand: whenever the cheapest set so far holds none for some component, a minimal set of
//! tests that meets all of that component's least covers becomes a row. This is the implicit
//! hitting set method of Moreno-Centeno and Karp (2013).

use rayon::prelude::*;

use super::runs::{Component, Covers, Runs};
use crate::Limits;
use crate::cover::{self, Algorithm, Cost, Instance, Sets};

/// Improves `covers`, which are least. True if no such covers have fewer distinct tests.
pub fn break_ties(
    runs: &Runs,
    covers: &mut Covers,
    tests: usize,
    algorithm: Algorithm,
    limits: &Limits,
) -> bool {
    let mut forced = vec![false; tests];
    runs.forced_tests().for_each(|test| forced[test as usize] = true);
    let search = |(component, cover): (_, &Vec<u32>)| Ties {
        component,
        size: cover.len(),
        algorithm,
        limits,
    };
    let components: Vec<Ties> = runs.components().zip(covers.iter()).map(search).collect();
    let mut rows = Sets::default();
    for Ties { component, .. } in &components {
        for row in component.instance.by_row().iter() {
            rows.push(row.iter().map(|&column| component.tests[column as usize]));
        }
    }
    let with = |tests: &mut dyn Iterator<Item = &u32>| {
        let mut used = forced.clone();
        tests.for_each(|&test| used[test as usize] = true);
        used
    };
    let extra = |covers: &Covers| {
        with(&mut covers.iter().flatten())
            .iter()
            .zip(&forced)
            .filter(|&(used, forced)| used != forced)
            .count() as Cost
    };
    let costs: Vec<Cost> = forced.iter().map(|&forced| Cost::from(!forced)).collect();
    while !limits.reached() {
        let candidate = cover::solve(&Instance::from_rows(&rows, costs.clone()), algorithm, limits);
        if candidate.lower_bound >= extra(covers) {
            return true;
        }
        let used = with(&mut candidate.columns.iter());
        let results: Option<Vec<_>> = components.par_iter().map(|ties| ties.check(&used)).collect();
        let Some(results) = results else { break };
        let (repaired, new_rows): (Covers, Vec<Vec<Vec<u32>>>) = results.into_iter().unzip();
        if extra(&repaired) < extra(covers) {
            *covers = repaired;
        }
        new_rows.into_iter().flatten().for_each(|row| rows.push(row));
        if candidate.lower_bound >= extra(covers) {
            return true;
        }
    }
    false
}

/// The least covers of one component. Its methods return `None` when time runs out.
struct Ties<'a> {
    component: &'a Component,
    size: usize,
    algorithm: Algorithm,
    limits: &'a Limits,
}

impl Ties<'_> {
    /// A least cover with as few tests outside `used` as can be, and a row for each of those.
    fn check(&self, used: &[bool]) -> Option<(Vec<u32>, Vec<Vec<u32>>)> {
        let tests = &self.component.tests;
        let to_tests = |columns: &[u32]| {
            columns.iter().map(|&column| tests[column as usize]).collect::<Vec<u32>>()
        };
        let inside: Vec<bool> = tests.iter().map(|&test| used[test as usize]).collect();
        let cover = self.nearest(&inside, &vec![false; tests.len()])??;
        let outside = cover.iter().filter(|&&column| !inside[column as usize]);
        let rows = outside
            .map(|&column| Some(to_tests(&self.row(inside.clone(), cover.clone(), column)?)));
        Some((to_tests(&cover), rows.collect::<Option<_>>()?))
    }

    /// A minimal set of columns, outside `inside` and with `missing`, that meets every least cover.
    /// `cover` is a least cover nearest to `inside`, so all its outside columns but one can join
    /// `inside` without completing any.
    fn row(
        &self,
        mut inside: Vec<bool>,
        mut cover: Vec<u32>,
        mut missing: u32,
    ) -> Option<Vec<u32>> {
        let instance = &self.component.instance;
        let mut in_row = vec![false; inside.len()];
        loop {
            cover.retain(|&column| column != missing);
            cover.iter().for_each(|&column| inside[column as usize] = true);
            let open = instance.uncovered_by(&cover);
            let needed = open.iter().filter(|&&open| open).count();
            for (column, rows) in instance.columns.iter().enumerate() {
                in_row[column] |= rows.iter().filter(|&&row| open[row as usize]).count() == needed;
            }
            let Some(next) = self.nearest(&inside, &in_row)? else {
                return Some(
                    instance.all_columns().filter(|&column| in_row[column as usize]).collect(),
                );
            };
            missing = *next.iter().find(|&&column| !inside[column as usize])?;
            cover = next;
        }
    }

    /// The least cover without `banned` columns that has fewest outside `inside`, if there is one.
    fn nearest(&self, inside: &[bool], banned: &[bool]) -> Option<Option<Vec<u32>>> {
        let whole = &self.component.instance;
        let mut part =
            whole.with_columns(whole.all_columns().filter(|&column| !banned[column as usize]));
        if part.instance.row_lengths().contains(&0) {
            return Some(None);
        }
        let run = self.size as Cost + 1;
        part.instance.costs = part
            .column_ids
            .iter()
            .map(|&column| run + Cost::from(!inside[column as usize]))
            .collect();
        let solution = cover::solve(&part.instance, self.algorithm, self.limits);
        solution.is_optimal().then(|| {
            (solution.columns.len() == self.size).then(|| part.original(&solution.columns))
        })
    }
}
