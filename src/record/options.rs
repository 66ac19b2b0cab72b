//! What to record, and what the caller hears meanwhile.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use super::template::{Features, Template};
use crate::features::ProductTable;
use crate::formats::{Baseline, Criterion, Digest, Header, RECORDING_VERSION};

/// A test runner that needs no commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Preset {
    /// pytest, with coverage.py; more arguments go to pytest
    Pytest,
    /// Cargo, with LLVM's coverage tools; more arguments go to `cargo test`
    Cargo,
    /// CMake and CTest, with GCC's gcov; more arguments go to `cmake`
    Ctest,
    /// Go; more arguments go to `go test -c`
    Go,
}

/// What to record, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The project's folder.
    pub folder: PathBuf,
    /// The runner. Without one, `list` and `run` say how to run tests.
    pub preset: Option<Preset>,
    /// More arguments for the preset's tool.
    pub arguments: Vec<String>,
    /// What builds a product, before anything that the preset does.
    pub build: Vec<Template>,
    /// What prints a test's name on each line.
    pub list: Option<Template>,
    /// What runs one test.
    pub run: Option<Template>,
    /// What then turns its coverage into a format that is read.
    pub collect: Vec<Template>,
    /// The configurations, if there are several.
    pub products: Option<ProductTable>,
    /// What to record beside lines.
    pub goals: Vec<Criterion>,
    /// If there are any, only paths that match one of these patterns have goals.
    pub source: Vec<String>,
    /// Paths that match one of these have none.
    pub omit: Vec<String>,
    /// How often each test runs.
    pub repeats: u16,
    /// The limit of one run.
    pub time_limit: Option<Duration>,
    /// How many tests run at once.
    pub jobs: usize,
    /// Whether to run every test, whatever is already recorded.
    pub fresh: bool,
}

/// What a recording is doing.
pub enum Event<'a> {
    /// The user should know this.
    Note(&'a str),
    /// It is building this product.
    Building(Option<&'a str>),
    /// It is about to run this many tests.
    Running(usize),
    /// It has run this test.
    Ran(&'a str),
}

impl Options {
    pub(super) fn criteria(&self) -> Vec<Criterion> {
        let all = Criterion::value_variants().iter().copied();
        all.filter(|own| *own == Criterion::Line || self.goals.contains(own)).collect()
    }

    pub(super) fn header(&self, baseline: Baseline) -> Header {
        let Self {
            preset,
            arguments,
            build,
            list,
            run,
            collect,
            source,
            omit,
            repeats,
            products,
            ..
        } = self;
        let settings = (
            preset,
            arguments,
            build,
            list,
            run,
            collect,
            source,
            omit,
            repeats,
            self.criteria(),
            products.is_some(),
        );
        let name = |value: Option<clap::builder::PossibleValue>| {
            value.map_or("commands".to_owned(), |own| own.get_name().to_owned())
        };
        let selected = |setting: &[(String, bool)]| {
            setting.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.clone()).collect()
        };
        Header {
            version: RECORDING_VERSION,
            runner: name(preset.and_then(|own| own.to_possible_value())),
            settings: Digest::of(format!("{settings:?}")).short('s', 16),
            goals: self.criteria().iter().map(|own| name(own.to_possible_value())).collect(),
            baseline,
            features: products
                .iter()
                .flat_map(|table| table.features().map(str::to_owned))
                .collect(),
            products: self
                .configurations()
                .into_iter()
                .filter_map(|(name, features)| Some((name?.to_owned(), selected(&features))))
                .collect(),
        }
    }

    /// Each product's name and features.
    pub(super) fn configurations(&self) -> Vec<(Option<&str>, Features)> {
        let Some(table) = &self.products else { return vec![(None, Vec::new())] };
        let features = |product| {
            table
                .features()
                .enumerate()
                .map(|(number, name)| (name.to_owned(), table.has(product, number)))
                .collect()
        };
        table.products().map(|product| (Some(table.name(product)), features(product))).collect()
    }
}
