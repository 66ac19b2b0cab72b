//! Small samples of products in which every possible combination of a few features occurs.
//!
//! `build` makes a complete sample greedily. `shrink` then drops one product after another, and
//! changes the others until they cover what was lost.

mod build;
mod shrink;

use fastrand::Rng;

use super::model::{Configuration, FeatureModel};
use crate::bits::{ones, set};
use crate::error::{Error, Result};
use crate::sat::{Assignment, Lit, Oracle};
use crate::{Limits, OutOfTime};

/// The table of combinations takes at most this many bytes.
const MAX_TABLE_BYTES: usize = 2 << 30;

/// Which combinations a sample must have.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The number of features in a combination, from 1 to 3.
    pub strength: usize,
    /// Whether to leave abstract features out of the combinations.
    pub concrete_only: bool,
}

/// A complete sample, which is empty only if the model has no product. Time that runs out while
/// it is being shrunk gives the smallest so far.
pub fn sample(
    model: &FeatureModel,
    sampling: Sampling,
    limits: &Limits,
) -> Result<Result<Vec<Configuration>, OutOfTime>> {
    let literals = 2 * model.features().len();
    let bytes = (1..sampling.strength)
        .fold(literals / 8, |bytes, step| bytes.saturating_mul(literals) / step);
    if !(1..=3).contains(&sampling.strength) || bytes > MAX_TABLE_BYTES {
        let message = format!(
            "a sample of strength {} is not possible for {} features",
            sampling.strength,
            literals / 2
        );
        return Err(Error::new(message).with_remedy("use a lower strength, from 1 to 3"));
    }
    let attempt = || {
        let Some((mut oracle, first)) = Oracle::new(&model.cnf, limits)? else {
            return Ok(Vec::new());
        };
        oracle.backbone(&first, model.features().len(), limits)?;
        let mut relevant = vec![0; first.words.len()];
        let counted = model
            .features()
            .filter(|&feature| !(sampling.concrete_only && model.is_abstract(feature)));
        let open: Vec<Lit> = counted
            .map(|feature| feature.literal())
            .filter(|&literal| oracle.propagator.is_open(literal))
            .collect();
        open.iter()
            .flat_map(|&literal| [literal, !literal])
            .for_each(|literal| set(&mut relevant, literal.code()));
        let (strength, rng) = (sampling.strength.min(open.len()), Rng::with_seed(limits.seed()));
        let mut sampler = Sampler { oracle, relevant, strength, rng, limits };
        let products = if strength == 0 { vec![first] } else { sampler.build(first)? };
        Ok(sampler.shrink(products).into_iter().map(Configuration).collect())
    };
    Ok(attempt())
}

struct Sampler<'a> {
    oracle: Oracle,
    /// The literals of the features that count and are not fixed.
    relevant: Vec<u64>,
    strength: usize,
    rng: Rng,
    limits: &'a Limits,
}

/// Three literals, of which a shorter combination repeats one.
type Combination = [Lit; 3];

fn members(words: &[u64]) -> impl Iterator<Item = Lit> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| ones(index, word)).map(Lit::from_code)
}

fn has_all(product: &Assignment, literals: &[Lit]) -> bool {
    literals.iter().all(|&literal| product.holds(literal))
}
