//! Starts the search for affected tests from each changed file.

use rayon::prelude::*;

use super::change::{Change, ChangedFile};
use super::difference::{Difference, differences};
use super::impact::{Impact, Site, Work};
use super::names::Name;
use super::project::Project;
use super::rules::Rules;
use super::tests::{is_fixture, looks_like_test};
use crate::error::Result;
use crate::syntax::{Form, Kind, Lines, Outline, Statement, Unit};

/// The new outline of each changed source that has one.
pub fn new_outlines(change: &Change, project: &Project) -> Vec<(usize, Outline)> {
    let outline = |own: &ChangedFile| {
        let file = project.exactly(&own.path)?;
        let (new, _) = rayon::join(
            || Outline::new(project.files[file].language, own.new.as_deref().unwrap_or_default()),
            || project.files[file].outline(),
        );
        Some((file, new?))
    };
    change.changed.par_iter().filter_map(outline).collect()
}

/// What the change is, apart from whom it affects.
#[derive(Default)]
pub struct Changed {
    /// For each claim, how many changed lines it ran.
    pub scores: Vec<usize>,
    /// Changed code that no test ran.
    pub unreached: Vec<String>,
    /// The paths that changed in more than comments and layout.
    pub paths: Vec<String>,
}

impl<'a> Impact<'a> {
    pub fn follow(
        &mut self,
        change: &'a Change,
        new: &'a [(usize, Outline)],
        rules: &Rules,
    ) -> Result<Changed> {
        let mut changed = Changed { scores: vec![0; self.reasons.len() + 1], ..Changed::default() };
        let mut loaded = Vec::new();
        for own in change.changed.iter().filter(|own| !rules.ignores(&own.path)) {
            let (file, mapped) = (self.project.exactly(&own.path), rules.tests_of(&own.path));
            self.cause = format!("{} changed", own.path).into();
            for pattern in mapped.iter().flatten() {
                self.select_tests(
                    &self.suite.tests_matching(pattern)?,
                    "suitecut.toml maps it to this test",
                );
            }
            let outlines = file.and_then(|file| {
                self.project.files[file].outline().zip(new.iter().find(|(other, _)| *other == file))
            });
            match outlines {
                Some((old, (file, outline))) if !(outline.has_errors && self.project.files[*file].is_python()) => {
                    let [old, new_site] = [(old, false), (outline, true)].map(|(outline, is_new)| Site { file: *file, outline, number: 0, is_new });
                    let early = changed.scores[self.history.outside];
if self.follow_file(own, old, new_site, &mut changed) {
loaded.extend((changed.scores[self.history.outside] > early).then_some(*file));
                        changed.paths.push(own.path.clone());
                        loaded.extend(self.check_loading(change, new, old, new_site, mapped.is_some()));
                    }
                    continue;
                }
                _ if mapped.is_some() => {}
                _ if file.is_some() => self.select_everything("it cannot be parsed"),
                _ => self.select_everything("it is not source code that can be analyzed; suitecut.toml can ignore or map it"),
            }
            changed.paths.push(own.path.clone());
        }
        self.finish();
        // If loading now fails, any test of the module shows it.
        for file in loaded {
            let runs = self.history.runs(file, &(1..=u32::MAX));
            let mut runs = runs.ones().filter(|&run| run != self.history.outside);
            if runs.clone().all(|run| self.reasons[run].is_none()) {
                self.cause = format!(
                    "what {} does when it is imported changed",
                    self.project.files[file].path
                )
                .into();
                let first = runs
                    .next()
                    .or((!self.reasons.is_empty() && self.reasons.iter().all(Option::is_none))
                        .then_some(0));
                self.select(&first.into_iter().collect(), || {
                    "one test shows that it still loads".to_owned()
                });
            }
        }
        if !changed.paths.is_empty() {
            self.find_unknown_tests(new);
        }
        Ok(changed)
    }

    /// Says whether more than comments and layout changed.
    fn follow_file(
        &mut self,
        own: &ChangedFile,
        old: Site<'a>,
        new: Site<'a>,
        changed: &mut Changed,
    ) -> bool {
        let (found, rewritten) = differences(old.outline, new.outline);
        let file = &self.project.files[old.file];
        for difference in &found {
            match *difference {
                Difference::Body { unit, changed: ref lines, ref reach } => {
                    self.cause = format!("{} changed", self.place(old.file, *lines.start())).into();
                    self.score(old.file, lines, changed);
                    if !self.select_own(old.at(unit)) || self.history.is_measured(old.file) {
                        self.touch(old.at(unit), reach, || "it ran there".to_owned());
                    }
                    self.select_tests(
                        &self.tests.doctests(old.file),
                        "it is a doctest of that file",
                    );
                }
                Difference::Old(unit) => {
                    if old.outline.units[unit].kind == Kind::Function {
                        self.score(old.file, &old.outline.units[unit].body_lines(), changed);
                    }
                    self.redefine(old.at(unit), new.outline);
                }
                Difference::New(unit) => self.redefine(new.at(unit), old.outline),
            }
        }
        for site in rewritten.into_iter().map(|unit| new.at(unit)) {
            self.select_own(site);
            let is_doc = |own: &Statement| !own.is_traced && own.blocks.is_empty();
            let first =
                |site: Site| site.unit().body.first().filter(|own| is_doc(own)).map(|own| own.hash);
            let before = (0..old.outline.units.len()).map(|unit| old.at(unit)).find(|other| {
                other.unit().header == site.unit().header
                    && other.outline.path_of(other.number) == site.outline.path_of(site.number)
            });
            if let Some(before) =
                before.filter(|&before| file.is_python() && first(before) != first(site))
            {
                self.taint_docs();
                if !before.unit().decorators.is_empty() {
                    self.push(Work::Alter(before));
                }
            }
        }
        let comes_or_goes = own.old.is_none() || own.new.is_none();
        if comes_or_goes && file.is_python() {
            // A module can be loaded by a name in a string.
            self.cause = format!("{} is new or gone", own.path).into();
            for (site, _) in self
                .mentions(Name::Anywhere(file.module()), |_| true)
                .into_iter()
                .filter(|(_, own)| own.form == Form::Text)
            {
                self.push(Work::Alter(site));
            }
        }
        !found.is_empty() || comes_or_goes
    }

    fn score(&self, file: usize, lines: &Lines, changed: &mut Changed) {
        let measured = self.history.within(file, lines);
        for same in measured.chunk_by(|a, b| a.0 == b.0) {
            self.history
                .runs(file, &(same[0].0..=same[0].0))
                .ones()
                .for_each(|run| changed.scores[run] += 1);
        }
        if measured.is_empty() && self.history.is_measured(file) {
            changed.unreached.extend(
                lines
                    .clone()
                    .filter(|&line| {
                        self.project.files[file]
                            .outline()
                            .is_some_and(|own| own.code.contains(line as usize))
                    })
                    .map(|line| self.place(file, line)),
            );
        }
    }

    /// Alters a unit that the `other` version does not have like this.
    fn redefine(&mut self, site: Site<'a>, other: &'a Outline) {
        let (unit, file) = (site.unit(), &self.project.files[site.file]);
        let name =
            if unit.name().is_empty() { String::new() } else { format!("`{}` at ", unit.name()) };
        self.cause = format!("{name}{} changed", self.place(site.file, unit.first_line)).into();
        // A class that comes or goes stands for its members.
        if site.parent().is_some_and(|class| {
            !other
                .units
                .iter()
                .any(|own| own.kind == Kind::Class && own.name() == class.unit().name())
        }) {
            return;
        }
        let path = site.outline.path_of(site.number);
        let is_same = |own: &Unit| {
            own.kind == unit.kind
                && own.decorators == unit.decorators
                && own.surroundings == unit.surroundings
                && own.has("yield") == unit.has("yield")
                && own.has("async") == unit.has("async")
        };
        let stays = other.mentions_of(unit.name()).any(|own| {
            other.path_of(own.unit) == path
                && is_same(&other.units[own.unit])
                && other.units[own.unit].header != unit.header
        });
        let count = |outline: &Outline| {
            (0..outline.units.len())
                .filter(|&own| {
                    outline.units[own].name() == unit.name() && outline.path_of(own) == path
                })
                .count()
        };
        let stays = stays && count(other) == count(site.outline);
        let is_seen = self.history.is_measured(site.file)
            && unit.body.iter().any(|own| own.is_traced)
            && !unit.has("yield")
            && !unit.has("async");
        if file.is_python()
            && unit.kind == Kind::Function
            && stays
            && is_seen
            && !is_fixture(unit)
            && !self.select_own(site)
        {
            if !site.is_new {
                self.change_signature(site);
            }
            return;
        }
        // Without `__all__` a module exports every name, so its coming or going concerns them all.
        if unit.defines("__all__") && !other.units.iter().any(|own| own.defines("__all__")) {
            let names = site
                .outline
                .units
                .iter()
                .filter(|own| own.parent.is_none())
                .flat_map(|own| &own.names);
            names.for_each(|name| self.push(Work::Taint(Name::Anywhere(name))));
        }
        self.follow_import(site, other);
        self.edited.insert(site.key());
        self.push(Work::Alter(site));
        // A member that comes or goes changes which one is called, and a decorator how.
        if unit.kind == Kind::Function && !stays && !looks_like_test(file, unit) {
            self.alter_owner(site);
            // A module's functions can be found by a name that is computed.
            self.push(Work::Taint(Name::Module(site.file)));
        }
    }
}
