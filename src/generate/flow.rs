//! The fewest steps in which some number of tests can cover goals, as a minimum-cost flow.
//!
//! Each test is a unit from the root, and each goal needs a unit through one of its edges. The flow
//! runs between places, so it ignores the variables. It also allows cycles that no test reaches,
//! and bounds only the tests' mean length. Hence it gives a lower bound. Where none of that matters,
//! as for all transitions of a model without guards, its Euler circuit is an optimal suite.
//! Source: Edmonds and Johnson, "Matching, Euler tours and the Chinese postman" (1973).

use super::net::{Net, Path};
use super::network::{Network, UNLIMITED};
use crate::machine::{NONE, ROOT};
use crate::suite::Objective;
use crate::{Limits, OutOfTime};

/// The cost of a test while their number is minimized: more than the steps of any cycle.
const TEST_COST: i64 = 1 << 28;

pub struct Flow<'a> {
    net: &'a Net<'a>,
    network: Network,
    /// The arcs that stand for an edge, or else for the end of a test, with their first place.
    arcs: Vec<(usize, u32, u32)>,
    /// The edges that are their goal's only one. They are taken once besides.
    forced: Vec<u32>,
    end: u32,
    pub tests: usize,
    /// The fewest steps of that many tests.
    pub steps: usize,
}

impl<'a> Flow<'a> {
    /// The flow of the least value of `objective` that tests of `goals` within the bound can have.
    pub fn new(
        net: &'a Net,
        goals: &[u32],
        objective: Objective,
        limits: &Limits,
    ) -> Result<Self, OutOfTime> {
        limits.check()?;
        let end = net.graph.place_count as u32;
        let (network, arcs, forced) = Default::default();
        let mut flow = Self { net, network, arcs, forced, end, tests: 0, steps: 0 };
        let (source, sink) = (end + 1, end + 2);
        let mut supplies = vec![0; sink as usize + 1];
        flow.add_steps();
        goals.iter().for_each(|&goal| flow.require(goal, &mut supplies));
        for (node, &supply) in (0..).zip(&supplies).filter(|&(_, &supply)| supply != 0) {
            let (from, to) = if supply > 0 { (source, node) } else { (node, sink) };
            flow.network.add(from, to, 0, supply.abs());
        }
        let restart = flow.network.add(end, ROOT, TEST_COST, UNLIMITED);
        flow.network.finish(supplies.len());
        while flow.network.price(source, sink).is_some() {
            limits.check()?;
            flow.network.send(source, sink, UNLIMITED);
        }
        flow.tests = flow.network.flow(restart) as usize;
        flow.steps = flow.taken().filter(|&(_, edge)| edge != NONE).count();
        flow.network.freeze(restart);

        // Steps are convex in the number of tests, so the first number that fits is the least.
        while let Some(price) = flow.network.price(ROOT, end) {
            limits.check()?;
            let excess = flow.steps.saturating_sub(flow.tests.saturating_mul(net.bound));
            match excess {
                _ if objective == Objective::Cost && price < 0 => {
                    flow.send(price, UNLIMITED as usize)
                }
                0 => break,
                _ => flow.send(price, excess.div_ceil((net.bound as i64 - price).max(1) as usize)),
            }
        }
        Ok(flow)
    }

    fn place(&self, node: u32) -> u32 {
        self.net.graph.places[node as usize]
    }

    fn add_arc(&mut self, from: u32, to: u32, edge: u32) {
        self.arcs.push((self.network.add(from, to, (edge != NONE).into(), UNLIMITED), from, edge));
    }

    fn add_steps(&mut self) {
        let net = self.net;
        let mut seen = foldhash::HashSet::default();
        for &node in &net.nodes {
            let from = self.place(node);
            let ends =
                net.exits(node).map(|(number, edge)| (net.graph.places[edge.to as usize], number));
            for (to, edge) in ends.chain((node != ROOT).then_some((self.end, NONE))) {
                if from != to && seen.insert((from, to)) {
                    self.add_arc(from, to, edge);
                }
            }
        }
    }

    /// Takes a unit out before an edge of `goal`, and puts one in after. All end in one place.
    fn require(&mut self, goal: u32, supplies: &mut Vec<i64>) {
        let graph = self.net.graph;
        let mut edges: Vec<(u32, u32)> =
            self.net.edges_of(goal).map(|edge| (self.place(graph.edge(edge).from), edge)).collect();
        let target = self.place(graph.edge(edges[0].1).to);
        edges.retain(|&(from, _)| from != target || !graph.goals_are_places);
        edges.sort_unstable();
        edges.dedup_by_key(|&mut (from, _)| from);
        supplies[target as usize] += 1;
        if let [(from, edge)] = edges[..] {
            supplies[from as usize] -= 1;
            self.forced.push(edge);
        } else {
            edges
                .into_iter()
                .for_each(|(from, edge)| self.add_arc(from, supplies.len() as u32, edge));
            supplies.push(-1);
        }
    }

    fn send(&mut self, price: i64, most: usize) {
        let sent = self.network.send(ROOT, self.end, most as i64);
        self.tests += sent as usize;
        self.steps = (self.steps as i64 + sent * price) as usize;
    }

    /// Makes it the flow of up to `more` further tests.
    pub fn add_tests(&mut self, more: usize) {
        let wanted = self.tests + more;
        while self.tests < wanted
            && let Some(price) = self.network.price(ROOT, self.end)
        {
            self.send(price, wanted - self.tests);
        }
    }

    /// Each step and each end of a test, with its first place.
    fn taken(&self) -> impl Iterator<Item = (u32, u32)> {
        let repeated = |&(arc, from, edge): &(usize, u32, u32)| {
            std::iter::repeat_n((from, edge), self.network.flow(arc) as usize)
        };
        let forced =
            self.forced.iter().map(|&edge| (self.place(self.net.graph.edge(edge).from), edge));
        self.arcs.iter().flat_map(repeated).chain(forced)
    }

    /// The flow as walks of any length, without the cycles that none reaches, by Hierholzer's
    /// algorithm. `None` if variables make its steps no walks.
    pub fn walks(&self, random: &mut fastrand::Rng) -> Option<Vec<Path>> {
        let mut leaving = vec![Vec::new(); self.end as usize];
        let mut is_seen = vec![false; self.end as usize];
        if self
            .net
            .nodes
            .iter()
            .any(|&node| std::mem::replace(&mut is_seen[self.place(node) as usize], true))
        {
            return None;
        }
        self.taken().for_each(|(from, edge)| leaving[from as usize].push(edge));
        leaving.iter_mut().for_each(|edges| random.shuffle(edges));
        let after =
            |edge: u32| if edge == NONE { ROOT } else { self.place(self.net.graph.edge(edge).to) };
        let (mut trail, mut circuit) = (vec![NONE], Vec::new());
        while let Some(&last) = trail.last() {
            match leaving[after(last) as usize].pop() {
                Some(edge) => trail.push(edge),
                None => circuit.extend(trail.pop()),
            }
        }
        circuit.reverse();
        let walks = circuit.split(|&edge| edge == NONE).filter(|walk| !walk.is_empty());
        Some(walks.map(<[u32]>::to_vec).collect())
    }
}
