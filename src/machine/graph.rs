//! A machine unfolded into a plain graph, whose paths from the root are the machine's.
//!
//! A node is a place and the values of the variables. A place is a state or, for pairs, the last
//! transition, so each edge has one goal. The root is a node of its own that no edge enters.
//! Conditions on features stay on the edges, so one graph serves every product.

use indexmap::IndexSet;

use super::goals::{Criterion, Goals};
use super::model::TransitionId;
use super::run::Firing;
use crate::cover::Sets;
use crate::error::{Result, excerpt};

pub const ROOT: u32 = 0;

/// Stands for no goal, no condition or no edge.
pub const NONE: u32 = u32::MAX;

/// The most edges that variables may lead to, and the most values over all distinct stores, in fours.
const MAX_SIZE: usize = 4_000_000;

/// Past the depth that is needed, unfolding goes on up to this size, in case that completes it.
const HOPEFUL_SIZE: usize = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub transition: TransitionId,
    pub goal: u32,
    pub condition: u32,
}

pub struct Graph {
    /// In the order of their `from` nodes, which are in breadth-first order.
    pub edges: Vec<Edge>,
    first_edges: Vec<u32>,
    /// For each node, its place. The root's is 0.
    pub places: Vec<u32>,
    pub place_count: usize,
    /// Whether a goal is to be in a place, which a loop cannot be the first to achieve.
    pub goals_are_places: bool,
    /// For each goal, its edges.
    pub edges_of: Sets,
    /// If it is incomplete, the length up to which it has every path.
    pub horizon: Option<usize>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Graph {
    /// Unfolds at least the paths of `depth` steps, unless they are too many.
    pub fn new(goals: &Goals, depth: usize) -> Result<Self> {
        let machine = goals.machine;
        let by_transition = goals.criterion == Criterion::Pairs;
        let mut stores: IndexSet<Box<[i64]>, foldhash::fast::RandomState> = IndexSet::default();
        let mut nodes: IndexSet<(u32, u32), foldhash::fast::RandomState> = IndexSet::default();
        stores.insert(machine.variables.initial.as_slice().into());
        nodes.insert((0, 0));
        let (mut edges, mut first_edges, mut notes) = (Vec::new(), vec![0], Vec::new());
        let (mut stack, mut store) = (Vec::new(), machine.variables.initial.clone());
        let mut is_noted = vec![false; machine.transitions().len()];
        let (mut level, mut level_end, mut horizon) = (0, 1, None);
        while let Some(&(place, values)) = nodes.get_index(first_edges.len() - 1) {
            let from = first_edges.len() - 1;
            if from == level_end {
                (level, level_end) = (level + 1, nodes.len());
            }
            let size = edges.len().max(stores.len() * store.len() / 4);
            if stores.len() > 1
                && level > 0
                && size > if level < depth { MAX_SIZE } else { HOPEFUL_SIZE }
            {
                horizon = Some(level);
                break;
            }
            let previous = place.checked_sub(1).filter(|_| by_transition).map(TransitionId);
            let exits = match (place, previous) {
                (0, _) if machine.first.is_some() => machine.first.as_slice(),
                (0, _) => &machine.exits[machine.start().index()],
                (_, Some(previous)) => &machine.exits[machine.transition(previous).to.index()],
                (_, None) => &machine.exits[place as usize - 1],
            };
            for &transition in exits {
                let own = machine.transition(transition);
                store.copy_from_slice(&stores[values as usize]);
                let firing = machine.fire(transition, &mut store, &mut stack)?;
                if let Firing::OutOfRange(slot, value) = firing
                    && !std::mem::replace(&mut is_noted[transition.index()], true)
                {
                    let (id, why) =
                        (excerpt(machine.id(transition)), machine.out_of_range(slot, value));
                    notes.push(format!(
                        "{}: `{id}` does not fire where {why}",
                        machine.place(transition)
                    ));
                }
                if firing != Firing::Fired {
                    continue;
                }
                let values = match own.rule.updates.is_empty() {
                    true => values,
                    false => (stores.get_index_of(store.as_slice()))
                        .unwrap_or_else(|| stores.insert_full(store.as_slice().into()).0)
                        as u32,
                };
                let place = 1 + if by_transition { transition.0 } else { own.to.0 };
                edges.push(Edge {
                    from: from as u32,
                    to: nodes.insert_full((place, values)).0 as u32,
                    transition,
                    goal: goals.of_step(previous, transition).unwrap_or(NONE),
                    condition: own.condition.unwrap_or(NONE),
                });
            }
            first_edges.push(edges.len() as u32);
        }
        first_edges.resize(nodes.len() + 1, edges.len() as u32);
        let goal_of: Sets =
            edges.iter().map(|edge| (edge.goal != NONE).then_some(edge.goal)).collect();
        let places: Vec<u32> = nodes.iter().map(|&(place, _)| place).collect();
        let place_count = places.iter().max().map_or(0, |&most| most as usize + 1);
        let edges_of = goal_of.transposed(goals.len());
        let goals_are_places = goals.criterion == Criterion::States;
        Ok(Self {
            edges,
            first_edges,
            places,
            place_count,
            goals_are_places,
            edges_of,
            horizon,
            notes,
        })
    }

    pub fn node_count(&self) -> usize {
        self.places.len()
    }

    /// The edges that leave `node`, each with its number.
    #[inline]
    pub fn exits(&self, node: u32) -> impl Iterator<Item = (u32, &Edge)> {
        let (first, end) = (self.first_edges[node as usize], self.first_edges[node as usize + 1]);
        (first..end).zip(&self.edges[first as usize..end as usize])
    }

    #[inline]
    pub fn edge(&self, number: u32) -> &Edge {
        &self.edges[number as usize]
    }
}
