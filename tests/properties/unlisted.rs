//! Rows on demand against full enumeration. Idle features make a model too large to list, and
//! change nothing else.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::cover::Algorithm;
use suitecut::suite::{
    Coverage, Outcome, Pair, Product, Reason, Request, Scope, Selection, Status, Suite, explain,
    minimize,
};
use suitecut::verify::verify;

use crate::random_model::{RandomModel, formula};

/// The same suite over listed and unlisted products, unless the model is void.
fn suites(seed: u64) -> Option<(Suite, Suite)> {
    let mut rng = Rng::with_seed(seed);
    let (large, small) = (RandomModel::new(&mut rng.clone(), 11), RandomModel::new(&mut rng, 0));
    let mut coverage = Coverage::default();
    for claim in 0..24 {
        let (depth, cost) = (rng.u32(..4), rng.u64(..5));
        let goals: Vec<String> = (0..rng.usize(1..4)).map(|_| rng.u8(..6).to_string()).collect();
        let scope = Scope::when(&formula(&mut rng, small.features, depth).0);
        let test =
            coverage.add(&format!("t{}", claim % 18), scope, goals.iter().map(String::as_str));
        coverage.set_cost(test, cost.into());
        coverage
            .add_outcome(test, if rng.u8(..12) == 0 { Outcome::Failed } else { Outcome::Passed });
    }
    let suite = |model: &RandomModel| {
        Suite::new(coverage.clone(), model.read().into(), &Limits::default()).unwrap()
    };
    (!small.products().is_empty()).then(|| (suite(&small), suite(&large)))
}

proptest! {
    #![proptest_config(crate::cases(200))]

    #[test]
    fn rows_on_demand_equal_full_enumeration(seed: u64) {
        let Some((listed, unlisted)) = suites(seed) else { return Ok(()) };
        prop_assert!(!listed.is_unlisted() && unlisted.is_unlisted());
        prop_assert_eq!(listed.tests_without_product(), unlisted.tests_without_product());
        let limits = Limits::default();
        for algorithm in Algorithm::HEURISTICS.into_iter().chain([Algorithm::Exact, Algorithm::Ilp]) {
            let request = Request { algorithm, keep: listed.tests().take(seed as usize % 2).collect(), ..Request::default() };
            let [full, lazy] = [&listed, &unlisted].map(|suite| minimize(suite, &request, &limits).unwrap());
            prop_assert!(verify(&listed, &lazy.selection, &limits).unwrap().is_preserved());
            prop_assert!(*lazy.lower_bound() <= full.value);
            if algorithm.is_exact() {
                prop_assert_eq!((&lazy.value, &lazy.status), (&full.value, &Status::Optimal));
                let reasons = explain(&unlisted, &request, &lazy, &lazy.selection.tests, &limits).unwrap().unwrap();
                prop_assert!(!reasons.contains(&Reason::Spare));
            } else if algorithm == Algorithm::Removal {
                prop_assert_eq!(lazy.selection.tests, full.selection.tests);
            }
        }
        let hurried = minimize(&unlisted, &Request::default(), &limits.clone().with_time(Duration::ZERO)).unwrap();
        prop_assert!(verify(&listed, &hurried.selection, &limits).unwrap().is_preserved());
    }

    #[test]
    fn each_lost_goal_has_a_real_witness(seed: u64, chosen: u32) {
        let Some((listed, unlisted)) = suites(seed) else { return Ok(()) };
        let selection = Selection { tests: listed.tests().filter(|test| chosen >> test.index() & 1 == 1).collect(), plan: None };
        let lost = |suite: &Suite| -> BTreeSet<_> {
            let real = |product: &Product| suite.features_of(product).unwrap().into_iter().filter(|name| name.starts_with('F')).collect::<String>();
            verify(suite, &selection, &Limits::default()).unwrap().lost.iter().map(|Pair { goal, product }| (*goal, real(product))).collect()
        };
        let (all, witnessed) = (lost(&listed), lost(&unlisted));
        prop_assert!(witnessed.is_subset(&all));
        let goals = |pairs: &BTreeSet<(_, String)>| pairs.iter().map(|pair| pair.0).collect::<BTreeSet<_>>();
        prop_assert_eq!(goals(&witnessed), goals(&all));
    }
}
