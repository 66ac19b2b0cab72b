//! Improves a cover of a sparse instance by solving one neighbourhood after another exactly.
//!
//! Where rows are short, a change matters only nearby, and the rest of the cover can stay.

use fastrand::Rng;

use super::instance::Instance;
use super::sets::Sets;
use super::solution::Solution;

/// The work that one neighbourhood gets.
pub const WORK: usize = 1 << 24;

pub struct Patcher {
    by_row: Sets,
    /// The last cover that was no worse than any known.
    current: Vec<u32>,
    /// The rows of a neighbourhood. They grow while they can be solved.
    size: usize,
    rng: Rng,
}

impl Patcher {
    pub fn new(instance: &Instance, cover: Vec<u32>, seed: u64) -> Self {
        Self { by_row: instance.by_row(), current: cover, size: 100, rng: Rng::with_seed(seed) }
    }

    /// Solves one neighbourhood, and returns a cover that is no dearer than `best`.
    pub fn run(
        &mut self,
        instance: &Instance,
        best: &[u32],
        solve: impl Fn(&Instance) -> Solution,
    ) -> Vec<u32> {
        if instance.cost_of(best) < instance.cost_of(&self.current) {
            self.current = best.to_vec();
        }
        let is_near = self.neighbourhood(instance);
        let kept: Vec<u32> =
            self.current.iter().copied().filter(|&column| !is_near[column as usize]).collect();
        // In another order the columns give another of the equally good covers.
        let mut columns: Vec<u32> = instance.all_columns().collect();
        self.rng.shuffle(&mut columns);
        let rest = instance.restricted(&instance.uncovered_by(&kept), columns);
        let found = solve(&rest.instance);
        self.size = if found.is_optimal() {
            (self.size + self.size / 30).min(instance.rows)
        } else {
            self.size - self.size / 10
        }
        .max(30);
        let cover = [kept, rest.original(&found.columns)].concat();
        if instance.cost_of(&cover) <= instance.cost_of(&self.current) {
            self.current = cover;
        }
        self.current.clone()
    }

    /// For each column, whether it is in one of the rows that are nearest to a random one.
    fn neighbourhood(&mut self, instance: &Instance) -> Vec<bool> {
        let (mut is_near, mut is_queued) =
            (vec![false; instance.width()], vec![false; instance.rows]);
        let mut queue = vec![self.rng.u32(..instance.rows as u32)];
        for next in 0..self.size {
            let Some(&row) = queue.get(next) else { break };
            for &column in &self.by_row[row as usize] {
                is_near[column as usize] = true;
                queue.extend(
                    instance
                        .column(column)
                        .iter()
                        .filter(|&&own| !std::mem::replace(&mut is_queued[own as usize], true)),
                );
            }
        }
        is_near
    }
}
