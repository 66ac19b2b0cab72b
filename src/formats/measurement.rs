//! The coverage that one run of one test has left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::detect::Format;
use super::places::{Places, Reached};
use super::recorder::{Criterion, Recorder};
use super::site::Site;
use super::source::Source;
use crate::error::{Error, Result};

/// What the coverage among `files` has, and the lines that ran outside the test. Those are told
/// apart only if the coverage `names_the_test`. `None` if no file is coverage.
pub fn read_places(
    files: &[PathBuf],
    criteria: &[Criterion],
    names_the_test: bool,
) -> Result<Option<[Reached; 2]>> {
    let (mut recorder, mut is_measured) = (Recorder::new(criteria), false);
    if !names_the_test {
        recorder.start_sole_test("test");
    }
    for path in files {
        Source::read(path, |source| {
            let format = Format::of_measurement(&source);
            is_measured |= format.is_some();
            format.map_or(Ok(()), |format| format.record(source, &mut recorder))
        })?;
    }
    let coverage = recorder.coverage;
    let inside = coverage.goals.iter().map(|goal| {
        Site::split(goal).ok_or_else(|| Error::new(format!("`{goal}` is no place in a file")))
    });
    let outside = coverage
        .provenance
        .outside
        .iter()
        .map(|(path, line)| (path.as_str(), Site::Line(*line as u32)));
    Ok(is_measured.then_some([group(inside.collect::<Result<Vec<_>>>()?), group(outside)]))
}

fn group<'a>(goals: impl IntoIterator<Item = (&'a str, Site<'a>)>) -> Reached {
    let mut files: BTreeMap<&str, (Vec<u32>, BTreeSet<String>)> = BTreeMap::new();
    for (path, site) in goals {
        let (lines, sites) = files.entry(path).or_default();
        match site {
            Site::Line(line) => lines.push(line),
            Site::Branch(text) | Site::Function(text) => _ = sites.insert(text.to_owned()),
        }
    }
    files
        .into_iter()
        .map(|(path, (lines, sites))| {
            (path.to_owned(), Places { lines: lines.into_iter().collect(), sites })
        })
        .collect()
}
