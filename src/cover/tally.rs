//! A set of columns with what it costs and what it misses, and greedy ways to grow and shrink it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::greedy::ordered;
use super::instance::{Cost, Instance};

pub struct Tally<'a> {
    instance: &'a Instance,
    weights: &'a [u64],
    /// For each row, how many more columns it needs. Below 0 it has some to spare.
    lack: Vec<i32>,
    is_taken: Vec<bool>,
    pub cost: Cost,
    /// The sum over the rows of each one's weight times what it lacks.
    pub missing: u64,
}

impl<'a> Tally<'a> {
    pub fn new(instance: &'a Instance, weights: &'a [u64], needs: &[u32], start: &[u32]) -> Self {
        let missing =
            weights.iter().zip(needs).map(|(weight, &need)| weight * u64::from(need)).sum();
        let lack = needs.iter().map(|&need| need as i32).collect();
        let mut tally = Self {
            instance,
            weights,
            lack,
            is_taken: vec![false; instance.width()],
            cost: 0,
            missing,
        };
        start.iter().for_each(|&column| tally.flip(column));
        tally
    }

    pub fn columns(&self) -> Vec<u32> {
        self.instance.all_columns().filter(|&column| self.is_taken[column as usize]).collect()
    }

    /// By how much less is missing with `column` than without it.
    fn worth(&self, column: u32) -> u64 {
        let spare = i32::from(self.is_taken[column as usize]);
        let rows = self.instance.column(column).iter().map(|&row| row as usize);
        rows.map(|row| self.weights[row] * u64::from(self.lack[row] + spare > 0)).sum()
    }

    fn flip(&mut self, column: u32) {
        let (worth, cost) = (self.worth(column), self.instance.costs[column as usize]);
        let is_taken = &mut self.is_taken[column as usize];
        *is_taken = !*is_taken;
        let change;
        (self.cost, self.missing, change) = match *is_taken {
            true => (self.cost + cost, self.missing - worth, -1),
            false => (self.cost - cost, self.missing + worth, 1),
        };
        self.instance.column(column).iter().for_each(|&row| self.lack[row as usize] += change);
    }

    /// Flips the column with the least `score` while there is one. Scores only grow meanwhile.
    fn flip_by(&mut self, score: impl Fn(&Self, u32) -> Option<f64>) {
        let entry = |tally: &Self, column| Some(Reverse((ordered(score(tally, column)?), column)));
        let mut heap: BinaryHeap<_> =
            self.instance.all_columns().filter_map(|column| entry(self, column)).collect();
        while let Some(Reverse((_, column))) = heap.pop() {
            match entry(self, column) {
                Some(fresh) if heap.peek().is_some_and(|next| *next > fresh) => heap.push(fresh),
                Some(_) => self.flip(column),
                None => {}
            }
        }
    }

    /// Adds what is worth most per cost and fits `budget`, until at most `loss` is missing.
    pub fn grow(&mut self, budget: Cost, loss: u64) {
        self.flip_by(|tally, column| {
            let cost = tally.instance.costs[column as usize];
            let is_wanted = !tally.is_taken[column as usize]
                && tally.missing > loss
                && tally.cost + cost <= budget;
            let worth = is_wanted.then(|| tally.worth(column).min(tally.missing - loss))?;
            (worth > 0).then(|| cost as f64 / worth as f64)
        });
    }

    /// Drops what is worth least per cost, while that leaves at most `loss` missing or the cost is
    /// over `budget`.
    pub fn shrink(&mut self, budget: Cost, loss: u64) {
        self.flip_by(|tally, column| {
            let worth = tally.is_taken[column as usize].then(|| tally.worth(column))?;
            let cost = tally.instance.costs[column as usize] as f64;
            let may_go = tally.cost > budget || tally.missing + worth <= loss;
            may_go.then(|| (worth as f64 + 1e-3) / (cost + 1e-9))
        });
    }
}
