//! The coverage of a real run of a reduced suite. It need not tell its tests apart.

use std::path::{Path, PathBuf};

use super::Notes;
use super::combine::{product_of, products_within};
use super::detect::{Format, read_file};
use super::folder;
use super::recorder::{Criterion, Recorder};
use super::site::Site;
use super::source::Source;
use crate::error::{Error, Result};
use crate::suite::{Coverage, Suite};

/// Reads `paths` with the kinds of goal that `suite` has, and with its names for their source files.
/// `format` is for files whose content does not tell.
pub fn read_rerun(paths: &[PathBuf], suite: &Suite, format: Option<Format>) -> Result<Coverage> {
    let places: Vec<_> =
        suite.goals().filter_map(|goal| Site::split(suite.goal_name(goal))).collect();
    let mut criteria = vec![Criterion::Line, Criterion::Branch, Criterion::Function];
    criteria.retain(|&own| places.iter().any(|(_, site)| site.criterion() == own));
    let mut coverage = Coverage::default();
    for path in paths {
        for input in
            suite.products().map_or(Ok(vec![path.clone()]), |table| products_within(path, table))?
        {
            let own =
                read_input(&input, &criteria, format).map_err(|error| error.in_file(&input))?;
            let product = suite.products().and_then(|table| product_of(&input, table));
            if product.is_none() && !own.is_scoped() && suite.product_count() > 1 {
                return Err(Error::new("this coverage does not say which product it is of")
                    .with_remedy("name the file or its folder after the product")
                    .in_file(&input));
            }
            coverage.merge(own, product.as_deref())?;
        }
    }
    let known = std::collections::BTreeSet::from_iter(places.into_iter().map(|(path, _)| path));
    Ok(with_paths_of(coverage, &Vec::from_iter(known)))
}

fn read_input(path: &Path, criteria: &[Criterion], format: Option<Format>) -> Result<Coverage> {
    let files =
        if path.is_dir() { folder::entries(path, usize::MAX)? } else { vec![path.to_owned()] };
    let (mut recorder, mut named) = (Recorder::new(criteria), None);
    recorder.start_sole_test("");
    for file in files.iter().filter(|file| !file.is_dir()) {
        Source::read(file, |source| match Format::of_measurement(&source) {
            Some(measured) => measured.record(source, &mut recorder),
            None if path.is_dir() => Ok(()),
            None => {
                read_file(source, format, criteria, &mut Notes::new()).map(|own| named = Some(own))
            }
        })?;
    }
    let mut coverage = named.unwrap_or(recorder.coverage);
    // Two runs of one test take two times.
    coverage.costs.fill(None);
    if coverage.goals.len() == 0 {
        return Err(
            Error::new("this run covers nothing").with_remedy("check that coverage was measured")
        );
    }
    Ok(coverage)
}

/// Tools write paths from the root, from the project or from a package. Each becomes the `known`
/// path that ends most like it, unless another of the run ends more like that.
fn with_paths_of(mut coverage: Coverage, known: &[&str]) -> Coverage {
    let own = std::collections::BTreeSet::from_iter(
        coverage.goals.iter().filter_map(Site::split).map(|(path, _)| path),
    );
    let own = Vec::from_iter(own);
    let is_mutual = |path: &str, other: &&str| most_alike(other, &own) == Some(path);
    let renamed: foldhash::HashMap<&str, &str> = own
        .iter()
        .filter_map(|&path| {
            Some((path, most_alike(path, known).filter(|other| is_mutual(path, other))?))
        })
        .collect();
    let mut goals = crate::names::Names::default();
    let rename = |goal: &str| match Site::split(goal)
        .and_then(|(path, _)| Some((path, renamed.get(path)?)))
    {
        Some((path, other)) => goals.intern(&format!("{other}{}", &goal[path.len()..])),
        None => goals.intern(goal),
    };
    let numbers: Vec<u32> = coverage.goals.iter().map(rename).collect();
    coverage
        .claims
        .iter_mut()
        .flat_map(|claim| &mut claim.goals)
        .for_each(|goal| goal.0 = numbers[goal.index()]);
    coverage.goals = goals;
    coverage
}

/// The one of `paths`, in ascending order, that shares most parts with the end of `path`.
fn most_alike<'a>(path: &str, paths: &[&'a str]) -> Option<&'a str> {
    if let Ok(same) = paths.binary_search(&path) {
        return Some(paths[same]);
    }
    let parts = |path| str::rsplit(path, ['/', '\\']);
    let shared = |other| parts(path).zip(parts(other)).take_while(|(a, b)| a == b).count();
    let mut alike: Vec<_> =
        paths.iter().map(|&other| (shared(other), other)).filter(|&(parts, _)| parts > 0).collect();
    alike.sort_unstable();
    alike
        .pop()
        .filter(|best| alike.last().is_none_or(|next| next.0 < best.0))
        .map(|(_, other)| other)
}
