//! Shrinks a complete sample by local search.
//!
//! A product is dropped. Then, again and again, a random missing combination is forced into the
//! product that loses least by it, with the fewest changes that keep that product valid. A changed
//! feature is taboo for a few steps. Once nothing is missing, the next product is dropped.

use foldhash::HashMap;

use super::{Combination, Sampler, has_all, members};
use crate::Bounds;
use crate::bits::{ones, set};
use crate::sat::{Assignment, Lit};

/// Steps without a smaller sample after which the search ends.
const PATIENCE: usize = 20_000;

/// Products tried for each step, and for each drop.
const CANDIDATES: usize = 16;

const TABOO_STEPS: usize = 8;

/// The products, and for each literal a bit row of those that have it.
struct Sample {
    products: Vec<Assignment>,
    holders: Vec<Vec<u64>>,
}

impl Sample {
    fn new(products: Vec<Assignment>) -> Self {
        let mut holders = vec![vec![0; products.len().div_ceil(64)]; 64 * products[0].words.len()];
        for (index, product) in products.iter().enumerate() {
            members(&product.words).for_each(|literal| set(&mut holders[literal.code()], index));
        }
        Self { products, holders }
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
        let mut sample = Sample::new(products.clone());
        let mut best = products;
        while best.len() > 1 && !self.limits.reached() {
            self.limits.report(Bounds { lower: 1, upper: best.len() as u128 });
            let mut cheapest: Option<(usize, Vec<Combination>)> = None;
            for index in self.rng.choose_multiple(0..best.len(), CANDIDATES) {
                let own: Vec<Lit> = members(&sample.products[index].words).collect();
                let most = cheapest.as_ref().map_or(usize::MAX, |(_, lost)| lost.len());
                cheapest =
                    self.only_in(&sample, index, &own, most).map(|lost| (index, lost)).or(cheapest);
            }
            let Some((index, missing)) = cheapest else { break };
            sample.remove(index);
            if !self.cover(&mut sample, missing) {
                break;
            }
            best.clone_from(&sample.products);
        }
        best
    }

    /// Whether the sample could be changed to have all that is `missing`, and lose nothing.
    fn cover(&mut self, sample: &mut Sample, mut missing: Vec<Combination>) -> bool {
        let mut changed_at: HashMap<(usize, usize), usize> = HashMap::default();
        for step in 0..PATIENCE {
            if missing.is_empty() || self.limits.reached() {
                break;
            }
            let wanted = missing[self.rng.usize(..missing.len())];
            let mut best: Option<(isize, usize, Vec<Lit>, Vec<Combination>)> = None;
            for index in self.nearest(sample, &wanted) {
                let product = &mut sample.products[index];
                let Some(flips) = self.oracle.find_quickly(product, &wanted) else { continue };
                if flips.iter().any(|flip| {
                    changed_at
                        .get(&(index, flip.index()))
                        .is_some_and(|&at| step < at + TABOO_STEPS)
                }) {
                    continue;
                }
                product.flip(&flips);
                let gained =
                    missing.iter().filter(|combination| has_all(product, *combination)).count()
                        as isize;
                product.flip(&flips);
                let given_up: Vec<Lit> = flips.iter().map(|&flip| !flip).collect();
                let most = best
                    .as_ref()
                    .map_or(usize::MAX, |&(score, ..)| (score + gained).max(0) as usize);
                if let Some(lost) = self.only_in(sample, index, &given_up, most) {
                    best = Some((lost.len() as isize - gained, index, flips, lost));
                }
            }
            // A step that loses far more than it gains would undo the work of thousands.
            let Some((_, index, flips, lost)) =
                best.filter(|&(score, ..)| score <= 2 || self.rng.usize(..4 * score as usize) == 0)
            else {
                continue;
            };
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
        for &first in literals {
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
                        .map(|last| [first, second, last]),
                );
                if found.len() >= most {
                    return None;
                }
            }
        }
        (found.len() < most).then_some(found)
    }
}
