//! Who can read, in another test, what a function has stored.

use super::impact::{Impact, Site, Work};
use super::names::Name;
use super::once::{decorators, sounds_cached};
use crate::syntax::{Form, Kind, Lines, Store, Unit};

impl<'a> Impact<'a> {
    /// Follows a store of a function to those who can read it in another test.
    pub fn keep(&mut self, site: Site<'a>, store: &'a Store) {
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
        let text = |lines: Lines| -> String {
            let all = self.project.files[site.file].text.lines().take(*lines.end() as usize);
            all.skip(*lines.start() as usize - 1).flat_map(str::split_whitespace).collect()
        };
        let mentions =
            || site.outline.mentions_in(unit).filter(|&(word, _)| word == root).map(|(_, own)| own);
        let is_default = || {
            let header = text(unit.first_line..=*unit.body_lines().start());
            mentions().any(|own| own.form == Form::Parameter)
                && ["={", "=[", "=dict(", "=list(", "=set("].iter().any(|own| header.contains(own))
        };
        // As in `c = shared(); if key not in c: c[key] = ...`.
        let is_filled_lazily = || {
            let guards = |lines: &Lines| {
                lines.start() < store.lines.start() && lines.end() >= store.lines.end()
            };
            let is_fetched = |own: &Store| {
                let line = text(own.lines.clone());
                own.root == *root
                    && own.rebinds
                    && line.ends_with(')')
                    && !["=set(", "=dict(", "=list("].iter().any(|new| line.contains(new))
            };
            let line = text(store.lines.clone());
            let has_key =
                ["[", ".setdefault("].iter().any(|key| line.contains(&format!("{root}{key}")));
            has_key
                && mentions().any(|own| own.run_with.as_ref().is_some_and(guards))
                && unit.stores.iter().any(is_fetched)
        };
        let has_static =
            !is_python && unit.has("static") && text(unit.body_lines()).contains("static");
        if let Some(name) = kept.filter(|name| !self.tainted.contains(name)) {
            let cause = self.reason(&format!("{place} keeps a result"));
            let outer = std::mem::replace(&mut self.cause, cause);
            self.push(Work::Taint(name));
            self.cause = outer;
        } else if kept.is_none()
            && (has_static
                || (!rebinds
                    && (store.is_in_closure
                        || is_default()
                        || is_filled_lazily()
                        || sounds_cached(root))))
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
        for store in unit
            .stores
            .iter()
            .filter(|own| unit.kind == Kind::Value && !(own.rebinds && own.member.is_none()))
        {
            // What is changed may be another name for a variable, as after `a = b` or `for a in (b, c)`.
            let aliases =
                site.outline.units.iter().filter(|own| {
                    !own.calls && own.kind == Kind::Value && own.defines(&store.root)
                });
            let sources = aliases
                .chain((!is_variable(&store.root)).then_some(unit))
                .flat_map(|own| site.outline.mentions_in(own));
            for (name, _) in
                sources.filter(|(name, own)| own.form == Form::Plain && is_variable(name))
            {
                self.push(Work::Taint(Name::Global(site.file, name)));
            }
        }
        // A base class can keep a list of its subclasses.
        let is_subclass = unit.kind == Kind::Class && self.edited.contains(&site.key());
        if is_subclass {
            self.push(Work::Taint(Name::Anywhere("__subclasses__")));
        }
        let is_decorated = decorators(unit).next().is_some();
        let dotted = unit
            .decorators
            .iter()
            .filter_map(|own| own.strip_prefix('@')?.split('(').next()?.split_once('.'));
        for (object, _) in dotted.filter(|_| is_decorated) {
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
        if !self.project.files[site.file].is_python()
            || !(unit.calls || is_decorated || is_subclass)
        {
            return;
        }
        let mut pending: Vec<&str> = site
            .outline
            .mentions_in(unit)
            .filter(|(word, own)| own.run_with.is_none() && *word != unit.name())
            .map(|(word, _)| word)
            .collect();
        let mut early = self.history.runs(site.file, &(unit.first_line..=unit.first_line));
        early.insert(self.history.outside);
        while let Some(word) = pending.pop() {
            if !self.searched.insert(word) {
                continue;
            }
            for callee in self.definitions(word) {
                let bases = callee
                    .outline
                    .mentions_in(callee.unit())
                    .filter(|_| callee.unit().kind == Kind::Class);
                pending.extend(bases.map(|(word, _)| word));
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
                    for store in callee.unit().stores.iter().filter(|store| {
                        store.root != "self" && !(store.root == "cls" && store.rebinds)
                    }) {
                        // A hook for subclasses has not run if there was none before.
                        if ran(self, &store.lines) || callee.unit().name() == "__init_subclass__" {
                            self.keep(callee, store);
                        }
                    }
                }
            }
        }
    }
}
