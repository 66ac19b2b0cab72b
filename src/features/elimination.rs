//! An order of the variables in which deciding the last ones first soon splits a formula.
//!
//! Variables are eliminated from the graph of shared clauses, each time the one whose neighbours
//! need the fewest new edges to become a clique. Those that remain to the end are the separators
//! of a tree decomposition. Source: Korhonen and Järvisalo, "Integrating tree decompositions into
//! decision heuristics of propositional model counters" (2021).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use crate::{Limits, OutOfTime};

/// The graph is a bit matrix, so larger ones keep their given order.
const MAX_VERTICES: usize = 30_000;

/// Past this degree, the degree stands in for the fill.
const MAX_COUNTED_DEGREE: usize = 100;

/// For each vertex, its position in the order.
pub fn positions(
    vertices: usize,
    cliques: &[Vec<usize>],
    limits: &Limits,
) -> Result<Vec<u32>, OutOfTime> {
    let mut positions: Vec<u32> = (0..vertices as u32).rev().collect();
    if vertices > MAX_VERTICES {
        return Ok(positions);
    }
    let mut neighbours = vec![FixedBitSet::with_capacity(vertices); vertices];
    for clique in cliques {
        for &a in clique {
            neighbours[a].extend(clique.iter().copied().filter(|&b| b != a));
        }
    }
    let fill = |neighbours: &[FixedBitSet], vertex: usize| {
        let (own, degree) = (&neighbours[vertex], neighbours[vertex].count_ones(..));
        if degree > MAX_COUNTED_DEGREE {
            return (degree * degree, degree);
        }
        (own.ones().map(|other| own.difference_count(&neighbours[other]) - 1).sum(), degree)
    };
    let mut keys: Vec<_> = (0..vertices).map(|vertex| Some(fill(&neighbours, vertex))).collect();
    let mut heap: BinaryHeap<_> = keys.iter().copied().zip(0..vertices).map(Reverse).collect();
    let mut position = 0;
    while let Some(Reverse((key, vertex))) = heap.pop() {
        if keys[vertex].take_if(|current| Some(*current) == key).is_none() {
            continue;
        }
        limits.check()?;
        positions[vertex] = position;
        position += 1;
        let own = std::mem::take(&mut neighbours[vertex]);
        for other in own.ones() {
            neighbours[other].union_with(&own);
            neighbours[other].remove(other);
            neighbours[other].remove(vertex);
        }
        for other in own.ones() {
            keys[other] = Some(fill(&neighbours, other));
            heap.push(Reverse((keys[other], other)));
        }
    }
    Ok(positions)
}
