//! Checks that each pair is covered several times, as far as the full suite covers it so often.
//!
//! A pair falls short if a test that covers it does not run, and too few that do. The runs are
//! counted in binary, with a word for each digit and a bit for each of 64 products.

use super::{Verdict, by_words, runs_on, verify};
use crate::suite::{Outcome, Selection, Suite, too_many_to_count};
use crate::{Limits, Stop};

/// Like [`verify`], where a pair is also lost if fewer than `times` tests of `selection` cover it
/// and the full suite has more.
pub fn verify_redundancy(
    suite: &Suite,
    selection: &Selection,
    times: u32,
    limits: &Limits,
) -> Result<Verdict, Stop> {
    if times <= 1 {
        return Ok(verify(suite, selection, limits)?);
    } else if suite.is_unlisted() {
        return Err(too_many_to_count().into());
    }
    Ok(by_words(suite, |word| verify_word(suite, selection, times, word)))
}

fn verify_word(suite: &Suite, selection: &Selection, times: u32, word: usize) -> Verdict {
    let (runs_on, goals) = (runs_on(suite, selection, word), suite.goal_count());
    // A counter starts so that it overflows with the last run that is needed.
    let digits = (u32::BITS - (times - 1).leading_zeros()) as usize;
    let start = (1u64 << digits) - u64::from(times);
    let mut counters = (0..digits)
        .map(|digit| (start >> digit & 1).wrapping_neg())
        .collect::<Vec<_>>()
        .repeat(goals);
    let [mut covered, mut enough, mut idle, mut own] = [(); 4].map(|()| vec![0u64; goals]);
    for failed in [false, true] {
        let by_sound_tests = covered.clone();
        for test in suite.tests().filter(|&test| (suite.outcome(test) == Outcome::Failed) == failed)
        {
            let claims = &suite.claims[suite.claims_of(test)];
            for claim in claims {
                let here = suite.scopes[claim.scope as usize].word(word);
                claim.goals.iter().for_each(|goal| own[goal.index()] |= here);
            }
            for goal in claims.iter().flat_map(|claim| &claim.goals).map(|goal| goal.index()) {
                let here = std::mem::take(&mut own[goal]) & !by_sound_tests[goal];
                covered[goal] |= here;
                idle[goal] |= here & !runs_on[test.index()];
                let mut carry = here & runs_on[test.index()];
                for digit in &mut counters[goal * digits..][..digits] {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
                enough[goal] |= carry;
            }
        }
    }
    let mut verdict = Verdict::default();
    (0..goals)
        .for_each(|goal| verdict.count(goal, word, covered[goal], idle[goal] & !enough[goal]));
    verdict
}
