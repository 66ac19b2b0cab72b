//! Row-weighting local search, which finds good covers and proves nothing.
//!
//! The chosen columns always cost less than the best cover known, so some rows are open. A step
//! covers a random open row, drops the columns that are missed least until the cost is low enough
//! again, and makes the rows that stay open weigh more. The weights push the search out of local
//! optima. Source: Gao, Yao, Weise and Li, "An efficient local search heuristic with row
//! weighting for the unicost set covering problem" (2015), here with scores divided by costs.

use fastrand::Rng;

use super::instance::{Cost, Part};
use super::sets::{GONE, Sets};
use super::volume::to_float;

/// Past this many chosen columns, the one to drop is the best of a sample of this size.
const SAMPLE: usize = 200;

pub struct LocalSearch {
    part: Part,
    by_row: Sets,
    rows: Vec<Row>,
    /// The weight of the rows that a column would newly cover or, if chosen, alone covers.
    scores: Vec<i64>,
    /// False from a column's removal until one of its rows changes, which prevents cycling.
    may_enter: Vec<bool>,
    cheapness: Vec<f32>,
    last_moved: Vec<u64>,
    chosen: Vec<u32>,
    open: Vec<u32>,
    cost: Cost,
    step: u64,
    work: usize,
    rng: Rng,
}

#[derive(Clone)]
struct Row {
    weight: i64,
    covering: u32,
    /// The exclusive-or of the chosen columns that cover it: the column itself if there is one.
    coverers: u32,
    position_in_open: u32,
}

impl LocalSearch {
    /// Starts from the columns `start` of `part`.
    pub fn new(part: Part, start: &[u32], seed: u64) -> Self {
        let instance = &part.instance;
        let open: Vec<u32> = (0..instance.rows as u32).collect();
        let mut search = Self {
            by_row: instance.by_row(),
            rows: open
                .iter()
                .map(|&row| Row { weight: 1, covering: 0, coverers: 0, position_in_open: row })
                .collect(),
            scores: instance.columns.iter().map(|rows| rows.len() as i64).collect(),
            may_enter: vec![true; instance.width()],
            cheapness: instance.costs.iter().map(|&cost| 1.0 / to_float(cost).max(0.01)).collect(),
            last_moved: vec![0; instance.width()],
            chosen: Vec::new(),
            open,
            cost: 0,
            step: 0,
            work: 0,
            rng: Rng::with_seed(seed),
            part,
        };
        start.iter().for_each(|&column| search.add(column));
        search
    }

    /// The size of its matrix.
    pub fn entries(&self) -> usize {
        self.by_row.entries()
    }

    /// Does about `work` units of work. Returns the best cover found that costs less than `limit`,
    /// as columns of the instance that the part came from.
    pub fn run(&mut self, work: usize, mut limit: Cost) -> Option<Vec<u32>> {
        let mut best = None;
        let mut newest = GONE;
        self.work = 0;
        while self.work < work && limit > 0 {
            self.step += 1;
            while self.cost >= limit {
                self.remove_least_missed(newest);
            }
            if self.open.is_empty() {
                limit = self.cost;
                best = Some(self.part.original(&self.chosen));
                self.work += self.chosen.len();
                continue;
            }
            self.weigh_open_rows();
            let row = self.open[self.rng.u32(..self.open.len() as u32) as usize];
            newest = self.best_for(row);
            self.add(newest);
        }
        best
    }

    fn merit(&self, column: u32) -> f32 {
        self.scores[column as usize] as f32 * self.cheapness[column as usize]
    }

    /// The position in `columns` of the one with the highest `key`; the longest unmoved wins a tie.
    fn best_by(&self, columns: &[u32], key: impl Fn(u32) -> f32) -> usize {
        let (mut best, mut best_key) = (0, f32::NEG_INFINITY);
        let age = |position: usize| self.last_moved[columns[position] as usize];
        for (position, &column) in columns.iter().enumerate() {
            let key = key(column);
            if key >= best_key && (key > best_key || age(position) < age(best)) {
                (best, best_key) = (position, key);
            }
        }
        best
    }

    fn best_for(&mut self, row: u32) -> u32 {
        let columns = &self.by_row[row as usize];
        self.work += 2 * columns.len() + 40;
        columns[self.best_by(columns, |column| {
            if self.may_enter[column as usize] { self.merit(column) } else { -1.0 }
        })]
    }

    fn remove_least_missed(&mut self, newest: u32) {
        let size = self.chosen.len().min(SAMPLE);
        if size < self.chosen.len() {
            for position in 0..size {
                let other = self.rng.u32(position as u32..self.chosen.len() as u32);
                self.chosen.swap(position, other as usize);
            }
        }
        self.work += 3 * size;
        let key = |column| if column == newest { f32::MIN } else { -self.merit(column) };
        let position = self.best_by(&self.chosen[..size], key);
        let column = self.chosen.swap_remove(position);
        self.remove(column);
    }

    fn weigh_open_rows(&mut self) {
        for &row in &self.open {
            self.rows[row as usize].weight += 1;
            let columns = &self.by_row[row as usize];
            columns.iter().for_each(|&column| self.scores[column as usize] += 1);
            self.work += columns.len() + 10;
        }
    }

    fn add(&mut self, column: u32) {
        let score = self.scores[column as usize];
        for &index in self.part.instance.column(column) {
            let row = &mut self.rows[index as usize];
            let (before, other, weight) = (row.covering, row.coverers, row.weight);
            row.covering += 1;
            row.coverers ^= column;
            self.work += 8;
            if before == 0 {
                let position = row.position_in_open;
                self.open.swap_remove(position as usize);
                if let Some(&moved) = self.open.get(position as usize) {
                    self.rows[moved as usize].position_in_open = position;
                }
                let columns = &self.by_row[index as usize];
                columns.iter().for_each(|&column| self.scores[column as usize] -= weight);
                self.work += columns.len();
            } else if before == 1 {
                self.scores[other as usize] -= weight;
            }
        }
        self.scores[column as usize] = score;
        self.last_moved[column as usize] = self.step;
        self.cost += self.part.instance.costs[column as usize];
        self.chosen.push(column);
    }

    fn remove(&mut self, column: u32) {
        let score = self.scores[column as usize];
        for &index in self.part.instance.column(column) {
            let row = &mut self.rows[index as usize];
            row.covering -= 1;
            row.coverers ^= column;
            self.work += 8;
            if row.covering == 0 {
                row.position_in_open = self.open.len() as u32;
                self.open.push(index);
                let columns = &self.by_row[index as usize];
                for &column in columns {
                    self.scores[column as usize] += row.weight;
                    self.may_enter[column as usize] = true;
                }
                self.work += 2 * columns.len();
            } else if row.covering == 1 {
                self.scores[row.coverers as usize] += row.weight;
            }
        }
        self.scores[column as usize] = score;
        self.may_enter[column as usize] = false;
        self.last_moved[column as usize] = self.step;
        self.cost -= self.part.instance.costs[column as usize];
    }
}
