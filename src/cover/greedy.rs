//! Greedy covers, and the pass that removes needless columns.
//!
//! A column's score only worsens as rows get covered, so a heap of stale scores is enough:
//! the top is scored again, and taken if it is still the top.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::instance::Instance;

/// Takes the column with the least cost per new row until all are covered; the first wins a tie.
/// Source: Chvátal, "A greedy heuristic for the set-covering problem" (1979).
pub fn greedy(instance: &Instance) -> Vec<u32> {
    weighted_greedy(instance, &vec![1; instance.rows])
}

/// Like [`greedy`], where a row counts `weights[row]` times. The columns are in the order taken.
pub fn weighted_greedy(instance: &Instance, weights: &[u64]) -> Vec<u32> {
    cover_by_score(instance, |column, open| {
        let rows = instance.column(column).iter().map(|&row| row as usize);
        let gain: u64 = rows.map(|row| weights[row] * u64::from(open[row])).sum();
        (gain > 0).then(|| ordered(instance.costs[column as usize] as f64 / gain as f64))
    })
}

/// Takes the column with most open rows among the shortest, then among the next shortest, and so
/// on. Costs play no part. Source: Harrold, Gupta and Soffa, "A methodology for controlling the
/// size of a test suite" (1993); comparing these counts in order is its recursive `SelectTest`.
pub(super) fn hgs(instance: &Instance, weights: &[u64]) -> Vec<u32> {
    let lengths = instance.row_lengths();
    cover_by_score(instance, |column, open| {
        let rows = instance.column(column).iter().map(|&row| row as usize).filter(|&row| open[row]);
        let mut counts: Vec<_> = rows.map(|row| (Reverse(lengths[row]), weights[row])).collect();
        counts.sort_unstable_by_key(|&(Reverse(length), _)| length);
        counts.dedup_by(|next, first| {
            first.1 += if next.0 == first.0 { next.1 } else { 0 };
            next.0 == first.0
        });
        (!counts.is_empty()).then_some(Reverse(counts))
    })
}

/// An irredundant greedy cover, with each column's cost lowered by its new rows' `multipliers`.
/// Source: Caprara, Fischetti and Toth, "A heuristic method for the set covering problem" (1999).
pub(super) fn lagrangian_greedy(instance: &Instance, multipliers: &[f32]) -> Vec<u32> {
    let cover = cover_by_score(instance, |column, open| {
        let (mut gain, mut reduced) = (0.0, instance.costs[column as usize] as f64);
        for &row in instance.column(column) {
            let new = f64::from(u8::from(open[row as usize]));
            gain += new;
            reduced -= new * f64::from(multipliers[row as usize]);
        }
        (gain > 0.0).then(|| ordered(if reduced > 0.0 { reduced / gain } else { reduced * gain }))
    });
    irredundant(instance, cover)
}

/// `score` is lower for better columns, and `None` for those that cover no open row.
fn cover_by_score<Score: Ord>(
    instance: &Instance,
    score: impl Fn(u32, &[bool]) -> Option<Score>,
) -> Vec<u32> {
    let entry = |column, open: &[bool]| Some(Reverse((score(column, open)?, column)));
    let mut open = vec![true; instance.rows];
    let mut remaining = instance.rows;
    let mut heap: BinaryHeap<_> =
        instance.all_columns().filter_map(|column| entry(column, &open)).collect();
    let mut cover = Vec::new();
    while remaining > 0
        && let Some(Reverse((_, column))) = heap.pop()
    {
        let Some(fresh) = entry(column, &open) else { continue };
        if heap.peek().is_some_and(|next| *next > fresh) {
            heap.push(fresh);
            continue;
        }
        for &row in instance.column(column) {
            remaining -= usize::from(std::mem::take(&mut open[row as usize]));
        }
        cover.push(column);
    }
    cover
}

/// An integer that sorts as `score` does.
pub(super) fn ordered(score: f64) -> i64 {
    let bits = score.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// Goes through `columns` in order, and drops each whose rows all have another that remains.
pub fn removal(instance: &Instance, mut columns: Vec<u32>) -> Vec<u32> {
    let mut covering = vec![0u32; instance.rows];
    for &column in &columns {
        instance.column(column).iter().for_each(|&row| covering[row as usize] += 1);
    }
    columns.retain(|&column| {
        let rows = instance.column(column);
        let needed = rows.iter().any(|&row| covering[row as usize] == 1);
        if !needed {
            rows.iter().for_each(|&row| covering[row as usize] -= 1);
        }
        needed
    });
    columns
}

/// `cover` without needless columns, the dearest going first.
pub fn irredundant(instance: &Instance, mut cover: Vec<u32>) -> Vec<u32> {
    cover.sort_unstable_by_key(|&column| Reverse((instance.costs[column as usize], column)));
    removal(instance, cover)
}
