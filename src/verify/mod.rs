//! Checks that a selection keeps every (goal, product) that the full suite covers.
//!
//! It reads the relation itself and shares no code with the rows, reductions or search, so a
//! fault there cannot hide here. Each pass over the relation checks 64 products, a bit each.
//! Products too many to list are checked by a SAT query for each goal and test that went.

mod problem;
mod redundancy;
mod rerun;

pub use problem::{Claimed, ClaimedRow, check_problem};
use rayon::prelude::*;
pub use redundancy::verify_redundancy;
pub use rerun::{Rerun, verify_rerun};

use crate::bits::ones;
use crate::features::ProductId;
use crate::sat::Query;
use crate::suite::{GoalId, Line, Outcome, Pair, Product, Selection, Suite, Witness};
use crate::{Limits, OutOfTime};

/// What a selection keeps of the full suite's coverage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// The number of (goal, product) pairs that the full suite covers. Where the products are not
    /// listed, a goal counts once, and a lost one has one product as its witness.
    pub pairs: u64,
    /// Those that the selection does not, by goal and then by product.
    pub lost: Vec<Pair>,
}

impl Verdict {
    /// Whether nothing is lost.
    pub fn is_preserved(&self) -> bool {
        self.lost.is_empty()
    }

    /// Adds a goal's pairs on 64 products.
    fn count(&mut self, goal: usize, word: usize, covered: u64, lost: u64) {
        self.pairs += u64::from(covered.count_ones());
        let pair = |product| Pair {
            goal: GoalId(goal as u32),
            product: Product::Listed(ProductId(product as u32)),
        };
        self.lost.extend(ones(word, lost).map(pair));
    }
}

/// Finds the pairs that `selection` loses. A failed test does not make up for one that did not fail.
pub fn verify(suite: &Suite, selection: &Selection, limits: &Limits) -> Result<Verdict, OutOfTime> {
    if let Some(line) = &suite.line {
        return verify_unlisted(suite, line, selection, limits);
    }
    Ok(by_words(suite, |word| verify_word(suite, selection, word)))
}

/// Joins what `check` finds for each 64 products.
fn by_words(suite: &Suite, check: impl Fn(usize) -> Verdict + Sync + Send) -> Verdict {
    let words = (0..suite.product_count().div_ceil(64)).into_par_iter();
    let mut verdict = words.map(check).reduce(Verdict::default, |mut all, part| {
        all.pairs += part.pairs;
        all.lost.extend(part.lost);
        all
    });
    verdict.lost.sort_unstable();
    verdict
}

fn verify_unlisted(
    suite: &Suite,
    line: &Line,
    selection: &Selection,
    limits: &Limits,
) -> Result<Verdict, OutOfTime> {
    let selected = suite.mask(&selection.tests);
    // For each goal, its claims' scopes, and whether their tests are selected and have failed.
    let mut claims = vec![Vec::new(); suite.goal_count()];
    for claim in suite.claims.iter().filter(|claim| line.possible[claim.scope as usize]) {
        let entry = (
            claim.scope,
            selected[claim.test.index()],
            suite.outcome(claim.test) == Outcome::Failed,
        );
        claim.goals.iter().for_each(|goal| claims[goal.index()].push(entry));
    }
    let (mut oracle, mut verdict) = (line.oracle(), Verdict::default());
    for (goal, claims) in (0..).map(GoalId).zip(claims) {
        verdict.pairs += u64::from(!claims.is_empty());
        let for_sound = line.cubes(
            claims
                .iter()
                .filter(|&&(_, selected, failed)| selected && !failed)
                .map(|claim| claim.0),
        );
        let for_failed = line.cubes(
            claims
                .iter()
                .filter(|&&(_, selected, failed)| selected || !failed)
                .map(|claim| claim.0),
        );
        for &(scope, _, failed) in claims.iter().filter(|&&(_, selected, _)| !selected) {
            limits.check()?;
            let query = Query {
                denied: if failed { &for_failed } else { &for_sound },
                ..Query::assuming(line.cube(scope))
            };
            if let Some(flips) = oracle.find(&line.base, query, limits)? {
                verdict.lost.push(Pair { goal, product: Product::Witness(Witness(flips.into())) });
                break;
            }
        }
    }
    Ok(verdict)
}

/// For each test, those of 64 products that it runs on.
fn runs_on(suite: &Suite, selection: &Selection, word: usize) -> Vec<u64> {
    let mut runs_on = vec![0u64; suite.tests().len()];
    match &selection.plan {
        None => selection.tests.iter().for_each(|test| runs_on[test.index()] = !0),
        Some(plan) => {
            for bit in 0..64 {
                let tests = plan.tests_on(ProductId(word as u32 * 64 + bit));
                tests.iter().for_each(|test| runs_on[test.index()] |= 1 << bit);
            }
        }
    }
    runs_on
}

fn verify_word(suite: &Suite, selection: &Selection, word: usize) -> Verdict {
    let runs_on = runs_on(suite, selection, word);
    // For each goal, the products on which the tests that did not fail, or those that did, reach it.
    let reached = |failed: bool, only_selected: bool| {
        let mut products = vec![0u64; suite.goal_count()];
        for claim in suite
            .claims
            .iter()
            .filter(|claim| (suite.outcome(claim.test) == Outcome::Failed) == failed)
        {
            let running = if only_selected { runs_on[claim.test.index()] } else { !0 };
            let here = suite.scopes[claim.scope as usize].word(word) & running;
            if here != 0 {
                claim.goals.iter().for_each(|goal| products[goal.index()] |= here);
            }
        }
        products
    };
    let (sound, sound_kept) = rayon::join(|| reached(false, false), || reached(false, true));
    let (failing, failing_kept) = (reached(true, false), reached(true, true));

    let mut verdict = Verdict::default();
    for goal in 0..suite.goal_count() {
        let covered = sound[goal] | failing[goal];
        let kept = sound_kept[goal] | (failing_kept[goal] & !sound[goal]);
        verdict.count(goal, word, covered, covered & !kept);
    }
    verdict
}
