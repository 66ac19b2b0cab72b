//! Puts a UVL file and its imports together. An imported feature is named `alias.name`.

use std::path::{Path, PathBuf};

use super::uvl_syntax::{Document, Feature, Import, parse};
use crate::error::{Error, Result, excerpt};
use crate::expr::Formula;
use crate::features::{FeatureId, ModelBuilder};
use crate::formats::source::Source;

const MAX_IMPORT_DEPTH: usize = 64;
const MAX_IMPORTS: usize = 10_000;

pub fn read(path: &Path, text: &str, model: &mut ModelBuilder) -> Result<()> {
    let document = parse(text)?;
    let mut composer = Composer { model, open: Vec::new(), imports: 0 };
    if let Some(root) = composer.add(path, &document, "")? {
        composer.model.root(root, document.features[0].line);
    }
    Ok(())
}

struct Composer<'a> {
    model: &'a mut ModelBuilder,
    /// The files that are being added, the main one first.
    open: Vec<PathBuf>,
    imports: usize,
}

impl Composer<'_> {
    /// Adds `document` with `prefix` before its names, and returns its root.
    fn add(&mut self, path: &Path, document: &Document, prefix: &str) -> Result<Option<FeatureId>> {
        self.open.push(path.to_owned());
        let locate =
            |import: &Import| self.locate(path, import).map_err(|error| error.on_line(import.line));
        let files = document.imports.iter().map(locate).collect::<Result<Vec<_>>>()?;
        let mut features = Vec::new();
        for &Feature { ref name, is_abstract, line } in &document.features {
            let full_name = format!("{prefix}{name}");
            let feature = match name.rsplit_once('.') {
                None => self.model.feature(&full_name, is_abstract),
                Some((alias, _)) => {
                    match document.imports.iter().position(|import| import.alias == alias) {
                        Some(import) => {
                            self.import(&files[import], &format!("{prefix}{alias}."), &full_name)
                        }
                        None => {
                            Err(Error::new(format!("nothing is imported as `{}`", excerpt(alias)))
                                .with_remedy("add it under `imports`"))
                        }
                    }
                }
            };
            features.push(feature.map_err(|error| {
                if error.place().file.is_some() { error } else { error.on_line(line) }
            })?);
        }
        self.model.enter(path);
        for group in &document.groups {
            if group.children.is_empty() {
                return Err(Error::new("this group has no features")
                    .with_remedy("indent them under it")
                    .on_line(group.line));
            }
            let children: Vec<_> = group
                .children
                .iter()
                .map(|&child| (features[child], document.features[child].line))
                .collect();
            self.model.group(features[group.parent], group.group, &children, group.line)?;
        }
        for (expr, line) in &document.constraints {
            let formula =
                Formula::new(expr, |name| Ok(self.model.find(&format!("{prefix}{name}"))?.0))?;
            self.model.constraint(formula, *line);
        }
        self.open.pop();
        Ok(features.first().copied())
    }

    /// An import's file: beside the importing one, or else beside the main one.
    fn locate(&self, importer: &Path, import: &Import) -> Result<PathBuf> {
        let relative = import.path.split('.').collect::<PathBuf>().with_extension("uvl");
        let mut candidates = [importer, &self.open[0]]
            .into_iter()
            .map(|file| file.with_file_name("").join(&relative));
        let file =
            candidates.find(|file| relative.is_relative() && file.is_file()).ok_or_else(|| {
                Error::new(format!("the imported file {} does not exist", relative.display()))
                    .with_remedy("put it beside this one")
            })?;
        if self.open.contains(&file) {
            return Err(Error::new(format!("{} imports itself, directly or not", file.display()))
                .with_remedy("remove an import"));
        }
        Ok(file)
    }

    fn import(&mut self, file: &Path, prefix: &str, reference: &str) -> Result<FeatureId> {
        self.imports += 1;
        if self.open.len() > MAX_IMPORT_DEPTH || self.imports > MAX_IMPORTS {
            return Err(Error::new(
                "imports are nested more than 64 deep, or number more than 10,000",
            )
            .with_remedy("join some files"));
        }
        let root =
            Source::read(file, |source| self.add(file, &parse(&source.into_text()?)?, prefix))?;
        root.filter(|&root| self.model.find(reference) == Ok(root)).ok_or_else(|| {
            Error::new(format!("`{}` is not the root of {}", excerpt(reference), file.display()))
                .with_remedy("refer to the import's root")
        })
    }
}
