//! Who ran which lines of the project's files.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::project::Project;
use crate::cover::Sets;
use crate::error::Result;
use crate::suite::{Suite, TestCode};
use crate::syntax::Lines;

/// Claims of a suite, each a test on some products. One more stands for what ran outside every test.
pub type Runs = FixedBitSet;

pub struct History {
    /// For each file, its measured lines in order, each with its set of `runners`.
    lines: Vec<Vec<(u32, usize)>>,
    runners: Sets,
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
        let goals: Sets =
            suite.claims.iter().map(|claim| claim.goals.iter().map(|goal| goal.0)).collect();
        let mut runners = goals.transposed(suite.goal_count());
        let mut places: Vec<_> = suite
            .goals()
            .filter_map(|goal| Some((place(suite.goal_name(goal))?, goal.index())))
            .collect();
        let (placeless, early_lines) =
            (suite.goal_count() - places.len(), &suite.provenance.outside);
        places.extend(
            early_lines
                .iter()
                .map(|(path, line)| ((path.as_str(), vec![*line as u32]), runners.len())),
        );
        runners.push([outside as u32]);
        for TestCode { test, path, lines } in &suite.provenance.test_code {
            places.push(((path, lines.clone()), runners.len()));
            runners.push(
                suite
                    .test_named(test)
                    .map_or(0..0, |test| suite.claims_of(test))
                    .map(|claim| claim as u32),
            );
        }
        let (mut lines, mut files) = (vec![Vec::new(); project.files.len()], HashMap::default());
        for ((path, numbers), runs) in places {
            if !files.contains_key(path) {
                files.insert(path.to_owned(), project.locate(path)?);
            }
            files[path]
                .into_iter()
                .for_each(|file| lines[file].extend(numbers.iter().map(|&line| (line, runs))));
        }
        lines.iter_mut().for_each(|own| own.sort_by_key(|&(line, _)| line));
        Ok(Self {
            lines,
            runners,
            outside,
            knows_outside: !early_lines.is_empty(),
            files,
            placeless,
        })
    }

    pub fn is_measured(&self, file: usize) -> bool {
        !self.lines[file].is_empty()
    }

    /// The measured lines among `lines`. One may repeat.
    pub fn within(&self, file: usize, lines: &Lines) -> &[(u32, usize)] {
        let own = &self.lines[file];
        let from = |line: u32| own.partition_point(|&(other, _)| other < line);
        &own[from(*lines.start())..from(lines.end().saturating_add(1)).max(from(*lines.start()))]
    }

    /// Who ran any of `lines`.
    pub fn runs(&self, file: usize, lines: &Lines) -> Runs {
        let mut all = Runs::with_capacity(self.outside + 1);
        self.within(file, lines).iter().for_each(|&(_, set)| {
            self.runners[set].iter().for_each(|&run| all.insert(run as usize))
        });
        all
    }
}
