//! Who ran which lines of the project's files.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::project::Project;
use crate::error::Result;
use crate::suite::{Suite, TestCode};
use crate::syntax::Lines;

/// Claims of a suite, each a test on some products. One more stands for what ran outside every test.
pub type Runs = FixedBitSet;

pub struct History {
    /// For each file, its measured lines in order, and who ran each.
    lines: Vec<Vec<(u32, Runs)>>,
    /// The run outside every test.
    pub outside: usize,
    /// Whether the coverage tells what ran there.
    pub knows_outside: bool,
    /// The file that each path of the coverage means.
    pub files: HashMap<String, Option<usize>>,
    /// The goals that are no place in a file.
    pub placeless: usize,
}

/// The path and lines of a goal such as `a.py:3` or `a.py:3->7`.
fn place(goal: &str) -> Option<(&str, Vec<u32>)> {
    let (path, site) = goal.rsplit_once(':')?;
    let lines: Vec<i64> = site.split("->").map(str::parse).collect::<Result<_, _>>().ok()?;
    Some((
        path,
        lines
            .into_iter()
            .filter_map(|line| u32::try_from(line).ok().filter(|&line| line > 0))
            .collect(),
    ))
}

impl History {
    pub fn new(suite: &Suite, project: &Project) -> Result<Self> {
        let outside = suite.claims.len();
        let mut runners = vec![Runs::with_capacity(outside + 1); suite.goal_count()];
        for (number, claim) in suite.claims.iter().enumerate() {
            claim.goals.iter().for_each(|goal| runners[goal.index()].insert(number));
        }
        let mut early = Runs::with_capacity(outside + 1);
        early.insert(outside);
        let places = suite
            .goals()
            .zip(runners)
            .filter_map(|(goal, runs)| Some((place(suite.goal_name(goal))?, runs)));
        let places: Vec<_> = places.collect();
        let (placeless, early_lines) =
            (suite.goal_count() - places.len(), &suite.provenance.outside);
        let early = early_lines
            .iter()
            .map(|(path, line)| ((path.as_str(), vec![*line as u32]), early.clone()));
        let mut test_code: HashMap<(&str, u32), Runs> = HashMap::default();
        for TestCode { test, path, lines } in &suite.provenance.test_code {
            let claims = suite.test_named(test).map_or(0..0, |test| suite.claims_of(test));
            for &line in lines {
                test_code
                    .entry((path, line))
                    .or_insert_with(|| Runs::with_capacity(outside + 1))
                    .insert_range(claims.clone());
            }
        }
        let test_code =
            test_code.into_iter().map(|((path, line), runs)| ((path, vec![line]), runs));
        let (mut lines, mut files) = (vec![Vec::new(); project.files.len()], HashMap::default());
        for ((path, numbers), runs) in places.into_iter().chain(early).chain(test_code) {
            if !files.contains_key(path) {
                files.insert(path.to_owned(), project.locate(path)?);
            }
            files[path].into_iter().for_each(|file| {
                lines[file].extend(numbers.iter().map(|&line| (line, runs.clone())))
            });
        }
        lines.iter_mut().for_each(|own| own.sort_by_key(|&(line, _)| line));
        Ok(Self { lines, outside, knows_outside: !early_lines.is_empty(), files, placeless })
    }

    pub fn is_measured(&self, file: usize) -> bool {
        !self.lines[file].is_empty()
    }

    /// The measured lines among `lines`. One may repeat.
    pub fn within(&self, file: usize, lines: &Lines) -> &[(u32, Runs)] {
        let own = &self.lines[file];
        let from = |line: u32| own.partition_point(|&(other, _)| other < line);
        &own[from(*lines.start())..from(lines.end().saturating_add(1)).max(from(*lines.start()))]
    }

    /// Who ran any of `lines`.
    pub fn runs(&self, file: usize, lines: &Lines) -> Runs {
        let mut all = Runs::with_capacity(self.outside + 1);
        self.within(file, lines).iter().for_each(|(_, runs)| all.union_with(runs));
        all
    }
}
