//! Finds what mentions a name whose meaning may have changed.

use super::history::Runs;
use super::impact::{Impact, Site, Work};
use super::tests::is_fixture;
use crate::syntax::{Form, Import, Kind, Mention};

/// Python's ways to reach a module's names without spelling them.
const REFLECTION: [&str; 4] = ["globals", "vars", "eval", "exec"];

/// Python's ways to see a signature without running its function.
const SIGNATURE: &str = "TypeError Exception BaseException xfail signature getfullargspec getargspec __defaults__ __kwdefaults__ __code__ __annotations__ get_type_hints";

/// A name, and where it can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    /// In any file, however it is written.
    Anywhere(&'a str),
    /// A Python attribute: after a dot, or in a class's own statements.
    Member(&'a str),
    /// At the top of this Python module.
    Global(usize, &'a str),
    /// This Python module, where it is passed around whole.
    Module(usize),
}

/// The last part of the module that an import names. A relative import of a package has none.
pub fn last_part(import: &Import) -> &str {
    import.module.rsplit('.').next().unwrap_or_default()
}

impl<'a> Impact<'a> {
    pub fn names_of(&self, site: Site<'a>) -> Vec<Name<'a>> {
        let (unit, is_python) = (site.unit(), self.project.files[site.file].is_python());
        let name = |name: &'a String| match unit.parent {
            _ if !is_python || is_fixture(unit) => Name::Anywhere(name),
            Some(_) => Name::Member(name),
            None => Name::Global(site.file, name),
        };
        // A fixture can be given another name.
        let aliases = unit
            .decorators
            .iter()
            .filter(|_| is_fixture(unit))
            .filter_map(|own| own.split_once("name=")?.1.split(['"', '\'']).nth(1));
        // Python calls these through their class, and every class has some.
        let is_special = is_python
            && unit.kind == Kind::Function
            && unit.parent.is_some()
            && unit.name().starts_with("__")
            && unit.name().ends_with("__");
        unit.names
            .iter()
            .filter(|_| !is_special)
            .map(name)
            .chain(aliases.map(Name::Anywhere))
            .collect()
    }

    pub fn taint_names(&mut self, site: Site<'a>) {
        self.names_of(site).into_iter().for_each(|name| self.push(Work::Taint(name)));
        if self.project.files[site.file].is_python() && site.unit().name() == "__all__" {
            let listed =
                site.outline.mentions_in(site.unit()).filter(|(_, own)| own.form == Form::Text);
            listed.for_each(|(name, _)| self.push(Work::Taint(Name::Global(site.file, name))));
        }
    }

    pub fn taint_docs(&mut self) {
        for name in ["__doc__", "getdoc", "doctest"] {
            self.push(Work::Taint(Name::Anywhere(name)));
        }
    }

    /// Whether anything but a definition mentions the unit's name.
    pub fn is_called(&self, site: Site<'a>) -> bool {
        let is_use = |(other, mention): &(Site, &Mention)| {
            mention.run_with.is_some() || !other.unit().defines(site.unit().name())
        };
        self.names_of(site).into_iter().any(|name| self.mentions(name, |_| true).iter().any(is_use))
    }

    /// What mentions `name`, in the files that are `wanted`.
    pub fn mentions(
        &self,
        name: Name<'a>,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(Site<'a>, &'a Mention)> {
        let project = self.project;
        let word = match name {
            Name::Anywhere(word) | Name::Member(word) | Name::Global(_, word) => word,
            Name::Module(file) => project.files[file].module(),
        };
        let files = Vec::from_iter(
            project
                .holding(word)
                .iter()
                .copied()
                .filter(|&file| self.is_loaded[file] && wanted(file)),
        );
        project.parse(files.iter().copied());
        let is_import = matches!(name, Name::Global(home, _) if !project.files[home].path.ends_with("__init__.py") && project.files[home].outline().is_some_and(|own| {
            own.units.iter().any(|unit| unit.kind == Kind::Import && unit.defines(word))
        }));
        let mut found = Vec::new();
        for (file, outline) in
            files.into_iter().filter_map(|file| Some((file, project.files[file].outline()?)))
        {
            let imports = || outline.units.iter().flat_map(|unit| &unit.imports);
            let site = |mention: &'a Mention| {
                (Site { file, outline, number: mention.unit, is_new: false }, mention)
            };
            if let Name::Module(_) = name {
                let aliases = imports()
                    .filter(|own| own.name.as_deref().unwrap_or(last_part(own)) == word)
                    .map(|own| own.alias.as_str());
                let is_whole = |own: &&Mention| {
                    own.form == Form::Plain && outline.units[own.unit].kind != Kind::Import
                };
                found.extend(
                    aliases.flat_map(|alias| outline.mentions_of(alias)).filter(is_whole).map(site),
                );
                continue;
            }
            let is_library = |own: &&Import| {
                own.name.is_none()
                    && !own.module.split('.').any(|part| project.has_module(part))
                    && matches!(name, Name::Global(..) | Name::Member(_))
            };
            let libraries: Vec<&str> =
                imports().filter(is_library).map(|own| own.alias.as_str()).collect();
            // A name can come by `import *`, or by an import inside a function.
            let imports_unseen = imports().any(|own| own.alias == "*");
            let is_meant = |own: &&Mention| {
                let unit = &outline.units[own.unit];
                match name {
                    _ if !project.files[file].is_python() => true,
                    Name::Global(home, _) if unit.kind == Kind::Import => {
                        unit.imports.iter().any(|import| {
                            import.name.as_deref() == Some(word)
                                && ["", project.files[home].module()].contains(&last_part(import))
                        })
                    }
                    _ if unit.kind == Kind::Import
                        || own.object.is_some_and(|object| {
                            libraries.contains(&outline.names.name(object))
                        }) =>
                    {
                        false
                    }
                    // Nobody reaches what a module imports without naming that module.
                    Name::Global(home, _)
                        if is_import && !matches!(own.form, Form::Plain | Form::Object) =>
                    {
                        own.form != Form::Parameter
                            && (home == file
                                || project.holding(project.files[home].module()).contains(&file))
                    }
                    Name::Member(_) if own.form == Form::Text => own.run_with.is_some(),
                    _ if matches!(own.form, Form::Member | Form::Text) => true,
                    Name::Global(..) | Name::Member(_) if own.form == Form::Parameter => false,
                    Name::Global(home, _) => {
                        let imports_locally = || {
                            unit.bound.contains(&own.name)
                                && outline
                                    .mentions_in(unit)
                                    .any(|(other, _)| other == project.files[home].module())
                        };
                        home == file || imports_unseen || imports_locally()
                    }
                    Name::Member(_) => unit.parent.is_some() && own.run_with.is_none(),
                    Name::Anywhere(_) | Name::Module(_) => true,
                }
            };
            found.extend(outline.mentions_of(word).filter(is_meant).map(site));
        }
        found
    }

    pub fn taint(&mut self, name: Name<'a>) {
        let mut found = self.mentions(name, |_| true);
        match name {
            Name::Global(file, word) => {
                self.push(Work::Taint(Name::Module(file)));
                for &other in self.project.holding("*").iter().filter(|own| {
                    self.project.holding(self.project.files[file].module()).contains(own)
                }) {
                    self.push(Work::Taint(Name::Global(other, word)));
                }
            }
            Name::Module(file) => found.extend(
                REFLECTION
                    .iter()
                    .flat_map(|word| self.mentions(Name::Anywhere(word), |other| other == file))
                    .filter(|(_, own)| own.form == Form::Plain),
            ),
            Name::Anywhere(_) | Name::Member(_) => {}
        }
        if let Name::Anywhere(word) | Name::Member(word) | Name::Global(_, word) = name
            && let Some(file) = self
                .project
                .holding(word)
                .iter()
                .map(|&file| &self.project.files[file])
                .find(|file| file.outline().is_none())
        {
            self.select_everything(&format!("{} is too large or too deep to analyze", file.path));
        }
        for (site, mention) in found {
            let word = site.outline.names.name(mention.name);
            match &mention.run_with {
                Some(lines) => {
                    let place = self.place(site.file, mention.line);
                    self.touch(site, lines, || format!("it ran {place}, which uses `{word}`"));
                    self.select_own(site);
                }
                // Another definition of the name does not use this one, and a list of names uses none.
                None if site.unit().name() == "__all__" || self.is_own_name(site, mention) => {}
                None if self.is_default_argument(site, word) => {
                    self.touch(site, &site.unit().lines(), || {
                        format!("it ran a function whose default uses `{word}`")
                    });
                    self.select_own(site);
                }
                None => self.push(Work::Alter(site)),
            }
        }
    }

    fn is_default_argument(&self, site: Site, word: &str) -> bool {
        let unit = site.unit();
        self.project.files[site.file].is_python()
            && unit.kind == Kind::Function
            && !unit.decorators.iter().any(|own| own.contains(word))
            && !site.outline.mentions_in(unit).any(|(other, own)| {
                other == word && (own.form == Form::Parameter || own.line < unit.first_line)
            })
            && unit.body.iter().any(|own| own.is_traced)
    }

    /// Whoever called a Python function ran it, unless the call failed or only looked at it.
    pub fn change_signature(&mut self, site: Site<'a>) {
        self.touch_all(site);
        // A decorator such as `@f.register` can act on the annotations.
        if site.unit().decorators.iter().any(|own| own.contains('.')) {
            self.taint_effects(site);
        }
        self.push(Work::Spread(site, Runs::from_iter([self.history.outside])));
        let words =
            SIGNATURE.split(' ').flat_map(|word| self.mentions(Name::Anywhere(word), |_| true));
        for (site, mention) in words.collect::<Vec<_>>() {
            let (word, place) =
                (site.outline.names.name(mention.name), self.place(site.file, mention.line));
            // A handler for anything catches much else, so only a test's counts.
            if mention.run_with.is_some()
                && !(word.ends_with("Exception") && self.history.is_measured(site.file))
            {
                // A handler's own line runs only if something was raised.
                let line = self.project.files[site.file].line(mention.line).unwrap_or_default();
                let lines = mention
                    .run_with
                    .clone()
                    .filter(|_| !line.trim_start().starts_with("except "))
                    .unwrap_or(mention.line..=mention.line);
                if !self.history.is_measured(site.file) {
                    self.push(Work::Alter(site));
                } else if !line.trim_start().starts_with("raise ") {
                    self.select(&self.history.runs(site.file, &lines), || {
                        format!("it ran {place}, which may see a signature through `{word}`")
                    });
                }
            }
            if mention.run_with.is_some() || site.unit().kind == Kind::Function {
                self.select_own(site);
            }
        }
    }

    pub fn is_own_name(&self, site: Site, mention: &Mention) -> bool {
        let (unit, word) = (site.unit(), site.outline.names.name(mention.name));
        let is_alone = || {
            site.outline
                .mentions_in(unit)
                .filter(|&(other, _)| other == word)
                .filter(|(_, own)| own.run_with.is_none())
                .count()
                == 1
        };
        unit.kind != Kind::Import
            && unit.name() == word
            && unit.stores.iter().all(|own| own.rebinds || unit.kind == Kind::Function)
            && is_alone()
    }
}
