//! A behaviour model, whatever file it came from.

use std::path::{Path, PathBuf};

use super::counters;
use crate::error::{Error, Place, Result, excerpt};
use crate::expr::{Code, Declarations, Expr, Formula, Update};
use crate::names::{Names, id};

id! {
    /// A state of a [`Machine`].
    StateId
}

id! {
    /// A transition of a [`Machine`].
    TransitionId
}

/// A step from one state to another.
#[derive(Clone, Debug)]
pub struct Transition {
    /// Where it starts.
    pub from: StateId,
    /// Where it ends.
    pub to: StateId,
    /// What a tester does to take it. It may be empty.
    pub action: String,
    /// Its number among the machine's distinct conditions on features.
    pub(crate) condition: Option<u32>,
    pub(crate) rule: Rule,
    pub(crate) line: u64,
}

/// What a transition asks of the variables, and does to them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    /// With its source text.
    pub guard: Option<(Code, String)>,
    /// They run in order.
    pub updates: Vec<Update>,
}

/// States, transitions and variables.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) file: PathBuf,
    states: Vec<String>,
    transitions: Vec<Transition>,
    ids: Names,
    /// In UVL's syntax, and such that `&` can join them.
    pub(crate) conditions: Names,
    start: StateId,
    /// The transition that every path must start with, if there is one.
    pub(super) first: Option<TransitionId>,
    /// For each state, the transitions that leave it.
    pub(super) exits: Vec<Vec<TransitionId>>,
    pub(super) variables: Declarations,
    /// For each slot, the value above which no guard sees a difference.
    pub(super) ceilings: Vec<i64>,
}

impl Machine {
    /// Every state.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + use<> {
        (0..self.states.len() as u32).map(StateId)
    }

    /// A state's name, which another may share.
    pub fn state_name(&self, state: StateId) -> &str {
        &self.states[state.index()]
    }

    /// The state in which every test starts.
    pub fn start(&self) -> StateId {
        self.start
    }

    /// Every transition, in the order of the file.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = TransitionId> + use<> {
        (0..self.transitions.len() as u32).map(TransitionId)
    }

    /// A transition's ends and action.
    pub fn transition(&self, transition: TransitionId) -> &Transition {
        &self.transitions[transition.index()]
    }

    /// A transition's id: the model's own, or else its position in the file, from 1.
    pub fn id(&self, transition: TransitionId) -> &str {
        self.ids.name(transition.0)
    }

    /// The transition with this id.
    pub fn find(&self, id: &str) -> Result<TransitionId> {
        self.ids.find(id).map(TransitionId).ok_or_else(|| {
            Error::new(format!("the model has no transition `{}`", excerpt(id))).suggesting(
                id,
                self.ids.iter(),
                "`suitecut machine draw` shows the ids",
            )
        })
    }

    /// The condition on features under which a transition exists, in UVL's syntax.
    pub fn condition(&self, transition: TransitionId) -> Option<&str> {
        self.transition(transition).condition.map(|condition| self.conditions.name(condition))
    }

    /// A transition's guard, as it was written.
    pub fn guard(&self, transition: TransitionId) -> Option<&str> {
        self.transition(transition).rule.guard.as_ref().map(|(_, text)| text.as_str())
    }

    /// Where a transition is written.
    pub fn place(&self, transition: TransitionId) -> Place {
        Place::new(&self.file, self.transition(transition).line)
    }
}

/// What the readers fill.
#[derive(Default)]
pub(crate) struct MachineBuilder {
    keys: Names,
    states: Vec<String>,
    transitions: Vec<Transition>,
    own_ids: Vec<Option<String>>,
    conditions: Names,
    pub start: Option<StateId>,
    pub first: Option<TransitionId>,
    pub variables: Declarations,
}

impl MachineBuilder {
    /// The state that `key` stands for, which is added with `name` if it is new.
    pub fn state(&mut self, key: &str, name: &str) -> StateId {
        if self.keys.add_new(key).is_some() {
            self.states.push(name.to_owned());
        }
        StateId(self.keys.intern(key))
    }

    /// The number of a condition on features.
    pub fn condition(&mut self, expr: &Expr) -> Result<Option<u32>> {
        let text = Formula::conjunct(expr)?;
        Ok((!text.eq_ignore_ascii_case("true")).then(|| self.conditions.intern(&text)))
    }

    pub fn transition(&mut self, id: Option<&str>, transition: Transition) -> TransitionId {
        // These signs would split the id in a table's cell, or in the name of a pair.
        let is_word = |id: &&str| {
            !id.is_empty() && !id.contains(|c: char| c.is_whitespace() || ",;|>".contains(c))
        };
        self.own_ids.push(id.filter(is_word).map(str::to_owned));
        self.transitions.push(transition);
        TransitionId(self.transitions.len() as u32 - 1)
    }

    /// `start_remedy` tells how the format names a start state.
    pub fn finish(self, file: &Path, start_remedy: &str) -> Result<Machine> {
        let Self { states, mut transitions, own_ids, conditions, first, variables, .. } = self;
        if transitions.is_empty() {
            return Err(Error::new("there are no transitions here")
                .with_remedy("pass an .fsm file, a VIBeS .fts file or GraphWalker's JSON"));
        }
        let start = self
            .start
            .ok_or_else(|| Error::new("the model has no start state").with_remedy(start_remedy))?;
        let mut exits = vec![Vec::new(); states.len()];
        for (number, transition) in (0..).zip(&transitions) {
            exits[transition.from.index()].push(TransitionId(number));
        }
        let ceilings = counters::simplify(&mut transitions, &variables);
        let (file, ids) = (file.to_owned(), distinct_ids(&own_ids));
        Ok(Machine {
            file,
            states,
            transitions,
            ids,
            conditions,
            start,
            first,
            exits,
            variables,
            ceilings,
        })
    }
}

fn distinct_ids(own_ids: &[Option<String>]) -> Names {
    let taken: foldhash::HashSet<&str> = own_ids.iter().flatten().map(String::as_str).collect();
    let mut ids = Names::default();
    for (position, own) in (1..).zip(own_ids) {
        if own.as_ref().is_none_or(|own| ids.add_new(own).is_none()) {
            let mut id = position.to_string();
            while taken.contains(id.as_str()) {
                id.push('_');
            }
            ids.intern(&id);
        }
    }
    ids
}
