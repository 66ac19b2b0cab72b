//! On which products each goal can be reached, without listing them.
//!
//! A *route* is the closed set of conditions of a path. A goal is reachable exactly where one of
//! its weakest routes holds. Labels (node, route, steps) are settled in order of the route's size,
//! so one that is not weakest always meets a settled one that it implies.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::variants::Variants;
use crate::error::Error;
use crate::machine::{Graph, NONE, ROOT};
use crate::{Limits, Stop};

const MAX_ROUTES: usize = 200_000;

pub struct Routes {
    /// For each goal, its weakest routes.
    pub of: Vec<Vec<u32>>,
    /// The most steps that any of them takes.
    pub longest: usize,
}

impl Routes {
    /// The routes of paths of at most `bound` steps, or of any length.
    pub fn new(
        graph: &Graph,
        variants: &mut Variants,
        bound: Option<usize>,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let mut settled: Vec<Vec<(u32, usize)>> = vec![Vec::new(); graph.node_count()];
        let mut of: Vec<Vec<(u32, usize)>> = vec![Vec::new(); graph.edges_of.len()];
        let is_needless = |variants: &Variants, labels: &[(u32, usize)], route, steps| {
            labels.iter().any(|&(other, others)| {
                (bound.is_none() || others <= steps) && variants.implies(route, other)
            })
        };
        let mut heap = BinaryHeap::from([Reverse((0, 0, ROOT, variants.everywhere))]);
        while let Some(Reverse((_, steps, node, route))) = heap.pop() {
            if bound == Some(steps) || is_needless(variants, &settled[node as usize], route, steps)
            {
                continue;
            }
            limits.check()?;
            settled[node as usize].push((route, steps));
            for (_, edge) in graph.exits(node) {
                let Some(next) = variants.with(route, edge.condition)? else { continue };
                if edge.goal != NONE {
                    let own = &mut of[edge.goal as usize];
                    let is_better = |&(other, others): &(u32, usize)| {
                        variants.implies(next, other) && (next != other || others <= steps + 1)
                    };
                    if !own.iter().any(is_better) {
                        own.retain(|&(other, _)| !variants.implies(other, next));
                        own.push((next, steps + 1));
                    }
                }
                if !is_needless(variants, &settled[edge.to as usize], next, steps + 1) {
                    let size = variants.sets[next as usize].count_ones(..);
                    heap.push(Reverse((size, steps + 1, edge.to, next)));
                }
            }
            if variants.sets.len() > MAX_ROUTES {
                let error = Error::new("the paths have more than 200,000 different conditions");
                return Err(error.with_remedy("choose some products with `suitecut model sample`, and pass them with --products").into());
            }
        }
        let longest = of.iter().flatten().map(|&(_, steps)| steps).max().unwrap_or(0);
        let of =
            of.into_iter().map(|own| own.into_iter().map(|(route, _)| route).collect()).collect();
        Ok(Self { of, longest })
    }
}
