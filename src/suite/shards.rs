//! Splits tests into jobs of even duration.
//!
//! The longest test goes to the shortest job, and so on. Then the longest job trades a test with
//! another for as long as that shortens it. Source: Graham, "Bounds on multiprocessing timing
//! anomalies" (1969).

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::coverage::TestId;
use super::relation::Suite;
use crate::cover::Cost;

/// Trading ends after looking at this many tests.
const MAX_EFFORT: usize = 1 << 22;

/// A test's cost, and its position.
type Item = (Cost, usize);

#[derive(Clone, Default)]
struct Job {
    items: BTreeSet<Item>,
    total: Cost,
}

/// `count` lists of about equal cost, or length if there are no costs. Each keeps the order of `tests`.
pub fn shards(suite: &Suite, tests: &[TestId], count: usize) -> Vec<Vec<TestId>> {
    let cost = |test: &TestId| suite.costs.as_ref().map_or(1, |costs| costs[test.index()]);
    let mut items: Vec<Item> = tests.iter().map(cost).zip(0..).collect();
    items.sort_by_key(|&(cost, _)| Reverse(cost));
    let mut jobs = vec![Job::default(); count.max(1)];
    let mut shortest: BinaryHeap<_> = (0..jobs.len()).map(|job| Reverse((0, 0, job))).collect();
    for item in items {
        if let Some(mut next) = shortest.peek_mut() {
            let Reverse((total, length, job)) = &mut *next;
            jobs[*job].add(item);
            (*total, *length) = (jobs[*job].total, *length + 1);
        }
    }
    let mut effort = 0;
    while effort < MAX_EFFORT && trade(&mut jobs, &mut effort) {}
    let list = |job: Job| {
        let positions: BTreeSet<usize> = job.items.iter().map(|&(_, position)| position).collect();
        positions.into_iter().map(|position| tests[position]).collect()
    };
    jobs.into_iter().map(list).collect()
}

/// Swaps the two tests that best even out the longest job with another. False if none shorten it.
fn trade(jobs: &mut [Job], effort: &mut usize) -> bool {
    jobs.sort_by_key(|job| job.total);
    let Some((longest, others)) = jobs.split_last_mut() else { return false };
    for other in others {
        let excess = longest.total - other.total;
        *effort += longest.items.len() + 1;
        let swaps = longest.items.iter().flat_map(|&given| {
            let ideal = (given.0.saturating_sub(excess / 2), 0);
            let nearest = other
                .items
                .range(ideal..)
                .next()
                .into_iter()
                .chain(other.items.range(..ideal).next_back());
            nearest.map(move |&taken| (given, taken))
        });
        let useful = swaps.filter(|(given, taken)| given.0 > taken.0 && given.0 - taken.0 < excess);
        if let Some((given, taken)) =
            useful.min_by_key(|(given, taken)| excess.abs_diff(2 * (given.0 - taken.0)))
        {
            longest.swap(given, taken);
            other.swap(taken, given);
            return true;
        }
    }
    false
}

impl Job {
    fn add(&mut self, item: Item) {
        self.items.insert(item);
        self.total += item.0;
    }

    fn swap(&mut self, old: Item, new: Item) {
        self.items.remove(&old);
        self.total -= old.0;
        self.add(new);
    }
}
