//! Lists every path that could be needed, so that set cover over them is exact.
//!
//! A label is a path's last node, the profiles that it runs on, and the goals that it has covered
//! for one of those. Labels are made in order of length. One is dropped if an earlier one at its
//! node has all its profiles and goals, since that can go on in every way that it can.

use super::net::Path;
use super::parts::{Demand, Problem};
use crate::Limits;
use crate::bits::{ones, set};
use crate::machine::{NONE, ROOT};

/// Making a label counts as comparing this many words.
const LABEL_WORK: usize = 100;

struct Label {
    parent: usize,
    edge: u32,
    /// Whether its last step covered a goal. If not, a shorter path does as much.
    gains: bool,
}

/// Paths, the shortest first, among which are tests of an optimal cover of `part`. `None` if that
/// takes more than `effort` comparisons of words.
pub fn enumerate(
    problem: &Problem,
    part: &[Demand],
    mut effort: usize,
    limits: &Limits,
) -> Option<Vec<Path>> {
    let graph = problem.graph;
    let layout = Layout::new(problem, part);
    let width = layout.width;
    let mut labels = vec![Label { parent: 0, edge: NONE, gains: false }];
    // For each node, the bits of its labels, end to end.
    let mut kept: Vec<Vec<u64>> = vec![Vec::new(); graph.node_count()];
    let mut level = vec![(0, ROOT)];
    let mut level_bits = vec![0; width];
    (0..part.len()).for_each(|profile| set(&mut level_bits, profile));
    for _ in 0..problem.bound {
        let (mut made, mut made_bits) = (Vec::new(), Vec::new());
        for (&(parent, node), before) in level.iter().zip(level_bits.chunks_exact(width)) {
            for (number, edge) in graph.exits(node) {
                effort = effort.checked_sub(LABEL_WORK + width)?;
                let start = made_bits.len();
                made_bits.extend_from_slice(before);
                match layout.step(&mut made_bits[start..], edge.condition, edge.goal) {
                    Some(gains) => made.push((Label { parent, edge: number, gains }, start)),
                    None => made_bits.truncate(start),
                }
            }
        }
        let size = |start: usize| {
            made_bits[start..][..width].iter().map(|word| word.count_ones()).sum::<u32>()
        };
        made.sort_by_cached_key(|&(_, start)| std::cmp::Reverse(size(start)));
        (level, level_bits) = Default::default();
        for (index, (label, start)) in made.into_iter().enumerate() {
            let (bits, node) = (&made_bits[start..][..width], graph.edge(label.edge).to);
            let others = &mut kept[node as usize];
            let position = newest_superset(others, bits);
            effort =
                effort.checked_sub(position.map_or(others.len(), |position| position * width))?;
            if index % 1024 == 0 && limits.reached() {
                return None;
            } else if position.is_none() {
                others.extend_from_slice(bits);
                level.push((labels.len(), node));
                level_bits.extend_from_slice(bits);
                labels.push(label);
            }
        }
        if level.is_empty() {
            break;
        }
    }
    let path = |last: &Label| {
        let steps = std::iter::successors(Some(last), |label| Some(&labels[label.parent]));
        let mut path: Path =
            steps.map(|label| label.edge).take_while(|&edge| edge != NONE).collect();
        path.reverse();
        path
    };
    Some(labels.iter().filter(|label| label.gains).map(path).collect())
}

/// How many of `sets`, from the last, come before one that contains `bits`.
#[inline]
fn newest_superset(sets: &[u64], bits: &[u64]) -> Option<usize> {
    const BLOCK: usize = 16;
    match *bits {
        // Whole blocks are tested without branching, which vectorizes.
        [word] => (sets.rchunks(BLOCK))
            .position(|block| block.iter().fold(false, |any, other| any | (word & !other == 0)))
            .map(|block| block * BLOCK),
        _ => (sets.rchunks_exact(bits.len()))
            .position(|other| bits.iter().zip(other).all(|(own, other)| own & !other == 0)),
    }
}

/// A label's bits: one for each profile, and then one for each goal.
struct Layout {
    width: usize,
    profiles: usize,
    /// For each goal of the graph, its bit.
    bit_of: Vec<u32>,
    /// For each profile, its own bit and those of its goals.
    masks: Vec<Vec<u64>>,
    /// For each profile, its conditions.
    conditions: Vec<super::variants::Conditions>,
}

impl Layout {
    fn new(problem: &Problem, part: &[Demand]) -> Self {
        let (mut bit_of, mut count) = (vec![NONE; problem.graph.edges_of.len()], part.len());
        for &goal in part.iter().flat_map(|demand| &demand.goals) {
            if bit_of[goal as usize] == NONE {
                bit_of[goal as usize] = count as u32;
                count += 1;
            }
        }
        let width = count.div_ceil(64);
        let mask = |(profile, demand): (usize, &Demand)| {
            let mut mask = vec![0; width];
            set(&mut mask, profile);
            demand.goals.iter().for_each(|&goal| set(&mut mask, bit_of[goal as usize] as usize));
            mask
        };
        let masks = part.iter().enumerate().map(mask).collect();
        let conditions = part.iter().map(|demand| problem.set(demand.profile).clone()).collect();
        Self { width, profiles: part.len(), bit_of, masks, conditions }
    }

    /// Takes a step. Says whether it covers a new goal, unless no profile is left.
    fn step(&self, bits: &mut [u64], condition: u32, goal: u32) -> Option<bool> {
        let bit =
            self.bit_of.get(goal as usize).filter(|&&bit| bit != NONE).map(|&bit| bit as usize);
        let has = |bits: &[u64], bit: usize| bits[bit / 64] >> (bit % 64) & 1 == 1;
        let new = bit.filter(|&bit| !has(bits, bit));
        if new.is_none() && condition == NONE {
            return Some(false);
        }
        let mut mask = vec![0; self.width];
        let own = bits.iter().enumerate().flat_map(|(index, &word)| ones(index, word));
        for profile in own.take_while(|&bit| bit < self.profiles) {
            if condition == NONE || self.conditions[profile].contains(condition as usize) {
                mask.iter_mut().zip(&self.masks[profile]).for_each(|(word, more)| *word |= more);
            }
        }
        new.into_iter().for_each(|bit| set(bits, bit));
        bits.iter_mut().zip(&mask).for_each(|(word, mask)| *word &= mask);
        bits.iter().any(|&word| word != 0).then(|| new.is_some_and(|bit| has(bits, bit)))
    }
}
