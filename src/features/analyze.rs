//! What a model implies about its features, and about a configuration.

use super::model::{Choice, FeatureId, FeatureModel};
use super::rule::Rule;
use crate::sat::{Lit, Oracle, Query};
use crate::{Limits, OutOfTime};

/// The features that are less free than they may look.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// In every product.
    pub core: Vec<FeatureId>,
    /// In no product.
    pub dead: Vec<FeatureId>,
    /// Neither mandatory nor dead, yet in every product that has their parent.
    pub false_optional: Vec<FeatureId>,
}

/// Analyzes `model`. `None` if it has no product.
pub fn analyze(model: &FeatureModel, limits: &Limits) -> Result<Option<Analysis>, OutOfTime> {
    let Some((mut oracle, mut product)) = Oracle::new(&model.cnf, limits)? else { return Ok(None) };
    let mut analysis = Analysis::default();
    for choice in
        oracle.backbone(&product, model.features().len(), limits)?.into_iter().map(Choice::of)
    {
        if choice.selected { &mut analysis.core } else { &mut analysis.dead }.push(choice.feature);
    }
    // For each feature, the children that no product has yet been seen to do without.
    let mut suspects = vec![Vec::new(); model.features().len()];
    for (_, rule) in model.rules() {
        if let Rule::Child { child, parent, mandatory: false } = *rule
            && !oracle.propagator.holds(!child.literal())
            && (product.holds(child.literal()) || !product.holds(parent.literal()))
        {
            suspects[parent.index()].push(child);
        }
    }
    for parent in model.features().rev() {
        while let Some(child) = suspects[parent.index()].pop() {
            limits.check()?;
            let Some(flips) = oracle.find(
                &product,
                Query::assuming(&[parent.literal(), !child.literal()]),
                limits,
            )?
            else {
                analysis.false_optional.push(child);
                continue;
            };
            product.flip(&flips);
            for selected in flips.iter().filter(|flip| flip.is_positive()) {
                if let Some(children) = suspects.get_mut(selected.index()) {
                    children.retain(|child| product.holds(child.literal()));
                }
            }
            product.flip(&flips);
        }
    }
    analysis.false_optional.sort_unstable();
    Ok(Some(analysis))
}

/// Whether some product has all choices of a configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Validity {
    /// One does.
    Valid {
        /// The further choices that every such product has.
        forced: Vec<Choice>,
    },
    /// None does. [`Causes`](super::Causes) tells why.
    Invalid,
}

/// Checks full or partial `configurations`.
pub fn check(
    model: &FeatureModel,
    configurations: &[Vec<Choice>],
    limits: &Limits,
) -> Result<Vec<Validity>, OutOfTime> {
    let Some((mut oracle, base)) = Oracle::new(&model.cnf, limits)? else {
        return Ok(vec![Validity::Invalid; configurations.len()]);
    };
    let features = model.features().len();
    oracle.backbone(&base, features, limits)?;
    let check_one = |choices: &Vec<Choice>| {
        let literals: Vec<Lit> = choices.iter().map(|choice| choice.literal()).collect();
        let Some(flips) = oracle.find(&base, Query::assuming(&literals), limits)? else {
            return Ok(Validity::Invalid);
        };
        let (mut product, start) = (base.clone(), oracle.propagator.trail().len());
        product.flip(&flips);
        oracle.propagator.assume_all(&literals);
        let fixed = oracle.backbone(&product, features, limits)?;
        oracle.propagator.undo(start);
        let mut given = vec![false; features];
        literals.iter().for_each(|literal| given[literal.index()] = true);
        Ok(Validity::Valid {
            forced: fixed
                .into_iter()
                .filter(|literal| !given[literal.index()])
                .map(Choice::of)
                .collect(),
        })
    };
    configurations.iter().map(check_one).collect()
}
