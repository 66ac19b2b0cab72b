//! Where each goal is covered by a changing suite.

use super::variants::Variants;
use crate::OutOfTime;
use crate::machine::{Goals, TransitionId};

/// A test covers distinct `goals` on the products that satisfy the closed `set` of conditions.
#[derive(Clone, Debug)]
pub struct Entry {
    pub set: u32,
    pub goals: Vec<u32>,
}

impl Entry {
    /// The entry of `path`, unless it runs on no product.
    pub fn of_path(
        goals: &Goals,
        path: &[TransitionId],
        variants: &mut Variants,
    ) -> Result<Option<Self>, OutOfTime> {
        let mut set = variants.everywhere;
        for condition in path.iter().filter_map(|&step| goals.machine.transition(step).condition) {
            let Some(larger) = variants.with(set, condition)? else { return Ok(None) };
            set = larger;
        }
        Ok(Some(Self { set, goals: goals.of_path(path) }))
    }
}

/// For each goal, the sets of its tests, with the number of tests that have each.
pub struct Ledger(Vec<Vec<(u32, u32)>>);

impl Ledger {
    pub fn new<'a>(goals: usize, entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut ledger = Self(vec![Vec::new(); goals]);
        entries.into_iter().for_each(|entry| ledger.add(entry));
        ledger
    }

    pub fn add(&mut self, entry: &Entry) {
        for &goal in &entry.goals {
            let counts = &mut self.0[goal as usize];
            match counts.iter_mut().find(|(set, _)| *set == entry.set) {
                Some((_, count)) => *count += 1,
                None => counts.push((entry.set, 1)),
            }
        }
    }

    pub fn remove(&mut self, entry: &Entry) {
        for &goal in &entry.goals {
            let counts = self.0[goal as usize].iter_mut();
            counts.filter(|(set, _)| *set == entry.set).for_each(|(_, count)| *count -= 1);
        }
    }

    /// A profile that satisfies `set`, on which no test covers `goal`.
    pub fn gap(
        &self,
        goal: u32,
        set: u32,
        variants: &mut Variants,
    ) -> Result<Option<u32>, OutOfTime> {
        let sets =
            self.0[goal as usize].iter().filter(|&&(_, count)| count > 0).map(|&(set, _)| set);
        if sets.clone().any(|other| variants.implies(set, other)) {
            return Ok(None);
        }
        variants.witness(set, sets.collect())
    }

    /// Removes `entry` if the others cover all that it does, and says whether it did.
    pub fn remove_if_needless(
        &mut self,
        entry: &Entry,
        variants: &mut Variants,
    ) -> Result<bool, OutOfTime> {
        self.remove(entry);
        // Late goals are the likeliest to have no other test.
        for &goal in entry.goals.iter().rev() {
            if self.gap(goal, entry.set, variants)?.is_some() {
                self.add(entry);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
