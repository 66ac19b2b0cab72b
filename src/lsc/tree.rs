//! The simulation tree of Li, Wang and Tang: a node expands its leftmost nonterminal, or runs a
//! super-step for its leftmost event.

use super::conflict::{ConflictKind, Fault};
use super::grammar::Symbol;
use super::play::unfinished;
use super::spec::Spec;
use super::system::describe;
use super::world::{Halt, World};
use crate::Limits;

const MAX_NODES: usize = 100_000;

/// A node of the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeNode {
    /// The node above, with the event between if there is one.
    pub parent: Option<(usize, Option<String>)>,
    /// The values and the live copies.
    pub state: Vec<String>,
    /// What remains of the sentence.
    pub rest: Vec<String>,
    /// The chart and kind of each conflict here. A node with one is a leaf.
    pub conflicts: Vec<(String, ConflictKind)>,
}

/// The nodes down to `depth`, the root first, if there are at most 100,000.
pub fn simulation_tree(spec: &Spec, depth: usize, limits: &Limits) -> Result<Vec<TreeNode>, Halt> {
    let (grammar, mut world) = (&spec.grammar, World::new(spec, usize::MAX, limits));
    let name = |&symbol: &Symbol| spec.show_symbol(symbol);
    let mut nodes = Vec::new();
    let mut pending =
        std::collections::VecDeque::from([(None, Ok(0), vec![Symbol::Nonterminal(0)], 0)]);
    while let Some((parent, state, form, level)) = pending.pop_front() {
        let faults: Vec<Fault> = match &state {
            Ok(state) if form.is_empty() => {
                unfinished(spec, world.copies(*state)).iter().map(|own| own.fault).collect()
            }
            Ok(_) => Vec::new(),
            Err(faults) => Vec::clone(faults),
        };
        let number = nodes.len();
        nodes.push(TreeNode {
            parent,
            state: state.as_ref().map_or(Vec::new(), |&state| describe(spec, &world.state(state))),
            rest: form.iter().map(name).collect(),
            conflicts: faults
                .iter()
                .map(|fault| (spec.charts[fault.chart].name.clone(), fault.kind))
                .collect(),
        });
        let (Ok(state), Some((first, rest))) =
            (state, form.split_first().filter(|_| level < depth))
        else {
            continue;
        };
        match *first {
            Symbol::Nonterminal(own) => {
                pending.extend(grammar.bodies(own).map(|body| {
                    (Some((number, None)), Ok(state), [body, rest].concat(), level + 1)
                }))
            }
            Symbol::Event(event) => {
                let (states, effect) = world.successors(state, event)?;
                let conflict = (!effect.faults.is_empty()).then(|| Err(effect.faults.clone()));
                let child =
                    |state| (Some((number, Some(name(first)))), state, rest.to_vec(), level + 1);
                pending.extend(states.into_iter().map(Ok).chain(conflict).map(child));
            }
        }
        limits.check()?;
        if nodes.len() + pending.len() > MAX_NODES || form.len() > 1000 {
            return Err(Halt::States);
        }
    }
    Ok(nodes)
}
