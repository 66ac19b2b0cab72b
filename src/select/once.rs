//! Code that ran once for many tests: at import time, in lazy set-up, under a cache, or in a shared
//! fixture. Coverage credits it to no test, or to the first.
//!
//! So a changed result is followed up through the callers that the same runs executed. Wherever one
//! of them keeps something, all who can read that are affected too.

use super::history::Runs;
use super::impact::{Impact, Site, Work};
use super::names::Name;
use super::tests::{is_shared, looks_like_test};
use crate::syntax::{Form, Kind, Mention, Unit};

/// Decorators that keep no result, by their last word.
const TRANSPARENT: [&str; 12] = [
    "property",
    "setter",
    "deleter",
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "contextmanager",
    "wraps",
    "overload",
    "override",
    "Override",
    "fixture",
];

/// The usual methods of Python's own types.
const BUILT_IN: &str = "get items keys values update copy pop append extend add clear setdefault join split format replace strip encode decode index count match search read write close";

fn decorator_name(decorator: &str) -> &str {
    decorator.split('(').next().unwrap_or_default().rsplit(['.', '@']).next().unwrap_or_default()
}

/// The names of the decorators that may do more than pass a call on.
pub fn decorators(unit: &Unit) -> impl Iterator<Item = &str> {
    let own =
        unit.decorators.iter().filter(|own| own.starts_with('@') && !own.starts_with("@pytest"));
    own.map(|own| decorator_name(own)).filter(|name| !TRANSPARENT.contains(name))
}

pub fn sounds_cached(name: &str) -> bool {
    ["cache", "memo", "lazy", "once", "singleton"]
        .iter()
        .any(|word| name.to_lowercase().contains(word))
}

impl<'a> Impact<'a> {
    pub fn spread(&mut self, site: Site<'a>, mut runs: Runs) {
        let known = self.spread.entry(site.key()).or_default();
        runs.difference_with(known);
        known.union_with(&runs);
        if runs.is_clear() {
            return;
        }
        let (unit, is_early) = (site.unit(), runs[self.history.outside]);
        if is_shared(unit) || self.is_cached(unit) {
            self.cause = self
                .reason(&format!("{} keeps its result", self.place(site.file, unit.first_line)));
            return self.push(Work::Alter(site));
        }
        if is_early && decorators(unit).next().is_some() {
            self.taint_effects(site);
        }
        // A context manager puts back what it changes.
        let restores = unit.decorators.iter().any(|own| own.contains("contextmanager"));
        if looks_like_test(&self.project.files[site.file], unit) {
            return;
        }
        for store in unit
            .stores
            .iter()
            .filter(|store| !restores && !self.ran(site, &store.lines, &runs).is_clear())
            .collect::<Vec<_>>()
        {
            self.keep(site, store);
        }
        let (project, history) = (self.project, self.history);
        let may_keep =
            |file: usize| history.is_measured(file) || is_early || project.files[file].may_keep();
        let mut callers: Vec<_> = self
            .names_of(site)
            .into_iter()
            .flat_map(|name| self.mentions(name, may_keep))
            .collect();
        callers.retain(|&(other, mention)| {
            mention.run_with.is_some() || !self.is_own_name(other, mention)
        });
        let is_wrapped = decorators(unit).any(|name| self.definitions(name).is_empty());
        let mut is_called = false;
        for (caller, mention) in callers {
            let Some(lines) = &mention.run_with else {
                // Importing or listing a function does not run it.
                let runs_it = caller.unit().calls
                    || !caller.unit().decorators.is_empty()
                    || caller.unit().kind == Kind::Class
                    || mention.form == Form::Member && caller.unit().kind == Kind::Value;
                let is_cache = |(word, own): (&str, &Mention)| {
                    own.run_with.is_none()
                        && own.form != Form::Text
                        && word != caller.unit().name()
                        && sounds_cached(word)
                };
                let wraps_it = unit.kind != Kind::Class
                    && caller.unit().calls
                    && caller.outline.mentions_in(caller.unit()).any(is_cache);
                let is_static = !project.files[caller.file].is_python() && caller.unit().calls;
                // A module that a test is the first to import is credited to that test.
                let first = caller.unit().first_line;
                let is_early =
                    is_early || !history.runs(caller.file, &(first..=first)).is_disjoint(&runs);
                self.push(if (is_early && runs_it) || wraps_it || is_static {
                    Work::Alter(caller)
                } else {
                    Work::Spread(caller, runs.clone())
                });
                continue;
            };
            if is_wrapped && history.is_measured(site.file) {
                // Whoever called it and did not get inside was given a kept result.
                let mut served = history.runs(caller.file, lines);
                served.difference_with(&history.runs(site.file, &unit.lines()));
                self.select(&served, || format!("it calls `{}` through a decorator", unit.name()));
            }
            let mut shared = self.ran(caller, lines, &runs);
            // If the statement ever ran without this function, it calls the built-in method.
            let is_built_in = mention.form == Form::Member
                && BUILT_IN.split(' ').any(|name| name == unit.name())
                && history.is_measured(site.file);
            if is_built_in
                && !history
                    .runs(caller.file, &(mention.line..=mention.line))
                    .is_subset(&history.runs(site.file, &unit.lines()))
            {
                shared.clear();
            }
            is_called |= !shared.is_clear() && history.is_measured(caller.file);
            self.push(Work::Spread(caller, shared));
        }
        // A method that nobody called by name was called on an object, which came from its class.
        if let Some(class) = site.parent().filter(|_| !is_called || unit.name().starts_with("__")) {
            self.push(Work::Spread(class, runs));
        }
    }

    /// Those of `runs` that ran, or may have run, some of `lines`.
    pub fn ran(&self, site: Site, lines: &crate::syntax::Lines, runs: &Runs) -> Runs {
        if !self.history.is_measured(site.file) {
            return runs.clone();
        }
        let mut ran = self.history.runs(site.file, lines);
        ran.set(self.history.outside, ran[self.history.outside] || !self.history.knows_outside);
        &ran & runs
    }

    /// The Python functions and classes of this name.
    pub fn definitions(&self, name: &'a str) -> Vec<Site<'a>> {
        let is_defined = |file: usize| {
            ["def", "class"]
                .iter()
                .any(|keyword| self.project.files[file].text.contains(&format!("{keyword} {name}")))
        };
        let mentions = self.mentions(Name::Anywhere(name), is_defined).into_iter();
        mentions
            .filter(|(site, mention)| {
                mention.run_with.is_none()
                    && site.unit().name() == name
                    && site.unit().kind != Kind::Import
            })
            .map(|(site, _)| site)
            .collect()
    }

    fn is_cached(&self, unit: &'a Unit) -> bool {
        let keeps = |own: &Unit| {
            own.stores
                .iter()
                .any(|store| store.is_in_closure && (!store.rebinds || own.has("nonlocal")))
        };
        decorators(unit).any(|name| {
            sounds_cached(name) || self.definitions(name).iter().any(|site| keeps(site.unit()))
        })
    }
}
