//! Shrinks a complete sample by local search.
//!
//! A product is dropped. Then, again and again, a random missing combination is forced into the
//! product that loses least by it, with the fewest changes that keep that product valid. A changed
//! feature is taboo for a few steps, and a combination weighs more each time that it is picked. Once
//! nothing is missing, the next product is dropped. In a large sample most products are needed, so
//! an attempt is short, and after a failure another product is tried.

use foldhash::HashMap;

use super::{Combination, Sampler, has_all, members};
use crate::Bounds;
use crate::bits::{ones, set};
use crate::sat::{Assignment, Lit};

/// Steps without a smaller sample after which the search ends: so many for each pair of literals,
/// up to a limit.
const PATIENCE_PER_PAIR: usize = 3;
const MAX_PATIENCE: usize = 50_000;

/// Products tried for each step, and for each drop.
const CANDIDATES: usize = 16;

/// An attempt takes this many steps, divided by the number of products.
const STEPS_TIMES_SIZE: usize = 400_000;

const TABOO_STEPS: usize = 3;

/// The products, and for each literal a bit row of those that have it.
#[derive(Clone)]
struct Sample {
    products: Vec<Assignment>,
    holders: Vec<Vec<u64>>,
    /// How many had each literal at the start, which serves to tell rare from common.
    counts: Vec<u32>,
}

impl Sample {
    fn new(products: Vec<Assignment>) -> Self {
        let mut holders = vec![vec![0; products.len().div_ceil(64)]; 64 * products[0].words.len()];
        for (index, product) in products.iter().enumerate() {
            members(&product.words).for_each(|literal| set(&mut holders[literal.code()], index));
        }
        let counts =
            holders.iter().map(|row| row.iter().map(|word| word.count_ones()).sum()).collect();
        Self { products, holders, counts }
    }

    fn flip(&mut self, index: usize, flips: &[Lit]) {
        self.products[index].flip(flips);
        for literal in flips.iter().flat_map(|&flip| [flip, !flip]) {
            self.holders[literal.code()][index / 64] ^= 1 << (index % 64);
        }
    }

    /// Moves the last product into the place of the one at `index`.
    fn remove(&mut self, index: usize) {
        let last = self.products.len() - 1;
        let differences = self.products[last]
            .words
            .iter()
            .zip(&self.products[index].words)
            .map(|(new, old)| new & !old);
        self.flip(index, &members(&differences.collect::<Vec<_>>()).collect::<Vec<_>>());
        self.products.pop();
        self.holders.iter_mut().for_each(|row| row[last / 64] &= !(1 << (last % 64)));
    }
}

impl Sampler<'_> {
    pub(super) fn shrink(&mut self, products: Vec<Assignment>) -> Vec<Assignment> {
        let mut best = Sample::new(products);
        let full_patience =
            (PATIENCE_PER_PAIR * members(&self.relevant).count().pow(2)).min(MAX_PATIENCE);
        let mut patience = full_patience;
        while best.products.len() > 1 && patience > 0 && !self.limits.reached() {
            let size = best.products.len();
            self.limits.report(Bounds { lower: 1, upper: size as u128 });
            let mut cheapest: Option<(usize, Vec<Combination>)> = None;
            for index in self.rng.choose_multiple(0..size, CANDIDATES) {
                let own: Vec<Lit> = members(&best.products[index].words).collect();
                let most = cheapest.as_ref().map_or(usize::MAX, |(_, lost)| lost.len());
                cheapest =
                    self.only_in(&best, index, &own, most).map(|lost| (index, lost)).or(cheapest);
            }
            let Some((index, missing)) = cheapest else { break };
            let (mut sample, steps) = (best.clone(), STEPS_TIMES_SIZE.div_ceil(size).min(patience));
            sample.remove(index);
            patience -= steps;
            if self.cover(&mut sample, missing, steps) {
                (best, patience) = (sample, full_patience);
            }
        }
        best.products
    }

    /// Whether the sample could be changed to have all that is `missing`, and lose nothing.
    fn cover(&mut self, sample: &mut Sample, mut missing: Vec<Combination>, steps: usize) -> bool {
        let mut changed_at: HashMap<(usize, usize), usize> = HashMap::default();
        let mut picks: HashMap<Combination, isize> = HashMap::default();
        for step in 0..steps {
            if missing.is_empty() || self.limits.reached() {
                break;
            }
            let wanted = missing[self.rng.usize(..missing.len())];
            *picks.entry(wanted).or_default() += 1;
            let weight = |combination: &Combination| 1 + picks.get(combination).unwrap_or(&0);
            // Only a step that loses less weight than it gains is taken.
            let (mut best, mut best_score) = (None, 0);
            for index in self.nearest(sample, &wanted) {
                let product = &mut sample.products[index];
                let is_taboo = |flip: &Lit| {
                    changed_at
                        .get(&(index, flip.index()))
                        .is_some_and(|&at| step < at + TABOO_STEPS)
                };
                let flips = self.oracle.find_quickly(product, &wanted);
                let Some(flips) = flips.filter(|flips| !flips.iter().any(is_taboo)) else {
                    continue;
                };
                product.flip(&flips);
                let gained: isize =
                    missing.iter().filter(|own| has_all(product, *own)).map(weight).sum();
                product.flip(&flips);
                let given_up: Vec<Lit> = flips.iter().map(|&flip| !flip).collect();
                let most = (best_score + gained).max(0) as usize;
                let Some(lost) = self.only_in(sample, index, &given_up, most) else { continue };
                let score = lost.iter().map(weight).sum::<isize>() - gained;
                if score < best_score {
                    (best, best_score) = (Some((index, flips, lost)), score);
                }
            }
            let Some((index, flips, lost)) = best else { continue };
            sample.flip(index, &flips);
            changed_at.extend(flips.iter().map(|flip| ((index, flip.index()), step)));
            missing.retain(|combination| !has_all(&sample.products[index], combination));
            missing.extend(lost);
        }
        missing.is_empty()
    }

    /// The products that lack least of what `wanted` implies, with some chance mixed in.
    fn nearest(&mut self, sample: &Sample, wanted: &Combination) -> Vec<usize> {
        let propagator = &mut self.oracle.propagator;
        let (start, mut implied) = (propagator.trail().len(), vec![0; self.relevant.len()]);
        propagator.assume_all(wanted);
        propagator.trail()[start..].iter().for_each(|literal| set(&mut implied, literal.code()));
        propagator.undo(start);
        let words: Vec<(usize, u64)> =
            implied.into_iter().enumerate().filter(|&(_, word)| word != 0).collect();
        let lacking = |product: &Assignment| {
            words
                .iter()
                .map(|&(index, word)| (word & !product.words[index]).count_ones())
                .sum::<u32>()
        };
        let mut ranked: Vec<(u32, usize)> = sample
            .products
            .iter()
            .enumerate()
            .map(|(index, product)| (16 * lacking(product) + self.rng.u32(..64), index))
            .collect();
        if ranked.len() > CANDIDATES {
            ranked.select_nth_unstable(CANDIDATES);
            ranked.truncate(CANDIDATES);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, index)| index).collect()
    }

    /// The combinations with one of `literals` that only the product at `index` has, unless there
    /// are `most` or more.
    fn only_in(
        &self,
        sample: &Sample,
        index: usize,
        literals: &[Lit],
        most: usize,
    ) -> Option<Vec<Combination>> {
        let mut partners: Vec<u64> = sample.products[index]
            .words
            .iter()
            .zip(&self.relevant)
            .map(|(own, relevant)| own & relevant)
            .collect();
        let (mut found, mut alone) = (Vec::new(), partners.clone());
        // Rare literals go first. A common one then has only common partners, which are soon found.
        let mut literals = literals.to_vec();
        literals.sort_by_key(|literal| sample.counts[literal.code()]);
        for first in literals {
            let (word, bit) = (first.code() / 64, 1 << (first.code() % 64));
            if partners[word] & bit == 0 {
                continue;
            }
            partners[word] ^= bit;
            let seconds: Vec<Lit> =
                if self.strength == 3 { members(&partners).collect() } else { vec![first] };
            for second in seconds {
                if self.strength == 1 {
                    alone.fill(0);
                    alone[word] = bit;
                } else {
                    alone.copy_from_slice(&partners);
                }
                let both = sample.holders[first.code()]
                    .iter()
                    .zip(&sample.holders[second.code()])
                    .map(|(a, b)| a & b);
                for other in both
                    .enumerate()
                    .flat_map(|(position, word)| ones(position, word))
                    .filter(|&other| other != index)
                {
                    let mut any = 0;
                    for (left, &has) in alone.iter_mut().zip(&sample.products[other].words) {
                        *left &= !has;
                        any |= *left;
                    }
                    if any == 0 {
                        break;
                    }
                }
                found.extend(
                    members(&alone)
                        .filter(|&last| self.strength < 3 || last > second)
                        .map(|last| combination(first, second, last)),
                );
                if found.len() >= most {
                    return None;
                }
            }
        }
        (found.len() < most).then_some(found)
    }
}

/// The one form of a combination, whose `second` may be its `first`.
fn combination(first: Lit, second: Lit, last: Lit) -> Combination {
    let mut literals = [first, if second == first { first.min(last) } else { second }, last];
    literals.sort_unstable();
    literals
}
