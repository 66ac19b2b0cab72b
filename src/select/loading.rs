//! What Python's way of loading modules and finding tests adds to a selection.

use super::change::Change;
use super::impact::{Impact, Site, Work};
use super::names::last_part;
use super::tests::{is_test_file, looks_like_test};
use crate::syntax::{Form, Import, Kind, Mention, Outline, Unit};

impl<'a> Impact<'a> {
    /// Selects everything if a Python module can be seen not to load, or if nobody is seen to load it.
    /// Returns it if it runs new code while loading.
    pub fn check_loading(
        &mut self,
        change: &Change,
        all_new: &'a [(usize, Outline)],
        old: Site<'a>,
        new: Site<'a>,
        is_mapped: bool,
    ) -> Option<usize> {
        let (project, file) = (self.project, &self.project.files[old.file]);
        let text_now = |other: usize| {
            change
                .changed
                .iter()
                .find(|own| own.path == project.files[other].path)
                .map_or(Some(&project.files[other].text), |own| own.new.as_ref())
        };
        let now = |other: usize| {
            all_new
                .iter()
                .find(|(own, _)| *own == other)
                .map(|(_, outline)| outline)
                .or_else(|| project.files[other].outline())
        };
        let top = |outline: &'a Outline| {
            outline.units.iter().filter(|own| own.parent.is_none()).flat_map(|own| &own.names)
        };
        file.is_python().then_some(())?;
        self.cause = format!("{} changed", file.path).into();
        if !(self.is_loaded[old.file] || is_mapped || file.text.is_empty()) {
            self.select_everything("no test is seen to import it, so one may run it; suitecut.toml can ignore or map it");
        }
        let gone: Vec<&String> =
            top(old.outline).filter(|&name| !top(new.outline).any(|own| own == name)).collect();
        let users = project
            .holding(file.module())
            .iter()
            .copied()
            .chain(all_new.iter().map(|(own, _)| *own));
        let is_gone = text_now(old.file).is_none()
            && !all_new.iter().any(|(own, _)| {
                project.files[*own].module() == file.module() && text_now(*own).is_some()
            });
        for (user, outline) in users
            .filter(|_| is_gone || !gone.is_empty())
            .filter_map(|user| Some((user, now(user)?)))
        {
            let is_missing = |own: &&Import| match (last_part(own) == file.module(), &own.name) {
                (true, name) => is_gone || name.as_ref().is_some_and(|name| gone.contains(&name)),
                (false, name) => is_gone && name.as_deref() == Some(file.module()),
            };
            let is_early = |own: &&Mention| {
                own.run_with.is_none()
                    && (own.form == Form::Member
                        || (user == old.file
                            && own.form != Form::Text
                            && outline.units[own.unit].kind != Kind::Import))
            };
            let uses = gone.iter().flat_map(|name| outline.mentions_of(name)).any(|own| {
                is_early(&own) && !outline.units[own.unit].defines(outline.names.name(own.name))
            });
            if uses || outline.units.iter().flat_map(|own| &own.imports).any(|own| is_missing(&own))
            {
                let how = format!(
                    "{} needs a name that is gone while it loads",
                    project.files[user].path
                );
                if is_test_file(&project.files[user]) {
                    self.select_tests(&self.tests.inside(user, None), &how)
                } else {
                    self.select_everything(&how)
                }
            }
        }
        let is_new = |unit: &&Unit| !old.outline.units.iter().any(|own| own.header == unit.header);
        let may_fail = new
            .outline
            .units
            .iter()
            .filter(is_new)
            .any(|own| own.calls || own.kind == Kind::Import);
        (may_fail && !is_test_file(file)).then_some(old.file)
    }

    /// If an import that the `other` version lacks is the only one of its module, all that the module
    /// does while it loads comes or goes with it.
    pub fn follow_import(&mut self, site: Site<'a>, other: &Outline) {
        let project = self.project;
        let words = site
            .unit()
            .imports
            .iter()
            .flat_map(|own| own.module.split('.').chain(own.name.as_deref()));
        for word in words.filter(|word| {
            !other.units.iter().any(|own| {
                own.kind == Kind::Import && other.mentions_in(own).any(|(name, _)| name == *word)
            })
        }) {
            let is_import = |(user, _): &(Site, &Mention)| {
                user.unit().kind == Kind::Import
                    && user.file != site.file
                    && self.history.is_measured(user.file)
            };
            let importers = project
                .holding(word)
                .iter()
                .filter_map(|&file| Some((file, project.files[file].outline()?)));
            let mut uses = importers.flat_map(|(file, outline)| {
                outline
                    .mentions_of(word)
                    .map(move |own| (Site { file, outline, number: own.unit, is_new: false }, own))
            });
            if !project.has_module(word) || uses.any(|own| is_import(&own)) {
                continue;
            }
            for (file, own) in project
                .files
                .iter()
                .enumerate()
                .filter(|(_, own)| own.is_python() && own.module() == word)
            {
                let Some(outline) = own.outline() else { continue };
                for site in (0..outline.units.len()).map(|number| Site {
                    file,
                    outline,
                    number,
                    is_new: false,
                }) {
                    self.edited.insert(site.key());
                    if site.unit().kind == Kind::Effect {
                        self.push(Work::Alter(site))
                    } else {
                        self.taint_effects(site)
                    }
                }
            }
        }
    }

    /// Python's tests can be told from their files, so those without coverage can be named.
    pub fn find_unknown_tests(&mut self, new: &'a [(usize, Outline)]) {
        self.cause = "something changed".into();
        for (number, file) in self
            .project
            .files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.is_python() && is_test_file(file))
        {
            let mut names =
                file.text.split("def ").skip(1).filter_map(|rest| Outline::words(rest).next());
            if !names.any(|name| name.starts_with("test") && !self.tests.has_name(name, number)) {
                continue;
            }
            let Some(outline) = new
                .iter()
                .find(|(own, _)| *own == number)
                .map(|(_, outline)| outline)
                .or(file.outline())
            else {
                continue;
            };
            for unit in
                (0..outline.units.len()).filter(|&own| looks_like_test(file, &outline.units[own]))
            {
                if self.tests.of_function(number, outline, unit).is_empty() {
                    self.select_own(Site { file: number, outline, number: unit, is_new: true });
                }
            }
        }
    }
}
