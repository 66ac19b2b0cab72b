//! The selection itself, by the safe method or by those of the SRTS paper.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::change::Change;
use super::history::History;
use super::impact::{Impact, Work};
use super::names::Name;
use super::plan::{drop_equivalent, instrument, products_of, varying_tests};
use super::project::Project;
use super::regions::{Bindings, Holders, Region};
use super::rules::Rules;
use super::seeds::{Changed, new_outlines};
use super::tests::Tests;
use crate::Limits;
use crate::error::{Error, Result, counted, some_of};
use crate::suite::{Suite, TestId};

/// How to select.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Method {
    /// Leave out only what is shown to be unaffected
    #[default]
    Safe,
    /// SRTS, which assumes that a test runs the same code on all its products
    Srts,
    /// On each product, every test that ran a changed file, as Ekstazi does
    #[value(alias = "ekstazi")]
    Files,
    /// Every test on every product
    #[value(alias = "retest-all")]
    All,
}

/// How to select, and what the user knows.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The method.
    pub method: Method,
    /// Paths to ignore or to map to tests, and tests that always run.
    pub rules: Rules,
    /// Which products hold which files and tests.
    pub bindings: Option<Bindings>,
}

/// A test that must run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    /// Its name.
    pub name: String,
    /// Why it must.
    pub reason: String,
    /// How many changed lines it ran.
    pub changed_lines: usize,
    /// The products on which it must, if they are listed.
    pub products: Vec<String>,
}

/// What a change affects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The tests to run, those that ran the most changed lines first.
    pub tests: Vec<Selected>,
    /// The tests of the coverage that are left out. Any test that it does not know must run too.
    pub unaffected: Vec<String>,
    /// The changed lines that no test ran, as `path:line` of the old side.
    pub unreached: Vec<String>,
    /// With bindings, the regions and their suites.
    pub regions: Vec<Region>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// Selects the tests of `suite` that `change` affects. The suite's goals are lines of the old side.
pub fn select(
    suite: &Suite,
    change: &Change,
    request: &Request,
    limits: &Limits,
) -> Result<Selection> {
    let Request { method, rules, bindings } = request;
    let project = Project::new(change, rules)?;
    let (new, history) =
        rayon::join(|| new_outlines(change, &project), || History::new(suite, &project));
    let (history, tests, mut selection) =
        (history?, Tests::new(suite, &project)?, Selection::default());
    if *method == Method::Safe
        && (history.placeless > 0 || history.files.values().all(Option::is_none))
    {
        return Err(Error::new(format!(
            "the goals of the coverage are not lines of the files in {}",
            change.root.display()
        ))
        .with_remedy("pass line coverage, and the project's folder with --repo"));
    }
    selection.notes.extend(change.changed.is_empty().then(|| "the change is empty".to_owned()));
    selection.notes.extend(bindings.iter().flat_map(|own| own.unused(suite, &change.files)));
    let sources: Vec<usize> = new.iter().map(|&(file, _)| file).collect();
    selection
        .notes
        .extend(super::fit::check(suite, &project, &history, &sources)?.map(str::to_owned));
    let mut impact = Impact::new(suite, &project, &history, &tests);
    let mut likely: Vec<usize> =
        (0..project.files.len()).filter(|&file| impact.is_loaded[file]).collect();
    likely
        .sort_by_key(|&file| (!history.is_measured(file), Reverse(project.files[file].text.len())));
    let changed = project.parsing_ahead(&likely, || impact.follow(change, &new, rules))?;

    let no_bindings = Bindings::default();
    let holders = match suite.products() {
        Some(table) => Some(Holders::new(bindings.as_ref().unwrap_or(&no_bindings), table)?),
        None if bindings.is_none() => None,
        None => {
            return Err(Error::new("bindings need the products, one by one")
                .with_remedy("pass a table with --products"));
        }
    };
    let held = |test: TestId| {
        holders.as_ref().map(|own| {
            &own.of_test(suite.test_name(test)) & &products_of(suite, suite.claims_of(test))
        })
    };
    let held: Vec<Option<FixedBitSet>> = suite.tests().map(held).collect();
    let regions: Vec<FixedBitSet> =
        holders.iter().flat_map(|own| changed.paths.iter().map(|path| own.of_file(path))).collect();
    if *method != Method::Safe {
        reselect(&mut impact, *method, &changed, &regions, &held);
    }
    impact.cause = "suitecut.toml says that it always runs".into();
    let always: Vec<TestId> = rules
        .always
        .iter()
        .map(|pattern| suite.tests_matching(pattern))
        .collect::<Result<Vec<_>>>()?
        .concat();
    impact.select_tests(&always, "");

    let affected = regions
        .iter()
        .cloned()
        .reduce(|a, b| &a | &b)
        .filter(|_| *method != Method::All)
        .or(holders.as_ref().map(|own| own.all.clone()));
    let mut chosen: Vec<(Option<TestId>, Selected, FixedBitSet)> = Vec::new();
    for (test, held) in suite.tests().zip(&held) {
        let (name, claims) = (suite.test_name(test).to_owned(), suite.claims_of(test));
        let hit = || {
            claims
                .clone()
                .filter(|&claim| impact.reasons[claim].is_some() || impact.everything.is_some())
        };
        let products = held.as_ref().zip(affected.as_ref()).map(|(held, affected)| {
            match always.contains(&test) {
                true => held.clone(),
                false => &(held & affected) & &products_of(suite, hit()),
            }
        });
        // A test that ran no measured line may have run anything.
        let is_blind = suite.claims[claims.clone()].iter().all(|claim| claim.goals.is_empty())
            && !changed.paths.is_empty();
        let reason = hit()
            .find_map(|claim| impact.reasons[claim].as_deref())
            .or(impact.everything.as_deref());
        let changed_lines = claims.clone().map(|claim| changed.scores[claim]).max().unwrap_or(0);
        let selected = |reason: &str| Selected {
            name: name.clone(),
            reason: reason.to_owned(),
            changed_lines,
            products: Vec::new(),
        };
        match reason.filter(|_| products.as_ref().is_none_or(|own| !own.is_clear())) {
            Some(reason) => {
                chosen.push((Some(test), selected(reason), products.unwrap_or_default()))
            }
            None if is_blind
                && *method == Method::Safe
                && held.as_ref().is_none_or(|own| !own.is_clear()) =>
            {
                chosen.push((
                    None,
                    selected("the coverage has no line of it"),
                    held.clone().unwrap_or_default(),
                ));
            }
            None => selection.unaffected.push(name),
        }
    }
    chosen.sort_by_key(|(_, own, _)| Reverse(own.changed_lines));
    for (name, reason) in &impact.unknown {
        let selected = Selected {
            name: name.clone(),
            reason: reason.to_string(),
            changed_lines: 0,
            products: Vec::new(),
        };
        let products = holders.as_ref().map(|own| own.of_test(name));
        chosen.extend(
            products
                .as_ref()
                .is_none_or(|own| !own.is_clear())
                .then(|| (None, selected, products.unwrap_or_default())),
        );
    }

    if let Some((table, holders)) = suite.products().zip(holders) {
        let mut runs: Vec<_> =
            chosen.iter_mut().map(|(test, _, products)| (*test, products)).collect();
        match method {
            Method::Safe => drop_equivalent(&impact, &new, table, &mut runs),
            Method::Srts => {
                let is_least = instrument(table.len(), &mut runs, limits);
                selection.notes.extend(
                    [assumption(suite)]
                        .into_iter()
                        .chain((!is_least).then(|| "fewer products may do".to_owned())),
                );
            }
            Method::Files | Method::All => {}
        }
        let names: Vec<&str> = table.products().map(|product| table.name(product)).collect();
        chosen.iter_mut().for_each(|(_, own, products)| {
            own.products = products.ones().map(|own| names[own].to_owned()).collect()
        });
        let tests = suite
            .tests()
            .zip(&held)
            .filter_map(|(test, held)| Some((suite.test_name(test), held.as_ref()?)));
        selection.regions = bindings.as_ref().map_or(Vec::new(), |_| holders.regions(table, tests));
    }
    (selection.tests, selection.unreached) =
        (chosen.into_iter().map(|(_, own, _)| own).collect(), changed.unreached);
    Ok(selection)
}

/// Replaces the safe method's choice by that of another. `regions` has each changed file's products.
fn reselect(
    impact: &mut Impact,
    method: Method,
    changed: &Changed,
    regions: &[FixedBitSet],
    held: &[Option<FixedBitSet>],
) {
    let suite = impact.suite;
    let is_variable = |region: &&FixedBitSet| region.count_ones(..) < suite.product_count();
    let has_common = regions.iter().filter(is_variable).count() < changed.paths.len();
    if !(method == Method::Srts && has_common) {
        impact.reasons.fill(None);
        impact.everything = None;
    }
    for (number, path) in changed.paths.iter().enumerate() {
        impact.cause = format!("{path} changed").into();
        let file = impact.project.exactly(path).filter(|&file| impact.history.is_measured(file));
        match (method, file, regions.get(number).filter(is_variable)) {
            (Method::Srts, _, Some(region)) => {
                let is_kept = |test: &TestId| {
                    held[test.index()].as_ref().is_some_and(|own| own.is_subset(region))
                };
                impact.select_tests(
                    &Vec::from_iter(suite.tests().filter(is_kept)),
                    "all its products hold that region",
                );
            }
            (Method::Files, Some(file), _) => impact
                .select(&impact.history.runs(file, &(1..=u32::MAX)), || {
                    "it ran that file".to_owned()
                }),
            (Method::Files, None, _) => impact.select_everything("coverage has not seen that file"),
            _ => {}
        }
    }
    if method == Method::All {
        impact.everything = Some("every test runs".into());
    }
}

fn assumption(suite: &Suite) -> String {
    let start = "SRTS assumes that a test runs the same code on all its products";
    match varying_tests(suite) {
        None => format!("{start}; there is no per-product coverage to check that"),
        Some(tests) if tests.is_empty() => format!("{start}; the coverage bears that out"),
        Some(tests) => {
            let names = some_of(tests.iter().map(|&test| suite.test_name(test)));
            format!(
                "{start}; that is false for {}, so failures may be missed: {names}",
                counted(tests.len(), "test")
            )
        }
    }
}

/// For each of `variables`, the tests that ran a line that mentions it.
pub(crate) fn tests_using(
    suite: &Suite,
    change: &Change,
    rules: &Rules,
    variables: &[&str],
) -> Result<Vec<Vec<String>>> {
    let project = Project::new(change, rules)?;
    let (history, tests) = (History::new(suite, &project)?, Tests::new(suite, &project)?);
    let using = |variable: &&str| {
        let mut impact = Impact::new(suite, &project, &history, &tests);
        let word =
            crate::syntax::Outline::words(variable.split('[').next().unwrap_or_default()).last();
        impact.push(Work::Taint(Name::Anywhere(word.unwrap_or_default())));
        impact.finish();
        let is_hit = |&test: &TestId| {
            impact.everything.is_some()
                || suite.claims_of(test).any(|claim| impact.reasons[claim].is_some())
        };
        suite.tests().filter(is_hit).map(|test| suite.test_name(test).to_owned()).collect()
    };
    Ok(variables.iter().map(using).collect())
}
