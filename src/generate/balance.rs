//! Evens out the lengths of walks, keeping their number and all their steps.
//!
//! Two walks that visit one node can swap what follows it. Random swaps are made whenever they do
//! not lengthen the longer walk past the bound, so excess steps wander until they find room.

use super::net::{Net, Path};
use crate::Limits;

/// The search gives up after this many swaps per step were tried without progress.
const PATIENCE: usize = 300;
const MAX_PATIENCE: usize = 3_000_000;

pub fn balance(
    net: &Net,
    walks: Vec<Path>,
    random: &mut fastrand::Rng,
    limits: &Limits,
) -> Vec<Path> {
    let excess_of = |length: usize| length.saturating_sub(net.bound);
    let mut excess: usize = walks.iter().map(|walk| excess_of(walk.len())).sum();
    if excess == 0 {
        return walks;
    }
    // A step keeps its number wherever it moves.
    let edges = walks.concat();
    let mut arrivals = vec![Vec::new(); net.graph.node_count()];
    let mut spots = Vec::new();
    let mut walks: Vec<Vec<usize>> = (walks.iter().enumerate())
        .map(|(number, walk)| {
            spots.extend((1..=walk.len()).map(|done| (number, done)));
            (spots.len() - walk.len()..spots.len()).collect()
        })
        .collect();
    let node_after = |step: usize| net.graph.edge(edges[step]).to as usize;
    (0..edges.len()).for_each(|step| arrivals[node_after(step)].push(step));

    let patience = (PATIENCE * edges.len()).min(MAX_PATIENCE);
    let (mut tries_left, mut long) = (patience, Vec::from_iter(0..walks.len()));
    while excess > 0 && tries_left > 0 {
        tries_left -= 1;
        if tries_left % 4096 == 0 && limits.reached() {
            break;
        }
        let pick = random.usize(..long.len());
        let step = match &walks[long[pick]] {
            walk if walk.len() <= net.bound => {
                long.swap_remove(pick);
                continue;
            }
            // Shuffling the others now and then opens new ways.
            _ if tries_left % 8 == 0 => random.usize(..edges.len()),
            walk => walk[random.usize(..walk.len())],
        };
        let others = &arrivals[node_after(step)];
        let ((a, a_done), (b, b_done)) = (spots[step], spots[others[random.usize(..others.len())]]);
        let (a_was, b_was) = (walks[a].len(), walks[b].len());
        let (a_is, b_is) = (a_done + b_was - b_done, b_done + a_was - a_done);
        if a == b || a_is.max(b_is) > a_was.max(b_was).max(net.bound) {
            continue;
        }
        let (a_tail, b_tail) = (walks[a].split_off(a_done), walks[b].split_off(b_done));
        for (walk, tail, was) in [(a, b_tail, a_was), (b, a_tail, b_was)] {
            for step in tail {
                walks[walk].push(step);
                spots[step] = (walk, walks[walk].len());
            }
            if was <= net.bound && walks[walk].len() > net.bound {
                long.push(walk);
            }
        }
        let gain = excess_of(a_was) + excess_of(b_was) - excess_of(a_is) - excess_of(b_is);
        if gain > 0 {
            (excess, tries_left) = (excess - gain, patience);
        }
    }
    walks.iter().map(|walk| walk.iter().map(|&step| edges[step]).collect()).collect()
}
