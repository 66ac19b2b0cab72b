//! Two heuristics that choose greedily only when no safe rule applies. Neither looks at costs.
//!
//! Both take a column that alone covers a row, and drop one whose open rows another covers too.
//! Delayed greedy also drops a row that is covered whenever another is. Only a line that has lost
//! an item can newly lie within another, so only those are looked at again.
//!
//! Sources: Chen and Lau, "A new heuristic for test suite reduction" (1998); Tallam and Gupta, "A
//! concept analysis inspired greedy algorithm for test suite minimization" (2005).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::instance::Instance;
use super::sets::Sets;
use crate::Limits;

/// Where containment is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Columns,
    ColumnsAndRows,
}

/// A cover. Once the limit is reached, containment is no longer looked for.
pub fn reduce_and_choose(
    instance: &Instance,
    weights: &[u64],
    rules: Rules,
    limits: &Limits,
) -> Vec<u32> {
    let by_row = instance.by_row();
    let (mut columns, mut rows) =
        (Lines::new(by_row.transposed(instance.width())), Lines::new(by_row));
    let gain = |column: u32, rows: &Lines| {
        let open = instance.column(column).iter().filter(|&&row| rows.is_live[row as usize]);
        (open.map(|&row| weights[row as usize]).sum::<u64>(), Reverse(column))
    };
    let mut by_gain: BinaryHeap<_> =
        instance.all_columns().map(|column| gain(column, &rows)).collect();
    let mut cover = Vec::new();
    while rows.live > 0 {
        let column = if let Some(row) = rows.singletons.pop() {
            let Some(owner) =
                rows.items(row, &columns).next().filter(|_| rows.is_live[row as usize])
            else {
                continue;
            };
            owner
        } else if let Some(column) = columns.next_shrunk().filter(|_| !limits.reached()) {
            if columns.sizes[column as usize] == 0 || columns.supersets(column, &rows, 1).len() == 1
            {
                columns.remove(column, &mut rows);
            }
            continue;
        } else if let Some(row) =
            rows.next_shrunk().filter(|_| rules == Rules::ColumnsAndRows && !limits.reached())
        {
            rows.supersets(row, &columns, usize::MAX)
                .into_iter()
                .for_each(|other| rows.remove(other, &mut columns));
            continue;
        } else {
            let Some(stale @ (_, Reverse(column))) = by_gain.pop() else { break };
            if !columns.is_live[column as usize] {
                continue;
            } else if gain(column, &rows) != stale {
                by_gain.push(gain(column, &rows));
                continue;
            }
            column
        };
        instance.column(column).iter().for_each(|&row| rows.remove(row, &mut columns));
        columns.remove(column, &mut rows);
        cover.push(column);
    }
    cover
}

/// The rows or the columns of a shrinking matrix. A line's items are lines of the other kind.
struct Lines {
    /// Each in ascending order.
    sets: Sets,
    is_live: Vec<bool>,
    live: usize,
    /// The number of each line's live items.
    sizes: Vec<u32>,
    /// Lines that are down to one item.
    singletons: Vec<u32>,
    /// Lines that have lost an item since they were last looked at. The last comes first, so that
    /// the first of equal columns stays.
    shrunk: BinaryHeap<u32>,
    has_shrunk: Vec<bool>,
}

impl Lines {
    fn new(sets: Sets) -> Self {
        let (live, all) = (sets.len(), 0..sets.len() as u32);
        let sizes: Vec<u32> = sets.iter().map(|set| set.len() as u32).collect();
        let singletons = all.clone().filter(|&line| sizes[line as usize] == 1).collect();
        Self {
            sets,
            is_live: vec![true; live],
            live,
            sizes,
            singletons,
            shrunk: all.collect(),
            has_shrunk: vec![true; live],
        }
    }

    fn items<'a>(&'a self, line: u32, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        self.sets[line as usize].iter().copied().filter(|&item| other.is_live[item as usize])
    }

    fn next_shrunk(&mut self) -> Option<u32> {
        std::iter::from_fn(|| self.shrunk.pop()).find(|&line| {
            self.has_shrunk[line as usize] = false;
            self.is_live[line as usize]
        })
    }

    /// At most `wanted` other lines that hold every item of `line`.
    fn supersets(&self, line: u32, other: &Self, wanted: usize) -> Vec<u32> {
        let mut items: Vec<u32> = self.items(line, other).collect();
        items.sort_by_key(|&item| other.sizes[item as usize]);
        let Some((&rarest, rest)) = items.split_first() else { return Vec::new() };
        let contains = |&candidate: &u32| {
            let own = &self.sets[candidate as usize];
            candidate != line
                && self.sizes[candidate as usize] as usize >= items.len()
                && rest.iter().all(|item| own.binary_search(item).is_ok())
        };
        other.items(rarest, self).filter(contains).take(wanted).collect()
    }

    fn remove(&mut self, line: u32, other: &mut Self) {
        if !std::mem::take(&mut self.is_live[line as usize]) {
            return;
        }
        self.live -= 1;
        for &item in self.sets[line as usize].iter().filter(|&&item| other.is_live[item as usize]) {
            other.sizes[item as usize] -= 1;
            if other.sizes[item as usize] == 1 {
                other.singletons.push(item);
            }
            if !std::mem::replace(&mut other.has_shrunk[item as usize], true) {
                other.shrunk.push(item);
            }
        }
    }
}
