//! Improves tests by ruin and recreation.
//!
//! A test is a *tour*: a sequence of edges, one for each of its goals, joined by shortest paths.
//! A round takes strings of goals out of a few tours and puts each back where it adds fewest steps.
//! To save a test, its goals wait outside until they fit, and those that waited longest go first.
//! Source: Christiaens and Vanden Berghe, "Slack induction by string removals" (2020).

use super::net::{Net, Path, Walker, score};
use crate::Limits;
use crate::machine::{NONE, ROOT};
use crate::suite::Objective;

const FAR: i32 = 1 << 28;

/// Variables can give a goal many edges, of which this many are tried.
const MAX_EDGES_PER_GOAL: usize = 48;

/// The most distances that are kept, and the most edges that are read to find them.
const MAX_DISTANCES: usize = 1 << 25;
const MAX_DISTANCE_WORK: usize = 1 << 29;

/// In a large suite, a goal is tried in the ruined tours and in this many others.
const TOURS_TRIED: usize = 12;

const MAX_STRING: usize = 8;

/// Steps between nodes, with a row for each node from which they were needed.
pub struct Distances<'a> {
    pub net: &'a Net<'a>,
    rows: Vec<Box<[i32]>>,
    row_count: usize,
}

impl<'a> Distances<'a> {
    pub fn new(net: &'a Net) -> Self {
        Self { net, rows: vec![Box::default(); net.graph.node_count()], row_count: 0 }
    }

    /// Adds the rows of `nodes`, unless that is too much.
    fn provide(&mut self, mut nodes: Vec<u32>) -> Option<()> {
        let graph = self.net.graph;
        nodes.retain(|&node| self.rows[node as usize].is_empty());
        nodes.sort_unstable();
        nodes.dedup();
        if (self.row_count + nodes.len()) * graph.node_count() > MAX_DISTANCES
            || nodes.len() * graph.edges.len() > MAX_DISTANCE_WORK
        {
            return None;
        }
        self.row_count += nodes.len();
        for start in nodes {
            let (mut row, mut queue) =
                (vec![FAR; graph.node_count()], std::collections::VecDeque::from([start]));
            row[start as usize] = 0;
            while let Some(node) = queue.pop_front() {
                for (_, edge) in self.net.exits(node) {
                    if row[edge.to as usize] == FAR {
                        row[edge.to as usize] = row[node as usize] + 1;
                        queue.push_back(edge.to);
                    }
                }
            }
            self.rows[start as usize] = row.into();
        }
        Some(())
    }

    #[inline]
    fn between(&self, from: u32, to: u32) -> i32 {
        self.rows[from as usize][to as usize]
    }
}

/// An edge that is taken for a goal, which is named by its position among the wanted ones.
#[derive(Clone, Copy)]
struct Task {
    goal: usize,
    edge: u32,
    from: u32,
    to: u32,
}

#[derive(Clone, Default)]
struct Tour {
    tasks: Vec<Task>,
    steps: i32,
}

pub struct Tours<'a> {
    distances: &'a Distances<'a>,
    /// For each goal, the ways to cover it.
    options: Vec<Vec<Task>>,
    tours: Vec<Tour>,
    waiting: Vec<usize>,
    /// For each goal, the rounds that it has waited.
    waits: Vec<u64>,
    /// The tours that this round has changed, as they were.
    saved: Vec<(usize, Tour)>,
    bound: i32,
    work: usize,
    random: fastrand::Rng,
}

impl<'a> Tours<'a> {
    /// The tours of `tests`. The `goals`, in ascending order, that they miss wait. `None` if the
    /// graph is too large.
    pub fn new<'b: 'a>(
        distances: &'a mut Distances<'b>,
        goals: &[u32],
        tests: &[Path],
        seed: u64,
    ) -> Option<Self> {
        let net = distances.net;
        let task = |goal, edge| Task {
            goal,
            edge,
            from: net.graph.edge(edge).from,
            to: net.graph.edge(edge).to,
        };
        let mut options = vec![Vec::new(); goals.len()];
        let mut tours = vec![Tour::default(); tests.len().max(1)];
        for (tour, test) in tours.iter_mut().zip(tests) {
            for &edge in test.iter().filter(|&&edge| net.graph.edge(edge).goal != NONE) {
                let goal = goals.binary_search(&net.graph.edge(edge).goal).ok();
                if let Some(goal) = goal.filter(|&goal| options[goal].is_empty()) {
                    options[goal].push(task(goal, edge));
                    tour.tasks.push(task(goal, edge));
                }
            }
        }
        let waiting = (0..goals.len()).filter(|&goal| options[goal].is_empty()).collect();
        for (goal, own) in options.iter_mut().enumerate() {
            let known = own.first().map(|task| task.edge);
            let others = net.edges_of(goals[goal]).filter(|&edge| Some(edge) != known);
            own.extend(others.take(MAX_EDGES_PER_GOAL).map(|edge| task(goal, edge)));
        }
        distances.provide(options.iter().flatten().map(|task| task.to).chain([ROOT]).collect())?;
        let mut this = Self {
            distances,
            waits: vec![0; goals.len()],
            options,
            tours,
            waiting,
            saved: Vec::new(),
            bound: net.bound.min(FAR as usize / 2) as i32,
            work: 0,
            random: fastrand::Rng::with_seed(seed),
        };
        (0..this.tours.len()).for_each(|tour| this.measure(tour));
        Some(this)
    }

    /// The best tests that about `effort` tried insertions find. No goal waits. It stops early at
    /// the value `least`, or once also the tie is broken as in `least`. Steps are saved first and
    /// last, and tests in between.
    pub fn improve(
        mut self,
        objective: Objective,
        least: (usize, usize),
        effort: usize,
        limits: &Limits,
    ) -> Vec<Path> {
        let mut best = (self.score(objective), self.tours.clone());
        let mut end = effort;
        while self.work < end && best.0 > least && !limits.reached() {
            if best.0.0 == least.0 {
                end = end.min(self.work + effort / 16);
            } else if objective != Objective::Cost
                && self.waiting.is_empty()
                && (effort / 3..effort / 8 * 7).contains(&self.work)
            {
                self.tours.retain(|tour| !tour.tasks.is_empty());
                let smallest =
                    (0..self.tours.len()).min_by_key(|&tour| self.tours[tour].tasks.len());
                let tasks = self.tours.swap_remove(smallest.unwrap_or(0)).tasks;
                self.waiting.extend(tasks.iter().map(|task| task.goal));
            } else if !self.waiting.is_empty() && self.work >= effort / 8 * 7 {
                (self.tours, self.waiting) = (best.1.clone(), Vec::new());
            }
            let heat = 0.6 * (1.0 - self.work as f64 / end as f64);
            self.round(heat, objective == Objective::Cost);
            if self.waiting.is_empty() && self.score(objective) < best.0 {
                best = (self.score(objective), self.tours.clone());
            }
        }
        self.tours = best.1;
        self.paths()
    }

    /// Whether one test might cover all goals: each needs the steps from the nearest other one.
    pub fn may_join(&self) -> bool {
        let ends: Vec<(usize, u32)> =
            self.options.iter().flatten().map(|task| (task.goal, task.to)).collect();
        let approach = |task: &Task| {
            let others = ends.iter().filter(|&&(goal, _)| goal != task.goal).map(|&(_, node)| node);
            others.chain([ROOT]).map(|node| self.distances.between(node, task.from)).min()
        };
        let steps =
            |options: &Vec<Task>| 1 + options.iter().filter_map(approach).min().unwrap_or(FAR);
        let is_exact = self.options.iter().all(|options| options.len() < MAX_EDGES_PER_GOAL);
        !is_exact || self.options.iter().map(steps).map(i64::from).sum::<i64>() <= self.bound.into()
    }

    /// One test for all goals, if so many `rounds` find one.
    pub fn join(mut self, rounds: usize) -> Option<Path> {
        (0..rounds).for_each(|_| self.round(0.0, false));
        self.waiting.is_empty().then(|| self.paths().pop()).flatten()
    }

    fn score(&self, objective: Objective) -> (usize, usize) {
        let tests = self.tours.iter().filter(|tour| !tour.tasks.is_empty()).count();
        score(objective, tests, self.tours.iter().map(|tour| tour.steps as usize).sum())
    }

    fn round(&mut self, heat: f64, may_add_tour: bool) {
        if may_add_tour && self.tours.last().is_none_or(|last| !last.tasks.is_empty()) {
            self.tours.retain(|tour| !tour.tasks.is_empty());
            self.tours.push(Tour::default());
        }
        let waited = self.waiting.clone();
        let mut goals = std::mem::take(&mut self.waiting);
        for _ in 0..self.random.usize(1..=3) {
            let tour = self.random.usize(..self.tours.len());
            self.save(tour);
            let tasks = &mut self.tours[tour].tasks;
            let length = self.random.usize(1..=MAX_STRING).min(tasks.len());
            let start = self.random.usize(..=tasks.len() - length);
            goals.extend(tasks.drain(start..start + length).map(|task| task.goal));
            self.measure(tour);
        }
        self.random.shuffle(&mut goals);
        if self.random.bool() {
            goals.sort_by_key(|&goal| std::cmp::Reverse(self.waits[goal]));
        }
        goals.into_iter().for_each(|goal| self.insert(goal));

        let added: i32 =
            self.saved.iter().map(|(tour, was)| self.tours[*tour].steps - was.steps).sum();
        let burden = |goals: &[usize]| goals.iter().map(|&goal| 1 + self.waits[goal]).sum::<u64>();
        let (now, before) = (burden(&self.waiting), burden(&waited));
        if now < before || (now == before && f64::from(added) <= -heat * self.random.f64().ln()) {
            self.saved.clear();
        } else {
            self.saved.drain(..).for_each(|(tour, was)| self.tours[tour] = was);
            self.waiting = waited;
        }
        self.waiting.iter().for_each(|&goal| self.waits[goal] += 1);
        self.work += 100 + self.tours.len();
    }

    fn save(&mut self, tour: usize) {
        if self.saved.iter().all(|&(saved, _)| saved != tour) {
            self.saved.push((tour, self.tours[tour].clone()));
        }
    }

    fn measure(&mut self, tour: usize) {
        let Tour { tasks, steps } = &mut self.tours[tour];
        let starts = [ROOT].into_iter().chain(tasks.iter().map(|task| task.to));
        *steps = starts
            .zip(&*tasks)
            .map(|(start, task)| 1 + self.distances.between(start, task.from))
            .sum();
    }

    /// Puts `goal` where it adds fewest steps, with ties broken at random, or lets it wait.
    fn insert(&mut self, goal: usize) {
        let count = self.tours.len();
        let first = self.random.usize(..count);
        let others = (first..first + count.min(TOURS_TRIED)).map(|tour| tour % count);
        let mut best = None;
        let mut least = (FAR, 0);
        let more = self
            .saved
            .iter()
            .map(|&(tour, _)| tour)
            .chain([count - 1])
            .filter(|_| count > TOURS_TRIED);
        for number in others.chain(more) {
            let Tour { tasks, steps } = &self.tours[number];
            for &task in self.options[goal].iter().filter(|_| *steps <= self.bound) {
                let between = |from, to| self.distances.between(from, to);
                let mut start = ROOT;
                self.work += tasks.len() + 1;
                for position in 0..=tasks.len() {
                    let next = tasks.get(position);
                    let onward = next
                        .map_or(0, |next| between(task.to, next.from) - between(start, next.from));
                    let added = between(start, task.from) + 1 + onward;
                    if added <= least.0 && steps + added <= self.bound {
                        let rank = (added, self.random.u8(..));
                        if rank < least && rank.1 < 250 {
                            (least, best) = (rank, Some((number, position, task)));
                        }
                    }
                    start = next.map_or(start, |next| next.to);
                }
            }
        }
        let Some((tour, position, task)) = best else { return self.waiting.push(goal) };
        self.save(tour);
        self.tours[tour].tasks.insert(position, task);
        self.tours[tour].steps += least.0;
    }

    fn paths(&self) -> Vec<Path> {
        let mut walker = Walker::new(self.distances.net, &[]);
        let path = |tour: &Tour| {
            tour.tasks.iter().fold(Path::new(), |mut path, task| {
                let more = walker.continuation(&path, usize::MAX, |_, edge, _| edge == task.edge);
                path.extend(more.expect("the tour's length is within the bound"));
                path
            })
        };
        self.tours.iter().filter(|tour| !tour.tasks.is_empty()).map(path).collect()
    }
}
