//! How each kind of project is built, lists its tests, and runs one with coverage.

mod cargo;
mod commands;
mod ctest;
mod gcov;
mod go;
mod pytest;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::options::{Event, Options, Preset};
use super::process::output_of;
use super::template::{Features, Template};
use crate::error::{Error, Result};
use crate::formats::Digest;
use crate::suite::Outcome;

/// A project in one configuration.
pub struct Setting<'a> {
    pub options: &'a Options,
    pub folder: &'a Path,
    pub work: &'a Path,
    pub product: Option<&'a str>,
    pub features: Features,
    pub observe: &'a (dyn Fn(Event) + Sync),
}

/// A test that has just run.
pub struct Ran<'a> {
    pub test: &'a str,
    /// The folder for its coverage.
    pub out: &'a Path,
    pub log: &'a Path,
    pub outcome: Outcome,
    pub time: Duration,
}

/// The tests of a product that is built.
pub trait Tests: Sync {
    fn names(&self) -> Vec<String>;

    /// What runs `test` and leaves its coverage in the empty folder `out`.
    fn command(&self, test: &str, out: &Path) -> Command;

    /// Turns that coverage into a format that is read, and corrects the outcome and the time.
    fn collect(&self, ran: &mut Ran) -> Result<()>;

    /// The file that the coverage means by `path`.
    fn locate(&self, path: &str) -> PathBuf {
        path.into()
    }

    /// Whether the coverage tells the test from what ran before it.
    fn names_the_test(&self) -> bool {
        false
    }
}

pub fn prepare<'a>(setting: &'a Setting) -> Result<Box<dyn Tests + 'a>> {
    for template in &setting.options.build {
        output_of(&mut setting.fill(template, &[]))?;
    }
    Ok(match setting.options.preset {
        Some(Preset::Pytest) => Box::new(pytest::Pytest::new(setting)?),
        Some(Preset::Cargo) => Box::new(cargo::Cargo::new(setting)?),
        Some(Preset::Ctest) => Box::new(ctest::Ctest::new(setting)?),
        Some(Preset::Go) => Box::new(go::Go::new(setting)?),
        None => Box::new(commands::Commands::new(setting)?),
    })
}

impl Setting<'_> {
    /// The features that the product has.
    fn selected(&self) -> impl Iterator<Item = &str> {
        self.features.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.as_str())
    }

    fn feature_list(&self) -> String {
        Vec::from_iter(self.selected()).join(",")
    }

    /// `program` in the project's folder, with the product in its environment.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder)
            .env("SUITECUT_PRODUCT", self.product.unwrap_or_default())
            .env("SUITECUT_FEATURES", self.feature_list());
        command
    }

    fn fill(&self, template: &Template, values: &[(&str, &str)]) -> Command {
        let features = self.feature_list();
        let mut words = template
            .words(
                &[
                    values,
                    &[("{product}", self.product.unwrap_or_default()), ("{features}", &features)],
                ]
                .concat(),
                &self.features,
            )
            .into_iter();
        let program = words.next().unwrap_or_default();
        let mut command = self.command(if program.contains('/') {
            self.folder.join(program)
        } else {
            program.into()
        });
        command.args(words);
        command
    }

    /// A folder for this product's build, which is another whenever its options are.
    fn build_folder(&self) -> Result<PathBuf> {
        let options = (self.options.preset, &self.features, &self.options.arguments);
        let folder =
            self.work.join("builds").join(Digest::of(format!("{options:?}")).short('b', 12));
        std::fs::create_dir_all(&folder).map_err(|error| Error::from(error).in_file(&folder))?;
        Ok(folder)
    }
}

/// The program that the environment's `variable` names, or else `default`.
fn tool(variable: &str, default: impl Into<PathBuf>) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| default.into(), PathBuf::from)
}

/// The JSON documents that a tool printed.
fn documents<T: serde::de::DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let documents = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>();
    documents.map_err(|error| {
        Error::new(format!("a tool's report cannot be read: {error}"))
            .with_remedy("check its version and arguments")
    })
}

/// The files below `folder` that have this `extension`.
fn files_with(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| {
        entry.map(walkdir::DirEntry::into_path).map_err(|error| Error::new(error.to_string()))
    });
    paths
        .filter(|path| {
            path.as_ref().map_or(true, |own| own.extension().is_some_and(|own| own == extension))
        })
        .collect()
}
