//! Builds a complete sample, a product at a time.
//!
//! Each set of all but one literal of a combination has a bit row of the literals that have not yet
//! occurred with it. A product takes as many open combinations as unit propagation allows. One
//! that is impossible is struck out when propagation or, as the seed of a product, SAT shows so.

use super::{Sampler, has_all, members};
use crate::OutOfTime;
use crate::sat::{Assignment, Lit, Query};

/// The combinations of `prefix` with each of the literals in `open`, whose variables come later.
struct Row {
    prefix: Vec<Lit>,
    open: Vec<u64>,
}

impl Sampler<'_> {
    pub(super) fn build(&mut self, mut product: Assignment) -> Result<Vec<Assignment>, OutOfTime> {
        let mut rows = Vec::new();
        self.add_rows(&mut Vec::new(), &self.relevant.clone(), &mut rows)?;
        let mut products = Vec::new();
        loop {
            rows.retain(|row| row.open.iter().any(|&word| word != 0));
            self.rng.shuffle(&mut rows);
            // The rows with most to cover go first, while there is room for them.
            rows.sort_by_cached_key(|row| {
                std::cmp::Reverse(row.open.iter().map(|word| word.count_ones()).sum::<u32>())
            });
            if !self.seed(&mut rows, &mut product)? {
                return Ok(products);
            }
            for row in rows.iter_mut().filter(|row| has_all(&product, &row.prefix)) {
                row.open.iter_mut().zip(&product.words).for_each(|(open, &has)| *open &= !has);
            }
            products.push(product.clone());
        }
    }

    fn add_rows(
        &mut self,
        prefix: &mut Vec<Lit>,
        candidates: &[u64],
        rows: &mut Vec<Row>,
    ) -> Result<(), OutOfTime> {
        if prefix.len() + 1 == self.strength {
            rows.push(Row { prefix: prefix.clone(), open: candidates.to_vec() });
            return Ok(());
        }
        let mut later = candidates.to_vec();
        for literal in members(candidates) {
            self.limits.check()?;
            [literal, !literal].into_iter().for_each(|literal| strike(&mut later, literal));
            let length = self.oracle.propagator.trail().len();
            if self.oracle.propagator.assume(literal) {
                let mut possible = later.clone();
                self.oracle.propagator.trail()[length..]
                    .iter()
                    .for_each(|&implied| strike(&mut possible, !implied));
                prefix.push(literal);
                self.add_rows(prefix, &possible, rows)?;
                prefix.pop();
                self.oracle.propagator.undo(length);
            }
        }
        Ok(())
    }

    /// Changes `product` into one with the first possible open combination and many more. False if
    /// there is none.
    fn seed(&mut self, rows: &mut [Row], product: &mut Assignment) -> Result<bool, OutOfTime> {
        for index in 0..rows.len() {
            for last in members(&rows[index].open.clone()) {
                self.limits.check()?;
                let combination = [&rows[index].prefix[..], &[last]].concat();
                if let Some(flips) =
                    self.oracle.find(product, Query::assuming(&combination), self.limits)?
                {
                    product.flip(&flips);
                    self.fill(&combination, &rows[index..], product)?;
                    return Ok(true);
                }
                strike(&mut rows[index].open, last);
            }
        }
        Ok(false)
    }

    /// `product` has `seed`, and keeps it. It stays valid, since a combination is taken only once
    /// the product has been repaired to have it.
    fn fill(
        &mut self,
        seed: &[Lit],
        rows: &[Row],
        product: &mut Assignment,
    ) -> Result<(), OutOfTime> {
        let start = self.oracle.propagator.trail().len();
        self.oracle.propagator.assume_all(seed);
        // The literals that are neither true nor false yet.
        let (mut undecided, mut noted) = (self.relevant.clone(), start);
        for row in rows {
            self.limits.check()?;
            if row.prefix.iter().any(|&literal| self.oracle.propagator.holds(!literal)) {
                continue;
            }
            let mut candidates: Vec<Lit> = {
                let is_settled =
                    row.prefix.iter().all(|&literal| self.oracle.propagator.holds(literal));
                let mask = if is_settled { &undecided } else { &self.relevant };
                members(
                    &row.open.iter().zip(mask).map(|(open, mask)| open & mask).collect::<Vec<_>>(),
                )
                .collect()
            };
            self.rng.shuffle(&mut candidates);
            for last in candidates {
                if self.oracle.propagator.holds(!last) {
                    continue;
                }
                let combination = [&row.prefix[..], &[last]].concat();
                if let Some(flips) = self.oracle.find_quickly(product, &combination) {
                    product.flip(&flips);
                    self.oracle.propagator.assume_all(&combination);
                }
            }
            for &literal in &self.oracle.propagator.trail()[noted..] {
                [literal, !literal].into_iter().for_each(|literal| strike(&mut undecided, literal));
            }
            noted = self.oracle.propagator.trail().len();
        }
        self.oracle.propagator.undo(start);
        Ok(())
    }
}

fn strike(words: &mut [u64], literal: Lit) {
    words[literal.code() / 64] &= !(1 << (literal.code() % 64));
}
