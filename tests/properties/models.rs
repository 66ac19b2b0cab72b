//! Every question about a feature model, against a list of all its products.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use proptest::prelude::*;
use suitecut::Limits;
use suitecut::features::{
    Causes, Choice, Configuration, FeatureId, FeatureModel, Sampling, Validity, analyze, check,
    count, list_products, sample,
};
use suitecut::formats::write_dimacs;

use crate::random_model::{RandomModel, has, read_text};

fn mask(model: &FeatureModel, product: &Configuration) -> u32 {
    model
        .features()
        .filter(|&feature| product.has(feature))
        .map(|feature| 1 << feature.index())
        .sum()
}

fn indices(features: &[FeatureId]) -> Vec<usize> {
    features.iter().map(|feature| feature.index()).collect()
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn listing_and_counting_give_every_product(seed: u64) {
        let (random, limits) = (RandomModel::new(&mut Rng::with_seed(seed), 0), Limits::default());
        let mut dimacs = Vec::new();
        write_dimacs(&mut dimacs, &random.read()).unwrap();
        for model in [random.read(), read_text(&dimacs)] {
            let mut listed = Vec::new();
            let _: ControlFlow<()> = list_products(&model, &limits, |product| {
                listed.push(mask(&model, product));
                ControlFlow::Continue(())
            }).unwrap();
            listed.sort_unstable();
            prop_assert_eq!(count(&model, &limits).unwrap(), listed.len().into());
            prop_assert_eq!(listed, random.products());
        }
    }

    #[test]
    fn the_analysis_is_right_and_its_causes_are_minimal(seed: u64) {
        let (random, limits) = (RandomModel::new(&mut Rng::with_seed(seed), 0), Limits::default());
        let (model, products) = (random.read(), random.products());
        let analysis = analyze(&model, &limits).unwrap();
        prop_assert_eq!(analysis.is_none(), products.is_empty());
        let mut subjects = vec![None];
        if let Some(analysis) = analysis {
            let always = |feature: usize, value: bool| products.iter().all(|&set| has(set, feature) == value);
            let fixed = |value| (0..random.features).filter(|&feature| always(feature, value)).collect::<Vec<_>>();
            prop_assert_eq!((indices(&analysis.core), indices(&analysis.dead)), (fixed(true), fixed(false)));
            let follows = |&&(child, parent): &&(usize, usize)| !always(child, false) && products.iter().all(|&set| has(set, child) == has(set, parent));
            prop_assert_eq!(indices(&analysis.false_optional), random.optional.iter().filter(follows).map(|pair| pair.0).collect::<Vec<_>>());
            subjects = analysis.dead.into_iter().map(Some).collect();
        }
        let mut causes = Causes::new(&model);
        for subject in subjects {
            let rules = causes.of_absence(subject, &limits).unwrap();
            let lines: Vec<u64> = rules.iter().map(|&rule| model.place(rule).line.unwrap()).collect();
            let occurs = |without: u64| {
                let products = random.products_under(|line| line != without && lines.contains(&line));
                products.iter().any(|&set| subject.is_none_or(|feature| has(set, feature.index())))
            };
            prop_assert!(!lines.is_empty() && !occurs(0));
            prop_assert!(random.constraints.iter().all(|&(line, _)| !lines.contains(&line) || occurs(line)));
        }
    }

    #[test]
    fn a_partial_configuration_forces_what_all_its_products_share(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let random = RandomModel::new(&mut rng, 0);
        let model = random.read();
        let mut choose = || rng.choose_multiple(model.features(), 2).into_iter().map(|feature| Choice { feature, selected: rng.bool() }).collect();
        let configurations: Vec<Vec<Choice>> = (0..3).map(|_| choose()).collect();
        for (choices, validity) in configurations.iter().zip(check(&model, &configurations, &Limits::default()).unwrap()) {
            let agrees = |set: u32, choice: &Choice| has(set, choice.feature.index()) == choice.selected;
            let mut products = random.products();
            products.retain(|&set| choices.iter().all(|choice| agrees(set, choice)));
            let all = model.features().flat_map(|feature| [true, false].map(|selected| Choice { feature, selected }));
            let forced = all.filter(|choice| !choices.contains(choice) && products.iter().all(|&set| agrees(set, choice))).collect();
            prop_assert_eq!(validity, if products.is_empty() { Validity::Invalid } else { Validity::Valid { forced } });
        }
    }
}

proptest! {
    #![proptest_config(crate::cases(90))]

    #[test]
    fn a_sample_has_every_possible_combination(seed: u64, strength in 1..=3usize) {
        let random = RandomModel::new(&mut Rng::with_seed(seed), 0);
        let (model, products) = (random.read(), random.products());
        let chosen = sample(&model, Sampling { strength, concrete_only: false }, &Limits::default()).unwrap().unwrap();
        let chosen: Vec<u32> = chosen.iter().map(|product| mask(&model, product)).collect();
        prop_assert!(chosen.iter().all(|set| products.contains(set)));
        for features in (0..1u32 << random.features).filter(|features| features.count_ones() as usize == strength) {
            let combinations = |sets: &[u32]| sets.iter().map(|set| set & features).collect::<BTreeSet<_>>();
            prop_assert_eq!(combinations(&chosen), combinations(&products));
        }
    }
}
