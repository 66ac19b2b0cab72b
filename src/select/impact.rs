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
use super::tests::{Tests, is_fixture, is_implicit, is_test_file, loaded_files, looks_like_test};
use crate::suite::{Suite, TestId};
use crate::syntax::{Form, Kind, Lines, Outline, Unit};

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

    fn alter(&mut self, site: Site<'a>) {
        let (unit, file) = (site.unit(), &self.project.files[site.file]);
        let place = self.place(site.file, unit.first_line);
        if !site.is_new && unit.kind != Kind::Class {
            let runs = self.history.runs(site.file, &unit.lines());
            self.select(&runs, || format!("it ran {place}"));
            if unit.kind == Kind::Function && self.history.is_measured(site.file) {
                self.touch_all(site);
            }
        }
        self.select_tests(
            &self.tests.doctests(site.file),
            &format!("it is a doctest of {}", file.path),
        );
        // If a call at the top of a test file fails, all its tests do.
        let may_fail =
            unit.calls && unit.kind == Kind::Value && file.is_python() && is_test_file(file);
        if may_fail {
            self.select_tests(
                &self.tests.inside(site.file, None),
                &format!("its file runs {place} when it is imported"),
            );
        }
        if is_implicit(unit)
            && (is_test_file(file) || file.module() == "conftest" || is_fixture(unit))
        {
            self.select_neighbours(site);
        }
        match unit.kind {
            Kind::Function => self.alter_function(site),
            Kind::Class => {
                self.select_tests(
                    &self.tests.inside(site.file, Some(unit.name())),
                    &format!("its class at {place} is affected"),
                );
                for member in (0..site.outline.units.len())
                    .filter(|&own| site.outline.units[own].parent == Some(site.number))
                    .map(|own| site.at(own))
                {
                    match member.unit().kind {
                        Kind::Function
                            if !self.select_own(member)
                                && !site.is_new
                                && self.history.is_measured(site.file) =>
                        {
                            self.touch_all(member)
                        }
                        Kind::Class => self.push(Work::Alter(member)),
                        _ => {}
                    }
                }
                self.taint_names(site);
            }
            Kind::Doc => self.taint_docs(),
            Kind::Script => {}
            Kind::Effect if unit.parent.is_some() => self.alter_owner(site),
            Kind::Effect if is_test_file(file) && file.is_python() => self.select_neighbours(site),
            Kind::Effect if self.calls_own_code(site) => {
                let is_object = |name: &str| {
                    site.outline
                        .units
                        .iter()
                        .any(|own| own.kind != Kind::Function && own.defines(name))
                };
                let objects = site
                    .outline
                    .mentions_in(unit)
                    .filter(|(name, own)| own.form != Form::Member && is_object(name));
                objects.for_each(|(name, _)| self.push(Work::Taint(Name::Global(site.file, name))));
            }
            Kind::Effect => self.select_everything(&format!("the effect of {place} is not known")),
            Kind::Import
                if !file.is_python()
                    || unit.name() == "*"
                    || unit.imports.iter().any(|own| own.module == "__future__") =>
            {
                self.alter_file(site)
            }
            Kind::Import | Kind::Value => {
                if unit.parent.is_none() || !file.is_python() || self.edited.contains(&site.key()) {
                    self.taint_names(site);
                }
                self.alter_owner(site);
            }
        }
        self.taint_effects(site);
    }

    pub fn touch_all(&mut self, site: Site<'a>) {
        let place = self.place(site.file, site.unit().first_line);
        let mut runs = self.history.runs(site.file, &site.unit().lines());
        self.select(&runs, || format!("it ran {place}"));
        runs.set(
            self.history.outside,
            self.history.runs(site.file, &site.unit().body_lines())[self.history.outside],
        );
        self.push(Work::Spread(site, runs));
    }

    fn alter_function(&mut self, site: Site<'a>) {
        let (unit, file) = (site.unit(), &self.project.files[site.file]);
        if self.select_own(site) {
            return;
        }
        let is_measured = self.history.is_measured(site.file);
        if is_measured || unit.parent.is_none() || !file.is_python() || is_fixture(unit) {
            self.taint_names(site);
        }
        // A method may be called without its name: by an operator, a framework, or a name that is computed.
        if !is_measured || !self.is_called(site) || unit.name().starts_with("__") {
            self.alter_owner(site);
        }
        let is_entry = unit.name() == "main"
            || unit.name() == "init"
            || (unit.parent.is_none() && !site.is_new && !self.is_called(site));
        if !file.is_python() && is_entry && (!is_measured || site.is_new) {
            self.select_everything(&format!(
                "no coverage tells which tests run {}",
                self.place(site.file, unit.first_line)
            ));
        }
    }

    /// Whether a Python statement only calls a function of the project, whose effects can be followed.
    fn calls_own_code(&self, site: Site<'a>) -> bool {
        let (file, unit) = (&self.project.files[site.file], site.unit());
        let line = file
            .text
            .lines()
            .nth(unit.first_line as usize - 1)
            .filter(|_| file.is_python() && !site.is_new);
        let callee = line
            .and_then(|line| Outline::words(line.split_once('(')?.0).last())
            .unwrap_or_default();
        let defines =
            |&other: &usize| self.project.files[other].text.contains(&format!("def {callee}("));
        !self.edited.contains(&site.key()) && self.project.holding(callee).iter().any(defines)
    }

    /// Alters the class that a member belongs to.
    pub fn alter_owner(&mut self, site: Site<'a>) {
        site.parent().into_iter().for_each(|parent| self.push(Work::Alter(parent)));
        site.unit()
            .receiver
            .iter()
            .for_each(|receiver| self.push(Work::Taint(Name::Anywhere(receiver))));
    }

    /// Every name in the file may now mean something else.
    pub fn alter_file(&mut self, site: Site<'a>) {
        let Some(outline) = self.project.files[site.file].outline() else { return };
        let is_header = self.project.files[site.file]
            .path
            .rsplit('.')
            .next()
            .is_some_and(|own| own.starts_with(['h', 'i']));
        for (number, unit) in
            outline.units.iter().enumerate().filter(|(_, unit)| unit.kind != Kind::Import)
        {
            let site = Site { outline, number, is_new: false, ..site };
            if unit.kind == Kind::Function && self.history.is_measured(site.file) {
                self.touch_all(site)
            } else {
                self.push(Work::Alter(site))
            }
        }
        if is_header || self.project.files[site.file].is_python() {
            self.select_everything(&format!(
                "what {} passes on to other files is not known",
                self.project.files[site.file].path
            ));
        }
    }

    /// Selects the tests that a hook or a statement applies to.
    fn select_neighbours(&mut self, site: Site<'a>) {
        let (file, how) = (
            &self.project.files[site.file],
            format!("{} applies to it", self.place(site.file, site.unit().first_line)),
        );
        match site.parent() {
            Some(class) => self.push(Work::Alter(class)),
            None if file.module() == "conftest" => {
                self.select_tests(&self.tests.below(site.file), &how)
            }
            None if file.is_python() && is_test_file(file) => {
                self.select_tests(&self.tests.inside(site.file, None), &how)
            }
            None => self.select_everything(&how),
        }
    }
}
