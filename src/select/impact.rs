//! Follows a change to the tests that it can affect.
//!
//! Code is *touched* when it may behave differently: whoever ran it is affected. A unit is *altered*
//! when what it defines may differ: whatever mentions its name is then touched or altered in turn.
//! Names are matched by spelling, which can only select too much. Where coverage has not seen a
//! file, touching a function alters it.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::history::{History, Runs};
use super::names::Name;
use super::project::Project;
use super::tests::{Tests, loaded_files, looks_like_test};
use crate::suite::{Suite, TestId};
use crate::syntax::{Lines, Outline, Unit};

/// The change that everything here comes from, in words.
pub type Cause = Rc<str>;

/// A unit of a file's old or new outline.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub file: usize,
    pub outline: &'a Outline,
    pub number: usize,
    pub is_new: bool,
}

impl<'a> Site<'a> {
    pub fn unit(self) -> &'a Unit {
        &self.outline.units[self.number]
    }

    pub fn at(self, number: usize) -> Self {
        Self { number, ..self }
    }

    pub fn parent(self) -> Option<Self> {
        self.unit().parent.map(|parent| self.at(parent))
    }

    pub fn key(self) -> (usize, usize, bool) {
        (self.file, self.number, self.is_new)
    }
}

pub enum Work<'a> {
    Alter(Site<'a>),
    Taint(Name<'a>),
    /// A function gave these runs another result, which they may have kept for others.
    Spread(Site<'a>, Runs),
}

pub struct Impact<'a> {
    pub suite: &'a Suite,
    pub project: &'a Project,
    pub history: &'a History,
    pub tests: &'a Tests<'a>,
    /// For each claim of the suite, why it is affected.
    pub reasons: Vec<Option<Cause>>,
    /// Why every test is, if it is.
    pub everything: Option<Cause>,
    /// Tests that the coverage does not know, with why they run.
    pub unknown: IndexMap<String, Cause>,
    pub cause: Cause,
    queue: VecDeque<(Work<'a>, Cause)>,
    altered: HashSet<(usize, usize, bool)>,
    /// The units that the change itself alters.
    pub edited: HashSet<(usize, usize, bool)>,
    /// For each file, whether the tests can load it.
    pub is_loaded: Vec<bool>,
    pub tainted: HashSet<Name<'a>>,
    pub spread: HashMap<(usize, usize, bool), Runs>,
    pub searched: HashSet<&'a str>,
}

impl<'a> Impact<'a> {
    pub fn new(
        suite: &'a Suite,
        project: &'a Project,
        history: &'a History,
        tests: &'a Tests,
    ) -> Self {
        let (everything, unknown, cause, queue, altered, edited, tainted, spread, searched) =
            Default::default();
        let is_loaded = loaded_files(project, history);
        let reasons = vec![None; suite.claims.len()];
        Self {
            suite,
            project,
            history,
            tests,
            reasons,
            everything,
            unknown,
            cause,
            queue,
            altered,
            tainted,
            spread,
            searched,
            edited,
            is_loaded,
        }
    }

    pub fn push(&mut self, work: Work<'a>) {
        self.queue.push_back((work, self.cause.clone()));
    }

    /// Does all that is pending, the nearest to the change first.
    pub fn finish(&mut self) {
        while self.everything.is_none()
            && let Some((work, cause)) = self.queue.pop_front()
        {
            self.cause = cause;
            match work {
                Work::Alter(site) if self.altered.insert(site.key()) => self.alter(site),
                Work::Taint(name) if self.tainted.insert(name) => self.taint(name),
                Work::Spread(site, runs) => self.spread(site, runs),
                Work::Alter(_) | Work::Taint(_) => {}
            }
        }
    }

    pub fn reason(&self, how: &str) -> Cause {
        if how.is_empty() { self.cause.clone() } else { format!("{}; {how}", self.cause).into() }
    }

    pub fn select(&mut self, runs: &Runs, how: impl FnOnce() -> String) {
        let new: Vec<usize> =
            runs.ones().filter(|&run| self.reasons.get(run).is_some_and(Option::is_none)).collect();
        let reason = (!new.is_empty()).then(|| self.reason(&how()));
        new.into_iter().for_each(|run| self.reasons[run].clone_from(&reason));
    }

    pub fn select_tests(&mut self, tests: &[TestId], how: &str) {
        let runs = tests.iter().flat_map(|&test| self.suite.claims_of(test)).collect();
        self.select(&runs, || how.to_owned());
    }

    pub fn select_everything(&mut self, how: &str) {
        self.everything = self.everything.take().or_else(|| Some(self.reason(how)));
    }

    pub fn place(&self, file: usize, line: u32) -> String {
        format!("{}:{line}", self.project.files[file].path)
    }

    /// The code of a function that `lines` stand for may behave differently.
    pub fn touch(&mut self, site: Site<'a>, lines: &Lines, how: impl FnOnce() -> String) {
        let unit = site.unit();
        // A compiler runs these without leaving coverage.
        let is_constant = ["constexpr", "consteval"].iter().any(|own| unit.has(own))
            || (unit.has("const") && self.project.files[site.file].path.ends_with(".rs"));
        if !self.history.is_measured(site.file) || is_constant {
            return self.push(Work::Alter(site));
        }
        let mut runs = self.history.runs(site.file, lines);
        self.select(&runs, how);
        // Python runs a function's first line to define it.
        let ran_early = self.history.runs(site.file, &unit.body_lines())[self.history.outside]
            && runs[self.history.outside];
        runs.set(
            self.history.outside,
            ran_early || (!self.history.knows_outside && self.project.files[site.file].is_python()),
        );
        self.push(Work::Spread(site, runs));
    }

    /// Selects the tests that this function is, and says whether it is a test.
    pub fn select_own(&mut self, site: Site<'a>) -> bool {
        let (file, own) = (
            &self.project.files[site.file],
            self.tests.of_function(site.file, site.outline, site.number),
        );
        let how = format!(
            "the test's own code at {} is affected",
            self.place(site.file, site.unit().first_line)
        );
        self.select_tests(&own, &how);
        let is_test = looks_like_test(file, site.unit());
        if own.is_empty() && is_test && site.is_new {
            let (path, reason) = (
                site.outline.path_of(site.number).join("::"),
                self.reason("the coverage does not know this test"),
            );
            self.unknown
                .entry(if file.is_python() { format!("{}::{path}", file.path) } else { path })
                .or_insert(reason);
        }
        // Some of the coverage's tests may be this one under another name.
        is_test && (!own.is_empty() || site.is_new || file.is_python())
    }
}
