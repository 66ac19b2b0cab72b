//! Collects what a coverage tool measured, and names its places in the source as goals.

use std::path::Path;

use foldhash::HashMap;

use super::Notes;
use super::detect::Format;
use crate::cover::GONE;
use crate::error::{Error, Result};
use crate::names::Names;
use crate::suite::{ClaimId, Coverage, GoalId};

/// What counts as a goal in measured coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Criterion {
    /// Lines
    #[value(alias = "lines")]
    Line,
    /// Branches, coverage.py's arcs, or Go's blocks
    #[value(alias = "branches", alias = "arc", alias = "arcs")]
    Branch,
    /// Functions
    #[value(alias = "functions")]
    Function,
}

pub struct Recorder<'a> {
    criteria: &'a [Criterion],
    pub coverage: Coverage,
    /// Set while reading a file that is one test, whatever names it holds.
    pub sole_test: Option<ClaimId>,
    /// The names that such a file holds.
    pub names_in_file: Names,
    saw_unnamed: bool,
    sources: Names,
    /// For each source, its lines' goals. This and `arcs` only save formatting and hashing a name.
    lines: Vec<Vec<u32>>,
    arcs: HashMap<(u32, i64, i64), GoalId>,
    /// The lines that the provenance has as run outside every test, or else with a checksum.
    noted: foldhash::HashSet<(u32, u64, bool)>,
}

impl<'a> Recorder<'a> {
    pub fn new(criteria: &'a [Criterion]) -> Self {
        Self {
            criteria,
            coverage: Coverage::default(),
            sole_test: None,
            names_in_file: Names::default(),
            saw_unnamed: false,
            sources: Names::default(),
            lines: Vec::new(),
            arcs: HashMap::default(),
            noted: Default::default(),
        }
    }

    /// The criteria asked for, or else `default`. All must be `available`.
    pub fn criteria(
        &self,
        default: Criterion,
        available: &[Criterion],
        remedy: &str,
    ) -> Result<Vec<Criterion>> {
        match self.criteria.iter().find(|criterion| !available.contains(criterion)) {
            Some(missing) => Err(missing_goals(*missing, remedy)),
            None if self.criteria.is_empty() => Ok(vec![default]),
            None => Ok(self.criteria.to_vec()),
        }
    }

    /// Credits all that is read from now on to the test `name`.
    pub fn start_sole_test(&mut self, name: &str) {
        let test = self.coverage.test(name);
        self.sole_test = Some(self.coverage.claim_everywhere(test));
    }

    /// Where the goals of a format go that cannot name tests.
    pub fn sole_claim(&self) -> Result<ClaimId> {
        self.sole_test.ok_or_else(|| {
            Error::new("this kind of coverage names no tests").with_remedy(
                "pass a folder with such a file for each test, or use `suitecut record`",
            )
        })
    }

    /// Credits the goal `SOURCE:site` to `claim`.
    pub fn reached(&mut self, claim: ClaimId, source: u32, site: impl std::fmt::Display) {
        let goal = self.named(source, site);
        self.coverage.extend(claim, &[goal]);
    }

    /// Where the goals of the test `name` go. An empty name is no test.
    pub fn test(&mut self, name: &str) -> Option<ClaimId> {
        if self.sole_test.is_some() {
            if !name.is_empty() {
                self.names_in_file.intern(name);
            }
            return self.sole_test;
        }
        let test = (!name.is_empty()).then(|| self.coverage.test(name))?;
        Some(self.coverage.claim_everywhere(test))
    }

    /// The test of one of coverage.py's contexts. pytest-cov gives a test one for each phase.
    pub fn context(&mut self, context: &str) -> Option<ClaimId> {
        let phases = ["|run", "|setup", "|teardown"];
        self.test(phases.iter().find_map(|phase| context.strip_suffix(phase)).unwrap_or(context))
    }

    /// Notes that some coverage belongs to no test.
    pub fn skip_unnamed(&mut self) {
        self.saw_unnamed = true;
    }

    /// Credits a line to `claim`, or else to no test.
    #[inline]
    pub fn ran(&mut self, claim: Option<ClaimId>, source: u32, line: u64) {
        let Some(claim) = claim else { return self.outside(source, line) };
        let goal = self.line(source, line);
        self.coverage.claims[claim.index()].goals.push(goal);
    }

    /// Notes that a line ran outside every test.
    pub fn outside(&mut self, source: u32, line: u64) {
        if self.noted.insert((source, line, true)) {
            self.coverage.provenance.outside.push((self.sources.name(source).to_owned(), line));
        }
    }

    pub fn checksum(&mut self, source: u32, line: u64, checksum: &str) {
        if self.noted.insert((source, line, false)) {
            let line = (self.sources.name(source).to_owned(), line);
            self.coverage.provenance.checksums.push((line, checksum.to_owned()));
        }
    }

    pub fn source(&mut self, path: &str) -> u32 {
        let source = self.sources.intern(path);
        self.lines.resize(self.sources.len(), Vec::new());
        source
    }

    #[inline]
    pub fn line(&mut self, source: u32, line: u64) -> GoalId {
        match self.lines[source as usize].get(line as usize) {
            Some(&goal) if goal != GONE => GoalId(goal),
            _ => self.new_line(source, line),
        }
    }

    #[cold]
    fn new_line(&mut self, source: u32, line: u64) -> GoalId {
        let goal = self.named(source, line);
        let lines = &mut self.lines[source as usize];
        // One huge line number must not claim a huge table.
        if line < 2 * lines.len() as u64 + 8192 && line < 1 << 20 {
            lines.resize(lines.len().max(line as usize + 1), GONE);
            lines[line as usize] = goal.0;
        }
        goal
    }

    pub fn arc(&mut self, source: u32, from: i64, to: i64) -> GoalId {
        self.arcs.get(&(source, from, to)).copied().unwrap_or_else(|| {
            let goal = self.named(source, format_args!("{from}->{to}"));
            self.arcs.insert((source, from, to), goal);
            goal
        })
    }

    /// The goal `SOURCE:site`.
    pub fn named(&mut self, source: u32, site: impl std::fmt::Display) -> GoalId {
        self.coverage.goal(&format!("{}:{site}", self.sources.name(source)))
    }

    /// The coverage of a file that names its own tests.
    pub fn finish(self, format: Format, path: &Path, notes: &mut Notes) -> Result<Coverage> {
        let Self { coverage, .. } = self;
        if coverage.tests.len() == 0 {
            return Err(Error::new("this coverage names no tests").with_remedy(match format {
                Format::Lcov => {
                    "capture each test with `lcov --test-name NAME`, or pass a folder that holds a tracefile per test"
                }
                Format::Json => "record with `pytest --cov --cov-context=test`, then `coverage json --show-contexts`",
                _ => "record with `pytest --cov --cov-context=test`, or set `dynamic_context = test_function`",
            }));
        }
        if self.saw_unnamed {
            notes.push(format!(
                "{}: records with an empty `TN:` belong to no test and are left out",
                path.display()
            ));
        }
        let pairs: usize = coverage.claims.iter().map(|claim| claim.goals.len()).sum();
        if format != Format::Lcov && coverage.tests.len() >= 10 && pairs == coverage.goals.len() {
            notes.push(format!(
                "{}: no line has two tests. coverage.py's `sysmon` core keeps only a line's first; \
                 record with COVERAGE_CORE=ctrace",
                path.display()
            ));
        }
        Ok(coverage)
    }
}

pub fn missing_goals(criterion: Criterion, remedy: &str) -> Error {
    let kind = format!("{criterion:?}").to_lowercase();
    Error::new(format!("this coverage has no {kind} goals")).with_remedy(remedy)
}
