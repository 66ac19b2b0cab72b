//! Many small questions about one satisfiable formula.
//!
//! A SAT call assigns every variable, though a question about a feature model concerns a few. So
//! the oracle propagates the question, and repairs a known model where that breaks it. The cost is
//! that of the change. Only where this meets a conflict that it cannot settle is `varisat` asked.

use std::sync::Arc;

use varisat::Lit;

use super::cnf::{Assignment, Cnf};
use super::propagator::Propagator;
use super::solver::Solver;
use crate::{Limits, OutOfTime};

/// Decisions to try on a query's own clauses before it goes to the solver.
const MAX_DECISIONS: usize = 400;

#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// Literals that must hold.
    pub assumed: &'a [Lit],
    /// Conjunctions that must fail.
    pub denied: &'a [&'a [Lit]],
    /// Conjunctions that should fail too, where that is easy.
    pub unwanted: &'a [&'a [Lit]],
}

impl<'a> Query<'a> {
    pub fn assuming(assumed: &'a [Lit]) -> Self {
        Self { assumed, ..Self::default() }
    }
}

pub struct Oracle {
    /// Whatever is on its trail is assumed in every query.
    pub propagator: Propagator,
    variables: usize,
    /// The length of the trail that follows from the formula alone.
    facts: usize,
    solver: Solver,
}

impl Oracle {
    /// The oracle and a first model, or `None` if `cnf` has no model.
    pub fn new(cnf: &Arc<Cnf>, limits: &Limits) -> Result<Option<(Self, Assignment)>, OutOfTime> {
        let Some(propagator) = Propagator::new(cnf) else { return Ok(None) };
        let mut this = Self::resume(cnf, propagator);
        let propagator = &mut this.propagator;
        let mut negatives = (0..cnf.variables).map(|variable| Lit::from_index(variable, false));
        let complete =
            negatives.all(|literal| propagator.assume(literal) || propagator.assume(!literal));
        let mut model = Assignment::all_false(cnf.variables);
        model.flip(&this.changes(&model, 0));
        this.propagator.undo(this.facts);
        let model = if complete { Some(model) } else { this.solver.solve(&[], &[], limits)?.ok() };
        Ok(model.map(|model| (this, model)))
    }

    /// An oracle from the `propagator` of another, whose trail holds in every model.
    pub fn resume(cnf: &Arc<Cnf>, propagator: Propagator) -> Self {
        Self {
            facts: propagator.trail().len(),
            propagator,
            variables: cnf.variables,
            solver: Solver::new(cnf.clone()),
        }
    }

    /// Records that every model has `literal`. Nothing else may be on the trail.
    fn learn(&mut self, literal: Lit) {
        self.propagator.assume(literal);
        self.facts = self.propagator.trail().len();
    }

    /// The literals by which a model that satisfies `query` differs from the model `base`, or
    /// `None` if there is no such model. `base` agrees with the trail.
    pub fn find(
        &mut self,
        base: &Assignment,
        query: Query,
        limits: &Limits,
    ) -> Result<Option<Vec<Lit>>, OutOfTime> {
        let start = self.propagator.trail().len();
        let answer = self.find_from(base, query, start, limits);
        self.propagator.undo(start);
        answer
    }

    /// Like [`Self::find`] for assumptions alone, but `None` too where it would take a SAT call.
    /// `base` agrees with the trail.
    pub fn find_quickly(&mut self, base: &Assignment, assumed: &[Lit]) -> Option<Vec<Lit>> {
        let start = self.propagator.trail().len();
        let flips = (self.propagator.assume_all(assumed) && self.repair(base, start))
            .then(|| self.changes(base, start));
        self.propagator.undo(start);
        flips
    }

    fn find_from(
        &mut self,
        base: &Assignment,
        query: Query,
        start: usize,
        limits: &Limits,
    ) -> Result<Option<Vec<Lit>>, OutOfTime> {
        if !self.propagator.assume_all(query.assumed) {
            return Ok(None);
        }
        let mut model = None;
        match self.deny(query.denied, &mut { MAX_DECISIONS }) {
            Some(false) => return Ok(None),
            Some(true) => {
                for cube in query.unwanted {
                    let propagator = &mut self.propagator;
                    let _ = cube.iter().any(|&literal| propagator.holds(!literal))
                        || cube.iter().any(|&literal| propagator.assume(!literal));
                }
                let wished = self.propagator.trail().len();
                if self.repair(base, start) {
                    return Ok(Some(self.changes(base, start)));
                } else if !(query.denied.is_empty() && query.unwanted.is_empty()) {
                    model = self
                        .solver
                        .solve(&self.propagator.trail()[self.facts..wished], &[], limits)?
                        .ok();
                }
            }
            None => {}
        }
        if model.is_none() {
            let assumed = [&self.propagator.trail()[self.facts..start], query.assumed].concat();
            let clauses: Vec<Vec<Lit>> = query
                .denied
                .iter()
                .map(|cube| cube.iter().map(|&literal| !literal).collect())
                .collect();
            model = self.solver.solve(&assumed, &clauses, limits)?.ok();
        }
        let differences = |model: Assignment| {
            (0..self.variables)
                .map(|variable| model.literal(variable))
                .filter(|&literal| !base.holds(literal))
                .collect()
        };
        Ok(model.map(differences))
    }

    /// Extends the trail until each of `cubes` has a false literal. False if that is impossible,
    /// and `None` if the decisions run out.
    fn deny(&mut self, cubes: &[&[Lit]], decisions: &mut usize) -> Option<bool> {
        let propagator = &self.propagator;
        let alive: Vec<&[Lit]> = cubes
            .iter()
            .copied()
            .filter(|cube| !cube.iter().any(|&literal| propagator.holds(!literal)))
            .collect();
        let open =
            |cube: &&&[Lit]| cube.iter().filter(|&&literal| !propagator.holds(literal)).count();
        let Some(&tightest) = alive.iter().min_by_key(open) else { return Some(true) };
        for &literal in tightest {
            let before = self.propagator.trail().len();
            if self.propagator.assume(!literal) {
                *decisions = decisions.checked_sub(1)?;
                if self.deny(&alive, decisions)? {
                    return Some(true);
                }
                self.propagator.undo(before);
            }
            if !self.propagator.assume(literal) {
                break;
            }
        }
        Some(false)
    }

    /// Extends the trail until it makes a model with `base`'s values for the other variables.
    /// Only a clause with a literal that has turned false can be broken.
    fn repair(&mut self, base: &Assignment, mut next: usize) -> bool {
        let propagator = &mut self.propagator;
        while let Some(&changed) = propagator.trail().get(next) {
            next += 1;
            for position in
                0..if base.holds(changed) { 0 } else { propagator.holders(!changed).len() }
            {
                let clause = propagator.clause(propagator.holders(!changed)[position]);
                let is_true = |&literal: &Lit| {
                    propagator.holds(literal)
                        || (base.holds(literal) && !propagator.holds(!literal))
                };
                if clause.iter().any(is_true) {
                    continue;
                }
                let options = clause.to_vec();
                if !options.into_iter().any(|literal| propagator.assume(literal)) {
                    return false;
                }
            }
        }
        true
    }

    fn changes(&self, base: &Assignment, from: usize) -> Vec<Lit> {
        self.propagator.trail()[from..]
            .iter()
            .copied()
            .filter(|&literal| !base.holds(literal))
            .collect()
    }

    /// Of the literals of `model` on the first `variables`, those that every model has. `model`
    /// agrees with the trail, and they are added to it.
    pub fn backbone(
        &mut self,
        model: &Assignment,
        variables: usize,
        limits: &Limits,
    ) -> Result<Vec<Lit>, OutOfTime> {
        let mut varies = vec![false; self.variables];
        let mut fixed = Vec::new();
        // Children come after their parents, and selecting one settles all its ancestors.
        for variable in (0..variables).rev() {
            if varies[variable] {
                continue;
            }
            limits.check()?;
            let literal = model.literal(variable);
            if let Some(flips) = self.find(model, Query::assuming(&[!literal]), limits)? {
                flips.iter().for_each(|flip| varies[flip.index()] = true);
            } else if self.propagator.trail().len() == self.facts {
                self.learn(literal);
                fixed.push(literal);
            } else {
                self.propagator.assume(literal);
                fixed.push(literal);
            }
        }
        fixed.reverse();
        Ok(fixed)
    }
}
