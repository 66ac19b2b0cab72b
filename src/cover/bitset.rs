//! Exhaustive search for covers of a few columns, on bit matrices.
//!
//! Where a handful of long columns cover everything, the LP bound is far off and costs more than
//! trying them. Some column must cover the shortest open row, so each is tried in turn and then
//! left out of its siblings' subtrees. The last column is not searched for: it is whatever
//! remains of the intersection of the open rows.

use super::instance::{Cost, Instance};
use crate::bits::{ones, set};

/// Bounding a node and its children costs about as much as this many leaves per matrix entry.
const LEAVES_PER_ENTRY: f64 = 100.0;

/// A search cannot be interrupted, so larger ones are first split by branching.
const MAX_LEAVES: f64 = 1e7;

/// A search that the estimate misjudged is given up after this much work.
const MAX_WORK: usize = 1 << 29;

/// Whether trying every cover within `budget` is likely to be cheaper than bounding.
pub fn is_promising(instance: &Instance, row_lengths: &[u32], budget: Cost) -> bool {
    let cheapest = instance.costs.iter().copied().min().unwrap_or(0);
    if cheapest == 0 || budget / 8 > cheapest || instance.rows * instance.width() > 1 << 24 {
        return false;
    }
    // Each level branches on the shortest open row, and is taken to cover half of those that are left.
    let (mut lengths, levels) = (row_lengths.to_vec(), (budget / cheapest) as u32);
    lengths.sort_unstable();
    let width_at = |level: u32| lengths[(lengths.len() - (lengths.len() >> level)) / 8];
    let leaves: f64 =
        (0..levels.saturating_sub(1)).map(|level| f64::from(width_at(level))).product();
    leaves <= LEAVES_PER_ENTRY * instance.columns.entries() as f64 && leaves < MAX_LEAVES
}

/// What trying every cover within a budget came to.
#[derive(Default)]
pub struct Trial {
    /// The cheapest that was found.
    pub cover: Option<Vec<u32>>,
    pub work: usize,
    /// Whether some were left untried.
    pub gave_up: bool,
}

pub fn cheapest_cover(instance: &Instance, row_lengths: &[u32], budget: Cost) -> Trial {
    let mut shortest_first: Vec<usize> = (0..instance.rows).collect();
    shortest_first.sort_by_key(|&row| row_lengths[row]);
    let mut rank = vec![0; instance.rows];
    shortest_first.iter().enumerate().for_each(|(position, &row)| rank[row] = position);

    let mut rows_of = BitMatrix::new(instance.width(), instance.rows);
    let mut columns_of = BitMatrix::new(instance.rows, instance.width());
    for (column, rows) in instance.columns.iter().enumerate() {
        for &row in rows {
            rows_of.insert(column, rank[row as usize]);
            columns_of.insert(rank[row as usize], column);
        }
    }
    let cheapest = instance.costs.iter().copied().min().unwrap_or(0).max(1);
    let frame = rows_of.words + columns_of.words;
    let mut stack = vec![0; frame * ((budget / cheapest) as usize + 2)];
    (0..instance.rows).for_each(|row| set(&mut stack, row));
    (0..instance.width()).for_each(|column| set(&mut stack[rows_of.words..], column));
    let matrices = Matrices { rows_of, columns_of, costs: &instance.costs, cheapest };
    let mut state =
        State { limit: budget + 1, path: Vec::new(), best: None, work: instance.columns.entries() };
    matrices.extend(&mut state, &mut stack, 0);
    Trial { cover: state.best, work: state.work, gave_up: state.work > MAX_WORK }
}

struct BitMatrix {
    words: usize,
    bits: Vec<u64>,
}

impl BitMatrix {
    fn new(lines: usize, length: usize) -> Self {
        let words = length.div_ceil(64);
        Self { words, bits: vec![0; lines * words] }
    }

    fn insert(&mut self, line: usize, position: usize) {
        set(&mut self.bits[line * self.words..], position);
    }

    #[inline]
    fn line(&self, line: usize) -> &[u64] {
        &self.bits[line * self.words..][..self.words]
    }
}

struct Matrices<'a> {
    rows_of: BitMatrix,
    columns_of: BitMatrix,
    costs: &'a [Cost],
    cheapest: Cost,
}

struct State {
    /// Only covers that cost less than this are wanted.
    limit: Cost,
    path: Vec<u32>,
    best: Option<Vec<u32>>,
    work: usize,
}

impl Matrices<'_> {
    /// `stack` starts with the open rows and then the allowed columns; the rest is scratch.
    fn extend(&self, state: &mut State, stack: &mut [u64], spent: Cost) {
        let (open, rest) = stack.split_at_mut(self.rows_of.words);
        let (allowed, deeper) = rest.split_at_mut(self.columns_of.words);
        state.work += 30;
        let mut open_rows = open.iter().enumerate().flat_map(|(index, &word)| ones(index, word));
        let Some(row) = open_rows.next() else {
            state.limit = spent;
            state.best = Some(state.path.clone());
            return;
        };
        if spent + 2 * self.cheapest >= state.limit {
            for other in open_rows {
                let mut any = 0;
                for (word, &covers) in allowed.iter_mut().zip(self.columns_of.line(other)) {
                    *word &= covers;
                    any |= *word;
                }
                if any == 0 {
                    return;
                }
            }
        }
        for (index, &covers) in self.columns_of.line(row).iter().enumerate() {
            for column in ones(index, covers & allowed[index]) {
                allowed[index] &= !(1 << (column % 64));
                if spent + self.costs[column] >= state.limit || state.work > MAX_WORK {
                    continue;
                }
                for ((next, &was), &covered) in
                    deeper.iter_mut().zip(&*open).zip(self.rows_of.line(column))
                {
                    *next = was & !covered;
                }
                deeper[open.len()..][..allowed.len()].copy_from_slice(allowed);
                state.path.push(column as u32);
                self.extend(state, deeper, spent + self.costs[column]);
                state.path.pop();
            }
        }
    }
}
