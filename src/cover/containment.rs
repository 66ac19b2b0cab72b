//! Finds the sets that contain a given set, for the two dominance rules.
//!
//! A superset must hold the set's rarest item, which gives few candidates. A bit signature
//! rejects nearly all of them in a word or two. It is sized to the sets, so on the dense matrices
//! of real coverage it is the exact set and settles the question alone.

use super::sets::Sets;

pub struct Containment<'a> {
    sets: &'a Sets,
    holders: &'a Sets,
    signatures: Vec<u64>,
    words: usize,
    effort_left: usize,
}

/// Candidates examined per matrix entry, after which no more supersets are reported.
/// This keeps dominance linear where it would be quadratic and find nothing.
const EFFORT_PER_ENTRY: usize = 64;

impl<'a> Containment<'a> {
    /// `holders` is the transpose of `sets`, in ascending order.
    pub fn new(sets: &'a Sets, holders: &'a Sets) -> Self {
        let mean_length = sets.entries() / sets.len().max(1);
        let words = (mean_length / 4 + 1).min(holders.len().div_ceil(64)).next_power_of_two();
        let mut signatures = vec![0u64; words * sets.len()];
        for (signature, set) in signatures.chunks_exact_mut(words).zip(sets.iter()) {
            for &item in set {
                signature[(item as usize / 64) & (words - 1)] |= 1 << (item % 64);
            }
        }
        let effort_left = EFFORT_PER_ENTRY * sets.entries() + (1 << 20);
        Self { sets, holders, signatures, words, effort_left }
    }

    /// The other sets that are `eligible` and contain `set`, which is not empty.
    pub fn supersets(
        &mut self,
        set: usize,
        eligible: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let Self { sets, holders, words, .. } = *self;
        let (signatures, effort_left) = (&self.signatures, &mut self.effort_left);
        let signature = move |set: usize| &signatures[set * words..][..words];
        let holders_of = move |&item: &u32| &holders[item as usize];
        let exact = holders.len() <= 64 * words;
        let candidates = sets[set].iter().map(holders_of).min_by_key(|list| list.len());
        candidates
            .unwrap_or_default()
            .iter()
            .take_while(move |_| {
                effort_left.checked_sub(1).map(|left| *effort_left = left).is_some()
            })
            .filter(move |&&other| {
                let index = other as usize;
                signature(set).iter().zip(signature(index)).all(|(mine, its)| mine & !its == 0)
                    && index != set
                    && eligible(index)
                    && (exact
                        || sets[set]
                            .iter()
                            .all(|item| holders_of(item).binary_search(&other).is_ok()))
            })
            .map(|&other| other as usize)
    }
}
