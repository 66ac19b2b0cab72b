//! Shrinks an instance by rules that keep an optimum, and splits what is left into components.
//!
//! The cheap rules go first: on real coverage the forced tests cover most rows, so the matrix
//! is small before it is ever transposed. Source: Beasley, "An algorithm for set covering
//! problem" (1987).

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use super::containment::Containment;
use super::instance::{Cost, Instance, Part};
use super::sets::{GONE, Sets};
use crate::Limits;

/// The forced columns, with an optimum of each component, are an optimum of the whole.
pub struct Reduced {
    pub forced: Vec<u32>,
    pub components: Vec<Part>,
}

/// Which optima a reduction must keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    One,
    /// Every optimum without a needless column, so that ties can be broken later.
    All,
}

/// Columns that are dropped, and those that cover the rows of each for no more than it costs.
pub struct Swap {
    pub columns: Vec<u32>,
    pub by: Vec<u32>,
}

/// Each dropped column is added to `swaps`, if they are asked for.
pub fn reduce(
    instance: &Instance,
    keep: Keep,
    mut swaps: Option<&mut Vec<Swap>>,
    limits: &Limits,
) -> Reduced {
    let mut forced = instance.essential(&instance.row_lengths());
    let mut part = instance.left_by(&forced);
    while part.instance.rows > 0 && !limits.reached() {
        let current = &part.instance;
        let mut groups: BTreeMap<BTreeSet<u32>, Vec<u32>> = BTreeMap::new();
        let mut swap = |column: u32, by: &mut dyn Iterator<Item = u32>| {
            if swaps.is_some() {
                groups.entry(by.collect()).or_default().push(column);
            }
        };
        let essential = current.essential(&current.row_lengths());
        let smaller = if !essential.is_empty() {
            forced.extend(part.original(&essential));
            current.left_by(&essential)
        } else if let Some(affordable) = without_overpriced(current, &mut swap) {
            affordable
        } else {
            let by_row = current.by_row();
            let columns = match keep {
                Keep::One => undominated_columns(current, &by_row, &mut swap),
                Keep::All => current.all_columns().collect(),
            };
            let open = undominated_rows(current, &by_row, |_, _| true);
            if columns.len() == current.width() && !open.contains(&false) {
                break;
            }
            current.restricted(&open, columns)
        };
        let original = |(by, columns): (BTreeSet<u32>, Vec<u32>)| Swap {
            columns: part.original(&columns),
            by: part.original(&Vec::from_iter(by)),
        };
        if let Some(swaps) = &mut swaps {
            swaps.extend(groups.into_iter().map(original));
        }
        let removed = current.columns.entries() - smaller.instance.columns.entries();
        part = part.nested(smaller);
        // A chain of reductions that each remove a sliver would cost a pass over the matrix apiece.
        if removed < part.instance.columns.entries() / 1000 {
            break;
        }
    }
    Reduced { forced, components: components(&part) }
}

/// Is told each dropped column, and those that replace it.
pub(super) type Swapping<'a> = &'a mut dyn FnMut(u32, &mut dyn Iterator<Item = u32>);

/// Drops the columns that cost more than the cheapest column of each of their rows together.
fn without_overpriced(instance: &Instance, swap: Swapping) -> Option<Part> {
    let costs = &instance.costs;
    if costs.iter().all(|&cost| cost == costs[0]) {
        return None;
    }
    let mut cheapest = vec![(Cost::MAX, 0); instance.rows];
    for (column, &cost) in instance.all_columns().zip(costs) {
        for &row in instance.column(column) {
            if cost < cheapest[row as usize].0 {
                cheapest[row as usize] = (cost, column);
            }
        }
    }
    let affordable: Vec<u32> = (instance.all_columns().zip(costs))
        .filter(|&(column, &cost)| {
            let (mut pieces, rows) = (0, instance.column(column));
            let is_affordable = rows.iter().any(|&row| {
                pieces += cheapest[row as usize].0;
                pieces >= cost
            });
            if !is_affordable {
                swap(column, &mut rows.iter().map(|&row| cheapest[row as usize].1));
            }
            is_affordable
        })
        .map(|(column, _)| column)
        .collect();
    (affordable.len() < costs.len()).then(|| instance.with_columns(affordable))
}

/// The columns that no other contains at no more cost. Of equal columns the first stays.
pub(super) fn undominated_columns(instance: &Instance, by_row: &Sets, swap: Swapping) -> Vec<u32> {
    let mut containment = Containment::new(&instance.columns, by_row);
    // Each column's replacement, which is the column itself while it stays.
    let mut heirs: Vec<u32> = instance.all_columns().collect();
    let mut dropped = Vec::new();
    for column in (0..instance.width()).rev() {
        let replaces = |other: usize| {
            heirs[other] as usize == other && instance.costs[other] <= instance.costs[column]
        };
        let better = containment.supersets(column, replaces).next();
        if let Some(other) = better {
            heirs[column] = other as u32;
            dropped.push(column);
        }
    }
    // A replacement that was dropped later has its own final one by now.
    for column in dropped.into_iter().rev() {
        heirs[column] = heirs[heirs[column] as usize];
        swap(column as u32, &mut [heirs[column]].into_iter());
    }
    instance.all_columns().filter(|&column| heirs[column as usize] == column).collect()
}

/// For each row, whether it still matters: covering a row covers all rows that contain it,
/// where `implies` agrees.
pub(super) fn undominated_rows(
    instance: &Instance,
    by_row: &Sets,
    implies: impl Fn(usize, usize) -> bool,
) -> Vec<bool> {
    let by_column = by_row.transposed(instance.width());
    let mut containment = Containment::new(by_row, &by_column);
    let mut shortest_first: Vec<usize> = (0..instance.rows).collect();
    shortest_first.sort_by_key(|&row| by_row[row].len());
    let mut open = vec![true; instance.rows];
    for row in shortest_first {
        if open[row] {
            let implied: Vec<usize> =
                containment.supersets(row, |other| open[other] && implies(row, other)).collect();
            implied.into_iter().for_each(|other| open[other] = false);
        }
    }
    open
}

/// The groups of rows that share no column with each other, in the order of their first rows.
pub(super) fn components(part: &Part) -> Vec<Part> {
    let instance = &part.instance;
    let mut groups = UnionFind::<u32>::new(instance.rows);
    for rows in instance.columns.iter() {
        for &row in &rows[1..] {
            groups.union(rows[0], row);
        }
    }
    let groups = groups.into_labeling();
    let mut numbers = vec![GONE; instance.rows];
    let mut members: Vec<(Vec<u32>, Vec<u32>)> = Vec::new();
    let mut renumbered = Vec::with_capacity(instance.rows);
    for (row, &group) in (0..).zip(&groups) {
        if numbers[group as usize] == GONE {
            numbers[group as usize] = members.len() as u32;
            members.push(Default::default());
        }
        let (rows, _) = &mut members[numbers[group as usize] as usize];
        renumbered.push(rows.len() as u32);
        rows.push(row);
    }
    for column in instance.all_columns() {
        let group = groups[instance.column(column)[0] as usize];
        members[numbers[group as usize] as usize].1.push(column);
    }
    members
        .into_iter()
        .map(|(rows, columns)| part.nested(instance.extracted(rows, &renumbered, columns)))
        .collect()
}
