//! The places in source files that one run reached, as a recording holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::{Deserialize, Serialize};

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

/// Adds `more` to `all`.
pub fn join(all: &mut Reached, more: &Reached) {
    more.iter().for_each(|(path, places)| all.entry(path.clone()).or_default().add(places));
}

/// What of `reached` the `other` has too, or what it lacks.
pub fn filtered(reached: &Reached, other: &Reached, is_shared: bool) -> Reached {
    let each = reached
        .iter()
        .map(|(path, places)| (path.clone(), places.filtered(other.get(path), is_shared)));
    each.filter(|(_, places)| !places.is_empty()).collect()
}
