//! Code that ran once for many tests: at import time, in lazy set-up, under a cache, or in a shared
//! fixture. Coverage credits it to no test, or to the first.
//!
//! So a changed result is followed up through the callers that the same runs executed. Wherever one
//! of them keeps something, all who can read that are affected too.

use super::history::Runs;
use super::impact::{Impact, Site, Work};
use super::names::Name;
use super::tests::{is_shared, looks_like_test};
use crate::syntax::{Form, Kind, Mention, Store, Unit};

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
fn decorators(unit: &Unit) -> impl Iterator<Item = &str> {
    let own =
        unit.decorators.iter().filter(|own| own.starts_with('@') && !own.starts_with("@pytest"));
    own.map(|own| decorator_name(own)).filter(|name| !TRANSPARENT.contains(name))
}

fn sounds_cached(name: &str) -> bool {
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
    fn ran(&self, site: Site, lines: &crate::syntax::Lines, runs: &Runs) -> Runs {
        if !self.history.is_measured(site.file) {
            return runs.clone();
        }
        let mut ran = self.history.runs(site.file, lines);
        ran.set(self.history.outside, ran[self.history.outside] || !self.history.knows_outside);
        &ran & runs
    }

    /// The Python functions and classes of this name.
    fn definitions(&self, name: &'a str) -> Vec<Site<'a>> {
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

    /// Follows a store of a function to those who can read it in another test.
    fn keep(&mut self, site: Site<'a>, store: &'a Store) {
        let (unit, Store { root, member, rebinds, .. }) = (site.unit(), store);
        let is_python = self.project.files[site.file].is_python();
        let is_attribute = |name: &str| {
            site.outline
                .units
                .iter()
                .any(|own| own.kind == Kind::Value && own.parent.is_some() && own.defines(name))
        };
        let kept = match (root.as_str(), member) {
            ("cls" | "type", Some(member)) => Some(Name::Member(member)),
            ("self" | "this", Some(member)) if is_python && !rebinds && is_attribute(member) => {
                Some(Name::Member(member))
            }
            ("self" | "this", Some(member)) => return self.keep_in_object(site, member),
            _ if is_python => self.python_global(site, store),
            _ => {
                let is_static = |own: &Unit| {
                    own.kind == Kind::Value
                        && own.defines(root)
                        && (own.parent.is_none() || own.has("static"))
                };
                self.mentions(Name::Anywhere(root), |_| true)
                    .iter()
                    .any(|(other, _)| is_static(other.unit()))
                    .then_some(Name::Anywhere(root))
            }
        };
        let place = self.place(site.file, *store.lines.start());
        let is_default = || {
            site.outline
                .mentions_in(unit)
                .any(|(word, own)| word == root && own.run_with.is_none() && sounds_cached(word))
        };
        let has_static = !is_python
            && self.project.files[site.file]
                .text
                .lines()
                .take(unit.last_line as usize)
                .skip(*unit.body_lines().start() as usize - 1)
                .any(|line| line.contains("static "));
        if let Some(name) = kept.filter(|name| !self.tainted.contains(name)) {
            let cause = self.reason(&format!("{place} keeps a result"));
            let outer = std::mem::replace(&mut self.cause, cause);
            self.push(Work::Taint(name));
            self.cause = outer;
        } else if kept.is_none()
            && (has_static
                || (!rebinds && (store.is_in_closure || is_default() || sounds_cached(root))))
        {
            let mut served = self.history.runs(site.file, &unit.lines());
            // A closure outlives a test only for those who did not make it.
            if let Some(first) =
                unit.body.iter().find(|own| own.is_traced).filter(|_| store.is_in_closure)
            {
                served.difference_with(
                    &self.history.runs(site.file, &(*first.lines.start()..=*first.lines.start())),
                );
            }
            self.select(&served, || format!("{place} may keep a result"));
        } else if kept.is_none() && !is_python && is_attribute(root) {
            self.keep_in_object(site, root);
        }
    }

    fn python_global(
        &self,
        site: Site<'a>,
        Store { root, member, rebinds, .. }: &'a Store,
    ) -> Option<Name<'a>> {
        let (unit, name) = (site.unit(), site.outline.names.find(root)?);
        let is_parameter = site
            .outline
            .mentions_in(unit)
            .any(|(word, own)| word == root && own.form == Form::Parameter);
        if (*rebinds && member.is_none()) || is_parameter || unit.bound.contains(&name) {
            return unit.has("global").then_some(Name::Global(site.file, root));
        }
        let definition =
            site.outline.units.iter().find(|own| own.parent.is_none() && own.defines(root))?;
        Some(match (definition.kind, member) {
            (Kind::Value, _) => Name::Global(site.file, root),
            (_, Some(member)) => Name::Anywhere(member),
            (_, None) => Name::Anywhere(root),
        })
    }

    /// An object can keep a result too. A test that ran the method, but no constructor of its class,
    /// got the object from elsewhere.
    fn keep_in_object(&mut self, site: Site<'a>, member: &str) {
        let (unit, units) = (site.unit(), &site.outline.units);
        let is_read_too =
            site.outline.mentions_in(unit).filter(|&(word, _)| word == member).count()
                > unit
                    .stores
                    .iter()
                    .filter(|own| {
                        own.member.as_deref().unwrap_or(&own.root) == member && own.rebinds
                    })
                    .count();
        let class = site.parent().map_or("", |class| class.unit().name());
        let is_constructor = |own: &&Unit| {
            own.parent == unit.parent && ["__init__", "new", class].contains(&own.name())
        };
        let mut served = self.history.runs(site.file, &unit.lines());
        for constructor in units.iter().filter(is_constructor) {
            served.difference_with(&self.history.runs(site.file, &constructor.lines()));
        }
        let mut returns = site.outline.mentions_in(unit).filter(|&(word, _)| word == member);
        let is_lazy = returns.next().is_some_and(|(_, first)| {
            !unit.stores.iter().any(|own| {
                own.rebinds
                    && own.member.as_deref() == Some(member)
                    && own.lines.contains(&first.line)
            })
        });
        if is_read_too && is_lazy {
            let place = self.place(site.file, unit.first_line);
            self.select(&served, || format!("{place} may keep a result in a shared object"));
        }
    }

    /// Taints what a unit changes while its file is imported, itself or through the functions that it calls.
    pub fn taint_effects(&mut self, site: Site<'a>) {
        let unit = site.unit();
        let is_variable = |name: &str| {
            site.outline.units.iter().any(|own| {
                own.kind == Kind::Value
                    && own.parent.is_none()
                    && own.name() == name
                    && own.stores.iter().any(|store| store.rebinds && store.member.is_none())
            })
        };
        for Store { root, member, rebinds, .. } in unit
            .stores
            .iter()
            .filter(|_| unit.kind == Kind::Value && self.project.files[site.file].is_python())
        {
            if !is_variable(root) && (member.is_some() || !rebinds) {
                self.push(Work::Taint(Name::Anywhere(member.as_ref().unwrap_or(root))));
            }
        }
        let decorators = unit.decorators.iter().filter(|own| {
            own.starts_with('@')
                && !TRANSPARENT.contains(&decorator_name(own))
                && !own.starts_with("@pytest")
        });
        for (object, _) in
            decorators.clone().filter_map(|own| own[1..].split('(').next()?.split_once('.'))
        {
            // `@app.route` adds to `app`, unless that is a library.
            let is_library = site
                .outline
                .units
                .iter()
                .flat_map(|own| &own.imports)
                .any(|own| own.alias == object && own.name.is_none());
            if !is_library {
                self.push(Work::Taint(Name::Anywhere(object)));
            }
        }
        if !self.project.files[site.file].is_python() || (!unit.calls && decorators.count() == 0) {
            return;
        }
        let mut pending: Vec<&str> = site
            .outline
            .mentions_in(unit)
            .filter(|(word, own)| own.run_with.is_none() && *word != unit.name())
            .map(|(word, _)| word)
            .collect();
        let early = Runs::from_iter([self.history.outside]);
        while let Some(word) = pending.pop() {
            if !self.searched.insert(word) {
                continue;
            }
            for callee in self.definitions(word) {
                let members =
                    (0..callee.outline.units.len()).map(|own| callee.at(own)).filter(|own| {
                        own.unit().parent == Some(callee.number)
                            && own.unit().name().starts_with("__")
                    });
                for callee in
                    members.chain([callee]).filter(|own| own.unit().kind == Kind::Function)
                {
                    let ran = |this: &Self, lines| !this.ran(callee, lines, &early).is_clear();
                    let called = callee.outline.mentions_in(callee.unit()).filter(|(_, own)| {
                        own.run_with.as_ref().is_some_and(|lines| ran(self, lines))
                    });
                    pending.extend(called.map(|(word, _)| word));
                    for store in callee
                        .unit()
                        .stores
                        .iter()
                        .filter(|store| store.root != "self" && store.root != "cls")
                    {
                        if ran(self, &store.lines) {
                            self.keep(callee, store);
                        }
                    }
                }
            }
        }
    }
}
