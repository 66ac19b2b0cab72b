//! Probes the states that a new version reaches and the old one never did, with composed tests.
//!
//! Source: Shvetsov, Epifanov and Kotlyarov's paper on regression testing by partial suites.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// The values of the chosen variables.
pub type Snapshot = BTreeMap<String, String>;

/// The states that one version's tests were seen in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshots {
    /// The state before any test.
    pub initial: Snapshot,
    /// The state after each test.
    pub after: Vec<(String, Snapshot)>,
}

/// Tests run one after another, and the state that they left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// The tests, in order.
    pub tests: Vec<String>,
    /// Empty if it is not known.
    pub state: Snapshot,
}

/// An exploration, which can be saved between any two runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exploration {
    /// The new version's state before any test.
    pub initial: Snapshot,
    /// A state is terminal if it has all the values of one of these.
    pub terminal: Vec<Snapshot>,
    /// The tests that the change affects.
    pub affected: Vec<String>,
    /// For each variable, the tests that use it.
    pub users: BTreeMap<String, Vec<String>>,
    /// Every state of either version so far.
    pub seen: BTreeSet<Snapshot>,
    /// The new states that are not terminal, each with the tests that reach it.
    pub suspicious: Vec<Probe>,
    /// How many of those have had their tests composed.
    pub expanded: usize,
    /// The composed tests of this round that have not run yet.
    pub pending: Vec<Vec<String>>,
    /// The composed tests that failed.
    pub failures: Vec<Probe>,
    /// The rounds begun.
    pub rounds: usize,
    /// The composed tests run.
    pub runs: usize,
}

impl Exploration {
    /// Notes the states that are in `new` and not in `old`.
    pub fn compare(&mut self, old: &Snapshots, new: &Snapshots) {
        self.initial.clone_from(&new.initial);
        self.seen.extend(
            old.after.iter().map(|(_, state)| state).chain([&old.initial, &new.initial]).cloned(),
        );
        new.after.iter().for_each(|(test, state)| {
            self.note(Probe { tests: vec![test.clone()], state: state.clone() })
        });
    }

    fn note(&mut self, probe: Probe) {
        let is_terminal = self
            .terminal
            .iter()
            .any(|values| values.iter().all(|(name, value)| probe.state.get(name) == Some(value)));
        if self.seen.insert(probe.state.clone()) && !is_terminal {
            self.suspicious.push(probe);
        }
    }

    /// The variables in which `state` differs from the initial one.
    pub fn differing<'a>(&'a self, state: &'a Snapshot) -> impl Iterator<Item = &'a String> {
        state
            .iter()
            .filter(|&(name, value)| self.initial.get(name) != Some(value))
            .map(|(name, _)| name)
    }

    /// Whether no new state is left to probe.
    pub fn is_finished(&self) -> bool {
        self.pending.is_empty() && self.expanded == self.suspicious.len()
    }

    /// Composes the next round's tests: those that reach a new state, and then one that the change
    /// affects or that uses a variable in which the state differs.
    pub fn begin_round(&mut self) {
        let mut pending = Vec::new();
        for Probe { tests, state } in &self.suspicious[self.expanded..] {
            let users = self.differing(state).filter_map(|name| self.users.get(name)).flatten();
            let next: IndexSet<&String> = self.affected.iter().chain(users).collect();
            pending
                .extend(next.into_iter().map(|test| tests.iter().chain([test]).cloned().collect()));
        }
        (self.pending, self.expanded, self.rounds) =
            (pending, self.suspicious.len(), self.rounds + 1);
    }

    /// Takes the result of the first pending test. The state after a failure is not probed further.
    pub fn record(&mut self, state: Snapshot, has_passed: bool) {
        let probe = Probe { tests: self.pending.remove(0), state };
        self.runs += 1;
        if has_passed { self.note(probe) } else { self.failures.push(probe) }
    }
}
