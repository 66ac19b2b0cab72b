//! The places in source files that one run reached, as a recording holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::detect::Format;
use super::recorder::{Criterion, Recorder};
use super::site::Site;
use super::source::Source;
use crate::error::{Error, Result};

/// A range holds at most this many lines, so that a small file cannot stand for a huge one.
const MAX_RANGE: u32 = 1000;

/// For each source file, what was reached in it.
pub type Reached = BTreeMap<String, Places>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Places {
    pub lines: Ranges,
    /// Branches and functions, each as its goal's name has it after the path.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub sites: BTreeSet<String>,
}

/// Line numbers, written as in `1-4 7`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Ranges(Vec<(u32, u32)>);

impl Ranges {
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    pub fn contains(&self, line: u32) -> bool {
        self.0
            .get(self.0.partition_point(|&(_, last)| last < line))
            .is_some_and(|&(first, _)| first <= line)
    }
}

impl FromIterator<u32> for Ranges {
    fn from_iter<I: IntoIterator<Item = u32>>(lines: I) -> Self {
        let mut lines = Vec::from_iter(lines);
        lines.sort_unstable();
        lines.dedup();
        let runs =
            lines.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(MAX_RANGE as usize));
        Self(runs.map(|run| (run[0], run[run.len() - 1])).collect())
    }
}

impl TryFrom<String> for Ranges {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let range = |word: &str| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            let (first, last): (u32, u32) = first.parse().ok().zip(last.parse().ok())?;
            (last.checked_sub(first)? < MAX_RANGE).then_some((first, last))
        };
        let ranges: Option<Vec<_>> = text.split_ascii_whitespace().map(range).collect();
        ranges
            .filter(|own| own.is_sorted_by(|a, b| a.1 < b.0))
            .map(Self)
            .ok_or("expected ascending lines, such as `1-4 7`")
    }
}

impl From<Ranges> for String {
    fn from(ranges: Ranges) -> Self {
        let mut text = Self::new();
        for (first, last) in ranges.0 {
            let _ = if first == last {
                write!(text, "{first} ")
            } else {
                write!(text, "{first}-{last} ")
            };
        }
        text.pop();
        text
    }
}

impl Places {
    pub fn is_empty(&self) -> bool {
        self.lines.0.is_empty() && self.sites.is_empty()
    }

    /// Those that `other` has too, or those that it lacks.
    pub fn filtered(&self, other: Option<&Self>, is_shared: bool) -> Self {
        let lines = self
            .lines
            .iter()
            .filter(|&line| other.is_some_and(|own| own.lines.contains(line)) == is_shared);
        let sites = self
            .sites
            .iter()
            .filter(|&site| other.is_some_and(|own| own.sites.contains(site)) == is_shared);
        Self { lines: lines.collect(), sites: sites.cloned().collect() }
    }

    pub fn add(&mut self, other: &Self) {
        self.lines = self.lines.iter().chain(other.lines.iter()).collect();
        self.sites.extend(other.sites.iter().cloned());
    }
}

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
