//! Why something is impossible: a minimal set of the model's own rules.
//!
//! Each rule gets a switch. The solver's core of switches is then shrunk by leaving out one at a
//! time, so that without any one of those that remain, the conflict is gone.

use std::sync::Arc;

use super::model::{Choice, FeatureId, FeatureModel};
use super::rule::{Rule, RuleId};
use crate::sat::{Lit, Solver};
use crate::{Limits, OutOfTime};

/// Choices and rules that cannot all hold, though any fewer can.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    /// The choices.
    pub choices: Vec<Choice>,
    /// The rules.
    pub rules: Vec<RuleId>,
}

/// Finds causes in one model.
pub struct Causes {
    solver: Solver,
    first_switch: usize,
    constraints: Vec<Lit>,
    tree: Vec<Lit>,
}

impl Causes {
    /// Prepares for `model`.
    pub fn new(model: &FeatureModel) -> Self {
        let mut cnf = (*model.cnf).clone();
        let (first_switch, mut constraints, mut tree) = (cnf.variables, Vec::new(), Vec::new());
        for (id, rule) in model.rules() {
            let switch = cnf.new_variable();
            cnf.clauses[model.clauses_of[id.index()].clone()]
                .iter_mut()
                .for_each(|clause| clause.push(!switch));
            if matches!(rule, Rule::Constraint(_)) { &mut constraints } else { &mut tree }
                .push(switch);
        }
        Self { solver: Solver::new(Arc::new(cnf)), first_switch, constraints, tree }
    }

    /// Why no product has `feature` or, for `None`, why there is no product: constraints that
    /// cause it together with the tree, or else the parts of the tree that do so alone. Nothing if
    /// there is such a product.
    pub fn of_absence(
        &mut self,
        feature: Option<FeatureId>,
        limits: &Limits,
    ) -> Result<Vec<RuleId>, OutOfTime> {
        let wanted: Vec<Lit> = feature.map(FeatureId::literal).into_iter().collect();
        let (tree, constraints) = (self.tree.clone(), self.constraints.clone());
        let mut switches = self.minimal(&[&tree[..], &wanted].concat(), constraints, limits)?;
        if switches.is_empty() {
            switches = self.minimal(&wanted, tree, limits)?;
        }
        Ok(self.cause(switches).rules)
    }

    /// Why no product has all of `choices`. Nothing if one does.
    pub fn of_conflict(&mut self, choices: &[Choice], limits: &Limits) -> Result<Cause, OutOfTime> {
        let choices = choices.iter().map(|choice| choice.literal());
        let suspects = self.tree.iter().chain(&self.constraints).copied().chain(choices).collect();
        self.minimal(&[], suspects, limits).map(|literals| self.cause(literals))
    }

    fn minimal(
        &mut self,
        given: &[Lit],
        mut suspects: Vec<Lit>,
        limits: &Limits,
    ) -> Result<Vec<Lit>, OutOfTime> {
        let (mut needed, mut left_out) = (Vec::new(), None);
        loop {
            match self.solver.solve(&[given, &needed, &suspects].concat(), &[], limits)? {
                Err(mut core) => {
                    core.sort_unstable();
                    suspects.retain(|suspect| core.binary_search(suspect).is_ok());
                }
                Ok(_) if left_out.is_none() => return Ok(Vec::new()),
                Ok(_) => needed.extend(left_out),
            }
            left_out = suspects.pop();
            if left_out.is_none() {
                return Ok(needed);
            }
        }
    }

    fn cause(&self, mut literals: Vec<Lit>) -> Cause {
        literals.sort_unstable();
        let (choices, switches) = literals
            .split_at(literals.partition_point(|literal| literal.index() < self.first_switch));
        Cause {
            choices: choices.iter().copied().map(Choice::of).collect(),
            rules: switches
                .iter()
                .map(|switch| RuleId((switch.index() - self.first_switch) as u32))
                .collect(),
        }
    }
}
