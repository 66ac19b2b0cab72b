//! What follows when a unit's definition may differ, by the kind of unit.

use super::impact::{Impact, Site, Work};
use super::names::Name;
use super::tests::{is_fixture, is_implicit, is_test_file};
use crate::syntax::{Form, Kind, Language, Mention, Outline};

impl<'a> Impact<'a> {
    pub fn alter(&mut self, site: Site<'a>) {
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
        if self.edited.contains(&site.key()) && self.runs_at_start(site) {
            self.select_everything(&format!("{place} runs before every test"));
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
                self.taint_generated(site);
                if unit.parent.is_none() || !file.is_python() || self.edited.contains(&site.key()) {
                    self.taint_names(site);
                }
                self.alter_owner(site);
            }
        }
        self.taint_effects(site);
    }

    /// Whether it is a constructor, or a global whose initializer calls the project's code.
    fn runs_at_start(&self, site: Site<'a>) -> bool {
        let (unit, language) = (site.unit(), self.project.files[site.file].language);
        let mut names = site
            .outline
            .mentions_in(unit)
            .filter(|(_, own)| own.run_with.is_none())
            .map(|(name, _)| name);
        let is_function = |name: &'a str| {
            let defines = |outline: &Outline| {
                outline.units.iter().any(|own| own.kind == Kind::Function && own.name() == name)
            };
            let mut outlines = self
                .project
                .holding(name)
                .iter()
                .filter_map(|&file| self.project.files[file].outline());
            defines(site.outline) || outlines.any(defines)
        };
        match (unit.kind, language) {
            (Kind::Function, Language::C | Language::Cpp | Language::Rust) => names.any(|name| {
                ["constructor", "destructor", "ctor", "dtor"].contains(&name.trim_matches('_'))
            }),
            (Kind::Value, Language::Go | Language::Cpp) => {
                unit.calls
                    && unit.parent.is_none()
                    && (unit.name() == "_" || names.any(is_function))
            }
            _ => false,
        }
    }

    /// A macro that is expanded in a declaration, as in `enum { LIST(ITEM) }`, can define any of its words.
    fn taint_generated(&mut self, site: Site<'a>) {
        let is_macro = |site: Site| {
            !site.is_new
                && self.project.files[site.file]
                    .line(site.unit().first_line)
                    .is_some_and(|line| line.trim_start().starts_with('#'))
        };
        let declares = |(user, mention): &(Site, &Mention)| {
            mention.run_with.is_none()
                && user.unit().kind != Kind::Function
                && !is_macro(*user)
                && user.unit().defines(site.unit().name())
        };
        if !self.project.files[site.file].is_python()
            && is_macro(site)
            && self.mentions(Name::Anywhere(site.unit().name()), |_| true).iter().any(declares)
        {
            site.outline
                .mentions_in(site.unit())
                .for_each(|(word, _)| self.push(Work::Taint(Name::Anywhere(word))));
        }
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
        let line = file.line(unit.first_line).filter(|_| file.is_python() && !site.is_new);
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
