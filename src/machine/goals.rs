//! What a criterion asks to be covered, numbered and named.

use super::model::{Machine, StateId, TransitionId};
use crate::error::{Error, Result};
use crate::names::Names;

const MAX_PAIRS: usize = 20_000_000;

/// Which parts of a model a suite must reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Criterion {
    /// Every state
    #[value(alias = "state")]
    States,
    /// Every transition
    #[default]
    #[value(alias = "transition")]
    Transitions,
    /// Every two transitions that can follow each other
    #[value(aliases = ["pair", "transition-pairs"])]
    Pairs,
}

/// The goals of a machine under one criterion. A step covers at most one.
pub struct Goals<'a> {
    pub machine: &'a Machine,
    pub criterion: Criterion,
    /// For each transition, the first pair that starts with it. The number of pairs comes last.
    first_pairs: Vec<u32>,
    /// For each transition, its position among the exits of its state.
    ranks: Vec<u32>,
    state_names: Names,
}

impl<'a> Goals<'a> {
    pub fn new(machine: &'a Machine, criterion: Criterion) -> Result<Self> {
        let (first_pairs, ranks, state_names) = (vec![0], Vec::new(), Names::default());
        let mut goals = Self { machine, criterion, first_pairs, ranks, state_names };
        match criterion {
            Criterion::States => machine.states().for_each(|state| goals.name_state(state)),
            Criterion::Transitions => {}
            Criterion::Pairs => goals.number_pairs()?,
        }
        Ok(goals)
    }

    /// A goal's name is one word of a table's `covers` cell.
    fn name_state(&mut self, state: StateId) {
        let is_sign = |c: char| c.is_whitespace() || ",;|".contains(c);
        let mut name = self.machine.state_name(state).replace(is_sign, "_");
        while name.is_empty() || self.state_names.add_new(&name).is_none() {
            name = format!("{name}#{}", state.0 + 1);
        }
    }

    fn number_pairs(&mut self) -> Result<()> {
        let machine = self.machine;
        let mut count = 0;
        self.ranks = vec![0; machine.transitions().len()];
        for (rank, exit) in machine.exits.iter().flat_map(|exits| (0..).zip(exits)) {
            self.ranks[exit.index()] = rank;
        }
        for transition in machine.transitions() {
            count += machine.exits[machine.transition(transition).to.index()].len();
            if count > MAX_PAIRS {
                return Err(Error::new("the model has more than 20 million pairs of transitions")
                    .with_remedy("use --criterion transitions")
                    .in_file(&machine.file));
            }
            self.first_pairs.push(count as u32);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        match self.criterion {
            Criterion::States => self.machine.states().len(),
            Criterion::Transitions => self.machine.transitions().len(),
            Criterion::Pairs => self.first_pairs[self.first_pairs.len() - 1] as usize,
        }
    }

    /// The goal that every test covers before its first step.
    pub fn at_start(&self) -> Option<u32> {
        (self.criterion == Criterion::States).then_some(self.machine.start().0)
    }

    /// The goal that `transition` covers after `previous`.
    pub fn of_step(&self, previous: Option<TransitionId>, transition: TransitionId) -> Option<u32> {
        match self.criterion {
            Criterion::States => Some(self.machine.transition(transition).to.0),
            Criterion::Transitions => Some(transition.0),
            Criterion::Pairs => previous.map(|previous| {
                self.first_pairs[previous.index()] + self.ranks[transition.index()]
            }),
        }
    }

    /// The distinct goals of `path`, in the order in which it reaches them.
    pub fn of_path(&self, path: &[TransitionId]) -> Vec<u32> {
        let previous = [None].into_iter().chain(path.iter().copied().map(Some));
        let steps = previous.zip(path).filter_map(|(previous, &step)| self.of_step(previous, step));
        let mut seen = foldhash::HashSet::default();
        self.at_start().into_iter().chain(steps).filter(|&goal| seen.insert(goal)).collect()
    }

    /// A state's name, a transition's id, or two ids with `>` between.
    pub fn name(&self, goal: u32) -> String {
        let machine = self.machine;
        match self.criterion {
            Criterion::States => self.state_names.name(goal).to_owned(),
            Criterion::Transitions => machine.id(TransitionId(goal)).to_owned(),
            Criterion::Pairs => {
                let position = self.first_pairs.partition_point(|&first| first <= goal) - 1;
                let first = TransitionId(position as u32);
                let exits = &machine.exits[machine.transition(first).to.index()];
                let second = exits[(goal - self.first_pairs[position]) as usize];
                format!("{}>{}", machine.id(first), machine.id(second))
            }
        }
    }

    /// The goal of this name.
    pub fn find(&self, name: &str) -> Option<u32> {
        let machine = self.machine;
        match self.criterion {
            Criterion::States => self.state_names.find(name),
            Criterion::Transitions => machine.find(name).ok().map(|transition| transition.0),
            Criterion::Pairs => {
                let (first, second) = name.split_once('>')?;
                let (first, second) = (machine.find(first).ok()?, machine.find(second).ok()?);
                let follows = machine.transition(first).to == machine.transition(second).from;
                self.of_step(Some(first), second).filter(|_| follows)
            }
        }
    }
}
