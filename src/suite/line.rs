//! A product line whose products are not listed: the model's clauses, and each scope as literals.

use std::sync::Arc;

use super::coverage::{GoalId, Outcome, TestId};
use super::relation::Suite;
use crate::expr::Formula;
use crate::features::FeatureModel;
use crate::sat::{Assignment, Cnf, Lit, Oracle, Propagator, Query};
use crate::{Limits, OutOfTime};

#[derive(Clone, Debug)]
pub struct Line {
    cnf: Arc<Cnf>,
    propagator: Propagator,
    /// For each scope, literals that all hold exactly on its products.
    cubes: Vec<Vec<Lit>>,
    /// For each scope, whether it has a product.
    pub possible: Vec<bool>,
    /// A product, from which witnesses are stored as differences.
    pub base: Assignment,
}

/// On every product where one of `options` covers the goal and none of `covered_otherwise` does,
/// a chosen option must.
#[derive(Clone)]
pub struct Requirement {
    pub goal: GoalId,
    /// Tests in ascending order, each with a scope.
    pub options: Vec<(TestId, u32)>,
    /// For the failed tests of a goal, the scopes of its other tests.
    pub covered_otherwise: Vec<u32>,
}

impl Line {
    /// `None` if the model has no product.
    pub fn new(
        model: &FeatureModel,
        conditions: &[Formula],
        limits: &Limits,
    ) -> Result<Option<Self>, OutOfTime> {
        let mut cnf = (*model.cnf).clone();
        let cubes: Vec<Vec<Lit>> =
            conditions.iter().map(|condition| cnf.encode_as_cube(condition)).collect();
        let cnf = Arc::new(cnf);
        let Some((mut oracle, base)) = Oracle::new(&cnf, limits)? else { return Ok(None) };
        oracle.backbone(&base, model.features().len(), limits)?;
        let has_product =
            |cube: &Vec<Lit>| Ok(oracle.find(&base, Query::assuming(cube), limits)?.is_some());
        let possible = cubes.iter().map(has_product).collect::<Result<_, _>>()?;
        Ok(Some(Self { cnf, propagator: oracle.propagator, cubes, possible, base }))
    }

    pub fn oracle(&self) -> Oracle {
        Oracle::resume(&self.cnf, self.propagator.clone())
    }

    pub fn cube(&self, scope: u32) -> &[Lit] {
        &self.cubes[scope as usize]
    }

    pub fn cubes(&self, scopes: impl IntoIterator<Item = u32>) -> Vec<&[Lit]> {
        scopes.into_iter().map(|scope| self.cube(scope)).collect()
    }

    /// The distinct requirements of `suite`.
    pub fn requirements(&self, suite: &Suite) -> Vec<Requirement> {
        let mut options = vec![Vec::new(); suite.goal_count()];
        for claim in suite.claims.iter().filter(|claim| self.possible[claim.scope as usize]) {
            for own in claim.goals.iter().map(|goal| goal.index()) {
                if options[own].last() != Some(&(claim.test, claim.scope)) {
                    options[own].push((claim.test, claim.scope));
                }
            }
        }
        let mut seen = foldhash::HashSet::default();
        let mut requirements = Vec::new();
        for (goal, options) in
            (0..).map(GoalId).zip(&options).filter(|&(_, options)| seen.insert(options))
        {
            let (failed, sound): (Vec<_>, Vec<_>) =
                options.iter().partition(|&&(test, _)| suite.outcome(test) == Outcome::Failed);
            if !failed.is_empty() {
                requirements.push(Requirement {
                    goal,
                    options: failed,
                    covered_otherwise: sound.iter().map(|&(_, scope)| scope).collect(),
                });
            }
            requirements.push(Requirement { goal, options: sound, covered_otherwise: Vec::new() });
        }
        requirements
    }
}

impl Suite {
    /// If the products are not listed, clauses whose models are the products on which `tests` lose a
    /// goal that a test covers that is not `excluded`.
    pub(crate) fn loss_formula(&self, tests: &[TestId], excluded: &[TestId]) -> Option<Cnf> {
        let (line, is_chosen, is_excluded) =
            (self.line.as_ref()?, self.mask(tests), self.mask(excluded));
        let (mut cnf, mut losses) = ((*line.cnf).clone(), Vec::new());
        let mut holds = foldhash::HashMap::default();
        for Requirement { options, covered_otherwise, .. } in line.requirements(self) {
            let (options, is_chosen, is_excluded) = (&options, &is_chosen, &is_excluded);
            let scopes = |chosen: bool| {
                options.iter().filter(move |(test, _)| {
                    !is_excluded[test.index()] && is_chosen[test.index()] == chosen
                })
            };
            let kept: Vec<u32> =
                scopes(true).map(|&(_, scope)| scope).chain(covered_otherwise).collect();
            let others: Vec<u32> = scopes(false)
                .map(|&(_, scope)| scope)
                .filter(|scope| !kept.contains(scope))
                .collect();
            if others.is_empty() {
                continue;
            }
            let loss = cnf.new_variable();
            kept.iter().for_each(|&scope| {
                cnf.add(line.cube(scope).iter().chain([&loss]).map(|&own| !own).collect())
            });
            let mut covered = vec![!loss];
            for scope in others {
                covered.push(*holds.entry(scope).or_insert_with(|| {
                    let own = cnf.new_variable();
                    line.cube(scope).iter().for_each(|&literal| cnf.add(vec![!own, literal]));
                    own
                }));
            }
            cnf.add(covered);
            losses.push(loss);
        }
        // A tree of short clauses says that some loss occurs, so that learned clauses stay short.
        while losses.len() > 2 {
            let either = |pair: &[Lit]| {
                let own = cnf.new_variable();
                cnf.add([pair, &[!own]].concat());
                own
            };
            losses = losses.chunks(2).map(either).collect();
        }
        cnf.add(losses);
        Some(cnf)
    }
}
